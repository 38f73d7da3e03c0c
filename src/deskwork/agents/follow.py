"""The agent that follows numbered steps with no model. It knows only their text and the screen."""

from typing import Any

from deskwork.agents.locate import locate
from deskwork.agents.tutorial import Move, read_moves
from deskwork.core.observation import Observation

# How many times to look again, a little longer apart each time, for what a step names.
LOOKS = 15
AIMS = 3


class Follow:
    instruction = "verbose"

    def __init__(self) -> None:
        self._moves: list[Move] | None = None
        self._acted = False
        self._looks = 0
        self._refusals = 0

    def act(self, instruction: str, seen: Observation) -> dict[str, Any]:
        if self._moves is None:
            self._moves = read_moves(instruction)
            if not self._moves:
                return _give_up("The instruction has no numbered steps to follow.")
        if self._acted:
            self._acted = False
            verdicts = {ruling.verdict for ruling in seen.rulings}
            failed = seen.error and "taken over" not in verdicts  # Then the person did the step.
            self._refusals = self._refusals + 1 if failed else 0
            if self._refusals == AIMS or verdicts & {"refused", "rejected"}:
                return _give_up(str(seen.error))
            if not failed:
                self._moves.pop(0)
        while self._moves:
            move = self._moves[0]
            found = {field: locate(words, seen) for field, words in move.targets.items()}
            ids = {field: e.id for field, e in found.items() if e and e.enabled}
            missing = [words for field, words in move.targets.items() if field not in ids]
            if move.after and not seen.shows(move.after):
                missing.append(repr(move.after))
            if missing:
                return self._look_again(missing[0])
            self._looks = 0
            states = {state for element in found.values() if element for state in element.states}
            if move.action and move.ticked != ("checked" in states):
                self._acted = True
                return move.action | ids
            self._moves.pop(0)
        return {"type": "done"}

    def _look_again(self, missing: str) -> dict[str, Any]:
        self._looks += 1
        if self._looks > LOOKS:
            return _give_up(f"I cannot find {missing} on the screen.")
        return {"type": "wait", "seconds": self._looks / 2}


def _give_up(reason: str) -> dict[str, Any]:
    return {"type": "fail", "reason": reason}
