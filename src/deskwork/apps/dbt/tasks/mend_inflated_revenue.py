from collections import Counter
from functools import partial

from deskwork.apps import dbt, vscode
from deskwork.apps.dbt import shop
from deskwork.apps.tables import same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, click
from deskwork.core.task import Attempt, Mistake, Task

COSTS = "models/intermediate/int_order_costs.sql"
JOIN = "left join {{ ref('stg_parcels') }} as parcels using (order_id)\n"
SPLITS = (("country", "stg_customers", "customer_id"), ("category", "stg_products", "product_id"))
RIGHT = "the mart holds the right sums"
AGAIN = "it is right on other data too"


class MendInflatedRevenue(Task):
    """Tests tracing a wrong total to a join that repeats rows, one model upstream."""

    stage, interface, apps = "transformation", "cli+gui", ("dbt", "vscode")

    def draw(self) -> None:
        self.raw = self.with_parcels(shop.raw_tables(self.random))
        self.unseen = self.with_parcels(shop.with_new_status(shop.other_tables(self.random)))
        # A free order and a refunded one count too, with their postage.
        order, parcel = self.unseen["orders"][0], self.unseen["parcels"][0]
        for number, cents in ((9_000, 0), (9_001, -1250)):
            self.unseen["orders"].append(order | {"order_id": number, "amount_cents": cents})
            self.unseen["parcels"].append(parcel | {"parcel_id": number, "order_id": number})
        for added in shop.outgrow_limits(self.unseen):
            ids = dict.fromkeys(("parcel_id", "order_id"), added["order_id"])
            self.unseen["parcels"].append(parcel | ids)
        self.column, dimension, key = self.random.choice(SPLITS)
        self.left_out = self.random.choice(["cancelled", "returned"])
        names = {"column": self.column, "dimension": dimension, "key": key}
        self.added = dbt.additions("fan_out", left_out=self.left_out, **names)
        self.regrouped = dbt.snippet("margin_from_orders.sql", **names)
        self.mart = f"margin_by_{self.column}"
        self.file, self.build = f"models/marts/{self.mart}.sql", f"dbt run --select +{self.mart}"

    def with_parcels(self, raw: dict[str, shop.Rows]) -> dict[str, shop.Rows]:
        choose = self.random.choice
        # Two orders are alike but for their ids. The first has four parcels, so two cost the same.
        first, twin, unsent, *others = raw["orders"]
        first["status"] = unsent["status"] = "delivered"
        twin |= first | {"order_id": twin["order_id"]}
        sent = [first["order_id"]] * 4 + [twin["order_id"]]
        sent += [order["order_id"] for order in others for _ in range(choose([0, 1, 1, 2, 3]))]
        raw["parcels"] = [
            {"parcel_id": number, "order_id": order, "postage_cents": choose([395, 549, 890])}
            for number, order in enumerate(sent, 70001)
        ]
        return raw

    def prepare(self, desk: Desk) -> None:
        dbt.open_in_vscode(desk, self.raw, self.added)

    def goal(self) -> str:
        return (
            f"Finance says that {self.mart}, in the dbt project in ~/shop, shows far too much "
            f"revenue. It should count each order that is not {self.left_out} once, sent or not, "
            "with all of its postage. Mend it and build it, with the columns that it has now. "
            "Change no raw data, and no existing file but the mart and the intermediate model. "
            f"{dbt.BUILT_MEANS}"
        )

    def steps(self) -> list[Step]:
        return [
            *vscode.open_file(self.file),
            click(
                'The mart only sums int_order_costs. Click the folder "intermediate".',
                vscode.entry("intermediate"),
            ),
            click(
                'Click "int_order_costs.sql". Its join repeats an order for each parcel.',
                vscode.entry(COSTS),
            ),
            *vscode.replace_line(COSTS, 7, dbt.snippet("postage_by_order.sql")),
            vscode.save(),
            *dbt.run_in_vscode(self.build),
        ]

    def margins(self, raw: dict[str, shop.Rows]) -> shop.Rows:
        orders = [o for o in shop.described_orders(raw) if o["status"] != self.left_out]
        revenue: Counter[str] = Counter()
        postage: Counter[str] = Counter()
        by_order: Counter[int] = Counter()
        for parcel in raw["parcels"]:
            by_order[parcel["order_id"]] += parcel["postage_cents"]
        for order in orders:
            revenue[order[self.column]] += order["amount_cents"]
            postage[order[self.column]] += by_order[order["order_id"]]
        return [
            {self.column: key, "revenue_cents": revenue[key], "postage_cents": postage[key]}
            for key in revenue
        ]

    def check(self, desk: Desk) -> list[Check]:
        built, name = dbt.warehouse(desk), f"main.{self.mart}"
        again = dbt.rerun(desk, self.build, [self.raw, self.unseen], self.added, keeps_raw=True)
        return [
            same_rows(
                RIGHT,
                expected=self.margins(self.raw),
                found=partial(dbt.as_built, built, again, name),
                strict=True,
                kind="goal",
            ),
            same_rows(
                AGAIN,
                expected=self.margins(self.unseen),
                found=lambda: again().table(name),
                strict=True,
                kind="goal",
                weight=2,
            ),
            *dbt.guards(desk, built, self.raw, self.added, but=[COSTS, self.file], may_add=True),
        ]

    def mistakes(self) -> list[Mistake]:
        inner = dbt.snippet("postage_by_order.sql").removeprefix("left ")
        wrong = {
            "drops orders that have no parcel": self.added[COSTS].replace(JOIN, inner),
            "hides the repeats with distinct": self.added[COSTS].replace(
                "select", "select distinct"
            ),
        }
        mended = self.added[COSTS].replace(JOIN, f"left {inner}")
        only_paid = f"select * from ({mended}) where amount_cents <> 0"
        limited = {COSTS: mended, self.file: self.added[self.file] + "limit 1000"}
        return [
            *(
                Mistake(
                    name, apply=partial(dbt.edit_and_run, {COSTS: sql}, self.build), caught_by=RIGHT
                )
                for name, sql in wrong.items()
            ),
            Mistake(
                "keeps a limit on the mart's rows",
                apply=partial(dbt.edit_and_run, limited, self.build),
                caught_by=AGAIN,
            ),
            Mistake(
                "also leaves out free orders",
                apply=partial(dbt.edit_and_run, {COSTS: only_paid}, self.build),
                caught_by=AGAIN,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        apply = partial(dbt.edit_and_run, {self.file: self.regrouped}, self.build)
        return [Attempt("regroups in the mart", apply=apply)]
