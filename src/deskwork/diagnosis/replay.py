"""Putting an agent in front of the screens that the reference saw."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from deskwork.core.actions import Action, ActionLike
from deskwork.core.agent import Agent, Decision
from deskwork.core.observation import Observation
from deskwork.core.outcome import Mark
from deskwork.diagnosis.steps import ReferenceStep
from deskwork.envs.replay import ReplayEnv
from deskwork.prompting.prompts import prompt
from deskwork.store.taken_actions import TakenAction


class ReferenceReplay(ReplayEnv):
    def __init__(
        self, goal: str, steps: Sequence[ReferenceStep], abilities: frozenset[str]
    ) -> None:
        super().__init__(goal, len(steps), abilities)
        self._steps = steps
        # What the agent did at each step.
        self.actions = [TakenAction(step.taken.seen, None) for step in steps]

    def _start(self) -> None: ...

    def _close(self) -> None: ...

    def _screen(self, index: int) -> Observation:
        history = tuple(str(step.taken) for step in self._steps[:index])
        # An error on a recorded screen is the reference's first try at this step, and names it.
        return replace(self._steps[index].taken.seen, history=history, error=None)

    def _mark(self, index: int, action: Action | None) -> Mark:
        step = self._steps[index]
        taken = self.actions[index] = TakenAction(step.taken.seen, action)
        return Mark(
            step=str(step.number),
            right_element=action is not None and step.has_target_of(taken),
            operation_f1=float(step.has_operation_of(taken)),
            expected=str(step.taken),
            found=str(taken) if action else None,
            right_ids=tuple(element.id for element in step.taken.elements),
        )


class Told:
    """The oracle planner: for each recorded screen, a new agent that is told that step alone."""

    def __init__(self, steps: Sequence[ReferenceStep], make_agent: Callable[[], Agent]) -> None:
        self._steps = iter(steps)
        self._make_agent = make_agent

    def act(self, instruction: str, seen: Observation) -> ActionLike | Decision:
        sentence = next(self._steps).step.sentence
        told = prompt(__file__, "told", goal=instruction, sentence=sentence)
        return self._make_agent().act(told, seen)
