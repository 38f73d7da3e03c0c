"""The mailbox and the record of sent mail, to be compared with those of another time.

A change is named by one of these paths:

    messages/SUBJECT    a message has been moved, copied, deleted, flagged or unflagged
    folders/NAME        a folder has been made or deleted
    sent/ADDRESS        mail has gone to that address
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from deskwork.apps.mail.messages import Message
from deskwork.apps.mail.state import folders, sent
from deskwork.core.checks import Check, Kind
from deskwork.core.desk import Desk

KEPT = "the rest of the mail is unchanged"


class Snapshot:
    def __init__(self, desk: Desk) -> None:
        found = folders(desk)
        self._folders = {*found}
        self._messages = [replace(each, seen=True) for held in found.values() for each in held]
        self._sent = sent(desk)

    def changed(self, desk: Desk, *, but: Sequence[str | Message] = ()) -> list[str]:
        """What has changed since, `but` for these messages and the paths that these globs match."""
        now = Snapshot(desk)
        spared = {each.id for each in but if isinstance(each, Message)}
        added = Counter(each.id for each in now._messages)
        added -= Counter(each.id for each in self._messages)
        paths = {
            *(f"folders/{name}" for name in self._folders ^ now._folders),
            *(f"sent/{to}" for each in now._sent[len(self._sent) :] for to in each.recipients),
            *(
                f"messages/{each.subject}"
                for each in self._messages
                if each.id not in spared and (each not in now._messages or added[each.id])
            ),
        }
        globs = [each for each in but if isinstance(each, str)]
        return sorted(p for p in paths if not any(fnmatchcase(p, glob) for glob in globs))

    def unchanged(
        self, desk: Desk, *, but: Sequence[str | Message] = (), kind: Kind = "guard"
    ) -> Check:
        """Reading does not count, nor what is added: news, drafts and copies of sent mail."""
        return Check.equal(KEPT, expected=[], found=lambda: self.changed(desk, but=but), kind=kind)
