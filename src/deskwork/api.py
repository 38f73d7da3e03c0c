"""Opening environments from Python."""

import os

from deskwork.core.env import Env
from deskwork.core.errors import UsageError
from deskwork.core.options import EnvOptions
from deskwork.core.task import InstructionKind
from deskwork.envs.web import WebEnv
from deskwork.suites.selection import select

# Any website. The class's own arguments are the interface.
browser = WebEnv


def task(
    name: str | os.PathLike[str],
    *,
    seed: int = 0,
    instruction: InstructionKind = "abstract",
    size: tuple[int, int] = (1920, 1080),
    code: bool = True,
) -> Env:
    """Open one task, by id or file. Use it in a `with` block, or call `close`.

    `size` is the desktop's, and `code` says whether `python` actions are allowed.
    """
    options = EnvOptions.checked(instruction=instruction, size=size, code=code)
    entries = select([os.fspath(name)])
    if len(entries) > 1:
        ids = ", ".join(entry.id for entry in entries[:10])
        raise UsageError(f"{os.fspath(name)!r} names {len(entries)} tasks. Choose one: {ids}.")
    entries[0].install()
    return entries[0].open(seed, options)
