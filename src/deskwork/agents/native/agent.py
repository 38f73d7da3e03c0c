"""Runs a model's tool calls one action a step, and asks again when they are used up."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from deskwork.agents.native.call import Call
from deskwork.agents.native.translator import Translator
from deskwork.core.actions import MAX_TEXT, Abort, Action, Done, Wait
from deskwork.core.agent import AgentOptions, Decision
from deskwork.core.errors import ActionError, UsageError
from deskwork.core.observation import Observation
from deskwork.prompting import one_line
from deskwork.prompting.coordinates import Frame
from deskwork.prompting.docs import SEARCH, Docs, check_docs
from deskwork.prompting.memory import as_recap, ask_for_summary
from deskwork.prompting.screen import UNSEEN_LINES

if TYPE_CHECKING:
    from deskwork.agents.native.conversation import Conversation, Exchange

# How many replies in a row may be empty or cut off.
MAX_UNUSABLE = 3
MAX_THOUGHT = 300


class Native:
    """The vendor's own computer-use tool: Anthropic's, OpenAI's or Google's."""

    # Its earlier turns would show its own actions, where a recording has the reference's.
    afresh_offline = True
    needs_screenshots = True

    def __init__(self, options: AgentOptions) -> None:
        self._docs = Docs(options)
        abilities = options.abilities | self._docs.abilities
        self._conversation = _converse(options.model_copy(update={"abilities": abilities}))
        # pydantic-ai has already turned Google's thousandths into pixels.
        self._options = options.model_copy(update={"coordinates": "pixels"})
        self._translator = Translator()
        self._calls: list[Call] = []
        self._actions: Iterator[Action] = iter(())
        self._summary = ""
        self._unusable = 0
        self._told = ""

    @classmethod
    def check_options(cls, options: AgentOptions) -> None:
        if options.acknowledge_checks and not options.is_sealed:
            raise UsageError(
                "--acknowledge-checks works only on tasks in a sandbox that reaches no host."
            )
        check_docs(options)
        _converse(options)

    def act(self, instruction: str, seen: Observation) -> Decision:
        self._seen, self._frame = seen, Frame(seen.screenshot, self._options)
        if action := next(self._actions, None):
            return Decision(action, "Going on with the same reply.", self._docs.record())
        summary = self._summarise() if self._conversation.history.is_full else None
        exchange = self._ask(instruction, summary)
        reply, self._calls = exchange.reply, exchange.calls
        thought = one_line(reply.text or reply.reasoning, MAX_THOUGHT)
        action = self._follow(exchange)
        details, usage = exchange.details | self._docs.record(), reply.usage
        if summary:
            details["summary"], usage = summary.details, usage + summary.reply.usage
        if approved := [call.caution for call in self._calls if call.is_approved]:
            details["acknowledged_checks"] = approved
        return Decision(action, thought, details, usage)

    def _summarise(self) -> "Exchange":
        """End a conversation that is full. No call in the reply is carried out."""
        if self._calls:
            news = self._news()
            summary = self._conversation.report(self._calls, news, self._frame, ask_for_summary())
        else:
            summary = self._conversation.say(ask_for_summary(), self._frame)
        self._conversation.history.clear()
        self._calls, self._told = [], ""
        self._summary = summary.reply.text.strip() or self._summary
        return summary

    def _ask(self, instruction: str, summary: "Exchange | None") -> "Exchange":
        news = self._news()
        if self._calls:
            return self._conversation.report(self._calls, news, self._frame)
        parts = ["Your reply was empty or cut off. Go on."]
        if not self._conversation.history.messages:
            if own := self._options.system_prompt_text:
                self._conversation.system = own.replace("{instruction}", instruction)
            parts = [*self._docs.show(instruction, _as_manual), f"Task: {instruction}"]
            parts += [as_recap(self._summary, _as_data)] if summary else []
        return self._conversation.say("\n\n".join(parts) + f"\n{news}".rstrip(), self._frame)

    def _follow(self, exchange: "Exchange") -> Action:
        """The first action that the reply leads to."""
        reply, calls = exchange.reply, exchange.calls
        for call in (call for call in calls if call.caution):
            call.is_approved = self._options.acknowledge_checks and self._options.is_sealed
            if not call.is_approved:
                hint = " --acknowledge-checks would approve it." * self._options.is_sealed
                why = f"The provider wants a person to approve this step: {call.caution}{hint}"
                return Abort(reason=why)
        if reply.ending == "refused":
            return Abort(reason=f"The model refused. {reply.text}".strip())
        if reply.ending == "truncated" or not (calls or reply.text.strip()):
            for call in calls:
                call.error = "Your reply was cut off, so none of it was done."
            self._unusable += 1
            if self._unusable == MAX_UNUSABLE:
                return Abort(reason=f"{MAX_UNUSABLE} replies in a row were empty or cut off.")
            return Wait(seconds=0)
        self._unusable = 0
        if not calls:
            return Done(answer=reply.text.strip()[:MAX_TEXT])
        self._actions = self._perform(calls)
        # A reply that only looks still takes a step, so that the episode's limits hold.
        return next(self._actions, Wait(seconds=0))

    def _perform(self, calls: list[Call]) -> Iterator[Action]:
        """Resumes with the observation that the last action led to, and stops at a failure."""
        failed = False
        for call in calls:
            if failed:
                call.error = "Not done, because an earlier action failed."
            elif not call.error:
                try:
                    yield from self._perform_call(call)
                except ActionError as error:
                    call.error = str(error)
            failed = bool(call.error)

    def _perform_call(self, call: Call) -> Iterator[Action]:
        for given in call.actions:
            if output := self._search(given) or self._translator.look(given, self._frame):
                call.outputs.append(output)
            else:
                for action in self._translator.translate(given, self._frame):
                    yield action
                    if self._seen.error:
                        # An error may quote the page.
                        raise ActionError(f"The action failed: {_as_data(self._seen.error)}")
            call.performed += 1

    def _search(self, given: Any) -> str | None:
        """What a search of the manual finds. None for any other action."""
        match given:
            case {"type": "function", "action": {"type": name, **arguments}} if name == SEARCH:
                if not isinstance(query := arguments.get("query"), str):
                    raise ActionError("Give the query as a string.")
                result = self._docs.search(query)
                return "".join(self._docs.show(query, _as_manual)) or result
        return None

    def _news(self) -> str:
        """The address, the tabs and any dialog, if they differ from what the model was told."""
        header = self._seen.text.splitlines()[:5]
        lines = [line for line in header if line.startswith(UNSEEN_LINES)]
        before, self._told = self._told, "\n".join(lines)
        return _as_data(self._told) if self._told not in ("", before) else ""


def _converse(options: AgentOptions) -> "Conversation":
    # pydantic-ai takes a second to import, which other agents and `--help` should not pay.
    from deskwork.agents.native.conversation import Conversation

    return Conversation(options)


def _as_manual(text: str) -> str:
    # Code and HTML keep their angle brackets, and only what could end the tag loses its own.
    return "<manual>\n" + re.sub(r"(?i)<(?=[\s/]{0,9}manual)", "&lt;", text) + "\n</manual>"


def _as_data(text: str) -> str:
    return f"<screen>{text.replace('<', '&lt;')}</screen>"
