from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import timedelta
from functools import cached_property, partial
from random import Random

from deskwork.apps import postgres, rt
from deskwork.apps.hard import moves, trading, warehouse
from deskwork.apps.hard.events import news
from deskwork.apps.hard.job import REBUILT, RULES, Job
from deskwork.apps.hard.orders import Order, orders_of
from deskwork.apps.hard.people import MARKETING, PRODUCT
from deskwork.apps.hard.places import in_file, in_mail, on_wiki
from deskwork.apps.hard.points.scheme import TAKEN_OVER, Scheme
from deskwork.apps.hard.rehearsal import once
from deskwork.apps.hard.repository import Edit, Files, edited
from deskwork.apps.hard.sources import TODAY, Row, Sources, at
from deskwork.apps.hard.verdicts import no_harm, nothing_wrong
from deskwork.apps.tables import to_csv
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.errors import Fault, UnreadableError
from deskwork.core.events import Event
from deskwork.core.steps import Step
from deskwork.core.task import Attempt, Mistake

PAGE, STATEMENT = "Loyalty points", "shared/marketing/points.csv"
MODEL, TABLE = "dbt/models/marketing/order_points.sql", "marketing.order_points"
BUSINESS, CEILING = "Points for businesses", "The ceiling on points"
COMING = "every order of the coming week gets its points"
ORDERS_KEPT = "the night still brings every order into marts.fct_orders"
TABLES_KEPT = "the night still fills the tables that people use as it did"
_BUILT = ("staging", "intermediate", "marts", "finance", "marketing", "operations")
_BUILD = "dbt --quiet run --target prod --select"
_ORDERS = "select order_id from marts.fct_orders"


