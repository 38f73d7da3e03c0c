"""From the name given to `--agent` to a class."""

import importlib
import inspect
import sys
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from deskwork.core.agent import Agent, AgentOptions
from deskwork.core.errors import UsageError, unknown_name
from deskwork.host.loading import import_file

# Each is the class of that name, in any letter case, in the module of that name.
BUILT_IN = ("follow", "reference", "noop", "seeact", "mindact", "direct", "native", "crawler")


def agent_class(name: str) -> type[Agent]:
    """A built-in agent, a `deskwork.agents` entry point, `module:Class` or `file.py:Class`."""
    if name in BUILT_IN:
        module = importlib.import_module(f"deskwork.agents.{name}")
        return next(found for key, found in _classes(module).items() if key.lower() == name)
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
    classes = _classes(module)
    if class_name not in classes:
        raise UsageError(unknown_name(f"class in {place}:", class_name, classes or ["(none)"]))
    found: type[Agent] = classes[class_name]
    try:
        inspect.signature(found).bind(**_arguments(found, AgentOptions()))
        inspect.signature(found.act).bind("self", "instruction", "seen")
    except (AttributeError, TypeError, ValueError):
        raise UsageError(
            f"{name} is not an agent: it needs a constructor that takes nothing, or `options`, "
            "and a method `act(self, instruction, seen)` that returns an action."
        ) from None
    return found


def make_agent(kind: type[Agent], options: AgentOptions) -> Agent:
    return kind(**_arguments(kind, options))


def takes_options(kind: type[Agent]) -> bool:
    return "options" in inspect.signature(kind).parameters


def _classes(module: ModuleType) -> dict[str, type[Any]]:
    return dict(inspect.getmembers(module, inspect.isclass))


def _arguments(kind: type[Agent], options: AgentOptions) -> dict[str, AgentOptions]:
    return {"options": options} if takes_options(kind) else {}
