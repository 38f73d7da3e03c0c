"""What the proofs of all suites share."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from deskwork.core.options import EnvOptions, Limits
from deskwork.core.outcome import Outcome
from deskwork.episode import Episode

# Without code, so that the reference can pass only through the screen.
OPTIONS = EnvOptions(instruction="verbose", code=False)
LIMITS = Limits(max_steps=500)


# Given why a step failed and its screenshot, it returns whether the task was mended meanwhile.
Pause = Callable[[str, Path], bool]


class Player(Protocol):
    """What plays a proof's episodes, as a run's pool does."""

    def play(self, episode: Episode) -> Outcome: ...


@dataclass(frozen=True)
class Proof:
    task: str
    seed: int
    proved: bool
    why: str | None = None
    # Whether an earlier proof of the same code was taken.
    remembered: bool = False
    # Weaknesses that do not keep it from being proved.
    warnings: tuple[str, ...] = ()
