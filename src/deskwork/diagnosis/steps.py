"""A reference step, and whether an agent's action is that step."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from deskwork.core import actions as a
from deskwork.core.errors import ActionError
from deskwork.core.observation import Element, Observation, Point
from deskwork.core.steps import Step
from deskwork.screen.keys import parse_chord
from deskwork.store.taken_actions import TakenAction

_FINISH = Step("Finish.", {"type": "done"})


@dataclass(frozen=True)
class ReferenceStep:
    # As the verbose instruction numbers it.
    number: int
    step: Step
    # What the reference did, and on which screen.
    taken: TakenAction
    # Text that the reference waited for first.
    awaits: tuple[str, ...] = ()

    @property
    def is_finish(self) -> bool:
        """Whether it is the plain `done` that follows a task's last step."""
        return self.step is _FINISH

    def targets(self, seen: Observation) -> list[Element | None]:
        """Its targets on any screen, with None for one that is not there."""
        matches = [find.all(seen) for find in (self.step.target, self.step.destination) if find]
        return [found[0] if len(found) == 1 else None for found in matches]

    def has_target_of(self, taken: TakenAction) -> bool:
        wanted, aims = self.targets(taken.seen), taken.aims
        if isinstance(taken.action, a.Type) and len(wanted) + len(aims) == 1:
            # Typing with no target goes to the focus, so one side may name what the other implies.
            return any(each and "focused" in each.states for each in (*wanted, *taken.elements))
        return len(wanted) == len(aims) and all(map(_hits, aims, wanted))

    def has_operation_of(self, taken: TakenAction) -> bool:
        wanted, found = self.taken.action, taken.action
        if isinstance(wanted, a.Type) and isinstance(found, a.Type):
            # Enter may be typed with the text or pressed after it.
            same_text = wanted.text.removesuffix("\n") == found.text.removesuffix("\n")
            is_empty = not any(each.value and each.role != "terminal" for each in taken.elements)
            return same_text and (is_empty or wanted.replace == found.replace)
        if isinstance(wanted, a.Press) and isinstance(found, a.Press):
            return _chord(wanted) == _chord(found)
        if isinstance(wanted, a.Scroll) and isinstance(found, a.Scroll):
            return wanted.dx * found.dx + wanted.dy * found.dy > 0
        if isinstance(wanted, a.Done) and isinstance(found, a.Done):
            return wanted.answer is None or _words(wanted.answer) == _words(found.answer or "")
        return found is not None and wanted is not None and _fields(wanted) == _fields(found)

    def is_done_by(self, taken: TakenAction) -> bool:
        return self.has_target_of(taken) and self.has_operation_of(taken)

    def is_prepared_by(self, taken: TakenAction) -> bool:
        """Whether the action may be only the first half of this step, as a click before typing."""
        if isinstance(taken.action, a.Click) and isinstance(self.taken.action, a.Type | a.Select):
            return self.has_target_of(taken)
        return isinstance(taken.action, a.Scroll | a.Hover)


def reference_steps(steps: Sequence[Step], actions: Iterable[TakenAction]) -> list[ReferenceStep]:
    """Pair a task's steps with what the reference did. The last always ends the episode."""
    done = (taken for taken in actions if not taken.error)
    paired, awaits = [], []
    for number, step in enumerate([*steps, _FINISH], 1):
        awaits += [step.after] if step.after else []
        if step.action and step.action["type"] != "wait":
            paired.append(ReferenceStep(number, step, next(done), tuple(awaits)))
            awaits = []
            if step.action["type"] in ("done", "fail"):
                break
    return paired


def _hits(aim: a.Aimed, element: Element | None) -> bool:
    if element and aim.x is not None and aim.y is not None:
        return element.box.contains(Point(aim.x, aim.y))
    return element is not None and aim.element == element.id


def _fields(action: a.Action) -> dict[str, object]:
    return action.model_dump(exclude={"element", "x", "y", "source", "target", "reason"})


def _chord(press: a.Press) -> list[str]:
    with suppress(ActionError):
        return parse_chord(press.keys)
    return [press.keys]


def _words(answer: str) -> list[str]:
    return answer.casefold().rstrip(". \n").split()
