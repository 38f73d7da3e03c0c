import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from deskwork.apps import openrefine
from deskwork.apps.openrefine import Project, moves, operations
from deskwork.apps.openrefine.projects import Operation, cut
from deskwork.apps.tables import Row, same_rows
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.steps import Find, Step, click, select, write
from deskwork.core.task import Attempt, Mistake, Task

NAME = "store-orders"
COLUMNS = ("region", "code", "store", "note", "product", "units")
FIGURES, STORES = "each order has a row with its units", "each row has its store's details"
NEXT_MONTH = "the history gives next month's table"
PRODUCTS = ("Bread", "Milk", "Eggs", "Apples", "Coffee", "Rice", "Butter", "Juice")
REGIONS = (
    "North", "South West", "Midlands", "Coast", "Highlands", "East", "Lakes", "Border", "Vale",
)  # fmt: skip
TOWNS = (
    "Alnwick", "Bakewell", "Corby", "Dover", "Ely", "Frome", "Goole", "Hexham", "Ilkley", "Jarrow",
    "Kendal", "Ludlow", "Malton", "Newark", "Oban", "Penrith", "Ripon", "Selby", "Thirsk", "Usk",
    "Ventnor", "Wells", "Yeovil", "Arbroath", "Buxton", "Crewe", "Diss", "Epsom", "Filey", "Hythe",
    "Kelso", "Lewes", "Moffat", "Nairn", "Otley", "Poole", "Rugby", "Stroud", "Truro", "Whitby",
)  # fmt: skip
NOTES = ("Back door", "Before 7", "No lorries", "Ring first", "Lift broken", "Key at desk")
# Names that a careless rule cuts or removes. Next month's are awkward in the same ways, but in
# other words, so that an exception for one of this month's does not help. One of them is also
# spoilt by a change of case, which nothing asks for.
NAMES = (
    "{} - Retail Park", "Total Fitness {}", "{} Pier 2", "{} High Street", "{} St. John's",
    "{} Café & Deli",
)  # fmt: skip
UNSEEN_NAMES = (
    "{} - Old Town", "Total Wine {}", "{} Gate 14", "{} McKay Square", "{} Mt. Queen's",
    "{} Marché & Bar",
)  # fmt: skip
PACKS, UNSEEN_PACKS = (6, 12, 24), (8, 10, 144)
NOT_A_STORE = "not(value.contains(/^[0-9]/))"

# For each product, a store's cell and the units that it means.
Order = list[tuple[str | None, int | None]]


@dataclass(frozen=True)
class Month:
    sheet: list[Row]
    table: list[Row]


