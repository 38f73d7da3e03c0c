"""Mind2Web and Multimodal-Mind2Web: recorded steps on websites, marked one at a time."""

from collections.abc import Sequence

from deskwork.suites.entry import Entry
from deskwork.suites.mind2web.sources import PREFIX


def find(name: str) -> Sequence[Entry] | None:
    if not name.startswith(PREFIX):
        return None
    from deskwork.suites.mind2web.entry import mind2web_tasks

    return mind2web_tasks(name)
