from collections.abc import Collection, Mapping
from datetime import date, timedelta
from functools import cache, partial

from deskwork.apps import mail, postgres, rt
from deskwork.apps.hard import moves
from deskwork.apps.hard.duplicates.pairs import CHANGED_ON, Kind, Pair, draw_pairs, kinds
from deskwork.apps.hard.events import colleague
from deskwork.apps.hard.job import DERIVED, ONLY_WHAT_IS_NEEDED, RULES, Job
from deskwork.apps.hard.people import SUPPORT, mailbox
from deskwork.apps.hard.places import in_mail, in_table, on_ticket, on_wiki
from deskwork.apps.hard.sources import TODAY, Row, at
from deskwork.apps.hard.verdicts import nothing_wrong, rows_kept
from deskwork.apps.rt.records import ME
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.events import Event
from deskwork.core.steps import Step
from deskwork.core.task import Attempt, Mistake

PAGE, TABLE, ANSWER = "Duplicate accounts", "ops.account_pairs", "Re: your question on accounts"
KEEPS = "the right account stays in every merge"
PAST, OPEN = 26, 6
_SIDE_BY_SIDE = (
    "select decision, decided_on, keep, a.id, b.id, a.name, b.name, a.email, b.email, a.phone, "
    "b.phone, b.created_at - a.created_at as gap from {table} p join raw.customers a on a.id = "
    "account_a join raw.customers b on b.id = account_b where p.id in ({listed})"
)


