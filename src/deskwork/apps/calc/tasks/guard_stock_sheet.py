import re
from functools import partial
from typing import Any

from deskwork.apps.calc import from_menu, open_workbook, push, save, select_cells
from deskwork.apps.calc.workbook import (
    Highlight,
    Sheet,
    Validation,
    covers,
    filled_cells,
    read_workbook,
    write_workbook,
)
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, select, write
from deskwork.core.task import Attempt, Mistake, Task

BOOK = "stock.xlsx"
SUPPLIERS = ("Acorn", "Baltic Paper", "Corvus", "Delta Pack", "Elmwood", "Fjord", "Granite", "Hale")
ITEMS = ("Box", "Envelope", "Label", "Mailer", "Tape", "Tube")
GUARDED, COLOURED = "the supplier cells take only listed names", "just the low rows are coloured"


class GuardStockSheet(Task):
    """Tests a validation and a conditional format, each of which has to work on other data."""

    stage, interface, apps = "processing", "gui", ("calc",)

    def draw(self) -> None:
        self.suppliers = sorted(self.random.sample(SUPPLIERS, self.random.randint(4, 6)))
        self.message = self.random.choice(["Pick a listed supplier", "Not an approved supplier"])
        self.last = self.random.randint(24, 34)
        self.stock = [
            {"item": f"{ITEMS[n % 6]} {n + 10}", "supplier": self.random.choice(self.suppliers)}
            | self.levels(n)
            for n in range(self.last - 1)
        ]
        self.later = [self.levels(n) for n in range(self.last - 1)]

    def levels(self, number: int) -> dict[str, Any]:
        """Every fifth item is exactly at its level."""
        level = self.random.randrange(20, 200, 10)
        on_hand = self.random.randint(0, 2 * level) if number % 5 else level
        return {"on_hand": on_hand, "reorder_at": level}

    def sheets(self, **rules: Any) -> dict[str, Sheet]:
        listed = Sheet.of([{"supplier": name} for name in self.suppliers])
        return {"Stock": Sheet.of(self.stock, **rules), "Suppliers": listed}

    def prepare(self, desk: Desk) -> None:
        write_workbook(desk, BOOK, self.sheets())
        open_workbook(desk, BOOK)

    def goal(self) -> str:
        return (
            f"Several people edit the Stock sheet of {BOOK}. Make each item's supplier cell, and "
            "no other cell of an item, offer a list of the names in the Suppliers sheet and refuse "
            f'anything else with the error message "{self.message}". Also give the four cells of '
            "an item a background colour whenever its on_hand is below its reorder_at, and only "
            "then, also after later edits. Change no value, and save under the same name."
        )

    def steps(self) -> list[Step]:
        source = f"$Suppliers.$A$2:$A${len(self.suppliers) + 1}"
        return [
            select_cells(f"B2:B{self.last}"),
            *from_menu("Data", "Validity..."),
            select('Select {} in the "Allow" list.', "Cell range", Find("combobox", "Allow:")),
            write('Type {} into the "Source" field.', source, Find("textbox", "Source")),
            click('Click the "Error Alert" tab.', Find("tab", "Error Alert")),
            write('Type {} as the "Error message".', self.message, Find(name="Error message:")),
            push("OK", "Validity"),
            select_cells(f"A2:D{self.last}"),
            *from_menu("Format", "Conditional", "Condition..."),
            select(
                'Select {} in the list that shows "Cell value".',
                "Formula is",
                Find("combobox", within="Conditions", nth=0),
            ),
            write(
                "Type {} into the field beside that list.",
                "$C2<$D2",
                Find("textbox", within="Conditions"),
            ),
            select('Select {} under "Apply Style".', "Bad", Find("combobox", "Apply Style:")),
            push("OK", "Conditional Formatting"),
            save(),
        ]

    def check(self, desk: Desk) -> list[Check]:
        book = read_workbook(desk, BOOK)
        rules = book.sheet("Stock").validations

        def is_right(rule: Validation) -> bool:
            names = rule.formula.strip('"').split(",")
            if re.search(r"\$\d+:\$?[A-Z]+\$\d+$", rule.formula):  # Or it would slide down.
                names = [name for name in book.values(rule.formula) if name]
            says = rule.kind, rule.refuses, rule.message.strip(), {*names}
            return says == ("list", True, self.message, {*self.suppliers})

        cells = [(row, column) for row in range(2, self.last + 1) for column in (1, 2, 3, 4)]
        guards = {c: is_right(rule) for rule in rules for c in cells if covers(rule.cells, *c)}
        low = {n for n, item in enumerate(self.later, 2) if item["on_hand"] < item["reorder_at"]}
        return [
            Check.equal(GUARDED, expected={c: True for c in cells if c[1] == 2}, found=guards),
            Check.equal(
                COLOURED,
                expected={cell for cell in cells if cell[0] in low},
                found=filled_cells(desk, BOOK, "Stock", self.later) & {*cells},
            ),
            book.keeps("the values are unchanged", self.sheets()),
        ]

    def guard(self, refuses: bool, condition: str, desk: Desk) -> None:
        names = f'"{",".join(self.suppliers)}"'
        rule = Validation(
            cells="B2:B500", kind="list", formula=names, refuses=refuses, message=self.message
        )
        colour = Highlight(cells=f"A2:D{self.last}", formula=condition)
        write_workbook(desk, BOOK, self.sheets(validations=[rule], highlights=[colour]))

    def mistakes(self) -> list[Mistake]:
        return [
            Mistake(
                "lets other names through",
                apply=partial(self.guard, False, "$C2<$D2"),
                caught_by=GUARDED,
            ),
            Mistake(
                "does not fix the columns",
                apply=partial(self.guard, True, "C2<D2"),
                caught_by=COLOURED,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        name = "types the names, and turns the condition round"
        return [Attempt(name, apply=partial(self.guard, True, "$D2-$C2>0"))]
