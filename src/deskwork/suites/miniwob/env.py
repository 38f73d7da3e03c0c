"""One MiniWoB page as an environment."""

from pathlib import Path

from deskwork.core.actions import Action, action_types
from deskwork.core.env import SCREEN_ACTIONS
from deskwork.core.errors import ActionError, Fault
from deskwork.core.outcome import Check, Verdict
from deskwork.envs.web import WebEnv

# The task is this one page. Going elsewhere would only reach the host's files.
ABILITIES = SCREEN_ACTIONS - action_types(lambda kind: kind.leaves_page)
# A task is 160 by 210, and some open a calendar or a list beside it.
SIZE, SCALE = (332, 260), 2

_BEGIN = Path(__file__).with_name("begin.js").read_text()
_REWARD = "globalThis.WOB_DONE_GLOBAL ? Number(WOB_RAW_REWARD_GLOBAL) : null"


class MiniwobEnv(WebEnv):
    def __init__(self, page: Path, seed: int) -> None:
        super().__init__(page.as_uri(), size=SIZE, scale=SCALE)
        self.abilities = ABILITIES
        self._seed = seed
        self._utterance = ""
        self._reward: float | None = None

    @property
    def instruction(self) -> str:
        return self.start()._utterance

    @property
    def finished(self) -> bool:
        if self._reward is None:
            try:
                self._reward = self.run_script(_REWARD)
            except ActionError:
                self._require_page()
                return False  # A dialog is open, so the page cannot have ended just now.
        return self._reward is not None

    def evaluate(self) -> Verdict:
        reward = self._reward if self.finished else None
        found = "the page has not ended the task" if reward is None else f"{reward:g}"
        check = Check("the page gives its full reward", (reward or 0) >= 1, "1", found)
        return Verdict([check], credit=min(max(reward or 0.0, 0.0), 1.0))

    def _start(self) -> None:
        super()._start()
        try:
            self._utterance = str(self.run_script(f"({_BEGIN})({self._seed})"))
        except ActionError as error:
            self._require_page()
            raise Fault("task", f"the page did not start: {error}") from None
        self.browser.settle()

    def _require_page(self) -> None:
        if self.browser.tabs.current.crashed:
            raise Fault("harness", "the page's process has crashed")

    def _perform(self, action: Action) -> str:
        # Its start button would deal a new problem, and so a second try.
        if self.finished:
            raise ActionError("The page has ended the task.")
        return super()._perform(action)
