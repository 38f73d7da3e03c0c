"""`deskwork new`."""

import keyword
import re
import shlex
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deskwork.core.errors import UsageError

_TEMPLATES = Path(__file__).parents[1] / "templates"


def new(
    path: Annotated[
        Path, Argument(metavar="PATH", help="A task's file, or with --app an application's folder.")
    ],
    app: Annotated[bool, Option("--app", help="Write an application with one task.")] = False,
) -> None:
    """Write a working task or application to start from."""
    from deskwork.cli.output import say
    from deskwork.provision.catalog import all_apps, read_tree
    from deskwork.store.files import write

    path = path.expanduser()
    path = path if app or path.suffix == ".py" else Path(f"{path}.py")
    name = path.name if app else path.stem.replace("-", "_")
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) or keyword.iskeyword(name):
        raise UsageError(f"{name!r} must be letters, digits and underscores, as a Python name is.")
    if path.exists():
        raise UsageError(f"{path} exists. Choose another name.")
    if app and (name in all_apps() or find_spec(name)):
        raise UsageError(f"{name} is the name of an application or a Python module already.")
    if app:
        for file, content in read_tree(_TEMPLATES / "app").items():
            target = path / file.removesuffix(".txt").replace("APP_NAME", name)
            write(target, content.replace(b"APP_NAME", name.encode()))
    else:
        class_name = "".join(word[:1].upper() + word[1:] for word in name.split("_"))
        write(
            path,
            (_TEMPLATES / "task.py.txt").read_bytes().replace(b"TASK_NAME", class_name.encode()),
        )
    shown = str(path) if "/" in str(path) or not app else f"./{path}"
    say(f"Wrote {path}. Try: deskwork prove {shlex.quote(shown)}")
