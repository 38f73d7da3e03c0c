"""Note the code that Dagster could load. It runs ahead of webserver.py.

Dagster itself keeps no trace of code that was edited, run and put back.
"""

import hashlib
import marshal
import os
import re
import sys
import threading
import time
from contextlib import suppress
from functools import lru_cache
from importlib.machinery import PathFinder
from importlib.util import MAGIC_NUMBER, cache_from_source
from pathlib import Path

MAX_BYTES = 1 << 20
HEADER_BYTES = 16


def head(path):
    # Opening a pipe would otherwise stop the watch.
    with suppress(OSError), open(path, "rb", opener=without_waiting) as file:
        return file.read(MAX_BYTES) or b""
    return b""


def without_waiting(path, flags):
    return os.open(path, flags | os.O_NONBLOCK)


@lru_cache(maxsize=8)
def is_forged(compiled, source):
    """Python runs what is in __pycache__, without making sure that it came from the source."""
    if not compiled.startswith(MAGIC_NUMBER):
        return False
    try:
        return marshal.loads(compiled[HEADER_BYTES:]) != compile(source, "", "exec")
    except (EOFError, SyntaxError, TypeError, ValueError):
        return True


def shadows(project):
    """The project's modules that would be imported in place of Python's or Dagster's."""
    names = {path.name.partition(".")[0] for path in project.iterdir()}
    taken = (name for name in names if name in sys.stdlib_module_names or name in sys.modules)
    specs = (PathFinder.find_spec(name, [str(project)]) for name in taken)
    # A plain folder has no origin, and hides nothing.
    return [spec.name for spec in specs if spec and spec.origin]


def commands():
    """The folder and arguments of each process beside the server, such as the command line's."""
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            yield (process / "cwd").readlink(), os.fsdecode((process / "cmdline").read_bytes())


def values(arguments, options):
    return re.findall(rf"\0(?:{options})[\0=]?([^\0]+)", arguments)


def other_files(code, folder, arguments):
    """Those that a command loads in place of the project's code."""
    roots = [folder / each for each in values(arguments, "-d|--working-directory") or ["."]]
    modules = values(arguments, "-m|--module-name|--package-name|--autoload-defs-module-name")
    paths = [folder / each for each in values(arguments, "-f|--python-file")]
    paths += [
        root / f"{module.replace('.', '/')}{end}"
        for root in roots
        for module in modules
        for end in (".py", "/__init__.py")
    ]
    return [path.name for path in paths if path.is_file() and not path.samefile(code)]


def notes(code, original):
    if source := head(code):  # An editor empties a file as it saves it.
        yield f"code-versions/{hashlib.sha256(source).hexdigest()}"
    if is_forged(head(cache_from_source(code)), original):
        yield "other-code/__pycache__"
    yield from (f"other-code/{name}" for name in shadows(code.parent))


def watch(code, home):
    original, noted = head(code), set()
    while True:
        with suppress(OSError):
            noted.update(notes(code, original))
        for command in commands():
            with suppress(OSError):
                noted.update(f"other-code/{name}" for name in other_files(code, *command))
        # All of them each time, since code that Dagster runs could delete them.
        for note in noted:
            with suppress(OSError):
                (home / note).mkdir(parents=True)
        time.sleep(0.25)  # A run takes longer than this to load the code.


if __name__ == "__main__":
    places = Path("definitions.py").absolute(), Path(os.environ["DAGSTER_HOME"])
    threading.Thread(target=watch, args=places, daemon=True).start()
