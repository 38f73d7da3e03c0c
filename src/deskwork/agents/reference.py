"""The agent that replays a task's own steps through the screen."""

import time
from collections.abc import Sequence
from typing import Any

from deskwork.core.agent import Decision
from deskwork.core.errors import Fault
from deskwork.core.locators import settling
from deskwork.core.observation import Observation
from deskwork.core.steps import Step

PATIENCE_SECONDS = 90
# By then a fleeting message has come and gone. The checker says whether the work was done.
FLEETING_SECONDS = 20
# A page may redraw between the look and the click. The click is then refused, and aimed again.
# VS Code redraws its buttons three times or more while it starts.
AIMS = 6
# Waiting will not mend a locator that has matched several elements for so long on a still screen.
AMBIGUOUS_SECONDS = 8


class Reference:
    def __init__(self, steps: Sequence[Step]) -> None:
        self._steps = steps
        self._next = 0
        self._acted = False
        self._refusals = 0
        self._since = self._still_since = time.monotonic()
        self._text = ""

    def act(self, instruction: str, seen: Observation) -> dict[str, Any]:
        if seen.text != self._text or self._acted:
            self._text, self._still_since = seen.text, time.monotonic()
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
                is_still = time.monotonic() - self._still_since > AMBIGUOUS_SECONDS
                if waited > PATIENCE_SECONDS or (is_still and _is_ambiguous(step, seen)):
                    raise self._stuck(lacking, seen)
                return {"type": "wait", "seconds": pause_after(waited)}
            if step.action:
                self._acted = True
                return {**step.action, **_targets(step, seen)}
            self._advance()
        return {"type": "done"}

    @property
    def sentence(self) -> str:
        """Its last action in words."""
        if self._acted:
            return self._steps[self._next].sentence.partition("\n")[0]
        return "The screen is not ready yet." if self._next < len(self._steps) else "That is all."

    def go_on(self, steps: Sequence[Step]) -> None:
        """After it was stuck, take these steps in place of its own, from the same number on."""
        self._steps, self._refusals = steps, 0
        self._since = self._still_since = time.monotonic()

    def _advance(self) -> None:
        self._next += 1
        self._since = time.monotonic()

    def _stuck(self, why: str, seen: Observation) -> Fault:
        sentence = self._steps[self._next].sentence.partition("\n")[0]
        return Fault(
            "task", f"step {self._next + 1} ({sentence}) could not be done: {why}", seen.text
        )


class Narrated:
    """The reference with each step's sentence as its thought, which a model can be taught."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self._reference = Reference(steps)

    def act(self, instruction: str, seen: Observation) -> Decision:
        return Decision(self._reference.act(instruction, seen), self._reference.sentence)


def pause_after(waited: float) -> float:
    """The seconds until the next look, which grow with the wait so far."""
    return round(min(0.5 + waited / 3, 5), 1)


def _lacking(step: Step, seen: Observation) -> str | None:
    if step.after and not seen.shows(step.after):
        return f"the screen does not show {step.after!r}"
    for find in (step.target, step.destination):
        if find and len(found := find.all(seen)) != 1:
            choices = f"{len(found)} elements. Add {', or '.join(settling(find, seen))}"
            return f"{find} matches {choices if found else 'nothing'}"
    return None


def _is_ambiguous(step: Step, seen: Observation) -> bool:
    finds = [find for find in (step.target, step.destination) if find]
    is_due = not step.after or seen.shows(step.after)
    return is_due and any(len(find.all(seen)) > 1 for find in finds)


def _targets(step: Step, seen: Observation) -> dict[str, int]:
    ids = [find.all(seen)[0].id for find in (step.target, step.destination) if find]
    return dict(zip(("source", "target") if step.destination else ("element",), ids, strict=False))
