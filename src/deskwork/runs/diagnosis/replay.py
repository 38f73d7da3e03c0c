"""Putting an agent in front of the screens that the reference saw."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from deskwork.agents.conversation.prompts import prompt
from deskwork.core.actions import Action, ActionLike
from deskwork.core.agent import Agent, Decision
from deskwork.core.observation import Observation
from deskwork.core.outcome import Mark
from deskwork.envs.replay import ReplayEnv
from deskwork.runs.diagnosis.steps import ReferenceStep
from deskwork.runs.moves import Move


class ReferenceReplay(ReplayEnv):
    def __init__(
        self, goal: str, steps: Sequence[ReferenceStep], abilities: frozenset[str]
    ) -> None:
        super().__init__(goal, len(steps), abilities)
        self._steps = steps
        # What the agent did at each step.
        self.moves = [Move(step.move.seen, None) for step in steps]

    def _start(self) -> None: ...

    def _close(self) -> None: ...

    def _screen(self, index: int) -> Observation:
        history = tuple(str(step.move) for step in self._steps[:index])
        # An error on a recorded screen is the reference's first try at this step, and names it.
        return replace(self._steps[index].move.seen, history=history, error=None)

    def _mark(self, index: int, action: Action | None) -> Mark:
        step = self._steps[index]
        move = self.moves[index] = Move(step.move.seen, action)
        return Mark(
            step=str(step.number),
            right_element=action is not None and step.has_target_of(move),
            operation_f1=float(step.has_operation_of(move)),
            expected=str(step.move),
            found=str(move) if action else None,
            right_ids=tuple(element.id for element in step.move.elements),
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
