"""The smallest real task: a terminal, and a file to write."""

from deskwork import Check, Mistake, Task
from deskwork.core.steps import shell


class WriteNote(Task):
    stage, interface, apps = "processing", "cli", ()

    def draw(self):
        self.word = f"word{self.random.randrange(10**6)}"
        self.hidden = f"never-shown-{self.random.randrange(10**12)}"

    def prepare(self, desk):
        desk.open_terminal()

    def goal(self):
        return f"Write {self.word} into ~/note.txt."

    def steps(self):
        return [shell("Run {}.", f"echo {self.word} > note.txt")]

    def check(self, desk):
        found = desk.read_text("note.txt").strip()
        return [Check.equal("the note holds the word", expected=self.word, found=found)]

    def mistakes(self):
        return [
            Mistake("another word", apply=lambda desk: desk.write("note.txt", "other")),
            Mistake("another file", steps=[shell("Run {}.", f"echo {self.word} > other.txt")]),
        ]
