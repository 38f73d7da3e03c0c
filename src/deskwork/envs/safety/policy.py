"""What the user allows an agent to do on the web."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import get_args

from deskwork.core.errors import UsageError, unknown_name
from deskwork.core.options import Approval
from deskwork.envs.safety.addresses import Site
from deskwork.envs.safety.person import Person, person_at_terminal

# A shorter value turns up in ordinary text, and hiding it there would spell it out.
LEAST_SECRET_LENGTH = 3


@dataclass(frozen=True)
class Policy:
    """`secrets` maps names to values, or lists the names of environment variables.

    `person` is who approves: by default whoever is at the terminal. With nobody, the answer is no.
    """

    approve: Approval = "risky"
    allow_hosts: Sequence[str] = ()
    secrets: Mapping[str, str] | Sequence[str] = field(default=(), repr=False)
    person: Person | None = field(default_factory=person_at_terminal)

    def __post_init__(self) -> None:
        if self.approve not in get_args(Approval):
            raise UsageError(unknown_name("approval", str(self.approve), get_args(Approval)))
        self.sites()
        self.secret_values()

    def sites(self) -> list[Site]:
        return [Site.named(host) for host in _listed(self.allow_hosts)]

    def secret_values(self) -> dict[str, str]:
        given = self.secrets
        values = (
            given if isinstance(given, Mapping) else {n: os.getenv(n, "") for n in _listed(given)}
        )
        for name, value in values.items():
            if not re.fullmatch(r"[A-Za-z_]\w*", name):
                # It is not repeated here, since it may be the value, given by mistake.
                raise UsageError("A secret is given by the name of an environment variable.")
            if len(value.strip()) < LEAST_SECRET_LENGTH:
                raise UsageError(
                    f"The secret {name} is not set, or has fewer than {LEAST_SECRET_LENGTH} "
                    f"characters. Run: export {name}=..."
                )
            if not value.isprintable():
                raise UsageError(f"The secret {name} holds a line break or a control character.")
        return dict(values)


def _listed(given: Sequence[str]) -> Sequence[str]:
    return [given] if isinstance(given, str) else given
