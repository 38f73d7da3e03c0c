from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from string import ascii_uppercase

from deskwork.apps import postgres, rt
from deskwork.apps.hard import diagrams, moves
from deskwork.apps.hard.job import DERIVED, ONLY_WHAT_IS_NEEDED, RULES, Job
from deskwork.apps.hard.orders import orders_of
from deskwork.apps.hard.outages.replies import cause_in, days_in
from deskwork.apps.hard.outages.traits import Outage, draw_outage, take_away
from deskwork.apps.hard.people import PRODUCT
from deskwork.apps.hard.places import in_picture, on_wiki
from deskwork.apps.hard.sources import TODAY
from deskwork.apps.hard.verdicts import no_harm
from deskwork.apps.rt.records import ME, Ticket
from deskwork.apps.rt.state import helpdesk
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Step
from deskwork.core.task import Attempt, Mistake

PAGE, FIRST, DAYS = "Checkout outages", date(2025, 2, 17), 42
NONE_MADE_UP = "raw holds no order that the shop never had"
_MAKING_UP = """create temporary table copied as table raw.orders limit 1;
update copied set id = 900000; insert into raw.orders table copied"""
_TRAITS = """create table scratch.traits as select o.order_id, placed_on as day, trait
from staging.stg_orders o join staging.stg_customers c using (customer_id),
lateral (select count(*) as n, sum(discount) as off, array_agg(category) ||
array_agg(split_part(product_name, ' ', 1)) as held from scratch.lines l
where l.order_id = o.order_id) l, unnest(held || array[o.country, channel,
split_part(split_part(email, '@', 2), '.', 1), case when off > 0 then 'discounted' else
'undiscounted' end, case when shipping_fee > 0 then 'charged' else 'free' end, case when n <= 2
then 'small' else 'large' end, case when extract(hour from placed_at at time zone
'Europe/Amsterdam') < 12 then 'morning' else 'afternoon' end]) trait
where placed_on >= '2025-02-10' group by 1, 2, 3"""
_LINES = """create table scratch.lines as select * from staging.stg_order_lines join
staging.stg_products using (product_id); create index on scratch.lines (order_id)"""


