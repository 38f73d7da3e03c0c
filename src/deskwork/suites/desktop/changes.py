"""Which tasks a change is about."""

from collections.abc import Iterable
from pathlib import Path

from deskwork.fingerprint import Fingerprinter
from deskwork.suites.desktop import DesktopEntry, known_tasks


def tasks_touched_by(changed: Iterable[Path]) -> list[DesktopEntry]:
    """The installed applications' tasks that have one of these files among their own.

    A task's own files are its file, its base classes, what they import from `deskwork.apps` or from
    outside Deskwork, the data beside those, and its applications' folders less their other tasks.
    The harness and the desktop, which every task shares, touch none. Paths are absolute or start
    from the working folder, and a file that has been deleted touches the tasks that still have
    files in its folder.
    """
    paths = {path.resolve() for path in changed}
    emptied = {path.parent for path in paths if not path.exists() and path.parent.name != "tasks"}
    files = Fingerprinter()
    return [
        entry
        for entry in known_tasks()
        if any(file in paths or file.parent in emptied for file in entry.own_files(files))
    ]
