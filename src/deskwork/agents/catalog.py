"""From the name given to `--agent` to a class."""

import importlib
import inspect
import sys
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from deskwork.agents.follow import Follow
from deskwork.agents.noop import Noop
from deskwork.agents.reference import Reference
from deskwork.core.agent import Agent
from deskwork.core.errors import UsageError, unknown_name
from deskwork.core.loading import import_file

BUILT_IN: dict[str, type[Agent]] = {"follow": Follow, "noop": Noop, "reference": Reference}


def agent_class(name: str) -> type[Agent]:
    """A built-in agent, a `deskwork.agents` entry point, `module:Class` or `file.py:Class`."""
    if name in BUILT_IN:
        return BUILT_IN[name]
    plugged = {entry.name: entry.value for entry in entry_points(group="deskwork.agents")}
    place, _, class_name = plugged.get(name, name).rpartition(":")
    if not place:
        nearest = unknown_name("agent", name, [*BUILT_IN, *plugged])
        raise UsageError(f"{nearest} Name your own as module:Class.")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        module = (
            import_file(Path(place)) if place.endswith(".py") else importlib.import_module(place)
        )
    except UsageError:
        raise
    except Exception as error:
        raise UsageError(f"Cannot import {place}: {type(error).__name__}: {error}") from error
    classes: dict[str, type[Any]] = dict(inspect.getmembers(module, inspect.isclass))
    if class_name not in classes:
        raise UsageError(unknown_name(f"class in {place}:", class_name, classes or ["(none)"]))
    found: type[Agent] = classes[class_name]
    try:
        inspect.signature(found).bind()
        inspect.signature(found.act).bind("self", "instruction", "seen")
    except (AttributeError, TypeError, ValueError):
        raise UsageError(
            f"{name} is not an agent: it needs a constructor without arguments and a method "
            "`act(self, instruction, seen)` that returns an action."
        ) from None
    return found
