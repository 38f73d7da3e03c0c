"""The public interface of whichever Deskwork is imported. As a program, it prints that as JSON."""

import ast
import importlib
import inspect
import json
from pathlib import Path

import typer

import deskwork
from deskwork.cli import app

IN_THE_MANUAL = [
    "deskwork.agents.grounders:Grounding",
    "deskwork.agents.replies:UnusableReplyError",
    "deskwork.apps.answers:says_names",
    "deskwork.apps.answers:says_number",
    "deskwork.apps.tables:same_rows",
    "deskwork.core.agent:AgentOptions",
    "deskwork.interop.gym:DeskworkEnv",
    "deskwork.interop.inspect:tasks",
    "deskwork.models.catalog:open_model",
    "deskwork.models.model:Turn",
    "deskwork.suites.web:web_tasks",
]


def commands(command=None, path="deskwork"):
    """Each command's flags and arguments, with how many values each takes."""
    command = command or typer.main.get_command(app)
    found = {path: {}}
    for param in command.params:
        takes = "none" if getattr(param, "is_flag", False) else "many" if param.multiple else "one"
        for name in [*param.opts, *param.secondary_opts]:
            found[path][name] = {"takes": takes, "required": param.required}
    for name, below in getattr(command, "commands", {}).items():
        found |= commands(below, f"{path} {name}")
    return found


def resolve(name):
    module, _, attributes = name.partition(":")
    found = importlib.import_module(module)
    first, *rest = attributes.split(".")
    # As `from module import first` would, which also finds a submodule.
    found = getattr(__import__(module, fromlist=[first]), first)
    for attribute in rest:
        found = getattr(found, attribute)
    return found


def parameters(thing):
    """As a signature writes them, with `?` after those that have a default. None if no call."""
    try:
        listed = inspect.signature(thing).parameters.values()
    except (TypeError, ValueError):
        return None
    marks = {"VAR_POSITIONAL": "*", "VAR_KEYWORD": "**", "KEYWORD_ONLY": "="}
    return [marks.get(p.kind.name, "") + p.name + "?" * (p.default is not p.empty) for p in listed]


def imported_by_tasks():
    for file in Path(deskwork.__file__).parent.glob("apps/*/tasks/*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("deskwork"):
                yield from (f"{node.module}:{alias.name}" for alias in node.names)


def members(name):
    """It, and what it offers in turn if it is one of our modules or classes."""
    thing = resolve(name)
    yield name
    if inspect.ismodule(thing):
        tree = ast.parse(Path(thing.__file__).read_bytes())
        imported = {a.name for n in ast.walk(tree) for a in getattr(n, "names", ()) if not a.asname}
        own = [n for n, v in vars(thing).items() if n not in imported and not inspect.ismodule(v)]
    elif inspect.isclass(thing):
        ours = [base for base in thing.__mro__ if base.__module__.startswith("deskwork")]
        own = [n for base in ours for n in vars(base) if not n.startswith("model_")]
    else:
        return
    for member in own:
        if not member.startswith("_") and hasattr(thing, member):
            inner = f"{name}.{member}"
            yield from members(inner) if inspect.ismodule(thing) else [inner]


def names():
    roots = {*(f"deskwork:{name}" for name in dir(deskwork)), *IN_THE_MANUAL, *imported_by_tasks()}
    return {name: parameters(resolve(name)) for root in sorted(roots) for name in members(root)}


if __name__ == "__main__":
    for title, part in (("command", commands()), ("name", names())):
        for key, value in part.items():
            print(json.dumps([title, key, value]))
