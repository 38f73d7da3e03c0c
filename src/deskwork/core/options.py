"""The choices that shape an episode."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from deskwork.core.actions import explain
from deskwork.core.env import SCREEN_ACTIONS
from deskwork.core.errors import UsageError
from deskwork.core.task import InstructionKind

Approval = Literal["always", "risky", "never"]
Width = Annotated[int, Field(ge=640, le=7680)]
Height = Annotated[int, Field(ge=480, le=4320)]


class Options(BaseModel):
    model_config = ConfigDict(frozen=True)

    @classmethod
    def checked(cls, **given: Any) -> Self:
        """Build from a user's values, with one plain error for any that are wrong."""
        try:
            return cls(**given)
        except ValidationError as error:
            raise UsageError(f"Bad option: {explain(error)}.") from None


class WebOptions(Options):
    """For tasks on live websites."""

    approve: Approval = "risky"
    allow_hosts: tuple[str, ...] = ()
    # The names of environment variables.
    secrets: tuple[str, ...] = ()
    visible: bool = False
    profile: Path | None = None
    storage_state: Path | None = None
    upload_folder: Path | None = None
    download_folder: Path | None = None


class EnvOptions(Options):
    instruction: InstructionKind = "abstract"
    # None leaves it to the environment.
    size: tuple[Width, Height] | None = None
    web: WebOptions = WebOptions()
    # Whether `python` actions are allowed.
    code: bool = True
    # What one sandbox may hold: gigabytes, and processes.
    max_memory: float = Field(default=8, ge=0.1, le=4096)
    max_processes: int = Field(default=1000, ge=50, le=100_000)

    @property
    def abilities(self) -> frozenset[str]:
        return SCREEN_ACTIONS | {"python"} if self.code else SCREEN_ACTIONS


class Limits(Options):
    max_steps: int = Field(default=100, ge=1)
    max_seconds: float = Field(default=1800, gt=0)
    # Dollars for one episode.
    max_cost: float | None = Field(default=None, gt=0)
    # Passing one of these is a fault and gives no score, so they are no part of a run's identity.
    max_start_seconds: float = Field(default=600, gt=0, exclude=True)
    max_action_seconds: float = Field(default=300, gt=0, exclude=True)
    max_check_seconds: float = Field(default=600, gt=0, exclude=True)

    def stored(self) -> dict[str, Any]:
        """As a run folder keeps them. JSON has no infinity, so no limit is null."""
        return {name: None if n == math.inf else n for name, n in self.model_dump().items()}
