import time
from pathlib import Path

from deskwork import Decision


class Typist:
    """Types one line, and then holds still for as long as a file tells it to."""

    has_typed = False

    def act(self, instruction, seen):
        if not self.has_typed:
            self.has_typed = True
            return Decision({"type": "type", "text": "true\n"}, "A <b>bold</b> plan")
        while Path("hold").exists():
            time.sleep(0.05)
        return {"type": "done"}
