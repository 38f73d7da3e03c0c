"""One call a step, with the last few turns before it."""

import re
from collections import deque

from deskwork.agents.direct import code_actions, json_actions
from deskwork.core.actions import Abort, Action, Wait
from deskwork.core.agent import AgentOptions, Decision
from deskwork.core.errors import UsageError
from deskwork.core.observation import Observation
from deskwork.models.catalog import check_model
from deskwork.models.model import Turn
from deskwork.prompting import Conversation, correction, echo
from deskwork.prompting.docs import SearchDocs, check_docs
from deskwork.prompting.prompts import conduct, prompt
from deskwork.prompting.replies import UnusableReplyError, lines_and_blocks, usable_text
from deskwork.prompting.screen import about_points, result_of_action, senses, show_screen

# How many replies in a row may be unusable.
MAX_UNUSABLE = 4

# For each action space, its prompt and the reader of its replies.
_SPACES = {
    "json": ("json_actions", json_actions.read_actions),
    "pyautogui": ("code_actions", code_actions.read_actions),
}


class Direct:
    # Its earlier turns would show its own actions, where a recording has the reference's.
    afresh_offline = True

    def __init__(self, options: AgentOptions) -> None:
        self._space, self._read = _SPACES[options.actions]
        self._conversation = Conversation(options)
        self._docs = self._conversation.docs
        abilities = options.abilities | self._docs.abilities
        self._options = options.model_copy(update={"abilities": abilities})
        self._earlier: deque[tuple[Turn, Turn]] = deque(maxlen=options.history)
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
            return self._next("The next action of the same reply.")
        question = Turn("user", [*self._feedback(), *show_screen(seen, self._conversation)])
        turns = [turn for pair in self._earlier for turn in pair]
        # Earlier turns are kept without their passages, so that a prompt holds only one set.
        passages = self._docs.show(instruction, self._conversation.data)
        turns.append(Turn("user", [*passages, *question.parts]))
        reply = self._conversation.call(self._system(instruction, seen), turns)
        self._earlier.append((question, echo(reply)))
        self._results = []
        try:
            text = usable_text(reply)
            self._queue += self._read(text, seen, self._conversation.frame(seen), self._options)
        except UnusableReplyError as error:
            return self._complain(str(error))
        self._complaints = []
        return self._next(_prose(text))

    def _system(self, instruction: str, seen: Observation) -> str:
        options = self._options
        tags = options.abilities | senses(options)
        points = about_points(self._conversation.frame(seen), options)
        listed = json_actions.help_on(options.abilities)
        return prompt(
            __file__,
            "system",
            tags,
            actions=prompt(__file__, self._space, tags, points=points, actions=listed),
            history=options.history,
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
    return re.sub(r"\*\*|#+ ", "", prose).strip()
