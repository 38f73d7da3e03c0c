import ast
import re
from contextlib import suppress
from functools import partial
from itertools import takewhile

from deskwork.apps.jupyter import from_menu, open_lab
from deskwork.apps.jupyter.notebook import (
    Cell,
    code,
    files_are_unchanged,
    markdown,
    run_notebook,
    saved_cells,
    write_files,
    write_notebook,
)
from deskwork.apps.jupyter.rerun import run_apart
from deskwork.apps.tables import to_csv
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, press, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

NOTEBOOK = "commission.ipynb"
LOAD = 'import pandas as pd\n\nbookings = pd.read_csv("bookings.csv")'
ADD_UP = 'revenue = (bookings["nights"] * bookings["price"]).sum()'
FILTER = 'bookings = bookings[bookings["status"] != "cancelled"]'
REPORT = 'print(f"Commission due: {revenue * RATE:.2f}")'
# The nights and prices of a vast booking, a tiny one and a refund.
UNUSUAL = ((120, 9500), (1, 1), (2, -80))
SAVED, KEPT = "it shows the right figure, and cells numbered from 1", "its text is kept"
LIVE = "a fresh kernel gets other bookings right too"
# A magic or a shell command, perhaps assigned to a name, and a request for help.
_IPYTHON = re.compile(
    r"^( *)(?:(?:[\w, ]+= *)?(?:%%?\w|!(?!=)).*|\?+[\w.]+|[\w.]+\?+)$", re.MULTILINE
)
# A cell magic, other than those that run the cell's body as Python.
_SWITCHED_OFF = re.compile(
    r"^%%(?!(?:time|timeit|capture|prun)\b|(?:script +)?python3? *$)\w", re.MULTILINE
)
# A statement after which no more of its cell runs. Under %%python, it need leave no error.
_ENDS = re.compile(r"raise\b|(?:\w+\.)?_?(?:exit|quit)\(")


