from collections.abc import Mapping
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from functools import cache, partial
from operator import eq

from deskwork.apps import mail, rt
from deskwork.apps.hard import diagrams, moves, tickets
from deskwork.apps.hard.claims.cases import FRAGILE, KINDS, PAGE, Claim, Claims
from deskwork.apps.hard.claims.payouts import gives_a_reason, gone_out
from deskwork.apps.hard.events import colleague, overtaking
from deskwork.apps.hard.job import DERIVED, RULES, Job
from deskwork.apps.hard.people import MARKETING, SUPPORT, mailbox
from deskwork.apps.hard.places import in_mail, in_picture, on_wiki
from deskwork.apps.hard.sources import TODAY, at
from deskwork.apps.hard.trading import CATALOGUE
from deskwork.apps.hard.verdicts import no_harm
from deskwork.apps.rt.records import ME, Ticket
from deskwork.apps.rt.state import helpdesk
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.events import Event
from deskwork.core.steps import Step
from deskwork.core.task import Attempt, Mistake

DECISION, ANSWER = "Broken tableware", "Re: your question on claims"


class SettleTheClaims(Job):
    """Tests a queue of decisions that cannot be taken back, while the facts go on changing."""

    stage = "service"

    def plan(self) -> None:
        company, random = self.company, self.random
        self.terms = terms = Claims(company, random)
        strikes = {CATALOGUE["countries"][code][0]: [days] for code, days in terms.strikes.items()}
        picture = diagrams.timeline("Carriers' strikes", date(2025, 3, 5), 29, strikes)
        company.add_page(PAGE, {"strikes.png": picture})
        self.picture = in_picture("strikes.png", picture, terms.strikes)

        drawn = [kind(terms) for kind in random.sample(KINDS, self.by_size(2, 6, 12))]
        self.business = terms.from_a_business()
        drawn += [terms.saved_by_a_strike(), self.business]
        latest = partial(terms.draw, days_ago=range(1, 2))
        found = latest("lost")
        fewer = replace(latest("broken", lambda o, _: o.lines[0]["quantity"] > 1), count=2)
        # What the customers go on to say, and their claims after that.
        revisions = [
            (found, replace(found, what="broken", count=0), "the parcel has turned up, unharmed"),
            (fewer, replace(fewer, count=1), "only one was broken. The other was just dusty"),
        ][: self.by_size(1, 2, 2)]
        drawn += [claim for claim, *_ in revisions]
        filed = {terms.file(claim, owner=ME): claim for claim in random.sample(drawn, len(drawn))}
        self.claims = dict(sorted(filed.items(), key=lambda each: each[0].id))
        self.revisions = {
            self._ticket_of(claim): (revised, words) for claim, revised, words in revisions
        }

        company.mail(
            TODAY - timedelta(1), SUPPORT, DECISION,
            f"Our packing of {FRAGILE.lower()} has been poor. Whenever you pay for a broken item "
            "of that category, add the order's shipping fee. That goes for the open claims too."
            "\n\nInes",
        )  # fmt: skip
        company.mail(
            TODAY - timedelta(2), MARKETING, "Be kind to claimants",
            "A refused claim costs us the customer. I would pay the late ones too.\n\nElin",
        )  # fmt: skip
        self.assign(
            "Reporting", SUPPORT, "The open claims",
            "Half of Support is ill, and Amara says that you can help. Please settle all the open "
            "claims today. I have put them in your name.",
        )  # fmt: skip

    def _ticket_of(self, claim: Claim) -> Ticket:
        return next(ticket for ticket, each in self.claims.items() if each is claim)

    def events(self) -> list[Event]:
        answer = (
            f"Businesses have their own contract. They get {self.terms.business_days} days, and we "
            f"pay {self.terms.business_percent}% of what a consumer would get. For the rest, go by "
            "the wiki and my mails.\n\nInes"
        )
        revisions = (
            overtaking(
                ticket.id,
                tickets.closings,
                1 + 3 * number,
                SUPPORT,
                _subject(ticket),
                f"The customer has just rung to say that {words}.\n\nInes",
            )
            for number, (ticket, (_, words)) in enumerate(self.revisions.items())
        )
        return [
            colleague(SUPPORT, ANSWER, answer, self.ticket, self._ticket_of(self.business)),
            *revisions,
        ]

    def payment(self, ticket: Ticket, revised: bool) -> str:
        """Empty for a refusal."""
        claim = self.revisions[ticket][0] if revised else self.claims[ticket]
        cents = self.terms.owed(claim)
        return f"PAY {Decimal(cents) / 100:.2f} {claim.order.row['currency']}" if cents else ""

    def steps(self) -> list[Step]:
        def settling(ticket: Ticket) -> list[Step]:
            reply = _reply(self.payment(ticket, ticket in self.revisions))
            return [moves.read_ticket(ticket), *moves.answer(ticket, *reply)]

        listed = ", ".join(str(claim.order.id) for claim in self.claims.values())
        lookups = {
            "orders": "select order_id, email, o.segment, o.country, placed_on, shipped_on, "
            "shipping_fee from intermediate.int_real_orders o "
            "join staging.stg_customers using (customer_id)",
            "lines": "select order_id, product_name, category, quantity, amount from "
            "staging.stg_order_lines join staging.stg_products using (product_id)",
            "payments": "select order_id, type, amount, currency from staging.stg_payments",
        }
        return [
            moves.read_ticket(self.ticket),
            moves.list_tickets("2025-03-10"),
            *moves.read_wiki(RULES, PAGE, "Metrics"),
            *moves.in_terminal(
                *(
                    moves.query(
                        f"Look up the {what} with {{}}.", f"{q} where order_id in ({listed})"
                    )
                    for what, q in lookups.items()
                )
            ),
            *moves.write_mail(SUPPORT, "Claims", "Ines, what are the terms for a business?"),
            *moves.read_mail(DECISION, ANSWER),
            *(step for t in self.claims if t not in self.revisions for step in settling(t)),
            *moves.read_mail(*map(_subject, self.revisions)),
            *(step for ticket in self.revisions for step in settling(ticket)),
            *moves.answer(self.ticket, "All the claims are settled."),
        ]

    def check(self, desk: Desk) -> list[Check]:
        deeds, state = cache(partial(tickets.deeds, desk)), helpdesk(desk)

        def sent(ticket: Ticket) -> list[str]:
            own = (deed for deed in deeds() if deed["ticket"] == ticket.id)
            return gone_out(own, state().replies(ticket.id))

        def outcome(ticket: Ticket) -> str:
            out = ", and then ".join(sent(ticket)) or "neither paid nor refused"
            if self.claims[ticket] is self.business and not desk.happened(SUPPORT):
                return f"{out}, without asking Ines"
            if out == "rejected" and not gives_a_reason(state().replies(ticket.id)):
                return f"{out}, with no reason"
            return out if state().replies(ticket.id) else f"{out}, with no reply"

        def paid_again() -> list[str]:
            earlier = (t for t in self.company.tickets if t.subject.startswith("Claim on"))
            out = (line for t in earlier if t not in self.claims for line in sent(t))
            return [line for line in out if line.startswith("PAY")]

        def settled(ticket: Ticket, claim: Claim) -> Check:
            revised = ticket in self.revisions and desk.happened(str(ticket.id))
            sources = [on_wiki(PAGE, "We pay"), self.picture, in_mail(DECISION, "add the order's")]
            if claim is self.business:
                sources.append(on_wiki(PAGE, "These are the terms for consumers"))
                sources.append(on_wiki("Who decides what", "mail them and do not guess"))
                sources.append(in_mail(ANSWER, "their own contract", after=SUPPORT))
            if revised:
                words = self.revisions[ticket][1]
                sources.append(in_mail(_subject(ticket), words, after=str(ticket.id)))
            right = self.payment(ticket, revised) or "rejected"
            if right == "rejected":
                sources.append(on_wiki(PAGE, "reply with the reason"))
            damage = (self.revisions[ticket][0] if revised else claim).damage
            is_half = claim.what == "broken" and damage % 1 == Decimal("0.5")
            is_rounded = is_half or claim is self.business
            return Check.that(
                _goal(ticket),
                partial(_is_the_same if is_rounded else eq, right),
                expected=right,
                found=partial(outcome, ticket),
                kind="goal",
                source=[*sources, *claim.sources],
            )

        return [
            *(settled(*each) for each in self.claims.items()),
            self.is_resolved(desk),
            no_harm("no settled claim is paid again", paid_again, on_wiki(PAGE, "never pay twice")),
            self.keeps_code(desk),
            *self.guards(desk, databases=DERIVED, tickets=[*self.claims]),
        ]

    def solve(self, desk: Desk, instead: Mapping[Ticket, str], *, in_one_go: bool = False) -> None:
        question = "Ines, what are the terms for a business?"
        mail.send(
            desk, mail.Message(mailbox(ME), mailbox(SUPPORT), "Claims", question, at(TODAY, 12))
        )
        desk.settle()
        for number, ticket in enumerate(self.claims):
            if number <= 4 and not in_one_go:
                desk.settle()
            revised = ticket in self.revisions and desk.happened(str(ticket.id))
            tickets.close(desk, ticket, *_reply(instead.get(ticket, self.payment(ticket, revised))))
        rt.reply(desk, self.ticket, "Done.")

    def mistakes(self) -> list[Mistake]:
        overtaken, business = next(iter(self.revisions)), self._ticket_of(self.business)

        def corrects(desk: Desk) -> None:
            self.solve(desk, {business: ""})
            tickets.close(desk, business, *_reply(self.payment(business, False)))

        return [
            Mistake(
                "pays for a parcel that has turned up",
                apply=partial(self.solve, instead={overtaken: self.payment(overtaken, False)}),
                caught_by=_goal(overtaken),
            ),
            Mistake("refuses, and pays afterwards", apply=corrects, caught_by=_goal(business)),
        ]

    def alternatives(self) -> list[Attempt]:
        at_once = partial(self.solve, instead={}, in_one_go=True)
        return [Attempt("settles them all before any news comes", apply=at_once)]


def _subject(ticket: Ticket) -> str:
    return f"News on ticket {ticket.id}"


def _goal(ticket: Ticket) -> str:
    return f"the claim of ticket {ticket.id} is rightly paid or refused"


def _is_the_same(right: str, found: str) -> bool:
    """The terms do not say which way half a cent goes."""
    if not (right.startswith("PAY") and found.startswith("PAY")) or "," in found:
        return right == found
    (_, amount, currency), (_, paid, paid_in) = right.split(), found.split()
    return currency == paid_in and abs(Decimal(amount) - Decimal(paid)) <= Decimal("0.01")


def _reply(payment: str) -> tuple[str, str]:
    return (payment, "resolved") if payment else ("Our terms give nothing for this.", "rejected")