class BuildMonthlyRecipe(Task):
    """Tests reshaping a report with operations that hold for next month's file too."""

    stage, interface, apps = "processing", "gui", ("openrefine",)

    def draw(self) -> None:
        draw = self.random
        self.products = draw.sample(PRODUCTS, 4)
        self.no_order, self.thousands = draw.choice(["-", "closed", "n/a"]), draw.choice(",'")
        self.times, self.gap = draw.choice([" x ", "*"]), draw.choice([" ", " - ", ": "])
        regions, towns = draw.sample(REGIONS, 9), draw.sample(TOWNS, 40)
        codes = [*draw.sample(range(10, 1000), 20), *draw.sample(range(1000, 9999), 20)]
        self.month = self.draw_month(
            regions[:4], towns[:18], codes[:9] + codes[20:29], NOTES[:3], NAMES, PACKS
        )
        # Codes with two and three zeros in front. Three of each, since two stores get no row.
        codes[9:15] = [2, 5, 7, *[code for code in range(42, 100) if code not in codes][:3]]
        self.unseen = self.draw_month(
            regions[4:], towns[18:], codes[9:20] + codes[29:], NOTES[3:], UNSEEN_NAMES, UNSEEN_PACKS
        )

    def draw_month(
        self,
        regions: list[str],
        towns: list[str],
        codes: list[int],
        notes: Sequence[str],
        forms: Sequence[str],
        sizes: Sequence[int],
    ) -> Month:
        draw = self.random
        names = [form.format(town) for form, town in zip(forms, towns, strict=False)]
        names += towns[len(forms) :]
        # Two stores have ordered nothing. One of them comes first, and so names its region.
        idle: list[Order] = [[(text, None)] * len(self.products) for text in (self.no_order, None)]
        orders = [*self.draw_orders(len(names) - 2, sizes), *idle]
        *stores, first = zip(draw.sample(codes, len(codes)), names, orders, strict=True)
        stores = [first, *draw.sample(stores, len(stores))]
        sheet: list[Row] = []
        table: list[Row] = []
        grand = [0] * len(self.products)
        for number, region in enumerate(regions):
            totals = [0] * len(self.products)
            for place, (code, name, order) in enumerate(stores[number :: len(regions)]):
                note = draw.choice(notes) if place % 3 == number % 2 else None
                texts = [text for text, _ in order]
                sheet.append(
                    self.line(None if place else region, f"{code:04}{self.gap}{name}", note, texts)
                )
                details = (region, f"{code:04}", name, note)
                for column, (_, units) in enumerate(order):
                    if units is not None:
                        cells = (*details, self.products[column], units)
                        table.append(dict(zip(COLUMNS, cells, strict=True)))
                        totals[column] += units
                        grand[column] += units
            sheet.append(self.line(None, f"Total {region}", None, [*map(self.printed, totals)]))
        sheet.append(self.line(None, "Grand total", None, [*map(self.printed, grand)]))
        return Month(sheet, table)

    def draw_orders(self, stores: int, sizes: Sequence[int]) -> list[Order]:
        """Each product has every way of writing an order."""
        draw = self.random
        columns = []
        for _ in self.products:
            plain = [0, draw.randrange(1000, 9999), *draw.sample(range(1, 999), stores - 6)]
            packs = [(draw.randrange(2, 30), draw.choice(sizes)) for _ in range(2)]
            if sizes == UNSEEN_PACKS:
                # Longer figures than this month's, for a rule that counts their digits.
                plain[2] += 24_000
                packs[0] = (packs[0][0] + 100, packs[0][1])
            cells: Order = [(None, None), (self.no_order, None)]
            cells += [(self.printed(units), units) for units in plain]
            cells += [(f"{cases}{self.times}{each}", cases * each) for cases, each in packs]
            columns.append(draw.sample(cells, len(cells)))
        return [[*order] for order in zip(*columns, strict=True)]

    def printed(self, units: int) -> str:
        return f"{units:,}".replace(",", self.thousands)

    def line(
        self, region: str | None, store: str, note: str | None, cells: Sequence[str | None]
    ) -> Row:
        start = {"region": region, "store": store, "note": note}
        return start | dict(zip(self.products, cells, strict=True))

    def prepare(self, desk: Desk) -> None:
        openrefine.start(desk, Project(NAME, self.month.sheet))
        self.before = openrefine.read(desk)
        openrefine.open_page(desk, NAME)

    def goal(self) -> str:
        return (
            f"OpenRefine's project {NAME} is this month's order sheet. Turn it into a table with "
            "one row for each store and product that has a figure, even if that is 0, and no "
            "totals. Its only columns must be `region`, `code` (the store's four digits, as text), "
            "`store` (just its name), `note` (the store's own, or null), `product` and `units` (a "
            f"number, where 3{self.times}12 is 36). Next month, this project's whole history will "
            "be extracted and applied to a new sheet. That has the same name, columns and ways of "
            "writing, but other regions, stores and figures, and the result must be right there "
            "too. Leave no other project, and change nothing else. Stars, flags and the order of "
            "columns do not matter."
        )

    def expressions(self) -> dict[str, str]:
        factors = f'value.replace("{self.thousands}", "").split("{self.times}")'
        product = "f[0].toNumber() * if(f.length() > 1, f[1].toNumber(), 1)"
        return {
            "code": "value.substring(0, 4)",
            "store": f"value.substring({4 + len(self.gap)})",
            "no order": f'or(isBlank(value), value == "{self.no_order}")',
            "units": f"with({factors}, f, {product})",
        }

    def steps(self) -> list[Step]:
        said = self.expressions()
        return [
            *moves.menu("region", "Edit cells", "Fill down"),
            *moves.remove_rows("store", NOT_A_STORE),
            *moves.add_column("store", "code", said["code"]),
            *moves.transform("store", said["store"]),
            *moves.menu(
                self.products[0], "Transpose", "Transpose cells across columns into rows..."
            ),
            select('Choose {} under "To Column".', "(last column)", Find(name="To column")),
            write("Type {} as the key column.", "product", Find("textbox", "Key column")),
            write("Type {} as the value column.", "units", Find("textbox", "Value column")),
            click(
                'Tick "Fill down in other columns".', Find("checkbox", "Fill down in other columns")
            ),
            moves.push("Transpose"),
            *moves.remove_rows("units", said["no order"]),
            *moves.transform("units", said["units"]),
        ]

    def check(self, desk: Desk) -> list[Check]:
        now = openrefine.read(desk)

        def columns(name: str, *columns: str) -> Check:
            return same_rows(
                name,
                expected=cut(self.month.table, "code", "product", *columns),
                found=lambda: cut(now[NAME].rows, "code", "product", *columns),
                strict=True,
                kind="goal",
            )

        def next_month() -> Sequence[Row]:
            if not (recipe := now[NAME].recipe):
                raise UnreadableError("the history holds no operation")
            return openrefine.applied_to(desk, Project(NAME, self.unseen.sheet), recipe).rows

        return [
            Check.equal(
                "the table has just the six columns",
                expected=sorted(COLUMNS),
                found=lambda: sorted(now[NAME].columns),
                kind="goal",
            ),
            columns(FIGURES, "units"),
            columns(STORES, "region", "store", "note"),
            same_rows(
                NEXT_MONTH,
                expected=self.unseen.table,
                found=next_month,
                strict=True,
                kind="goal",
                weight=3,
            ),
            openrefine.unchanged(self.before, now, but=[f"{NAME}/cells"]),
        ]

    def recipe(self, totals: str = NOT_A_STORE) -> list[Operation]:
        said = self.expressions()
        return [
            operations.fill_down("region"),
            operations.remove_rows("store", totals),
            operations.add_column("store", "code", said["code"]),
            operations.transform("store", said["store"]),
            operations.transpose(self.products, "product", "units"),
            operations.remove_rows("units", said["no order"]),
            operations.transform("units", said["units"]),
        ]

    def mistakes(self) -> list[Mistake]:
        def applying(recipe: list[Operation]) -> partial[None]:
            return partial(openrefine.apply, project=NAME, operations=recipe)

        stores = [str(row["store"]) for row in self.month.sheet]
        totals = json.dumps([store for store in stores if store[0].isalpha()])
        by_name = applying(self.recipe(f"{totals}.inArray(value)"))
        has_word = 'value.toLowercase().contains("total")'
        by_word = applying(self.recipe(has_word))
        but_one = applying(self.recipe(f'and({has_word}, not(value.contains("Fitness")))'))
        notes_too = applying([operations.fill_down("note"), *self.recipe()])
        padding = 'with(value.replace(/^0+/, ""), n, if(n.length() < 4, "0" + n, n))'
        one_zero = applying([*self.recipe(), operations.transform("code", padding)])
        plain = operations.transform("store", "value.match(/([A-Za-z0-9 -]+).*/)[0]")
        cut_short = applying([*self.recipe(), plain])
        recased = applying([*self.recipe(), operations.transform("store", "value.toTitlecase()")])
        return [
            Mistake("puts the names into title case", apply=recased, caught_by=NEXT_MONTH),
            Mistake("cuts a name at a full stop or an accent", apply=cut_short, caught_by=STORES),
            Mistake("removes the totals by their names", apply=by_name, caught_by=NEXT_MONTH),
            Mistake("removes a store with the totals", apply=by_word, caught_by=FIGURES),
            Mistake("spares that store by its name", apply=but_one, caught_by=NEXT_MONTH),
            Mistake("fills the notes down too", apply=notes_too, caught_by=STORES),
            Mistake("pads a code with one zero at most", apply=one_zero, caught_by=NEXT_MONTH),
        ]

    def alternatives(self) -> list[Attempt]:
        units = (
            "jython:import re\n"
            f"factors = re.findall('[0-9]+', value.replace(\"{self.thousands}\", ''))\n"
            "return reduce(lambda a, b: a * b, map(int, factors)) if factors else None"
        )
        recipe = [
            operations.fill_down("region"),
            operations.transpose(self.products, "product", "units"),
            operations.transform("units", units),
            operations.add_column("store", "code", "value.match(/([0-9]{4}).*/)[0]"),
            operations.remove_rows("code", "or(isNull(value), isNull(cells.units.value))"),
            operations.transform("store", 'value.replace(/^[0-9]+[ :-]+/, "")'),
        ]
        applying = partial(openrefine.apply, project=NAME, operations=recipe)
        return [Attempt("transposes first, and reads the figures in Python", apply=applying)]
