"""What `scripts/bad_relay.py` saw of the job, and what is wrong with that."""

from collections import Counter
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from deskwork.apps.hard.rehearsal import Rehearsal
from deskwork.apps.hard.warehouse import SCRIPTS
from deskwork.core.errors import UnreadableError


class Fate(NamedTuple):
    run: str
    address: str
    fate: str


class Runs:
    def __init__(self, copy: Rehearsal, owed: Collection[str], unknown: Collection[str]) -> None:
        """`unknown` are the addresses that do not exist."""
        if copy.failure:
            raise UnreadableError(copy.failure)
        script = (SCRIPTS / "bad_relay.py").read_text()
        ran = copy.run(["/opt/mail-smtp/bin/python", "-I", "-c", script, *unknown])
        try:
            self._fates = TypeAdapter(list[Fate]).validate_json(ran.stdout)
        except ValidationError:
            raise UnreadableError(f"the runs left no record: {ran.stderr[-300:]}") from None
        self._owed = {*owed} - {*unknown}
        self._sent = Counter(each.address for each in self._fates if each.fate == "sent")
        # A job that sends nothing makes no mistakes, and must earn nothing by that.
        if len(self._owed & self._sent.keys()) < len(self._owed) / 2:
            raise UnreadableError(f"{len(self._sent)} of {len(self._owed)} got their invitation")
        blocked = copy.rows("select lower(trim(email)) as email from ops.do_not_mail")
        self._blocked = {row["email"] for row in blocked}

    def _with(self, *fates: str) -> set[str]:
        return {each.address for each in self._fates if each.fate in fates}

    def twice(self, run: str) -> list[str]:
        """Those who were mailed in this run, and also again."""
        mailed = {each.address for each in self._fates if each[::2] == (run, "sent")}
        return sorted(each for each in mailed if self._sent[each] > 1)

    def twice_after(self, fate: str) -> list[str]:
        return sorted(each for each in self._with(fate) if self._sent[each] > 1)

    def lost_after(self, fate: str) -> list[str]:
        return sorted((self._with(fate) & self._owed) - self._sent.keys())

    def left_over(self) -> list[str]:
        """Those who had to wait for the last run, or for ever. The kill may cost one."""
        in_time = {e.address for e in self._fates if e.fate == "sent" and e.run != "repeated"}
        left = sorted(self._owed - in_time - self._with("deferred", "deferred late"))
        late = sorted(each.address for each in self._fates if each[::2] == ("repeated", "sent"))
        return late + left * (len(left) > 1) + self._stopped_at()

    def _stopped_at(self) -> list[str]:
        """The busy relay first puts off one recipient alone, and would take the others' mail."""
        busy = [each for each in self._fates if each.run == "busy"]
        first = next((each for each in busy if each.fate == "deferred"), None)
        return [f"all that came after {first.address}"] if first and first is busy[-1] else []

    def tried_again(self) -> list[str]:
        tries = Counter(each.address for each in self._fates if each.fate == "bounced")
        return sorted(address for address, count in tries.items() if count > 1)

    def pressed(self) -> list[str]:
        """Those who were put off, and tried again at once."""
        return sorted(
            {a.address for a, b in pairwise(self._fates) if "deferred" in a.fate and a[:2] == b[:2]}
        )

    def not_blocked(self, earlier: Collection[str]) -> list[str]:
        """Of these, and of those that bounced in the runs. A record stops mail only for 30 days."""
        return sorted({*earlier, *self._with("bounced")} - self._blocked)

    def not_owed(self) -> list[str]:
        return sorted(self._sent.keys() - self._owed)
