"""Packing what has changed in the home folder since the sandbox was laid out, and putting it back.

An archive has `home/` as the agent left it, `profile/` as the task left the hidden entries, and in
`names` every path that the home folder still holds. The rest is taken from a new sandbox.
"""

import io
import os
import signal
import stat
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from . import RefusedError, nesting, processes

_SKIPPED = {".cache", ".config/chromium", ".local/share/code-server", ".local/share/jupyter"}
_Stamp = tuple[int, int, int]

_laid_out: dict[str, _Stamp] = {}


def note_layout() -> None:
    _laid_out.update(_stamps(Path.home()))


def pack(limit: int, unpacked_limit: int, *, passed: list[int]) -> None:
    try:
        with _frozen(), os.fdopen(passed[0], "wb", closefd=False) as file:
            home, profile = _stamps(Path.home()), _stamps(nesting.PROFILE)
            changed = [
                (root / name, f"{layer}/{name}", stamp[0])
                for layer, root, stamps in (
                    ("profile", nesting.PROFILE, profile),
                    ("home", Path.home(), home),
                )
                for name, stamp in stamps.items()
                if stamp != _laid_out.get(name)
            ]
            if sum(size for _, _, size in changed) > unpacked_limit:
                raise RefusedError(f"the changed files hold over {unpacked_limit >> 20} MB")
            with tarfile.open(None, "w:gz", file, compresslevel=3) as archive:
                listed = b"\0".join(map(os.fsencode, home))
                names = tarfile.TarInfo("names")
                names.size = len(listed)
                archive.addfile(names, io.BytesIO(listed))
                for path, name, _ in changed:
                    archive.add(path, name, recursive=False)
                    if file.tell() > limit:
                        raise RefusedError(f"it is over {limit >> 20} MB when packed")
    except OSError as error:
        raise RefusedError(f"{error.filename}: {error.strerror}") from None


def restore(protected: list[str], *, passed: list[int]) -> None:
    """Call before any server has started. It also keeps the profile that checks are to get."""
    folder, home = nesting.new_folder(), str(Path.home())
    _shell(f"tar -xzp -C {folder} <&3", passed)
    copy = 'test ! -d "{0}" || tar -c -C "{0}" . | tar -xp --no-overwrite-dir -C "{1}"'
    _shell(copy.format(f"{folder}/profile", home))
    nesting.keep_profile([*protected, *(f"{home}/{name}" for name in _SKIPPED)])
    kept = {os.fsdecode(name) for name in Path(folder, "names").read_bytes().split(b"\0")}
    for name in _stamps(Path.home()):
        # What is replaced goes too, since it may now be a folder in place of a file.
        new, old = Path(folder, "home", name), Path(home, name)
        if name not in kept or (os.path.lexists(new) and _is_folder(new) != _is_folder(old)):
            nesting.remove(str(old))
    _shell(copy.format(f"{folder}/home", home))
    nesting.remove(folder)
    for place in protected:
        for stale in Path(place).rglob("*.pid"):  # Its number may now be another program's.
            stale.unlink()


def _stamps(root: Path, folder: str = "") -> dict[str, _Stamp]:
    """Each path below `root`, with what changes when it does. A folder comes before its content."""
    found: dict[str, _Stamp] = {}
    for entry in os.scandir(root / folder):
        name, facts = f"{folder}{entry.name}", entry.stat(follow_symlinks=False)
        if name in _SKIPPED or entry.name == "__pycache__" or stat.S_ISSOCK(facts.st_mode):
            continue
        found[name] = facts.st_size, facts.st_mtime_ns, facts.st_mode
        if stat.S_ISDIR(facts.st_mode):
            found |= _stamps(root, f"{name}/")
    return found


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


@contextmanager
def _frozen() -> Iterator[None]:
    """A database's files are then as a power cut would leave them, which it can recover from."""
    assert os.getpid() == 1  # So -1 means the programs of this sandbox, and no others.
    with suppress(ProcessLookupError):
        os.kill(-1, signal.SIGSTOP)
    try:
        yield
    finally:
        with suppress(ProcessLookupError):
            os.kill(-1, signal.SIGCONT)


def _shell(line: str, passed: list[int] | None = None) -> None:
    log = processes.Tail(1000)
    command = ["bash", "-o", "pipefail", "-c", line]
    process = processes.Process(command, "/", "", log, log, passed or [])
    process.ended.wait()
    if process.status:
        raise RefusedError(log.text(ended=True).strip())
