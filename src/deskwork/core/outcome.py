"""How an episode is judged, and what is kept of the judgement."""

import reprlib
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from deskwork.core.errors import Owner

Status = Literal["passed", "failed", "unscored", "error"]
Ending = Literal["done", "gave_up", "finished", "step_limit", "time_limit", "agent_crash", "fault"]

_brief = reprlib.Repr()
_brief.maxlist = _brief.maxtuple = _brief.maxdict = _brief.maxset = 12
_brief.maxstring = _brief.maxother = 300


@dataclass(frozen=True)
class Check:
    """One named fact about the state that the agent left."""

    name: str
    passed: bool
    expected: str | None = None
    found: str | None = None

    @classmethod
    def equal(cls, name: str, *, expected: object, found: object) -> "Check":
        return cls(name, expected == found, _brief.repr(expected), _brief.repr(found))


@dataclass(frozen=True)
class Verdict:
    """All or nothing: the score is 1 when every check passed, and None when there are none."""

    checks: list[Check]

    @property
    def passed(self) -> bool:
        return bool(self.checks) and all(check.passed for check in self.checks)

    @property
    def score(self) -> float | None:
        return float(self.passed) if self.checks else None


class Outcome(BaseModel):
    """The result of one episode."""

    task: str
    seed: int
    status: Status
    score: float | None
    steps: int
    seconds: float
    ending: Ending
    checks: list[Check] = []
    answer: str | None = None
    fault: str | None = None
    fault_owner: Owner | None = None
    code_allowed: bool = False
    code_used: bool = False