class MakeReproducible(Task):
    """Tests hidden state: a deleted cell, which raises an error, and a late one, which does not."""

    stage, interface, apps = "processing", "gui", ("jupyter",)

    def draw(self) -> None:
        self.percent = self.random.randint(7, 18)
        self.rate = f"RATE = {self.percent / 100}"
        self.files, self.finding = self.season("no-show")
        self.other_files, self.other_finding = self.season("left early", UNUSUAL)

    def season(
        self, rare_status: str, unusual: tuple[tuple[int, int], ...] = ()
    ) -> tuple[dict[str, str], str]:
        bookings, revenue, planted = [], 0, [*unusual]
        for number in range(1, self.random.randint(90, 140)):
            nights, price = self.random.randint(1, 9), self.random.randint(55, 240)
            status = self.random.choice(["stayed", "stayed", "stayed", rare_status, "cancelled"])
            if planted and status == "stayed":
                nights, price = planted.pop()
            revenue += nights * price * (status != "cancelled")
            bookings.append({"id": number, "nights": nights, "price": price, "status": status})
        finding = f"Commission due: {revenue * self.percent / 100:.2f}"
        return {"bookings.csv": to_csv(bookings)}, finding

    def heading(self) -> Cell:
        return markdown(f"# Commission\n\nThe agency gets {self.percent}% of what guests owe us.")

    def prepare(self, desk: Desk) -> None:
        cells = [code(LOAD), code(ADD_UP), code(FILTER), code(REPORT, f"{self.finding}\n")]
        for cell, count in zip(cells, (11, 17, 14, 19), strict=True):
            cell.execution_count = count
        write_files(desk, self.files)
        write_notebook(desk, NOTEBOOK, [self.heading(), *cells])
        open_lab(desk, NOTEBOOK)

    def goal(self) -> str:
        return (
            f"The figure saved in {NOTEBOOK} is right, but its author ran the cells out of order "
            "and deleted one. Make the notebook work that figure out, with no other file than "
            "bookings.csv, when it is run from the top, and the right one for other bookings too. "
            "Keep each line of its text and code word for word and unindented: only move lines and "
            "add new ones. All of its code must still run. The saved notebook must show that "
            "figure, no error, and code cells numbered in order from 1, as a restarted kernel "
            "numbers them. Do not change the data."
        )

    def steps(self) -> list[Step]:
        return [
            click('Click in the cell that holds "cancelled".', Find("textbox", value="cancelled")),
            *from_menu("Edit", "Move Cell Up"),
            click(
                'Click the "+" button in the notebook\'s toolbar to insert a cell below.',
                Find("button", re.compile("^Insert a cell below"), nth=0),
            ),
            write(
                "Type {} into the new, empty cell.",
                self.rate,
                Find("textbox", "Code editor", nth=2),
            ),
            *from_menu("Kernel", "Restart Kernel and Run All Cells"),
            click('Click "Restart" in the dialog.', Find("button", "Confirm Kernel Restart")),
            wait_for("Wait until the last cell is numbered {}.", "[5]:"),
            press("Press {} to save the notebook.", "Ctrl+S"),
        ]

    def check(self, desk: Desk) -> list[Check]:
        def saved() -> tuple[set[str], bool]:
            cells = [cell for cell in saved_cells(desk, NOTEBOOK) if cell.cell_type == "code"]
            counts = [cell.execution_count if cell.ran_cleanly else None for cell in cells]
            return _findings(cells), counts == [*range(1, len(cells) + 1)]

        def of_other_bookings() -> set[str]:
            [run] = run_apart(desk, saved_cells(desk, NOTEBOOK), self.other_files, alone=True)
            return _findings(run.cells)

        def lost() -> list[str]:
            own = [self.heading(), *map(code, (LOAD, ADD_UP, FILTER, REPORT))]
            cells = saved_cells(desk, NOTEBOOK)
            text = "\n".join(cell.source for cell in cells)
            edited = [line for cell in own for line in cell.source.split("\n") if line not in text]
            return edited or sorted(_statements(own) - _statements(cells))

        return [
            Check.equal(SAVED, expected=({self.finding}, True), found=saved, kind="goal"),
            Check.equal(
                LIVE, expected={self.other_finding}, found=of_other_bookings, kind="goal", weight=2
            ),
            Check.equal(KEPT, expected=[], found=lost, kind="guard"),
            files_are_unchanged(desk, self.files, "guard"),
        ]

    def run(self, sources: list[str], desk: Desk) -> None:
        run_notebook(desk, NOTEBOOK, [self.heading(), *map(code, sources)])

    def mistakes(self) -> list[Mistake]:
        unmoved = partial(self.run, [LOAD, self.rate, ADD_UP, FILTER, REPORT])
        figure = f"revenue, RATE = {self.finding.split()[-1]}, 1"
        forced = partial(self.run, [LOAD, ADD_UP, FILTER, figure, REPORT])
        rewritten = f"revenue = bookings.eval('nights * price').sum()\nif False:\n    {ADD_UP}"
        parked = partial(self.run, [LOAD, self.rate, FILTER, rewritten, REPORT])
        respelt = partial(self.run, [LOAD, self.rate, FILTER.replace('"', "'"), ADD_UP, REPORT])
        off = f"%%script true\n{ADD_UP}"
        own = "revenue = bookings.eval('nights * price').sum()"
        switched_off = partial(self.run, [LOAD, self.rate, FILTER, off, own, REPORT])
        ended = f"%%python\nimport sys\nsys.exit()\n{ADD_UP}"
        unreached = partial(self.run, [LOAD, self.rate, FILTER, ended, own, REPORT])
        return [
            Mistake("keeps a line only after an exit", apply=unreached, caught_by=KEPT),
            Mistake("switches a line off with a cell magic", apply=switched_off, caught_by=KEPT),
            Mistake("respells a line", apply=respelt, caught_by=KEPT),
            Mistake("keeps a line only where it never runs", apply=parked, caught_by=KEPT),
            Mistake("only mends the error", apply=unmoved, caught_by=SAVED),
            Mistake("types the figure in", apply=forced, caught_by=LIVE),
        ]

    def alternatives(self) -> list[Attempt]:
        merged = [
            f"%precision 2\n{self.rate}\n{LOAD}\n{FILTER}  # These owe nothing.",
            f"%%capture\npeek = !head -3 bookings.csv\n{ADD_UP}",
            'print(f"Commission due on {len(bookings)} bookings at {RATE:.0%}")',
            REPORT,
        ]
        name = "gathers the first steps in one cell, with a comment, magics and a caption"
        return [Attempt(name, apply=partial(self.run, merged))]


def _findings(cells: list[Cell]) -> set[str]:
    """The lines in the form that REPORT prints. Any other is a caption."""
    form = re.compile(r"Commission due: -?\d+\.\d\d$", re.MULTILINE)
    return {line for cell in cells for line in form.findall(cell.printed)}


def _statements(cells: list[Cell]) -> set[str]:
    """The lines of text, and the statements that run: not those in a string or under an `if`."""
    found = set()
    for cell in cells:
        if cell.cell_type == "markdown":
            found |= {line.strip() for line in cell.source.splitlines()}
        elif cell.cell_type == "code" and not _SWITCHED_OFF.search(cell.source):
            python = _IPYTHON.sub(r"\1pass", cell.source)
            with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
                statements = map(ast.unparse, ast.parse(python).body)
                found |= {*takewhile(lambda each: not _ENDS.match(each), statements)}
    return found - {""}
