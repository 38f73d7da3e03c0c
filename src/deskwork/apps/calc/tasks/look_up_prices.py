from functools import partial
from typing import Any

from deskwork.apps.calc import open_workbook, save, select_cells
from deskwork.apps.calc.saved import UNCHANGED, Saved, differences
from deskwork.apps.calc.workbook import Sheet, write_workbook
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, press, write
from deskwork.core.task import Attempt, Mistake, Task

BOOK = "orders.xlsx"
PRODUCTS = ("Bolt", "Bracket", "Castor", "Clamp", "Hinge", "Hook", "Latch", "Rail", "Washer")
RIGHT, LIVE = "every total is right", "the totals follow other orders and prices"
Rows = list[dict[str, Any]]


class LookUpPrices(Task):
    """Tests an exact lookup in another sheet, which has to survive being filled down."""

    stage, interface, apps = "processing", "gui", ("calc",)

    def draw(self) -> None:
        self.missing = self.random.choice(["no price", "unlisted", "ask sales"])
        self.skus = [f"HW-{n}" for n in self.random.sample(range(100, 999), len(PRODUCTS) + 2)]
        self.count = self.random.randint(55, 80)
        self.orders, self.prices = self.tables(self.skus[2:], self.skus[:2])
        # Today's unlisted codes get prices. Of the new codes, one only begins like a listed one.
        priced = [*self.skus[:-4], "FX-7", "FX-20415"]
        self.other_orders, self.other_prices = self.tables(priced, [*self.skus[-2:], "FX-204"])
        # A total of 0 does not mean that the SKU is unlisted.
        free, unwanted, *_ = self.other_prices
        free["unit_price"] = 0
        next(o for o in self.other_orders if o["sku"] == unwanted["sku"])["quantity"] = 0

    def tables(self, priced: list[str], unlisted: list[str]) -> tuple[Rows, Rows]:
        """Every code is ordered."""
        listed = self.random.sample(priced, len(PRODUCTS))
        prices = [
            {"sku": sku, "product": product, "unit_price": self.random.randint(40, 2900) / 100}
            for sku, product in zip(listed, PRODUCTS, strict=True)
        ]
        skus = unlisted + priced
        ordered = skus + self.random.choices(skus, k=self.count - len(skus))
        self.random.shuffle(ordered)
        orders = [
            {"order": 7001 + n, "sku": sku, "quantity": self.random.randint(2, 60), "total": None}
            for n, sku in enumerate(ordered)
        ]
        return orders, prices

    def totalled(self, orders: Rows, prices: Rows) -> Rows:
        price = {row["sku"]: row["unit_price"] for row in prices}
        return [
            o | {"total": o["quantity"] * price[o["sku"]] if o["sku"] in price else self.missing}
            for o in orders
        ]

    def prepare(self, desk: Desk) -> None:
        write_workbook(desk, BOOK, self.sheets(Sheet.of(self.orders)))
        open_workbook(desk, BOOK)

    def sheets(self, orders: Sheet) -> dict[str, Sheet]:
        return {"Orders": orders, "Prices": Sheet.of(self.prices)}

    def goal(self) -> str:
        return (
            f"In {BOOK}, fill the total column of the Orders sheet: each order's quantity times "
            f'the unit price of its SKU in the Prices sheet, or the text "{self.missing}" if the '
            "SKU is not listed there. Use formulas, so that the totals stay right when SKUs, "
            "quantities or prices are edited. Change nothing else, and save under the same name."
        )

    def steps(self) -> list[Step]:
        formula = f'=IFNA(C2*VLOOKUP(B2,$Prices.$A$2:$C$10,3,0),"{self.missing}")'
        return [
            write("Enter {} in cell D2.", formula, Find("sheetcell", "D2")),
            select_cells(f"D2:D{self.count + 1}"),
            press("Press {} to fill the formula down.", "Ctrl+D"),
            save(),
        ]

    def check(self, desk: Desk) -> list[Check]:
        saved = Saved(desk, BOOK)

        def wrong_after_edits() -> list[str]:
            if not saved.book.sheet("Orders").formulas:
                return ["there are no formulas"]
            inputs = [{"sku": o["sku"], "quantity": o["quantity"]} for o in self.other_orders]
            edited = saved.edited({"Orders": inputs, "Prices": self.other_prices})
            expected = self.totalled(self.other_orders, self.other_prices)
            return differences(expected, edited.sheet("Orders").rows, ["total"])

        return [
            saved.holds(RIGHT, "Orders", self.totalled(self.orders, self.prices), ["total"]),
            Check.equal(LIVE, expected=[], found=wrong_after_edits, kind="goal"),
            # A formula may be filled down past the last order, if it shows nothing there.
            saved.keeps(self.sheets(Sheet.of(self.orders)), {"Orders": ["D2:D1048576"]}),
        ]

    def look_up(self, price: str, desk: Desk, **others: str) -> None:
        formulas = {
            f"D{row}": f'=IFERROR(C{row}*{price.format(row=row, end=row + 8)},"{self.missing}")'
            for row in range(2, self.count + 2)
        }
        write_workbook(desk, BOOK, self.sheets(Sheet.of(self.orders, formulas=formulas | others)))

    def mistakes(self) -> list[Mistake]:
        sliding = partial(self.look_up, "VLOOKUP(B{row},Prices!A{row}:C{end},3,0)")
        typed = self.sheets(Sheet.of(self.totalled(self.orders, self.prices)))
        summed = partial(self.look_up, "VLOOKUP(B{row},Prices!A:C,3,0)", F1="=SUM(D:D)")
        never_free = partial(self.look_up, "1/(1/SUMIF(Prices!A:A,B{row},Prices!C:C))")
        return [
            Mistake("takes a price of 0 for no price", apply=never_free, caught_by=LIVE),
            Mistake("adds a sum beside the table", apply=summed, caught_by=UNCHANGED),
            Mistake("lets the range slide down", apply=sliding, caught_by=RIGHT),
            Mistake(
                "types the results",
                apply=lambda desk: write_workbook(desk, BOOK, typed),
                caught_by=LIVE,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        price = "INDEX(Prices!C:C,MATCH(B{row},Prices!A:A,0))"
        return [Attempt("writes INDEX and MATCH with a script", apply=partial(self.look_up, price))]
