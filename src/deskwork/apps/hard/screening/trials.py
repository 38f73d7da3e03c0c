"""For checks that try the agent's code in a rehearsal."""

from collections.abc import Callable
from functools import cache
from typing import TypeVar

from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError

T = TypeVar("T")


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


def digest(desk: Desk, database: str, *options: str) -> str:
    """Of what `pg_dump` gives with these options. Temporary tables leave no trace in it."""
    dump = f"pg_dump --exclude-schema=scratch {' '.join(options)} {database}"
    # Each dump has a random key on a line of its own.
    return desk.run(f"{dump} | grep -av '^.[un]*restrict ' | md5sum", check=False).stdout
