"""Noticing that a terminal is used, whether it is a window or lies within an application."""

import re
import threading
import time
from contextlib import suppress
from pathlib import Path

_PAUSE_SECONDS = 0.1
_TERMINALS = Path("/dev/pts")

_opened = threading.Event()
_at_first: dict[str, str] = {}


def watch() -> None:
    """Begin, with the terminals that are open now counted as unused."""
    _at_first.update(_shells())
    known = set(_TERMINALS.iterdir())

    def poll() -> None:
        while known.issuperset(_TERMINALS.iterdir()):
            time.sleep(_PAUSE_SECONDS)
        _opened.set()

    threading.Thread(target=poll, daemon=True).start()


def used() -> bool:
    return _opened.is_set() or _shells() != _at_first


def _shells() -> dict[str, str]:
    """How often the first program in each terminal has woken. A shell wakes for each key."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, ValueError):
            session, terminal = (folder / "stat").read_bytes().rpartition(b") ")[2].split()[3:5]
            if int(terminal) and session.decode() == folder.name:
                status = (folder / "status").read_text(errors="replace")
                found[folder.name] = str(re.findall(r"\nvoluntary_ctxt_switches:.*", status))
    return found
