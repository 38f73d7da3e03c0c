import re
from functools import partial
from typing import Any

from deskwork.apps.calc import from_menu, open_workbook, push, save, select_cells
from deskwork.apps.calc.saved import ALL_CELLS, Saved
from deskwork.apps.calc.workbook import Sheet, write_workbook
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, select
from deskwork.core.task import Attempt, Mistake, Task

BOOK, SHEET = "stores.xlsx", "Stores"
# Each with the first three digits of its ZIP codes.
TOWNS = (
    ("Boston", "MA", "021"), ("New Haven", "CT", "065"), ("Portland", "ME", "041"),
    ("Jersey City", "NJ", "073"), ("Albany", "NY", "122"), ("Ann Arbor", "MI", "481"),
)  # fmt: skip
MANAGERS = ("A. Okafor", "B. Lindqvist", "C. Moreau", "D. Tanaka", "E. Novak", "F. Reyes")
PARTS = ("city", "state", "zip")
ZIPS, REST = "the ZIP codes are text with five digits", "the other columns keep their values"
PLACES = "the cities and the states are right"
LOOKS = "the other columns keep their formats"
Rows = list[dict[str, Any]]


class SplitAddresses(Task):
    """Tests Text to Columns, which overwrites its neighbours and drops leading zeros."""

    stage, interface, apps = "processing", "gui", ("calc",)

    def draw(self) -> None:
        self.separator, self.its_name = self.random.choice([(";", "Semicolon"), (",", "Comma")])
        self.stores: Rows = [
            {
                "store": f"S-{101 + number}",
                "city": city,
                "state": state,
                "zip": f"{area}{self.random.randint(1, 19):02}",
                "manager": self.random.choice(MANAGERS),
                "staff": self.random.randint(3, 40),
            }
            for number, (city, state, area) in enumerate(
                self.random.sample(TOWNS * 10, self.random.randint(45, 58))
            )
        ]

    def prepare(self, desk: Desk) -> None:
        join = self.separator.join
        joined = [
            {"store": store["store"], join(PARTS): join(store[part] for part in PARTS)}
            | {"manager": store["manager"], "staff": store["staff"]}
            for store in self.stores
        ]
        self.store(joined, desk)
        open_workbook(desk, BOOK)

    def goal(self) -> str:
        return (
            f"Column B of {BOOK} holds three things at once. Split it, so that the sheet has just "
            "the columns store, city, state, zip, manager and staff, in that order. ZIP codes must "
            "be text with all five digits. Keep the other values and the order of the rows, add "
            "nothing else, and save under the same name."
        )

    def steps(self) -> list[Step]:
        return [
            select_cells("C:D"),
            *from_menu("Sheet", "Insert Columns", "Columns Before"),
            select_cells(f"B1:B{len(self.stores) + 1}"),
            *from_menu("Data", "Text to Columns..."),
            click(f'Tick "{self.its_name}".', Find("checkbox", self.its_name)),
            click(
                'In the preview, click the third "Standard" header, above the ZIP codes.',
                Find("columnheader", "Standard", nth=2),
            ),
            select('Select {} as the "Column type".', "Text", Find("combobox", "Column type:")),
            push("OK", "Text to Columns"),
            save(),
        ]

    def check(self, desk: Desk) -> list[Check]:
        saved = Saved(desk, BOOK)

        def reformatted() -> list[str]:
            formats = saved.book.sheet(SHEET).formats
            return [f"{at} has {it}" for at, it in formats.items() if not re.match(r"[B-D]\d", at)]

        return [
            Check.equal(
                "the columns are in order",
                expected=[[*self.stores[0]]],
                found=lambda: saved.values.sheet(SHEET).cells[:1],
                kind="goal",
            ),
            saved.holds(PLACES, SHEET, self.stores, ["city", "state"]),
            saved.holds(ZIPS, SHEET, self.stores, ["zip"]),
            saved.holds(REST, SHEET, self.stores, ["store", "manager", "staff"], kind="guard"),
            Check.equal(LOOKS, expected=[], found=reformatted, kind="guard"),
            saved.keeps({SHEET: Sheet()}, {SHEET: [ALL_CELLS]}),
        ]

    def store(self, rows: Rows, desk: Desk) -> None:
        write_workbook(desk, BOOK, {SHEET: Sheet.of(rows)})

    def mistakes(self) -> list[Mistake]:
        numbers = [store | {"zip": int(store["zip"])} for store in self.stores]
        overwritten = [{name: store[name] for name in ("store", *PARTS)} for store in self.stores]

        def strike_a_manager_out(desk: Desk) -> None:
            self.store(self.stores, desk)
            striking = (
                f"import openpyxl; book = openpyxl.load_workbook('{BOOK}'); "
                f"book.active['E2'].font = openpyxl.styles.Font(strike=True); book.save('{BOOK}')"
            )
            desk.run(["/opt/openpyxl/bin/python", "-c", striking])

        return [
            Mistake("strikes a manager out", apply=strike_a_manager_out, caught_by=LOOKS),
            Mistake(
                "lets the codes become numbers", apply=partial(self.store, numbers), caught_by=ZIPS
            ),
            Mistake(
                "splits over the next columns",
                apply=partial(self.store, overwritten),
                caught_by=REST,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        zips = {f"D{n}": f'=TEXT({int(s["zip"])},"00000")' for n, s in enumerate(self.stores, 2)}
        sheets = {SHEET: Sheet.of(self.stores, formulas=zips)}
        by_script = partial(write_workbook, path=BOOK, sheets=sheets)
        return [Attempt("pads the codes with formulas, written by a script", apply=by_script)]
