"""The agent that replays a task's own steps through the screen."""

import time
from collections.abc import Sequence
from typing import Any

from deskwork.core.errors import Fault
from deskwork.core.observation import Observation
from deskwork.core.steps import Step

PATIENCE_SECONDS = 90
# By then a fleeting message has come and gone. The checker says whether the work was done.
FLEETING_SECONDS = 20
# A page may redraw between the look and the click. The click is then refused, and aimed again.
AIMS = 3


class Reference:
    def __init__(self, steps: Sequence[Step]) -> None:
        self._steps = steps
        self._next = 0
        self._acted = False
        self._refusals = 0
        self._since = time.monotonic()

    def act(self, instruction: str, seen: Observation) -> dict[str, Any]:
        if self._acted:
            self._acted = False
            self._refusals = self._refusals + 1 if seen.error else 0
            if self._refusals == AIMS:
                raise self._stuck(str(seen.error), seen)
            if not seen.error:
                self._advance()
        while self._next < len(self._steps):
            step = self._steps[self._next]
            waited = time.monotonic() - self._since
            missed = step.fleeting and not step.action and waited > FLEETING_SECONDS
            if not missed and (lacking := _lacking(step, seen)):
                if waited > PATIENCE_SECONDS:
                    raise self._stuck(lacking, seen)
                return {"type": "wait", "seconds": round(min(0.5 + waited / 3, 5), 1)}
            if step.action:
                self._acted = True
                return {**step.action, **_targets(step, seen)}
            self._advance()
        return {"type": "done"}

    def _advance(self) -> None:
        self._next += 1
        self._since = time.monotonic()

    def _stuck(self, why: str, seen: Observation) -> Fault:
        sentence = self._steps[self._next].sentence.partition("\n")[0]
        return Fault(
            "task", f"step {self._next + 1} ({sentence}) could not be done: {why}", seen.text
        )


def _lacking(step: Step, seen: Observation) -> str | None:
    if step.after and not seen.shows(step.after):
        return f"the screen does not show {step.after!r}"
    for find in (step.target, step.destination):
        if find and len(found := find.all(seen)) != 1:
            return f"{find} matches {', '.join(map(str, found)) or 'nothing'}"
    return None


def _targets(step: Step, seen: Observation) -> dict[str, int]:
    ids = [find.all(seen)[0].id for find in (step.target, step.destination) if find]
    return dict(zip(("source", "target") if step.destination else ("element",), ids, strict=False))
