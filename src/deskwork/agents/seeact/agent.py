"""The two stages of a step, and when to give up."""

import re
import sys
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from deskwork.agents.grounders import Query, grounder_named, nearest
from deskwork.agents.grounders._candidates import task_for_ranker
from deskwork.agents.seeact.history import History
from deskwork.agents.seeact.plan import Plan, read_plan
from deskwork.core.actions import Abort, Wait
from deskwork.core.agent import AgentOptions, Decision
from deskwork.core.errors import UsageError
from deskwork.core.observation import Observation
from deskwork.models.catalog import check_model
from deskwork.models.model import Turn
from deskwork.prompting import Conversation
from deskwork.prompting.docs import check_docs
from deskwork.prompting.memory import LongMemory, Question, about_long_memory, take_notes
from deskwork.prompting.prompts import conduct, prompt
from deskwork.prompting.replies import UnusableReplyError
from deskwork.prompting.screen import senses, show_screen

# How many steps in a row may end with nothing to do.
MAX_STALLS = 4

_ID = re.compile(r'\[\d+\] (?=[\w-]+ ")')


class SeeAct:
    def __init__(self, options: AgentOptions) -> None:
        self._options = options
        self._grounder = grounder_named(options.grounding)
        self._conversation = Conversation(options)
        self._history = History()
        self._memory = LongMemory(self._conversation)
        self._stalls = 0
        # How a search of the manual went, which the environment knows only as a wait.
        self._searched: str | None = None

    @classmethod
    def check_options(cls, options: AgentOptions) -> None:
        if cls.needs_terminal(options) and not (sys.stdin and sys.stdin.isatty()):
            raise UsageError(f"The {options.grounding} grounding asks you, so it needs a terminal.")
        check_docs(options)
        check_model(options)

    @classmethod
    def needs_terminal(cls, options: AgentOptions) -> bool:
        return getattr(grounder_named(options.grounding), "needs_terminal", False)

    def act(self, instruction: str, seen: Observation) -> Decision:
        # Without ids the plan has to describe its target, which is what grounding is given.
        unnumbered = replace(seen, text=_ID.sub("", seen.text))
        self._history.observe(
            replace(unnumbered, effect=self._searched or seen.effect, output=None)
        )
        self._searched = None
        if self._history.is_stuck:
            return self._give_up("I kept repeating a step that changed nothing.")
        try:
            plan = self._plan(instruction, unnumbered)
            queries = [self._for_ranker(query, instruction) for query in plan.queries()]
            found = [self._grounder.ground(query, seen, self._conversation) for query in queries]
        except UnusableReplyError as error:
            return self._stall("(no action)", f"The reply could not be used. {error}")
        details = {"plan": asdict(plan), "groundings": [each.record() for each in found]}
        if lost := [q for q, each in zip(queries, found, strict=True) if each.target is None]:
            return self._stall(plan.summary, _not_found(lost[0], seen), **details)
        self._stalls = 0
        self._history.add(plan, [each.target for each in found])
        if plan.verb == "SEARCH DOCS":
            self._searched = self._conversation.docs.search(plan.value or "")
        screen = self._conversation.frame(seen).screen_size
        action = plan.action([each.aim() for each in found], screen)
        return self._conversation.decide(action, plan.summary, **details)

    def _for_ranker(self, query: Query, instruction: str) -> Query:
        task = task_for_ranker(instruction, self._history.steps.splitlines())
        return replace(query, ranker=self._options.ranker, task=task)

    def _plan(self, instruction: str, seen: Observation) -> Plan:
        docs, data = self._conversation.docs, self._conversation.data
        # A recording brings a history of its own.
        is_long = self._options.memory == "long" and seen.history is None
        abilities = self._options.abilities | docs.abilities
        tags = abilities | senses(self._options) | {"long" if is_long else "window"}
        system = prompt(
            __file__, "system", tags, conduct=conduct(), long_memory=about_long_memory()
        )
        system = self._conversation.own_prompt(instruction) or system
        history = self._history
        screen = show_screen(seen, self._conversation)
        screen.append(prompt(__file__, "question", history.tags))
        # A reading is too long to stay in the list of steps.
        read = [f"What you have just read:\n{data(seen.output)}"] if seen.output else []
        if is_long:
            news = [f"What happened:\n{data(history.news)}"] if history.news else []
            news += read
            task, passages = [f"Your task:\n{instruction}"], docs.show(instruction, data)
            return self._plan_from_memory(Question(system, task, news, passages, screen), abilities)
        situation = prompt(
            __file__,
            "situation",
            history.tags,
            task=instruction,
            notes=data("\n".join(history.notes)),
            steps=data(history.steps),
        )
        parts = [*docs.show(instruction, data), situation, *read, *screen]
        return self._conversation.ask(system, parts, partial(read_plan, abilities=abilities))

    def _plan_from_memory(self, question: Question, abilities: frozenset[str]) -> Plan:
        def read(text: str) -> Plan:
            notes, rest = take_notes(text)
            plan = read_plan(rest, abilities)
            self._memory.notes.add([*notes, plan.value or ""] if plan.verb == "MEMORIZE" else notes)
            self._memory.keep(Turn("assistant", [text]))
            return plan

        return self._memory.ask(
            question, partial(self._conversation.ask_after, question.system, read=read)
        )

    def _stall(self, attempt: str, why: str, **details: Any) -> Decision:
        self._stalls += 1
        if self._stalls == MAX_STALLS:
            reason = f"{MAX_STALLS} steps in a row led to no action. The last: {attempt}. {why}"
            return self._give_up(reason, **details)
        self._history.add_failure(attempt, why)
        return self._conversation.decide(Wait(seconds=0), f"{attempt}: {why}", **details)

    def _give_up(self, reason: str, **details: Any) -> Decision:
        return self._conversation.decide(Abort(reason=reason), reason, **details)


def _not_found(query: Query, seen: Observation) -> str:
    return f"No element on the screen fits {query.description}. {nearest(query, seen)}".strip()
