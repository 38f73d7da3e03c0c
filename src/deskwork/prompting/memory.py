"""What a model is shown of its earlier turns: the last few whole, or all of them in brief."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from deskwork.models.model import PromptTooLongError, Turn
from deskwork.prompting import Conversation, one_line
from deskwork.prompting.prompts import prompt
from deskwork.prompting.replies import lines_and_blocks

MEMORY_TOKENS = 12_000
CHARACTERS_A_TOKEN = 4
MAX_NOTES = 200
MAX_NOTE = 1000

_NOTE = re.compile(r"[ *_-]*NOTE[*_]*:[*_]*(.*)")

T = TypeVar("T")


class Question(NamedTuple):
    """What a model is to be sent at one turn."""

    system: str
    # The task, unless the system prompt holds it.
    task: Sequence[str]
    # What has happened since the model last spoke.
    news: Sequence[str]
    # Passages from manuals. No memory keeps them, so that a prompt holds only one set.
    passages: Sequence[str]
    screen: Sequence[str | bytes]


class Notes:
    def __init__(self, conversation: Conversation) -> None:
        self._data = conversation.data
        self._notes: dict[str, None] = {}

    def add(self, notes: Iterable[str]) -> None:
        self._notes |= dict.fromkeys(filter(None, (one_line(note, MAX_NOTE) for note in notes)))

    def show(self) -> list[str]:
        """A note may repeat what a page said, so it is data."""
        lines = [f"- {note}" for note in self._notes][-MAX_NOTES:]
        return ["Your notes:\n" + self._data("\n".join(lines))] if lines else []


class Window:
    """The last `--history` turns, each with its screen."""

    def __init__(self, conversation: Conversation) -> None:
        self.notes = Notes(conversation)
        self._earlier: deque[tuple[Turn, Turn]] = deque(maxlen=conversation.options.history)
        self._asked = Turn("user", [])

    def ask(self, question: Question, send: Callable[[list[Turn]], T]) -> T:
        self._asked = Turn("user", [*question.news, *question.screen])
        last = Turn("user", [*question.passages, *self.notes.show(), *self._asked.parts])
        first, *rest = [*(turn for pair in self._earlier for turn in pair), last]
        return send([Turn("user", [*question.task, *first.parts]), *rest])

    def keep(self, reply: Turn) -> None:
        self._earlier.append((self._asked, reply))


class LongMemory:
    """Every reply and result as text, and only the present screen.

    It only grows at its end, so a provider's cache holds all of it. When it is full, the model
    writes a summary, which stands with the notes for the turns that it covers.
    """

    def __init__(self, conversation: Conversation) -> None:
        self.notes = Notes(conversation)
        self._conversation = conversation
        self._room = (conversation.options.memory_tokens or MEMORY_TOKENS) * CHARACTERS_A_TOKEN
        self._summary = ""
        self._recap: list[str] = []
        self._earlier: list[tuple[str, Turn]] = []
        self._news = ""

    def ask(self, question: Question, send: Callable[[list[Turn]], T]) -> T:
        is_first = not (self._earlier or self._recap)
        self._news = "\n\n".join(question.news) or ("The task begins." if is_first else "Go on.")
        now = [*question.passages, *question.screen]
        if self._size() > self._room:
            self._summarise(question)
        try:
            return send(self._turns(question, now))
        except PromptTooLongError:
            if not self._earlier:
                raise
        self._room = self._size() * 3 // 4
        self._summarise(question)
        return send(self._turns(question, now))

    def keep(self, reply: Turn) -> None:
        self._earlier.append((self._news, reply))

    def _size(self) -> int:
        return sum(len(news) + sum(map(len, reply.parts)) for news, reply in self._earlier)

    def _turns(self, question: Question, now: Sequence[str | bytes]) -> list[Turn]:
        said = [*(news for news, _ in self._earlier), self._news]
        said[0] = "\n\n".join([*question.task, *self._recap, said[0]])
        turns = []
        for news, (_, reply) in zip(said, self._earlier, strict=False):
            turns += [Turn("user", [news]), reply]
        return [*turns, Turn("user", [said[-1], *now], cached_parts=1)]

    def _summarise(self, question: Question) -> None:
        reply = self._conversation.call(question.system, self._turns(question, [ask_for_summary()]))
        if reply.ending != "refused":
            self._summary = reply.text.strip() or self._summary
        self._recap = [as_recap(self._summary, self._conversation.data), *self.notes.show()]
        # The last few turns stay, since a summary is least exact about the work in hand.
        while self._size() > self._room // 8:
            del self._earlier[0]


def memory_for(conversation: Conversation) -> Window | LongMemory:
    return (LongMemory if conversation.options.memory == "long" else Window)(conversation)


def about_long_memory() -> str:
    return prompt(__file__, "long_memory")


def ask_for_summary() -> str:
    return prompt(__file__, "summarise")


def as_recap(summary: str, as_data: Callable[[str], str]) -> str:
    return prompt(__file__, "recap", summary=as_data(summary or "(You wrote none.)"))


def take_notes(text: str) -> tuple[list[str], str]:
    """The notes that a reply gives in lines of its prose, and the reply without those lines."""
    prose = {part for part in lines_and_blocks(text) if isinstance(part, str)}
    lines = [(line, _NOTE.fullmatch(line) if line in prose else None) for line in text.split("\n")]
    rest = "\n".join(line for line, note in lines if not note)
    return [note[1] for _, note in lines if note], rest.strip()
