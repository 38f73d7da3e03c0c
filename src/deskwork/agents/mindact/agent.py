"""Rounds of multiple choice, in which each winner joins the back of the queue."""

import re
from collections.abc import Mapping
from functools import partial
from random import Random
from typing import NamedTuple

from deskwork.agents.grounders import Query
from deskwork.agents.grounders._candidates import describe, ranked, task_for_ranker
from deskwork.agents.grounders._questions import TOP
from deskwork.core.actions import MAX_TEXT, Click, Fail, Select, Type
from deskwork.core.agent import AgentOptions, Decision
from deskwork.core.errors import UsageError
from deskwork.core.observation import Element, Observation
from deskwork.core.text import well_formed
from deskwork.models.catalog import check_model
from deskwork.prompting import Conversation, one_line
from deskwork.prompting.prompts import prompt
from deskwork.prompting.replies import UnusableReplyError
from deskwork.prompting.replies.choice import read_choice
from deskwork.prompting.replies.fields import read_fields

NONE, LETTERS = "A", "BCDEF"

_LABELS = {"element": "element", "answer": "element", "action": "action", "value": "value"}


class Pick(NamedTuple):
    element: Element
    operation: str
    value: str = ""

    def action(self) -> Click | Type | Select:
        if self.operation == "TYPE":
            return Type(element=self.element.id, text=self.value)
        if self.operation == "SELECT":
            return Select(element=self.element.id, option=self.value)
        return Click(element=self.element.id)

    def __str__(self) -> str:
        done = f"{self.operation}: {self.value}" if self.value else self.operation
        return f"[{self.element.role}] {self.element.name} -> {done}"


class MindAct:
    needs = frozenset({"click", "type", "select"})

    def __init__(self, options: AgentOptions) -> None:
        self._conversation = Conversation(options)
        self._ranker = options.ranker
        self._done: list[str] = []

    @classmethod
    def check_options(cls, options: AgentOptions) -> None:
        if options.docs:
            raise UsageError("mindact reads no manuals. Leave out --docs, or use --agent seeact.")
        check_model(options)

    def act(self, instruction: str, seen: Observation) -> Decision:
        if seen.history is not None:
            self._done = [*seen.history]
        elif seen.error and self._done:
            self._done[-1] += f" (FAILED: {seen.error})"
        task = task_for_ranker(instruction, self._done)
        candidates = ranked(Query(instruction, ranker=self._ranker, task=task), seen)[:TOP]
        offered = [*map(str, candidates)]
        # So that a candidate's place says nothing of its rank. Seeded, so that a run repeats.
        Random(well_formed(task)).shuffle(candidates)
        if not (pick := self._play_rounds(instruction, candidates)):
            reason = "No element on the screen suits a next action."
            return self._conversation.decide(Fail(reason=reason), reason, candidates=offered)
        self._done.append(str(pick))
        return self._conversation.decide(pick.action(), str(pick), candidates=offered)

    def _play_rounds(self, instruction: str, queue: list[Element]) -> Pick | None:
        """The last pick stands, even if a later round turns all its options down."""
        last = None
        while queue and not (last and queue == [last.element]):
            group, queue = queue[: len(LETTERS)], queue[len(LETTERS) :]
            if pick := self._ask(instruction, dict(zip(LETTERS, group, strict=False))):
                queue.append((last := pick).element)
        return last

    def _ask(self, instruction: str, options: Mapping[str, Element]) -> Pick | None:
        data = self._conversation.data
        question = prompt(
            __file__,
            "question",
            ["history" if self._done else "start"],
            task=instruction,
            history=data("\n".join(one_line(action, 500) for action in self._done)),
            options=data("\n".join(f"{letter}. {describe(e)}" for letter, e in options.items())),
        )
        read = partial(read_pick, options=options)
        system = self._conversation.own_prompt(instruction) or prompt(__file__, "system")
        try:
            return self._conversation.ask(system, [question], read)
        except UnusableReplyError:
            return None


def read_pick(reply: str, options: Mapping[str, Element]) -> Pick | None:
    """Also reads the form that MindAct's own models write, which begins with a bare letter."""
    fields = {field.label: field for field in read_fields(reply, _LABELS)}
    choice = fields["element"].line if "element" in fields else reply.partition("\n")[0]
    letter = read_choice(f"ELEMENT: {choice}", [NONE, *options])
    if letter is None or letter == NONE:
        return None
    action = fields["action"].line.upper() if "action" in fields else ""
    if not (operation := re.match(r"\W*(CLICK|TYPE|SELECT)\b", action)):
        raise UnusableReplyError("It needs a line `ACTION:` with CLICK, TYPE or SELECT.")
    if operation[1] == "CLICK":
        return Pick(options[letter], "CLICK")
    if "value" not in fields:
        raise UnusableReplyError(f"{operation[1]} needs a line `VALUE:`.")
    return Pick(options[letter], operation[1], fields["value"].exact()[:MAX_TEXT])
