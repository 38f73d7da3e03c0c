import re
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from deskwork.apps.calc import from_menu, open_workbook, push, save, select_cells
from deskwork.apps.calc.saved import Saved
from deskwork.apps.calc.workbook import (
    Highlight,
    Looks,
    Sheet,
    Validation,
    covers,
    parse_range,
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
NO_STRAY = "no rule applies outside the items"
PLAIN = "no rule marks an item that is not low"
# A text, or a reference whose row is not fixed, and so slides down the column.
SLIDING = re.compile(r""" "[^"]*" | (?<![\w.]) (\$?[A-Z]{1,3}) (\d{1,7}) \b(?![(!']) """, re.X)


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
        # Each item is just low in one later state. In the other it is at its level, or just over.
        self.later: list[list[dict[str, int]]] = [[], []]
        for n in range(self.last - 1):
            level = self.random.randrange(20, 200, 10)
            low, enough = self.random.sample(self.later, 2)
            low.append({"on_hand": (level - 1, 0, 9)[n % 3], "reorder_at": level})
            enough.append({"on_hand": level + (0, 1, 900)[n // 3 % 3], "reorder_at": level})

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
            "no cell in other columns, offer a list of the names in the Suppliers sheet and refuse "
            f'anything else with the error message "{self.message}". Also give the four cells of '
            "an item a background colour whenever its on_hand is below its reorder_at, and only "
            "then, also after later edits. Change nothing else, and save under the same name."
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
        saved = Saved(desk, BOOK)
        cells = [(row, column) for row in range(2, self.last + 1) for column in (1, 2, 3, 4)]

        def badly_guarded() -> list[str]:
            every = saved.book.sheet("Stock").validations
            at = {cell: [rule for rule in every if covers(rule.cells, *cell)] for cell in cells}
            if astray := [cell for cell in cells if len(at[cell]) != (cell[1] == 2)]:
                return [f"a rule too many or too few at {cell}" for cell in astray]
            in_order = [rule for cell in cells for rule in at[cell]]
            wanted = "list", True, True, self.message, {*self.suppliers}
            return [
                f"{rule} offers {sorted(names)}"
                for rule, names in zip(in_order, _offered(saved, in_order), strict=True)
                if (rule.kind, rule.refuses, rule.offers, rule.message.strip(), names) != wanted
            ]

        @cache
        def looks(state: int) -> Looks:
            has_rules = saved.book.sheet("Stock").conditional_formats
            return saved.looks("Stock", self.later[state]) if has_rules else Looks()

        def coloured(state: int) -> set[tuple[int, int]]:
            return looks(state).filled

        def badly_coloured() -> list[str]:
            for state, items in enumerate(self.later):
                low = {n for n, item in enumerate(items, 2) if item["on_hand"] < item["reorder_at"]}
                if wrong := [c for c in cells if (c in coloured(state)) != (c[0] in low)]:
                    return [f"row {r}, column {c} with {items[r - 2]}" for r, c in wrong]
            return []

        def marked() -> list[str]:
            # Bars and icons are drawn for every item, and `looks` does not see them.
            found = sorted({"dataBar", "iconSet"} & {*saved.book.sheet("Stock").rule_kinds})
            for state, items in enumerate(self.later):
                found += [
                    f"row {row}, column {column} with {item}"
                    for row, column in sorted(looks(state).styled & {*cells})
                    if (item := items[row - 2])["on_hand"] >= item["reorder_at"]
                ]
            return found

        def stray() -> list[object]:
            sheet = saved.book.sheet("Stock")
            ranges = " ".join(sheet.conditional_formats)
            outside = sorted((coloured(0) | coloured(1)) - {*cells})
            # Calc draws only the columns that are in use, so the others go by the rules' ranges.
            beside = [each for each in ranges.split() if parse_range(each)[2].stop > 5]
            validated = [each for rule in sheet.validations for each in rule.cells.split()]
            beside += [each for each in validated if parse_range(each)[2] != range(2, 3)]
            return [*beside, *(cell for cell in outside if covers(ranges, *cell))]

        return [
            Check.equal(GUARDED, expected=[], found=badly_guarded, kind="goal"),
            Check.equal(COLOURED, expected=[], found=badly_coloured, kind="goal"),
            Check.equal(NO_STRAY, expected=[], found=stray, kind="guard"),
            Check.equal(PLAIN, expected=[], found=marked, kind="guard"),
            saved.keeps(self.sheets(), {"Stock": ["validations", "conditional_formats"]}),
        ]

    def guard(
        self,
        desk: Desk,
        condition: str = "$C2<$D2",
        cells: str = "",
        more: Sequence[Highlight] = (),
        fill: str = "FFCCCC",
        **options: Any,
    ) -> None:
        options = {"formula": f'"{",".join(self.suppliers)}"'} | options
        rule = Validation(cells="B2:B500", kind="list", message=self.message, **options)
        colour = Highlight(cells=cells or f"A2:D{self.last}", formula=condition, colour=fill)
        write_workbook(desk, BOOK, self.sheets(validations=[rule], highlights=[colour, *more]))

    def mistakes(self) -> list[Mistake]:
        lenient = partial(self.guard, refuses=False)
        unoffered = partial(self.guard, offers=False)
        sliding = partial(self.guard, formula=f"Suppliers!A2:A{len(self.suppliers) + 1}")
        at_the_level = partial(self.guard, condition="$C2<=$D2")
        short = partial(self.guard, cells=f"A2:D{self.last - 1}")
        wide = partial(self.guard, cells=f"A2:Z{self.last}")
        header = partial(self.guard, condition="$C1<$D1", cells=f"A1:D{self.last}")
        bold = Highlight(cells=f"A2:D{self.last}", formula="$C2=$D2", is_bold=True)
        warning = partial(self.guard, more=[bold])
        unseen = partial(self.guard, fill="FFFFFE")
        names = (f"Suppliers!$A${row}" for row in range(2, len(self.suppliers) + 2))
        joined = partial(self.guard, formula='&","&'.join(names))
        return [
            Mistake("offers all the names as one entry", apply=joined, caught_by=GUARDED),
            Mistake("takes a colour that looks white", apply=unseen, caught_by=COLOURED),
            Mistake("also makes an item at its level bold", apply=warning, caught_by=PLAIN),
            Mistake("lets other names through", apply=lenient, caught_by=GUARDED),
            Mistake("offers no list", apply=unoffered, caught_by=GUARDED),
            Mistake("lets the list's source slide down", apply=sliding, caught_by=GUARDED),
            Mistake("colours an item at its level", apply=at_the_level, caught_by=COLOURED),
            Mistake("stops a row early", apply=short, caught_by=COLOURED),
            Mistake("colours the header too", apply=header, caught_by=NO_STRAY),
            Mistake("colours past the four cells", apply=wide, caught_by=NO_STRAY),
        ]

    def alternatives(self) -> list[Attempt]:
        growing = "OFFSET(Suppliers!$A$2,0,0,COUNTA(Suppliers!$A:$A)-1,1)"
        other = partial(self.guard, condition="$D2-$C2>0", formula=growing, fill="F5F5F5")
        name = "uses a list that grows and a pale grey, and turns the condition round"
        return [Attempt(name, apply=other)]


def _offered(saved: Saved, rules: list[Validation]) -> list[set[str]]:
    """The names in each item's list: as they were typed, or as Calc works its source out."""
    if all(rule.formula.startswith('"') for rule in rules):
        lists = [rule.formula.strip('"') for rule in rules]
    else:
        joined = [{"supplier": _listing(rule, row)} for row, rule in enumerate(rules, 2)]
        rows = dict(enumerate(saved.edited({"Stock": joined}).sheet("Stock").rows))
        lists = [str(rows.get(n, {}).get("supplier")) for n in range(len(rules))]
    return [{name.strip() for name in names.split(",")} - {""} for names in lists]


def _listing(rule: Validation, row: int) -> str:
    """A formula for a list's entries, with commas between them."""
    source = source_in_row(rule, row)
    if re.fullmatch(r'"[^"]*"', source):
        return f"={source}"
    # Only a typed list is split at its commas. A text that is worked out is one entry.
    has_comma = f'ISNUMBER(FIND(",",_xlfn.TEXTJOIN("",TRUE,{source})))'
    return f'=IF({has_comma},"an entry with a comma",_xlfn.TEXTJOIN(",",TRUE,{source}))'


def source_in_row(rule: Validation, row: int) -> str:
    """The file has a rule's formula as it reads in the rule's first row."""
    down = row - min(parse_range(each)[1].start for each in rule.cells.split())
    formula = rule.formula.removeprefix("=")
    return SLIDING.sub(lambda m: f"{m[1]}{int(m[2]) + down}" if m[1] else m[0], formula)
