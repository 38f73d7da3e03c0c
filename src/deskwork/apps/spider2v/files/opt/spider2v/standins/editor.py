"""`code`: code-server, in a browser window that has no tabs or address bar."""

import json
import subprocess
from functools import partial
from pathlib import Path
from urllib.parse import quote, urlencode

import windows
from desktop import tell_browser
from programs import RUNTIME, CannotError, is_listening, start, wait_for

PORT = 8443
DATA = Path.home() / ".local/share/code-server"
# Each window's number, and the folder that it was opened on.
FOLDERS = RUNTIME / "editor-folders.json"
IGNORED = ("--disable-workspace-trust", "-r", "--reuse-window", "-n", "--new-window")
# As in Spider2-V's machine, so that typed code arrives as it was typed.
SETTINGS = {
    "editor.acceptSuggestionOnCommitCharacter": False,
    "editor.acceptSuggestionOnEnter": "off",
    "editor.autoClosingBrackets": "never",
    "editor.autoClosingQuotes": "never",
    "editor.autoIndent": "none",
}


def main(arguments: list[str]) -> None:
    names = [given for given in arguments if given not in IGNORED]
    if options := [name for name in names if name.startswith("-")]:
        raise CannotError(f"{options[0]} is not supported here")
    _serve()
    for path in [Path(name).resolve() for name in names] or [None]:
        folders = _open_folders()
        if path is None:
            _new_window({"ew": "true"}, None)
        elif path.is_dir():
            if shown := [window for window, folder in folders.items() if folder == str(path)]:
                windows.bring_forward(shown[-1])
            else:
                _new_window({"folder": str(path)}, str(path))
        else:
            if not folders:
                _new_window({"ew": "true"}, None)
            _open_file(path)


def await_loaded(_: list[str]) -> None:
    if windows.of_kind("editor"):
        _window_socket(Path.home())


def _serve() -> None:
    if is_listening(PORT):
        return
    settings = DATA / "User/settings.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | SETTINGS, indent=2))
    folders = [f"--builtin-extensions-dir={DATA}/builtin", f"--extensions-dir={DATA}/extensions"]
    server = ["/opt/vscode/bin/node", "/opt/vscode/share/code-server/out/node/entry.js"]
    start([*server, f"--bind-addr=127.0.0.1:{PORT}", *folders], cwd=Path.home())
    wait_for(lambda: is_listening(PORT), "VS Code's server")


def _open_folders() -> dict[int, str | None]:
    known = json.loads(FOLDERS.read_text()) if FOLDERS.exists() else {}
    return {window: known.get(str(window)) for window in windows.of_kind("editor")}


def _new_window(query: dict[str, str], folder: str | None) -> None:
    address = f"http://localhost:{PORT}/?{urlencode(query)}"
    window = windows.opened_by(partial(tell_browser, [f"--app={address}"]), "editor")
    FOLDERS.write_text(json.dumps(_open_folders() | {window: folder}))


def _open_file(path: Path) -> None:
    order = {"type": "open", "fileURIs": [str(path)], "forceReuseWindow": True}
    _ask(_window_socket(path), "/", "--data", json.dumps(order))
    folders = _open_folders()
    windows.bring_forward(
        max(reversed(folders), key=lambda w: path.is_relative_to(folders[w] or "-"))
    )


def _window_socket(path: Path) -> str:
    """The server knows which window a file belongs in, once one has loaded."""

    def ask() -> str | None:
        reply = _ask(DATA / "code-server-ipc.sock", f"/session?filePath={quote(str(path))}")
        return json.loads(reply or "{}").get("socketPath")

    return wait_for(ask, "VS Code's window", pause=0.5)


def _ask(socket: Path | str, route: str, *options: str) -> str:
    request = [
        "curl",
        "--silent",
        "--unix-socket",
        str(socket),
        *options,
        f"http://localhost{route}",
    ]
    return subprocess.run(request, capture_output=True, text=True).stdout