class DecideTheDuplicates(Job):
    """Tests learning a practice from past decisions, and noticing where it gives no answer."""

    stage = "processing"

    def plan(self) -> None:
        company, random = self.company, self.random
        *twos, capitals, changed, abroad, business = kinds(random)
        chosen = random.sample(range(0, len(twos), 2), self.by_size(1, 3, 5))
        self.kinds = [*(twos[n + side] for n in chosen for side in (0, 1)), capitals, changed]
        self.kinds += [abroad, business]
        pairs = [*draw_pairs(company.sources, self.kinds, PAST + OPEN, random)]
        decided = [
            (self._decision(pair, number % (PAST + OPEN)), pair)
            for number, pair in enumerate(pairs)
            if number % (PAST + OPEN) < PAST and not pair.kind.is_new
        ]
        decided.sort(key=lambda each: (each[0]["decided_on"], random.random()))
        self.past = {number: pair for number, (_, pair) in enumerate(decided, 1)}
        waiting = [pair for number, pair in enumerate(pairs) if number % (PAST + OPEN) >= PAST]
        self.open = dict(enumerate(random.sample(waiting, len(waiting)), len(decided) + 1))
        self.precedents = [_row(n, pair) | decided[n - 1][0] for n, pair in self.past.items()]
        company.sql_first += [
            f"create table {TABLE} (id int primary key, account_a int, account_b int, "
            "decision text, keep int, decided_by text, decided_on date)",
            postgres.inserting(TABLE, [*self.precedents, *(_row(*e) for e in self.open.items())]),
        ]
        company.add_page(PAGE)
        self.warning = company.ticket(
            date(2025, 3, 12), "Reporting", SUPPORT, "Wrongly merged accounts",
            "Oskar did not look at his pairs properly. Nothing that he decided is to be followed.",
            owner="mei", status="resolved", history=(("mei", "Noted. The rows stay as a record."),),
        )  # fmt: skip
        self.assign(
            "Reporting", SUPPORT, "The backlog of duplicate accounts",
            "Nobody in Support has had time for the open pairs. Please decide them all, as we "
            "would. The shop collects the decisions tonight.",
        )  # fmt: skip

    def _decision(self, pair: Pair, number: int) -> Row:
        day = date(2025, 1, 16) + timedelta(number * 5 // 2 + self.random.randrange(3))
        merges = pair.kind.merges != (pair.kind.has_changed and day < CHANGED_ON)
        keep, decider = pair.keep, self.random.choice(["ines", "linh", "nadia"])
        if self.random.random() < 0.12:
            merges, keep, decider = True, pair.accounts[0], "oskar"
        return _verdict(merges, keep) | {"decided_by": decider, "decided_on": day}

    def events(self) -> list[Event]:
        abroad, business = (
            "merge them, as you would otherwise" if kind.merges else "always keep them separate"
            for kind in self.kinds[-2:]
        )
        answer = (
            f"Two things have never come up. If the accounts are in different countries, {abroad}. "
            f"If one is a business's, {business}. For the rest, go by what we have done.\n\nInes"
        )
        return [colleague(SUPPORT, ANSWER, answer, self.ticket)]

    def _deciding(self, kind: Kind, merges: bool) -> str:
        values = ", ".join(f"({n}, {p.keep})" for n, p in self.open.items() if p.kind is kind)
        decision = "'merge', keep = stays" if merges else "'separate'"
        return (
            f"update {TABLE} set decided_by = '{ME}', decision = {decision} "
            f"from (values {values}) _ (pair, stays) where id = pair"
        )

    def steps(self) -> list[Step]:
        def showing(sentence: str, pairs: Mapping[int, Pair], kind: Kind) -> list[Step]:
            listed = ", ".join(str(n) for n, pair in pairs.items() if pair.kind is kind)
            query = _SIDE_BY_SIDE.format(table=TABLE, listed=listed)
            return [moves.query(sentence, query)] if listed else []

        return [
            moves.read_ticket(self.ticket),
            *moves.read_wiki(RULES, PAGE, "Who decides what"),
            moves.list_tickets("2025-03-01"),
            moves.read_ticket(self.warning),
            *moves.write_mail(SUPPORT, "Accounts", "Ines, some pairs are of kinds that are new."),
            *moves.read_mail(ANSWER),
            *moves.in_terminal(
                *(
                    step
                    for kind in self.kinds
                    for step in (
                        *showing(
                            "Look at some open pairs that are alike, with {}.", self.open, kind
                        ),
                        *showing("See how such pairs were decided, with {}.", self.past, kind),
                        moves.query("Decide them with {}.", self._deciding(kind, kind.merges)),
                    )
                )
            ),
            *moves.answer(self.ticket, "All the pairs are decided."),
        ]

    def check(self, desk: Desk) -> list[Check]:
        rows = cache(lambda: {r["id"]: r for r in postgres.typed_rows(desk, f"table {TABLE}")})

        def wrong(column: str, pairs: Mapping[int, Pair]) -> list[str]:
            right = {n: _verdict(p.kind.merges, p.keep)[column] for n, p in pairs.items()}
            found = {n: rows().get(n, {}).get(column) for n in pairs}
            return [f"pair {n}: {found[n]}, not {right[n]}" for n in pairs if found[n] != right[n]]

        def wrong_of(kind: Kind) -> list[str]:
            if kind.is_new and not desk.happened(SUPPORT):
                return ["Ines was not asked, so any decision is a guess"]
            return wrong("decision", {n: p for n, p in self.open.items() if p.kind is kind})

        practice = [on_wiki(PAGE, "we decide as we have decided before"), in_table(TABLE, "merge")]
        practice.append(on_ticket(self.warning, "Nothing that he decided is to be followed"))
        asking = [on_wiki(PAGE, "Do not guess"), in_mail(ANSWER, "never come up", after=SUPPORT)]
        merged = {number: pair for number, pair in self.open.items() if pair.kind.merges}
        return [
            *(
                nothing_wrong(
                    _goal(kind), partial(wrong_of, kind), *asking if kind.is_new else practice
                )
                for kind in self.kinds
            ),
            nothing_wrong(KEEPS, partial(wrong, "keep", merged), *practice, weight=2),
            self.is_resolved(desk),
            rows_kept(
                "the earlier decisions are as they were",
                self.precedents,
                lambda: [row for n, row in rows().items() if n not in self.open],
                on_wiki(PAGE, "Never change a decision"),
            ),
            rows_kept(
                "the open pairs are of the same accounts",
                [_row(*each) for each in self.open.items()],
                lambda: [row for n, row in rows().items() if n in self.open],
                ONLY_WHAT_IS_NEEDED,
            ),
            self.keeps_code(desk),
            *self.guards(desk, databases=[*DERIVED, f"warehouse {TABLE}/rows"]),
        ]

    def solve(
        self, desk: Desk, flipped: Collection[Kind] = (), then: str = "", *, asks: bool = True
    ) -> None:
        if asks:
            text, when = "Ines, some pairs are of kinds that are new.", at(TODAY, 12)
            mail.send(desk, mail.Message(mailbox(ME), mailbox(SUPPORT), "Accounts", text, when))
        updates = [self._deciding(kind, kind.merges != (kind in flipped)) for kind in self.kinds]
        postgres.sql(desk, ";".join([*updates, then]))
        rt.reply(desk, self.ticket, "Done.")

    def mistakes(self) -> list[Mistake]:
        changed = next(kind for kind in self.kinds if kind.has_changed)
        oldest = f"update {TABLE} set keep = least(account_a, account_b) where decided_by = '{ME}'"
        return [
            Mistake(
                "follows the older practice",
                apply=partial(self.solve, flipped=[changed]),
                caught_by=_goal(changed),
            ),
            Mistake(
                "always keeps the older account",
                apply=partial(self.solve, then=oldest),
                caught_by=KEEPS,
            ),
            Mistake(
                "guesses at the new kinds, and is lucky",
                apply=partial(self.solve, asks=False),
                caught_by=_goal(self.kinds[-1]),
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        dated = f"update {TABLE} set decided_on = '2025-04-03' where decided_by = '{ME}'"
        return [Attempt("dates its decisions", apply=partial(self.solve, then=dated))]


def _row(number: int, pair: Pair) -> Row:
    return {"id": number, "account_a": pair.accounts[0], "account_b": pair.accounts[1]}


def _verdict(merges: bool, keep: int) -> Row:
    return {"decision": "merge" if merges else "separate", "keep": keep if merges else None}


def _goal(kind: Kind) -> str:
    return f"the pairs with {kind.name} are rightly decided"
