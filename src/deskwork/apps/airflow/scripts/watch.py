"""Note the code that Airflow could load. It runs ahead of serve.py.

Airflow itself keeps no trace of code that was edited or added, run, and put back.
"""

import hashlib
import marshal
import os
import re
import time
from contextlib import suppress
from functools import lru_cache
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


@lru_cache(maxsize=16)
def is_forged(compiled, source):
    """Python runs what is in __pycache__, without making sure that it came from the source."""
    if not compiled.startswith(MAGIC_NUMBER):
        return False
    try:
        return marshal.loads(compiled[HEADER_BYTES:]) != compile(source, "", "exec")
    except (EOFError, SyntaxError, TypeError, ValueError):
        return True


def would_be_loaded(path, code):
    """Airflow follows links to folders, opens any archive, and a Python file with these words."""
    text = code.lower() if path.suffix == ".py" else b""
    if (path.is_symlink() and path.is_dir()) or len(text) == MAX_BYTES:
        return True
    return code.startswith(b"PK") or (b"airflow" in text and (b"dag" in text or b"asset" in text))


def commands():
    """The folder and arguments of each process beside the server, such as the command line's."""
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            yield (process / "cwd").readlink(), os.fsdecode((process / "cmdline").read_bytes())


def other_files(dags, folder, arguments):
    """What `airflow dags test` is given to load from outside the Dags' folder."""
    given = re.findall(r"\0(?:-f|--dagf[a-z-]*)[\0=]?([^\0]+)", arguments)
    paths = [(folder / each).resolve() for each in given if (folder / each).exists()]
    return [path.name for path in paths if not path.is_relative_to(dags)]


def notes(dags, originals):
    for path, original in originals.items():
        if code := head(path):  # An editor empties a file as it saves it.
            yield f"code-versions/{path.name}/{hashlib.sha256(code).hexdigest()}"
        if is_forged(head(cache_from_source(path)), original):
            yield "other-code/__pycache__"
    for path in {*dags.rglob("*")} - {*originals}:
        # A copy brings no new code.
        if would_be_loaded(path, code := head(path)) and code not in originals.values():
            yield f"other-code/{path.name}"


def watch(home):
    originals, noted = {path: head(path) for path in home.glob("dags/*.py")}, set()
    while True:
        try:
            noted.update(notes(home / "dags", originals))
        except OSError:
            pass
        except RecursionError:
            noted.add("other-code/folders too deep to read")
        for command in commands():
            with suppress(OSError):
                noted.update(f"other-code/{name}" for name in other_files(home / "dags", *command))
        # All of them each time, since code that Airflow runs could delete them.
        for note in noted:
            with suppress(OSError):
                (home / note).mkdir(parents=True)
        time.sleep(0.25)  # A run takes longer than this to load the code.


# Not a thread, since the servers are yet to be forked.
if __name__ == "__main__" and os.fork() == 0:
    watch(Path(os.environ["AIRFLOW_HOME"]))
