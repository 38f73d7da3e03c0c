"""Options from a TOML file. Those on the command line win."""

import os
import tomllib
from pathlib import Path
from typing import Any

from typer import Context

from deskwork.core.errors import UsageError, unknown_name
from deskwork.host.loading import read_text


def load_config(context: Context, path: Path | None) -> Path | None:
    """Keys are the options' names. One file serves every command: each takes those it has."""
    if path is None or context.resilient_parsing:
        return path
    try:
        table = tomllib.loads(read_text(Path(path)))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from None
    group: Any = context.find_root().command
    known: dict[str, Any] = {}
    for command in (*group.commands.values(), context.command):
        if any(param.name == "config" for param in command.params):
            known |= _options(command)
    defaults = {}
    for key, value in table.items():
        if not (option := known.get(key.replace("_", "-").lower())):
            raise UsageError(f"{path}: {unknown_name('option', key, known)}")
        values = value if isinstance(value, list) else [value]
        takes_list = option.multiple or option.nargs > 1
        if (isinstance(value, list) and not takes_list) or not all(
            _fits(v, option) for v in values
        ):
            raise UsageError(f"{path}: {key} cannot be {value!r}.")
        defaults[option.name] = [*map(_as_typed, values)] if takes_list else _as_typed(value)
    context.default_map = defaults
    return path


def _options(command: Any) -> dict[str, Any]:
    flags = ((param.opts[0], param) for param in command.params if param.name != "config")
    return {flag.removeprefix("--"): param for flag, param in flags if flag.startswith("--")}


def _fits(value: object, option: Any) -> bool:
    return isinstance(value, str | int | float) and (option.is_flag or not isinstance(value, bool))


def _as_typed(value: object) -> str:
    """The value as a shell would pass it, with `~` expanded. `local:` may come before a path."""
    text = str(value)
    prefix = "local:" if text.startswith("local:") else ""
    return prefix + os.path.expanduser(text.removeprefix(prefix))  # noqa: PTH111  (it may be no path)
