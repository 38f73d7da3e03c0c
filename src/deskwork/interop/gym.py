"""Any task as a Gymnasium environment, under the id `deskwork.interop.gym:Deskwork-v0`."""

import io
import json
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from PIL import Image

from deskwork.core.actions import Action, ActionLike
from deskwork.core.env import Env
from deskwork.core.errors import UsageError
from deskwork.core.observation import Observation
from deskwork.core.options import EnvOptions, Limits
from deskwork.core.task import InstructionKind
from deskwork.suites.selection import select_one

Seen = dict[str, Any]


class AnyText(spaces.Space[str]):
    """Gymnasium's own `Text` needs a list of every character that may occur."""

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        return self.np_random.bytes(4).hex()

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self)


class Actions(spaces.Space[Any]):
    """Deskwork's actions, typed or as JSON. A sample is a click somewhere on the screen."""

    def __init__(self, size: tuple[int, int]) -> None:
        super().__init__()
        self.size = size

    def contains(self, x: Any) -> bool:
        return isinstance(x, str | dict | Action)  # A malformed one comes back as an observation.

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        x, y = self.np_random.integers(self.size).tolist()
        return json.dumps({"type": "click", "x": x, "y": y})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Actions) and other.size == self.size


class DeskworkEnv(gymnasium.Env[Seen, ActionLike]):
    """The reward is the score, at the end. A fault is raised, and is never a zero."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        task: str,
        instruction: InstructionKind = "abstract",
        size: tuple[int, int] | None = None,
        code: bool = True,
        max_steps: int = 100,
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = render_mode
        self._options = EnvOptions.checked(instruction=instruction, size=size, code=code)
        self._max_steps = Limits.checked(max_steps=max_steps).max_steps
        self._entry = select_one(task)
        self._entry.install()
        if not (known := self._entry.screen_size(self._options)):
            raise UsageError(f"{task} has screens of several sizes, and Gymnasium needs one.")
        self.action_space = Actions(known)
        picture = spaces.Box(0, 255, (known[1], known[0], 3), np.uint8)
        texts = {name: AnyText() for name in ("instruction", "text", "error", "output")}
        self.observation_space = spaces.Dict({"screenshot": picture, **texts})
        self._env: Env | None = None
        self._steps = 0
        self._pixels: NDArray[np.uint8] | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Seen, dict[str, Any]]:
        """The seed is the task's. Without it, one is drawn from the last that was given."""
        super().reset(seed=seed)
        self.close()
        seed = int(self.np_random.integers(1 << 31)) if seed is None else seed
        self._env, self._steps = self._entry.open(seed, self._options), 0
        seen = self._env.observe()
        return self._observation(self._env, seen), {"seed": seed, "seen": seen}

    def step(self, action: ActionLike) -> tuple[Seen, float, bool, bool, dict[str, Any]]:
        if not (env := self._env):
            raise gymnasium.error.ResetNeeded("Call reset before step.")
        seen = env.step(action)
        self._steps += 1
        ended = bool(env.conclusion or env.finished)
        cut = not ended and self._steps >= self._max_steps
        info: dict[str, Any] = {"seen": seen}
        reward = 0.0
        if ended or cut:
            info["verdict"] = verdict = env.evaluate()
            reward = verdict.score or 0.0
        return self._observation(env, seen), reward, ended, cut, info

    def render(self) -> Any:
        return self._pixels if self.render_mode else None

    def close(self) -> None:
        if self._env:
            self._env.close()
            self._env = None

    def _observation(self, env: Env, seen: Observation) -> Seen:
        self._pixels = np.array(Image.open(io.BytesIO(seen.screenshot)).convert("RGB"))
        return {
            "screenshot": self._pixels,
            "instruction": env.instruction,
            "text": seen.text,
            "error": seen.error or "",
            "output": seen.output or "",
        }


# A seed fixes the task, but real applications show clocks and blinking cursors.
gymnasium.register("Deskwork-v0", f"{__name__}:DeskworkEnv", nondeterministic=True)
