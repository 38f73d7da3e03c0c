"""Asking a person whether an action may go ahead."""

import sys
from dataclasses import dataclass
from typing import Literal, Protocol

Word = Literal["accept", "reject", "take over", "stop"]

_KEYS: dict[str, Word] = {
    **dict.fromkeys(("y", "yes"), "accept"),
    **dict.fromkeys(("n", "no"), "reject"),
    **dict.fromkeys(("t", "take"), "take over"),
    **dict.fromkeys(("s", "stop"), "stop"),
}
_CHOICES = "[y] accept  [n] reject (add a note after it)  [t] take over  [s] stop: "


@dataclass(frozen=True)
class Answer:
    word: Word
    # For the agent.
    note: str = ""


class Person(Protocol):
    def ask(self, question: str) -> Answer: ...

    def take_over(self) -> str:
        """Return once the person has finished in the browser, with a note for the agent."""


class PersonAtTerminal:
    def ask(self, question: str) -> Answer:
        # The question quotes a page, which must not be able to redraw the terminal.
        print("".join(c if c.isprintable() else " " for c in question), file=sys.stderr)
        while line := _read(_CHOICES):
            key, _, note = line.strip().partition(" ")
            word = _KEYS.get(key.lower())
            if word and not (word == "accept" and note):  # "yes but ..." is no plain yes.
                return Answer(word, note.strip())
        return Answer("stop")

    def take_over(self) -> str:
        return _read("Work in the browser. Then type a note for the agent, and Enter: ").strip()


def person_at_terminal() -> Person | None:
    return PersonAtTerminal() if sys.stdin and sys.stdin.isatty() else None


def _read(prompt: str) -> str:
    print(prompt, end="", file=sys.stderr, flush=True)
    return sys.stdin.readline()
