"""What an agent is."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

from pydantic import Field

from deskwork.core.actions import ActionLike
from deskwork.core.env import SCREEN_ACTIONS
from deskwork.core.observation import Observation
from deskwork.core.options import Options, option
from deskwork.core.outcome import Usage


@dataclass(frozen=True)
class Decision:
    """An action, with what led to it. All of it goes into the run folder."""

    # A list is a batch.
    action: ActionLike | Sequence[ActionLike]
    # One line for a person who is watching.
    thought: str = ""
    # Anything that JSON can hold, such as prompts, replies and candidates.
    details: Mapping[str, Any] = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)

    def __post_init__(self) -> None:
        # Checked here, so that a mistake is raised in the agent that made it.
        json.dumps(dict(self.details), default=repr)
        if not isinstance(self.usage, Usage):
            raise TypeError(f"usage must be a deskwork.Usage, not {self.usage!r}")
        object.__setattr__(self, "usage", self.usage.checked())


class AgentOptions(Options):
    model: str | None = option(
        None,
        "openai:, openai-responses:, anthropic:, google:, ollama: or local:.",
        metavar="PROVIDER:NAME",
    )
    base_url: str | None = option(None, "The model server's address.", metavar="URL")
    prices: tuple[float, float] | None = option(
        None, "Dollars for a million tokens, if the model's price is not known.", metavar="IN OUT"
    )
    grounding: str = option(
        "choices", "For seeact: choices, attributes, annotation, marks, local or human."
    )
    ranker: str | None = option(
        None, "A cross-encoder that ranks candidates, as MindAct's.", metavar="MODEL"
    )
    observation: Literal["screenshot", "a11y", "both", "som"] = option(
        "both", "What the model is shown."
    )
    actions: Literal["json", "pyautogui"] = option("json", "For direct: how actions are written.")
    coordinates: Literal["pixels", "thousandths"] = option(
        "pixels", "How the model gives points: in the picture's pixels, or from 0 to 1000."
    )
    image_edge: int | None = option(None, "Shrink pictures to this longest edge.", ge=256)
    history: int = option(3, "How many earlier turns the model is shown.", ge=0, le=100)
    docs: tuple[str, ...] = option(
        (),
        "Give the model passages from this manual, from those of the task's applications, "
        "or from a file. Repeat it for several.",
        metavar="NAME|auto|FILE",
    )
    docs_tokens: int = option(
        3000, "How many tokens of passages a search may give the model.", ge=300, le=100_000
    )
    docs_format: Literal["text", "markdown", "html"] = option("text", "The passages' form.")
    # The action types that the episode's environment allows.
    abilities: frozenset[str] = Field(default=SCREEN_ACTIONS, exclude=True)
    # The task's applications, and the file or folder of any passages that come with it.
    apps: tuple[str, ...] = Field(default=(), exclude=True)
    task_passages: Path | None = Field(default=None, exclude=True)


class Agent(Protocol):
    """Made afresh for each episode: with no arguments, or with `options`, an `AgentOptions`.

    A class may also have
    - `needs`, the action types that it cannot work without;
    - `instruction`, the kind that it gets when the user names none;
    - `afresh_offline = True`, to be made anew for each recorded step, with the history in its
      instruction;
    - `needs_screenshots = True`, to be refused where a recording has only text;
    - a class method `check_options(options)`, which raises `UsageError` before anything starts.
    """

    def act(self, instruction: str, seen: Observation) -> ActionLike | Decision:
        """The next action. `done` or `fail` ends the episode."""
