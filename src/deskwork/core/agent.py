"""What an agent is."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

from pydantic import Field

from deskwork.core.actions import ActionLike
from deskwork.core.env import SCREEN_ACTIONS
from deskwork.core.observation import Observation
from deskwork.core.options import Options
from deskwork.core.outcome import Usage


@dataclass(frozen=True)
class Decision:
    """An action, with what led to it. All of it goes into the run folder."""

    action: ActionLike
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
    # "provider:name", and for a server that speaks OpenAI's protocol, its address.
    model: str | None = None
    base_url: str | None = None
    # Dollars for a million tokens in and out, for a model whose price is not known.
    prices: tuple[float, float] | None = None
    grounding: str = "choices"
    # A cross-encoder on the hub or in a folder, to rank candidates in place of `locate`.
    ranker: str | None = None
    observation: Literal["screenshot", "a11y", "both", "som"] = "both"
    actions: Literal["json", "pyautogui"] = "json"
    # How the model gives points: in the pixels of the picture that it was sent, or from 0 to 1000.
    coordinates: Literal["pixels", "thousandths"] = "pixels"
    # Pictures are shrunk to this longest edge before they are sent.
    image_edge: int | None = Field(default=None, ge=256)
    # How many earlier turns the model is shown.
    history: int = Field(default=3, ge=0, le=100)
    # Manuals to draw on: names in the warehouse, "auto" for the task's own, or a file of passages.
    docs: tuple[str, ...] = ()
    # How much of them one prompt may hold, and in what form.
    docs_tokens: int = Field(default=3000, ge=300, le=100_000)
    docs_format: Literal["text", "markdown", "html"] = "text"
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
