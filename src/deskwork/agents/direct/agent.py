"""One call a step, with what its memory holds of the turns before."""

import re
from collections import deque
from functools import partial

from deskwork.agents.direct import code_actions, json_actions
from deskwork.core.actions import Abort, Action, Wait
from deskwork.core.agent import OPEN_FORMS, AgentOptions, Decision
from deskwork.core.errors import UsageError
from deskwork.core.observation import Observation, Point
from deskwork.models.catalog import check_model
from deskwork.models.model import Model
from deskwork.prompting import Conversation, correction, echo
from deskwork.prompting.docs import SearchDocs, check_docs
from deskwork.prompting.memory import Question, about_long_memory, memory_for, take_notes
from deskwork.prompting.prompts import conduct, prompt
from deskwork.prompting.replies import UnusableReplyError, lines_and_blocks, usable_text
from deskwork.prompting.screen import about_points, result_of_action, senses, show_screen

# How many replies in a row may be unusable.
MAX_UNUSABLE = 4
# The thought of each action but the first of a reply.
SAME_REPLY = "The next action of the same reply."

_PROMPTS = {"json": "json_actions", "pyautogui": "code_actions"} | {
    form: f"{form.replace('-', '_')}_actions" for form in OPEN_FORMS
}


class Direct:
    # Its earlier turns would show its own actions, where a recording has the reference's.
    afresh_offline = True

    def __init__(self, options: AgentOptions, model: Model | None = None) -> None:
        self._conversation = Conversation(options, model)
        self._docs = self._conversation.docs
        abilities = options.abilities | self._docs.abilities
        self._options = options.model_copy(update={"abilities": abilities})
        self._memory = memory_for(self._conversation)
        self._pointer: Point | None = None
        # The last reply's actions that have not run yet, and the results of those that have.
        self._queue: deque[Action | SearchDocs] = deque()
        self._results: list[str] = []
        self._awaits_result = False
        # Why each of the latest replies could not be used.
        self._complaints: list[str] = []

    @classmethod
    def check_options(cls, options: AgentOptions) -> None:
        if options.actions == "pyautogui" and "python" not in options.abilities:
            raise UsageError(
                "pyautogui actions run only on a sandboxed desktop that allows code. "
                "Use --actions json."
            )
        check_docs(options)
        check_model(options)

    def act(self, instruction: str, seen: Observation) -> Decision:
        self._take_result(seen)
        if self._queue:
            return self._next(SAME_REPLY)
        question, call = self._question(instruction, seen), self._conversation.call
        reply = self._memory.ask(question, partial(call, question.system))
        self._memory.keep(echo(reply))
        self._results = []
        try:
            text = usable_text(reply)
            self._memory.notes.add(take_notes(text)[0])
            self._queue += self._read(text, seen)
        except UnusableReplyError as error:
            return self._complain(str(error))
        self._complaints = []
        return self._next(_prose(text))

    def _question(self, instruction: str, seen: Observation) -> Question:
        conversation = self._conversation
        system = conversation.own_prompt(instruction) or self._system(instruction, seen)
        own = self._options.system_prompt_text
        task = [f"Your task:\n{instruction}"] if own and "{instruction}" not in own else []
        passages = self._docs.show(instruction, conversation.data)
        return Question(system, task, self._feedback(), passages, show_screen(seen, conversation))

    def _read(self, text: str, seen: Observation) -> list[Action | SearchDocs]:
        frame, options = self._conversation.frame(seen), self._options
        if options.actions == "pyautogui":
            return code_actions.read_actions(text, seen, frame, options)
        actions = json_actions.read_actions(text, seen, frame, options, self._pointer)
        if options.actions == "json":
            self._memory.notes.add(json_actions.notes_in(text))
        return actions

    def _system(self, instruction: str, seen: Observation) -> str:
        options = self._options
        form = "open" if options.actions in OPEN_FORMS else "ours"
        tags = options.abilities | senses(options) | {options.memory, form}
        points = about_points(self._conversation.frame(seen), options)
        listed = json_actions.help_on(options.abilities)
        return prompt(
            __file__,
            "system",
            tags,
            actions=prompt(
                __file__, _PROMPTS[options.actions], tags, points=points, actions=listed
            ),
            history=options.history,
            long_memory=about_long_memory(),
            conduct=conduct(),
            task=instruction,
        )

    def _take_result(self, seen: Observation) -> None:
        if self._awaits_result:
            self._results.append(f"Action {len(self._results) + 1}: {result_of_action(seen)}")
        elif seen.error:
            self._results.append(result_of_action(seen))
        if seen.error and self._queue:
            self._results.append(f"The {len(self._queue)} after it did not run.")
            self._queue.clear()
        self._awaits_result = False

    def _feedback(self) -> list[str]:
        parts = [correction(reason) for reason in self._complaints[-1:]]
        if self._results:
            parts.append("What happened:\n" + self._conversation.data("\n".join(self._results)))
        return parts

    def _next(self, thought: str) -> Decision:
        action = self._queue.popleft()
        self._pointer = json_actions.pointer_after(action, self._pointer)
        self._awaits_result = not isinstance(action, SearchDocs)
        if isinstance(action, SearchDocs):
            result = self._docs.search(action.query)
            self._results.append(f"Action {len(self._results) + 1}: {result}")
            action = Wait(seconds=0)  # It takes a step, so that the episode's limits hold.
        return self._conversation.decide(action, thought, plan=thought, queued=len(self._queue))

    def _complain(self, reason: str) -> Decision:
        self._complaints.append(reason)
        if len(self._complaints) < MAX_UNUSABLE:
            thought = f"The reply could not be used. {reason}"
            return self._conversation.decide(Wait(seconds=0), thought)
        thought = f"{MAX_UNUSABLE} replies in a row could not be used. {reason}"
        return self._conversation.decide(Abort(reason=thought), thought)


def _prose(text: str) -> str:
    prose = " ".join(part for part in lines_and_blocks(text) if isinstance(part, str))
    return re.sub(r"\*\*|#+ |<tool_call>.*", "", prose).strip()
