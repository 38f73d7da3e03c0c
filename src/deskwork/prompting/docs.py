"""The passages from manuals that an agent is shown, and its searches for more."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict

from deskwork.core.action_base import BaseAction
from deskwork.core.actions import Words
from deskwork.core.agent import AgentOptions
from deskwork.core.errors import Fault, UsageError
from deskwork.manuals import shelf
from deskwork.manuals.budget import fitted, written
from deskwork.manuals.passage import Passage
from deskwork.manuals.retrieved import read_retrieved
from deskwork.prompting.prompts import prompt
from deskwork.provision.catalog import all_apps

SEARCH = "search_docs"
# A search asks for one passage for each so many tokens of the budget.
TOKENS_A_PASSAGE = 500


# The agent carries this action out itself, so the environment never sees it.
class SearchDocs(BaseAction):
    """Look a question or a few words up in the tool's manual.
    What is found replaces the passages that you are shown.
    """

    model_config = ConfigDict(extra="ignore")

    type: Literal["search_docs"] = "search_docs"
    query: Words


class Docs:
    """One episode's manuals. Making one raises `UsageError` if the options name a missing one."""

    def __init__(self, options: AgentOptions) -> None:
        self._options = options
        self._manuals, self._given = _resolve(options)
        # None until the task has been looked up.
        self._passages: list[Passage] | None = None
        self._unrecorded: list[dict[str, Any]] = []

    @property
    def abilities(self) -> frozenset[str]:
        """What the agent can do besides what the environment allows. It is a prompt tag too."""
        return frozenset([SEARCH] if self._manuals else [])

    def show(self, instruction: str, as_data: Callable[[str], str]) -> list[str]:
        """A prompt's part with the latest search's passages, or at first the task's. Or none."""
        if self._passages is None:
            self._passages = []
            if self._given:
                self._keep(None, self._given)
            elif self._manuals:
                self.search(instruction)
        if not self._passages:
            return []
        passages = as_data("\n\n".join(map(written, self._passages)))
        return [prompt(__file__, "docs", passages=passages)]

    def search(self, query: str) -> str:
        """Replace the passages, and say how it went."""
        # numpy and lxml are loaded only by an agent that has manuals.
        from deskwork.manuals.searching import search

        top = max(4, self._options.docs_tokens // TOKENS_A_PASSAGE)
        try:
            found = search(self._manuals, query, top, self._options.docs_format)
        except UsageError as error:
            raise Fault("harness", str(error)) from None  # The agent did not break the manual.
        titles = "; ".join(passage.path for passage in self._keep(query, found))
        return f"The manual has these passages: {titles}" if titles else "No passage matches."

    def record(self) -> dict[str, Any]:
        """For a step's details: what has been retrieved since the last step, just as shown."""
        retrieved, self._unrecorded = self._unrecorded, []
        return {"docs": retrieved} if retrieved else {}

    def _keep(self, query: str | None, found: list[Passage]) -> list[Passage]:
        self._passages = list(fitted(found, self._options.docs_tokens))
        self._unrecorded.append({"query": query, "passages": [p.record() for p in self._passages]})
        return self._passages


def check_docs(options: AgentOptions) -> None:
    """Raise `UsageError` if `--docs` names something that cannot be used."""
    _resolve(options)


def _resolve(options: AgentOptions) -> tuple[list[str], list[Passage]]:
    """The manuals to search, and the passages to show in place of a first search."""
    manuals: list[str] = []
    given: list[Passage] = []
    for name in dict.fromkeys(options.docs):
        if name == shelf.AUTO and options.task_passages:
            given += read_retrieved(options.task_passages, options.docs_format)
        elif name == shelf.AUTO:
            manuals += _manuals_of(options.apps)
        elif name not in shelf.names() and (Path(name).name != name or Path(name).is_file()):
            given += read_retrieved(Path(name).expanduser(), options.docs_format)
        else:
            manuals.append(name)
    for name in manuals:
        shelf.check(name)
    return list(dict.fromkeys(manuals)), given


def _manuals_of(names: tuple[str, ...]) -> list[str]:
    """Those of these applications, and of the ones that they need, that have been added."""
    if not names:
        raise UsageError("--docs auto needs a task with applications. Name a manual instead.")
    apps = all_apps()
    wanted = [*names, *(need for name in names if name in apps for need in apps[name].needs)]
    added = [name for name in wanted if name in shelf.names()]
    if not added and (official := [name for name in wanted if name in apps and apps[name].manual]):
        raise UsageError(f"--docs auto finds no manual. Add it: deskwork docs add {official[0]}")
    return added