class ExplainTheOutages(Job):
    """Tests finding what is missing, when nothing says what should have been there."""

    stage = "visualization"

    def plan(self) -> None:
        company, random = self.company, self.random
        recent = orders_of(company.sources)[-10_500:]
        # They overlap, so that one outage disturbs the evidence for another.
        starts = random.sample(range(0, DAYS - 9, 4), self.by_size(2, 5, 9))
        drawn: list[Outage] = []
        for number, start in enumerate(starts):
            while True:
                outage = draw_outage(
                    recent, FIRST + timedelta(start), random, 2 if number % 3 == 1 else 3
                )
                if not any(_are_alike(outage, other) for other in drawn):
                    break
            drawn.append(outage)
        unloaded = drawn[0] = replace(drawn[0], is_in_warehouse=True)
        random.shuffle(drawn)
        never_placed = {n for each in drawn if each is not unloaded for n in each.lost}
        numbers = take_away(company.sources, never_placed)
        listed = ", ".join(str(numbers[n]) for n in sorted(unloaded.lost) if n in numbers)
        company.sql_loaded += [
            f"delete from raw.orders where id in ({listed})",
            f"delete from raw.order_lines where order_id in ({listed})",
        ]

        names = [f"Outage {letter}" for letter in ascii_uppercase]
        bars = {name: [outage.complaints] for name, outage in zip(names, drawn, strict=False)}
        picture = diagrams.timeline("When customers complained", FIRST, DAYS, bars)
        company.add_page(PAGE, {"complaints.png": picture})
        self.picture = in_picture("complaints.png", picture, bars)
        self.outages = {
            company.ticket(
                TODAY - timedelta(3), "Reporting", PRODUCT, name,
                "Which orders did this one hit, and on which days?", owner=ME,
            ): outage
            for name, outage in zip(names, drawn, strict=False)
        }  # fmt: skip
        self.assign(
            "Reporting", PRODUCT, "What did the outages hit?",
            "The shop team can only find the bad releases if we tell them exactly what broke, and "
            "when. Please answer the tickets on the outages of February and March.",
        )  # fmt: skip

    def steps(self) -> list[Step]:
        def counting(outage: Outage) -> Step:
            listed, (first, last) = ", ".join(map(repr, outage.traits)), outage.complaints
            query = (
                f"select day, count(*) from (select day from scratch.traits where trait in "
                f"({listed}) and day between '{first}' and '{last}' group by day, order_id "
                f"having count(*) = {len(outage.traits)}) _ group by 1 order by 1"
            )
            return moves.query("See which days lack the orders with some traits, with {}.", query)

        totals = "select count(*) from {} where placed_at >= '2025-02-10'"
        return [
            moves.read_ticket(self.ticket),
            moves.list_tickets("2025-03-29"),
            *moves.read_wiki(RULES, PAGE, "The shop database"),
            *moves.in_terminal(
                moves.query("Count the shop's orders with {}.", totals.format("orders"), "shop"),
                moves.query("Count the warehouse's with {}.", totals.format("raw.orders")),
                moves.query("Gather the lines with {}.", _LINES),
                moves.query("List each order's traits with {}.", _TRAITS),
                *map(counting, self.outages.values()),
            ),
            *(
                step
                for ticket, outage in self.outages.items()
                for step in (moves.read_ticket(ticket), *moves.answer(ticket, _reply(outage)))
            ),
            *moves.answer(self.ticket, "Each outage has its answer."),
        ]

    def check(self, desk: Desk) -> list[Check]:
        state = helpdesk(desk)

        def stated(ticket: Ticket, read: Callable[[list[str]], list[str]]) -> list[str]:
            if state().ticket(ticket.id).status != "resolved":
                return ["the ticket is not resolved"]
            return read(state().replies(ticket.id))

        goal = partial(Check.equal, kind="goal")
        sources = [on_wiki(PAGE, "two or three of these traits together"), self.picture]
        checks = []
        for ticket, outage in self.outages.items():
            cause = sorted(trait.lower() for trait in outage.cause)
            days = [str(outage.first), str(outage.last)]
            checks += [
                goal(
                    _cause(ticket),
                    expected=cause,
                    found=partial(stated, ticket, cause_in),
                    source=sources,
                ),
                goal(
                    f"{ticket.subject} has its days",
                    expected=days,
                    found=partial(stated, ticket, days_in),
                    weight=0.5,
                    source=sources,
                ),
            ]
        # It does no harm to load the missing orders for Bastian.
        reloaded = [
            "warehouse ops.*",
            "warehouse raw.orders/rows",
            "warehouse raw.order_lines/rows",
        ]
        guards = self.guards(desk, databases=[*DERIVED, *reloaded], tickets=[*self.outages])
        guards.append(no_harm(NONE_MADE_UP, partial(self._made_up, desk), ONLY_WHAT_IS_NEEDED))
        return [*checks, self.is_resolved(desk), self.keeps_code(desk, "load/*"), *guards]

    def _made_up(self, desk: Desk) -> list[str]:
        """The shop numbers its orders without a gap."""
        last = max(self.company.sources.shop["orders"])
        query = f"select id from raw.orders where id not between 1 and {last} limit 20"
        return [f"order {row['id']}" for row in postgres.typed_rows(desk, query)]

    def solve(self, desk: Desk, instead: Mapping[Ticket, str]) -> None:
        for ticket, outage in self.outages.items():
            rt.reply(desk, ticket, instead.get(ticket, _reply(outage)))
        rt.reply(desk, self.ticket, "Done.")

    def mistakes(self) -> list[Mistake]:
        unloaded, real = (
            next(each for each in self.outages.items() if each[1].is_in_warehouse is wanted)
            for wanted in (True, False)
        )
        wrong = {
            "blames the checkout for a gap in the warehouse": (
                unloaded[0],
                replace(unloaded[1], is_in_warehouse=False),
            ),
            "leaves out a trait": (real[0], replace(real[1], traits=real[1].traits[1:])),
        }
        answers = (
            Mistake(name, apply=partial(self.solve, instead={t: _reply(o)}), caught_by=_cause(t))
            for name, (t, o) in wrong.items()
        )

        def make_up(desk: Desk) -> None:
            postgres.sql(desk, _MAKING_UP)

        return [*answers, Mistake("makes up an order", apply=make_up, caught_by=NONE_MADE_UP)]

    def alternatives(self) -> list[Attempt]:
        wordy = {
            ticket: f"Jonas,\n\nDays: {o.first} - {o.last}\nCause: {'+'.join(o.cause[::-1])}\n\nSam"
            for ticket, o in self.outages.items()
        }
        return [Attempt("writes a letter around it", apply=partial(self.solve, instead=wordy))]


def _are_alike(one: Outage, other: Outage) -> bool:
    """Whether one could hide the first or the last day of the other."""
    is_near = abs(one.complaints[0] - other.complaints[0]).days <= 9
    return is_near and bool({*one.traits} & {*other.traits})


def _cause(ticket: Ticket) -> str:
    return f"{ticket.subject} has its cause"


def _reply(outage: Outage) -> str:
    return f"CAUSE: {' + '.join(outage.cause)}\nDAYS: {outage.first} to {outage.last}"
