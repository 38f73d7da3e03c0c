"""What the agent has done and noted so far, and whether it is going round in circles."""

import io
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from PIL import Image

from deskwork.agents.seeact.plan import Plan
from deskwork.core.observation import Element, Observation, Point
from deskwork.prompting.screen import result_of_action

MAX_STEPS_SHOWN = 60
MAX_RESULT = 1200
# The same step from the same screen, this often among the recent steps, is a loop.
REPEATS_TO_WARN = 3
REPEATS_TO_GIVE_UP = 5
RECENT_STEPS = 24
# A long job looks the same for a while, so it takes this many waits to count as one step.
WAITS_PER_REPEAT = 4


@dataclass
class _Step:
    attempt: str
    # What was done, and on what screen. Steps for which both are equal are repeats.
    deed: Hashable
    screen: Hashable
    is_wait: bool = False
    result: str | None = None


class History:
    def __init__(self) -> None:
        self.notes: list[str] = []
        self._steps: list[_Step] = []
        self._screen: Hashable = None
        self._opening: list[str] = []
        self._recorded: tuple[str, ...] = ()

    def observe(self, seen: Observation) -> None:
        """Take in the screen, and with it the result of the last step."""
        if seen.history is not None:
            # A recording went on by the reference's actions, and none of ours was carried out.
            self._recorded, self._steps = seen.history, []
            return
        self._screen = (seen.text, _thumbnail(seen.screenshot))
        if not self._steps:
            self._opening = (
                [f"At the start: {result_of_action(seen, MAX_RESULT)}"] if seen.error else []
            )
        elif (last := self._steps[-1]).result is None:
            last.result = result_of_action(seen, MAX_RESULT)
            if seen.error:  # To fail in the same way is a repeat, even on a screen that moves.
                last.screen = seen.error

    def add(self, plan: Plan, targets: Sequence[Element | Point | None]) -> None:
        places = [(t.role, t.name, t.box) if isinstance(t, Element) else t for t in targets]
        step = _Step(plan.summary, (plan.verb, plan.value, *places), self._screen)
        step.is_wait = plan.verb == "WAIT"
        if plan.verb == "MEMORIZE" and (note := f"- {plan.value}") not in self.notes:
            self.notes.append(note)
        step.result = {"MEMORIZE": "Noted.", "SAY": "Said.", "NONE": "Nothing."}.get(plan.verb)
        self._steps.append(step)

    def add_failure(self, attempt: str, why: str) -> None:
        self._steps.append(_Step(attempt, attempt, self._screen, result=f"FAILED: {why}"))

    @property
    def steps(self) -> str:
        lines = [
            f"{number}. {step.attempt} -> {' '.join((step.result or '').split())}"
            for number, step in enumerate(self._steps, 1)
        ]
        recorded = [f"{n}. {' '.join(done.split())}" for n, done in enumerate(self._recorded, 1)]
        return "\n".join([*self._opening, *recorded, *lines][-MAX_STEPS_SHOWN:])

    @property
    def news(self) -> str:
        """How the last step went."""
        return (self._steps[-1].result or "") if self._steps else "".join(self._opening)

    @property
    def tags(self) -> set[str]:
        """Which parts of the prompts apply."""
        holds = {
            "notes": self.notes,
            "steps": self.steps,
            "start": not (self._steps or self._recorded),
            "failed": self._steps and (self._steps[-1].result or "").startswith("FAILED"),
            "looping": self._repeats() >= REPEATS_TO_WARN,
        }
        return {tag for tag, value in holds.items() if value}

    @property
    def is_stuck(self) -> bool:
        return self._repeats() >= REPEATS_TO_GIVE_UP

    def _repeats(self) -> float:
        if not self._steps:
            return 0
        last = self._steps[-1]
        recent = self._steps[-RECENT_STEPS:]
        count = sum((step.deed, step.screen) == (last.deed, last.screen) for step in recent)
        return count / WAITS_PER_REPEAT if last.is_wait else count


def _thumbnail(screenshot: bytes) -> bytes:
    """Coarse enough to miss most blinking cursors, and fine enough to see a canvas change."""
    with Image.open(io.BytesIO(screenshot)) as picture:
        small = picture.convert("L").resize((64, 36), Image.Resampling.BOX)
    return small.point(lambda level: level // 16).tobytes()