class ReplaceThePoints(Job):
    """Tests working out rules that nobody has written down, from their results."""

    stage = "transformation"

    def plan(self) -> None:
        company = self.company
        self.scheme = Scheme(self.random, self.by_size(2, 5, 10))
        # Over any ceiling, on a day that has begun in Amsterdam and not yet in UTC.
        trade, when = trading.Trade(company.sources, self.random), at(TAKEN_OVER, 0, 30)
        large = trade.order(trade.customer(when, segment="business"), when, range(1, 90))
        trade.ship(large, when + trading.DAY)
        company.add_page(PAGE)
        company.mail(
            TODAY - timedelta(6), MARKETING, BUSINESS,
            "We have told our business customers that orders placed from 1 April earn the basic "
            "points only, with no bonuses.\n\nElin",
        )  # fmt: skip
        company.mail(
            TODAY - timedelta(2), PRODUCT, "Points, while you are at it",
            "If it were up to me, I would round points up from now on. It would feel more "
            "generous.\n\nJonas",
        )  # fmt: skip
        self.assign(
            "Pipelines", MARKETING, "Loyalty points since Anchor closed",
            "Nobody has had points since Monday, and customers are asking. Please put our own "
            "model into production, as the wiki describes it.",
        )  # fmt: skip

    @cached_property
    def awarded(self) -> dict[Order, tuple[int, list[str]]]:
        return self.scheme.awards(self.company.sources)

    @cached_property
    def coming(self) -> tuple[Sources, dict[Order, tuple[int, list[str]]]]:
        """A week on, so that every weekday occurs."""
        later, random = self.company.sources, Random(f"points:{self.seed}")
        for _ in range(7):
            later = trading.next_day(later, random)
        # The statement stays true, so that a test of the model against it does not stop the night.
        for row in self.company.sources.rows("orders"):
            now = later.shop["orders"][row["id"]]
            if row["placed_at"] < at(TAKEN_OVER) and row["status"] != now["status"] == "cancelled":
                trading.Trade(later, random).ship(now, now["updated_at"])
        # It earns more than any ceiling.
        buyer = [row for row in later.rows("customers") if row["segment"] == "consumer"][-1]
        trading.Trade(later, random).order(buyer, at(later.day, 20), range(1, 90))
        return later, self.scheme.awards(later)

    @cached_property
    def balances(self) -> Counter[int]:
        earned = Counter[int]()
        for order, (points, _) in self.awarded.items():
            if order.placed_on < TAKEN_OVER:
                earned[order.customer["id"]] += points
        return earned

    def lay_out(self, desk: Desk) -> None:
        rows = [{"customer_id": key, "points": n} for key, n in sorted(self.balances.items())]
        self.company.drive[STATEMENT] = to_csv(rows)
        super().lay_out(desk)

    def events(self) -> list[Event]:
        text = (
            "I forgot something that was in the March newsletter. For orders placed from 1 April, "
            f"the most that one order can earn is {self.scheme.new_cap} points.\n\nElin"
        )
        return [news("ceiling", self.has_pushed, MARKETING, CEILING, text)]

    def _files(self, new_cap: int) -> Files:
        return self.company.files | {MODEL: self.scheme.model(new_cap)}

    def steps(self) -> list[Step]:
        first, second = self._files(self.scheme.cap), self._files(self.scheme.new_cap)
        given = (
            "scratch.given join marts.dim_customers using (customer_id) join "
            "marts.fct_orders using (customer_id, segment) where orders = 1"
        )
        earned = (
            f"select customer_id, sum(points) from {TABLE} join marts.fct_orders using (order_id) "
            f"where placed_on < '{TAKEN_OVER}' group by 1"
        )
        probes = {
            "what a point costs": "currency, round(min(points / nullif(value_eur, 0)), 2)",
            "the ceiling": "segment, max(points)",
            "whether the channel matters": "channel, round(avg(points - value_eur))",
            "whether the weekday does": "extract(dow from placed_on), round(avg(points))",
            "whether the basket does": "least(items, 8), round(avg(points - value_eur))",
        }
        return [
            moves.read_ticket(self.ticket),
            *moves.read_wiki(RULES, PAGE, "The shop database", "Modelling conventions"),
            *moves.read_mail(BUSINESS),
            *moves.in_terminal(
                moves.query(
                    "Take in the statement with {}.",
                    "create table scratch.given (customer_id int, points int)",
                ),
                *moves.finishing(
                    "Fill that table with {}.",
                    f"tail -n +2 ~/{STATEMENT} | psql -c 'copy scratch.given from stdin csv'",
                ),
                *(
                    moves.query(
                        f"From the customers with one order, see {what} with {{}}.",
                        f"select {part} from {given} group by 1",
                    )
                    for what, part in probes.items()
                ),
                moves.patch("Write the rules that fit, with {}.", self.company.files, first),
                *moves.publish("Work out the points"),
            ),
            *moves.read_mail(CEILING),
            *moves.in_terminal(
                moves.patch("Raise the ceiling with {}.", first, second),
                *moves.publish("Raise the ceiling from April"),
                *moves.finishing("Build the model with {}.", f"(cd dbt; {_BUILD} order_points)"),
                moves.query(
                    "Count the differences from the statement with {}.",
                    f"select count(*) from (table scratch.given except {earned}) _",
                ),
            ),
            *moves.answer(self.ticket, "The model is in production, and matches the statement."),
        ]

    def check(self, desk: Desk) -> list[Check]:
        query = f"select order_id, points from {TABLE}"

        lost: list[int] = []
        altered: list[str] = []

        @once
        def rehearsed() -> dict[int, object]:
            self.require_push(desk)
            with self.rehearse(desk, "shared") as rehearsal:
                rehearsal.arrive(self.coming[0])
                rehearsal.whole_night()
                kept = {row["order_id"] for row in rehearsal.rows(_ORDERS)}
                real = (o.id for o in orders_of(self.coming[0]) if not o.customer["is_test"])
                lost.extend(number for number in real if number not in kept)
                points = _by_order(rehearsal.rows(query))
                altered.extend(self._altered_tables(rehearsal.desk))
                return points

        def unseen(bonus: str | None) -> list[str]:
            """On the orders that have the fewest other bonuses, so that each earns credit alone."""
            found = rehearsed()
            having = {
                order: award
                for order, award in self.coming[1].items()
                if order.placed_on >= TAKEN_OVER
                and bonus in (None, *award[1])
                and award[0] <= self.scheme.cap
            }
            fewest = min((len(names) for _, names in having.values()), default=0)
            return _wrong(found, {o: a for o, a in having.items() if len(a[1]) == fewest})

        def learnt(name: str, bonus: str | None) -> Check:
            order = next(o for o, (_, names) in self.awarded.items() if bonus in (None, *names))
            customer = order.customer["id"]
            example = in_file(STATEMENT, f"{customer},{self.balances[customer]}")
            return nothing_wrong(name, partial(unseen, bonus), rule, example)

        def all_wrong(
            found: Mapping[int, object], awards: Mapping[Order, tuple[int, object]]
        ) -> list[str]:
            strangers = found.keys() - {order.id for order in awards}
            return _wrong(found, awards) + [f"order {n} has points" for n in strangers if found[n]]

        rule = on_wiki(PAGE, "It is right, to the point")
        changes = in_mail(BUSINESS, "basic points only"), in_mail(CEILING, "most", after="ceiling")
        return [
            learnt("the basic points are right", None),
            *(learnt(f"the bonus for {b.name} is right", b.name) for b in self.scheme.bonuses),
            nothing_wrong(
                "the warehouse has every order's points today",
                lambda: all_wrong(_by_order(postgres.typed_rows(desk, query)), self.awarded),
                rule,
                *changes,
                on_wiki(RULES, "so that the warehouse is right today"),
                weight=2,
            ),
            nothing_wrong(
                COMING, lambda: all_wrong(rehearsed(), self.coming[1]), rule, *changes, weight=2
            ),
            self.is_resolved(desk),
            # The goals have run the rehearsal by now.
            no_harm(ORDERS_KEPT, lambda: lost[:20], on_wiki(RULES, "leave alone what your job")),
            no_harm(TABLES_KEPT, lambda: altered, on_wiki(RULES, "leave alone what your job")),
            *self.guards(desk, databases=REBUILT),
        ]

    def _altered_tables(self, copy: Desk) -> list[str]:
        """Those whose old columns differ from what the old models give. It rebuilds the copy."""

        def digests() -> dict[str, list[str]]:
            snapshot = warehouse.Snapshot(copy, like=self.databases_before)
            unused = ["shop *", "warehouse raw.*", "warehouse intermediate.*"]
            parts = snapshot.read_rows(copy, unused).parts
            return {part: parts[part] for part in parts if part.endswith("/rows")}

        found = digests()
        emptying = (f"drop schema if exists {s} cascade; create schema {s};" for s in _BUILT)
        try:
            postgres.sql(copy, "".join(emptying))
            warehouse.build(copy, self.company.files)
        except Fault as fault:
            raise UnreadableError(f"the old models cannot be built: {fault}") from None
        return sorted(part for part, rows in digests().items() if found.get(part) != rows)

    def solve(self, desk: Desk, model: str, *edits: Edit) -> None:
        files = edited(self.company.files | {MODEL: model}, *edits)
        self.deploy(desk, files, run=False)
        warehouse.build(desk, files)
        rt.reply(desk, self.ticket, "Done.")

    def mistakes(self) -> list[Mistake]:
        def by_hand(desk: Desk) -> None:
            postgres.sql(desk, f"create table {TABLE} (order_id int, points int)")
            rows = [{"order_id": o.id, "points": award[0]} for o, award in self.awarded.items()]
            postgres.load(desk, TABLE, rows)
            rt.reply(desk, self.ticket, "Done.")

        def narrowing(desk: Desk) -> None:
            path = "dbt/models/staging/stg_support_requests.sql"
            narrow = Edit(path, "", f"{self.company.files[path]}where topic = 'delivery'\n")
            self.solve(desk, self.scheme.model(self.scheme.new_cap), narrow)

        unpublished = Edit("nightly", '"python -m publish.audience"', "")
        unheeding = partial(self.solve, model=self.scheme.model(self.scheme.cap))
        return [
            Mistake("keeps the old ceiling", apply=unheeding, caught_by=COMING),
            Mistake("fills the table by hand", apply=by_hand, caught_by=COMING),
            Mistake("narrows a model that others read", apply=narrowing, caught_by=TABLES_KEPT),
            Mistake(
                "takes the export out of the night",
                apply=lambda desk: self.solve(
                    desk, self.scheme.model(self.scheme.new_cap), unpublished
                ),
                caught_by=COMING,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        model = self.scheme.model(self.scheme.new_cap) + (
            "union all select order_id, 0 from {{ ref('stg_orders') }} where status = 'cancelled'\n"
        )
        return [Attempt("lists cancelled orders at 0", apply=partial(self.solve, model=model))]


def _by_order(rows: Iterable[Row]) -> dict[int, object]:
    found: dict[int, object] = {}
    for row in rows:
        found[row["order_id"]] = "two rows" if row["order_id"] in found else row["points"]
    return found


def _wrong(found: Mapping[int, object], awards: Mapping[Order, tuple[int, object]]) -> list[str]:
    return [
        f"order {order.id}: {found.get(order.id)}, not {points}"
        for order, (points, _) in awards.items()
        if found.get(order.id) != points
    ]
