"""Spider2-V's own tasks, read from a checkout of its repository."""

from collections.abc import Sequence

from deskwork.suites.entry import Entry

PREFIX = "spider2v:"


def find(name: str) -> Sequence[Entry] | None:
    if not name.startswith(PREFIX):
        return None
    from deskwork.suites.spider2v.entry import spider2v_tasks

    return spider2v_tasks(name.removeprefix(PREFIX))
