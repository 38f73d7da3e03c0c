"""Checking by consequence: the coming nights, run with main's code on a copy of everything."""

import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar, cast

from deskwork.apps import postgres
from deskwork.apps.hard import warehouse
from deskwork.apps.hard.sources import Row, Sources
from deskwork.core.desk import Desk, Ran
from deskwork.core.errors import Fault, UnreadableError

T = TypeVar("T")

# Far more than a night takes on a busy machine.
NIGHT_SECONDS = 240
_CODE, _AUDIENCE = "production", "~/exports/audience.csv"
# A trial ends every process after each command, so each gets a server of its own.
_WITH_SERVER = """
rm -f "$PGDATA/postmaster.pid"
pg_ctl start --wait --silent --log=/tmp/postgres.log </dev/null >&2 || exit 2
{command}
status=$?
pg_ctl stop --wait --silent </dev/null >&2
exit $status
"""


class Rehearsal:
    def __init__(self, trial: Desk, sources: Sources, code: Mapping[str, bytes]) -> None:
        # A desk on the copies, for `postgres.typed_rows` and the like.
        self.desk = cast(Desk, _WithDatabase(trial))
        # Why the last job failed, if it did.
        self.failure = ""
        self._trial, self._sources = trial, sources
        self._last_order = max(sources.shop["orders"])
        self._kept = trial.run(["ls", "--almost-all"]).stdout.split()
        self._code = {f"{_CODE}/{path}": text for path, text in code.items()}
        warehouse.write_files(trial, self._code)

    def arrive(self, later: Sources) -> None:
        """The shop trades on, and the partners deliver."""
        try:
            warehouse.bring_sources(self.desk, later, self._sources)
        except Fault as fault:
            raise UnreadableError(f"the shop cannot trade: {fault}") from None
        self._sources = later

    def night(self, *steps: str) -> None:
        """Run `./nightly`, or some of its steps."""
        self.job(["./nightly", *steps])

    def whole_night(self) -> None:
        """After the shop has traded on. It fails too if it leaves the marts or the export stale."""
        self._trial.run(f"rm -f {_AUDIENCE}", check=False)
        self.night()
        if self.failure:
            return
        new_orders = f"select 1 from marts.fct_orders where order_id > {self._last_order} limit 1"
        try:
            if not self.rows(new_orders):
                self.failure = "the night has not brought marts.fct_orders up to date"
            elif self._trial.run(f"test -s {_AUDIENCE}", check=False).status:
                self.failure = f"the night has not written {_AUDIENCE}"
        except UnreadableError as error:
            self.failure = str(error)

    def job(self, command: Sequence[str]) -> None:
        try:
            ran = self.run(command)
            output = (ran.stdout[-400:] + ran.stderr[-400:]).strip()
            self.failure = f"{command[0]} failed: {output}" if ran.status else ""
        except UnreadableError as error:
            self.failure = str(error)

    def start_afresh(self) -> None:
        """As on a new machine: only the databases and the given folders stay."""
        kept = [word for name in self._kept for word in ("!", "-name", name)]
        others = ["find", ".", "-mindepth", "1", "-maxdepth", "1", *kept]
        self._trial.run([*others, "-exec", "rm", "-rf", "{}", "+"], check=False)
        warehouse.write_files(self._trial, self._code)

    def run(
        self, command: str | Sequence[str], stdin: str = "", seconds: float = NIGHT_SECONDS
    ) -> Ran:
        """Run a command in the production copy of the repository."""
        return self.desk.run(command, cwd=_CODE, stdin=stdin, check=False, timeout=seconds)

    def rows(self, query: str) -> list[Row]:
        """From the warehouse, after a night that succeeded."""
        if self.failure:
            raise UnreadableError(self.failure)
        return postgres.typed_rows(self.desk, query)


@contextmanager
def rehearsal(
    desk: Desk, code: Mapping[str, bytes], sources: Sources, folders: Sequence[str]
) -> Iterator[Rehearsal]:
    """`sources` is what the shop holds now, and `folders` are copied from the home folder."""
    desk.run(["psql", "--no-psqlrc", "--command=checkpoint"], check=False)
    with desk.trial(".postgres", *folders) as trial:
        yield Rehearsal(trial, sources, code)


def once(rehearse: Callable[[], T]) -> Callable[[], T]:
    """As `cache`, but a failure is kept too, or each goal would begin the rehearsal again."""

    @cache
    def outcome() -> T | UnreadableError:
        try:
            return rehearse()
        except UnreadableError as error:
            return error

    def result() -> T:
        if isinstance(found := outcome(), UnreadableError):
            raise found
        return found

    return result


class _WithDatabase:
    def __init__(self, trial: Desk) -> None:
        self._trial = trial

    def __getattr__(self, name: str) -> Any:
        return getattr(self._trial, name)

    def run(self, command: str | Sequence[str], **options: Any) -> Ran:
        line = shlex.join(["bash", "-c", command] if isinstance(command, str) else command)
        return self._trial.run(_WITH_SERVER.format(command=line), **options)
