"""Agents that need no model. Files in the working folder make them stall or break."""

import os
import re
import time
from pathlib import Path

from deskwork import Fault


class Clicker:
    """Clicks what the instruction quotes, or else the last thing on the screen."""

    def act(self, instruction, seen):
        for word in ("green tea", "banner"):
            while word in instruction and Path(f"stall at {word}").exists():
                Path("stalled").touch()
                time.sleep(0.02)
        for order in sorted(Path().glob("break-*")) if "Buy" in instruction else ():
            order.unlink()
            raise Fault(order.name.split("-")[1], "it broke")
        time.sleep(float(os.environ.get("THINKING_SECONDS", 0)))
        quoted = re.findall(r'"(.*?)"', instruction)
        named = [e for e in seen.elements if e.name in quoted and e.role == "button"]
        return {"type": "click", "element": (named or seen.elements)[-1].id}


class Staller(Clicker):
    """Thinks until it is told to go on."""

    def act(self, instruction, seen):
        while not Path("go on").exists():
            Path("stalled").touch()
            time.sleep(0.02)
        return super().act(instruction, seen)


class Scribe:
    """Writes the note, but gets every odd word wrong."""

    has_written = False

    def act(self, instruction, seen):
        if self.has_written:
            return {"type": "done"}
        self.has_written, number = True, int(re.search(r"word(\d+)", instruction)[1])
        return {"type": "type", "text": f"echo word{number - number % 2} > note.txt\n"}


class Watcher:
    """Touches nothing, so that nothing can be its fault."""

    def act(self, instruction, seen):
        return {"type": "wait", "seconds": 0.3} if Path("watch").exists() else {"type": "done"}
