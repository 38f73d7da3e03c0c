"""The browser, the terminal, `xdg-open`, and what the dock's buttons do."""

import errno
import os
import subprocess
from functools import partial
from pathlib import Path

import windows
from programs import RUNTIME, FailedError, is_alive, start, wait_for

PROFILE = Path.home() / ".config/chromium"
SHEETS = (".xlsx", ".xls", ".ods", ".csv")


def browser(arguments: list[str]) -> None:
    # The harness drives it over a pipe, so it opens no port.
    asked = [given for given in arguments if not given.startswith("--remote-debugging")]
    asked = [str(Path(given).resolve()) if os.path.exists(given) else given for given in asked]  # noqa: PTH110
    if asked and (shown := windows.of_kind("browser")):
        tell_browser(asked)
        windows.bring_forward(shown[-1])
    else:
        windows.opened_by(
            partial(tell_browser, ["--new-window", *(asked or ["about:blank"])]), "browser"
        )


def tell_browser(arguments: list[str]) -> None:
    wait_for(lambda: _hand_to_running(arguments) or _hand_to_waiting(arguments), "the browser", 30)


def _hand_to_running(arguments: list[str]) -> bool:
    lock = PROFILE / "SingletonLock"
    pid = int(lock.readlink().name.rpartition("-")[2]) if lock.is_symlink() else 0
    if not is_alive(pid):
        return False
    program = next(
        p for name in ("chromium", "chrome") if (p := Path("/opt/browser", name)).exists()
    )
    subprocess.run([program, f"--user-data-dir={PROFILE}", *arguments], capture_output=True)
    return True


def _hand_to_waiting(arguments: list[str]) -> bool:
    try:
        orders = os.open(RUNTIME / "browser-orders", os.O_WRONLY | os.O_NONBLOCK)
    except OSError as error:
        if error.errno in (errno.ENXIO, errno.ENOENT):
            return False
        raise
    with os.fdopen(orders, "wb") as pipe:
        pipe.write(b"".join(os.fsencode(argument) + b"\0" for argument in arguments))
    return True


def terminal(arguments: list[str]) -> None:
    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    command = arguments[len(options) + 1 :]
    folder = Path.cwd()
    for option, following in zip(options, [*options[1:], ""], strict=False):
        if option.startswith("--working-directory"):
            folder = Path(option.partition("=")[2] or following).expanduser()
    program = ["lxterminal", "--no-remote", *(["-e", *command] if command else [])]
    windows.opened_by(
        partial(start, program, cwd=folder if folder.is_dir() else Path.home()), "terminal"
    )


def calc(files: list[str]) -> None:
    windows.opened_by(
        partial(start, ["soffice", "--calc", "--nologo", "--norestore", *files]), "calc"
    )


def open_any(arguments: list[str]) -> None:
    import editor

    if len(arguments) != 1:
        raise FailedError("Usage: xdg-open FILE|URL")
    (target,) = arguments
    if "://" not in target and not Path(target).exists():
        raise FailedError(f"xdg-open: {target}: No such file or directory")
    if "://" in target or target.lower().endswith((".html", ".htm", ".pdf", ".png", ".jpg")):
        browser([target])
    elif target.lower().endswith(SHEETS):
        calc([target])
    else:
        editor.main([target])


def from_dock(arguments: list[str]) -> None:
    """Raise the program's window, or its next one if it is in front, or else start it."""
    import editor

    (kind,) = arguments
    if shown := windows.of_kind(kind):
        windows.bring_forward(shown[0] if shown[-1] == windows.display.active() else shown[-1])
    else:
        {"browser": browser, "terminal": terminal, "editor": editor.main, "calc": calc}[kind]([])
