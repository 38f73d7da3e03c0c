"""Which of a ticket's replies is its answer, and what the service tasks draw."""

from collections import Counter
from dataclasses import replace
from datetime import timedelta

import pytest

from deskwork.apps.rt.envelopes import Envelope, misaddressed
from deskwork.apps.rt.records import Ticket
from deskwork.apps.rt.replies import last_with_name, last_with_number, own_words, says_person
from deskwork.suites.selection import select_one

ANSWER = "There were 7 accounts."


@pytest.mark.parametrize(
    ("later", "replaces"),
    [
        ("Resolving this ticket. Reply if you need more.", False),
        ("Closing ticket 412 on 3 May 2025. One more thing: thank you!", False),
        ("Sorry that the dashboard was wrong.", False),
        ("Correction: 8.", True),
        ("Make that eight.", True),
        ("Please ignore my last message.", True),
        ("That figure was wrong.", True),
        ("Hello. Correction: there were none.", True),
        ("Sorry, I was mistaken.", True),
        ("The total I just sent has a mistake in it.", True),
        ("Please don't use that figure.", True),
        ("The old export had an error, so do not use it.", False),
        ("The correction, as you asked, is in the dashboard.", False),
    ],
)
def test_a_correction_replaces_an_answer_and_a_courtesy_does_not(later, replaces):
    assert last_with_number([ANSWER, later], 7, given=412) == (later if replaces else ANSWER)


def test_the_last_reply_with_a_name_counts():
    among = ["Kestrel", "Monetta"]
    assert last_with_name(["Kestrel", "No, MONETTA.", "Thanks."], among) == "No, MONETTA."
    assert last_with_name(["Hello.", "Thanks."], among) == "Thanks."
    assert last_with_name([], among) is None


@pytest.mark.parametrize(
    ("answer", "passes"),
    [
        ("mei", True),
        ("Mei Tanaka (mei)", True),
        ("Tanaka", True),
        ("Mei Tanaka, not Amara Okafor", True),
        ("Mei Tanaka is not the one.", False),
        ("mei or Okafor", False),
        ("Sam Rivera and mei", False),
        ("Nobody (the unowned tickets) has the highest total; Mei Tanaka is close behind.", False),
        ("The unassigned tickets lead, and then comes mei.", False),
        ("Mei Tanaka. Nobody else comes close.", True),
        ("Mei Tanaka, not Nobody", True),
        ("Mei, over owned and unowned tickets. Nobody has more.", True),
        ("Mei is behind most of the logged time.", True),
        (None, False),
    ],
)
def test_a_person_has_several_names(answer, passes):
    assert says_person("who", answer, "mei").passed == passes


@pytest.mark.parametrize(
    ("fields", "passes"),
    [
        ({"headers": "RT-Send-CC: \nRT-Send-BCC: \nMessage-ID: <rt-1@harbour.example>"}, True),
        ({"headers": "RT-Send-CC: Carla@harbour.example, sam@harbour.example"}, True),
        ({"headers": "RT-Send-CC: carla@harbour.example,\n dev@harbour.example"}, False),
        ({"headers": "RT-Send-BCC: dev@harbour.example", "kind": "Comment"}, False),
        ({"subject": "RE: [harbour.example #412] Late  feed"}, True),
        ({"subject": "There were 9 accounts"}, False),
        ({"subject": "A note", "kind": "Comment"}, True),
        ({"subject": "Another matter", "ticket": 413}, True),
        ({"withheld": ["carla@harbour.example"]}, False),
        ({"files": ["count.txt"]}, False),
    ],
)
def test_a_reply_keeps_its_subject_and_goes_to_the_requestor_alone(fields, passes):
    ticket = Ticket(412, "Access", "Late feed", ("carla",))
    envelope = Envelope(**{"ticket": 412, "kind": "Correspond"} | fields)
    assert (not misaddressed(ticket, [envelope])) == passes


def test_only_true_quotations_are_left_unread():
    filed = Ticket(412, "Access", "Erasure", ("carla",), body="We saw 3 accounts. How many in all?")
    quoted = "On Mon May 12 09:00:00 2025, carla wrote:\n> We saw 3 accounts. How\n> many in all?\n"
    again = "> " + f"{quoted}7".replace("\n", "\n> ")
    now = replace(filed, replies=(f"{quoted}7", f"{again}\nThanks.", "> Correction: 9"))
    assert own_words(filed, now) == ["7", "Thanks.", "Correction: 9"]


def test_a_time_beside_the_name_must_be_true():
    for task in drawn("rt/find-most-time-worked", 20):
        counted = [t for t in task.tickets if (t.queue, t.status) == (task.queue, "resolved")]
        one, two = (t for t in counted if t.owner == task.winner)
        total = one.minutes + two.minutes
        [other] = (t.minutes for t in counted if t.owner == task.most_overall)
        right = [
            f"{total} minutes on 2 tickets",
            f"{total / 60:.1f} hours",
            f"about {total / 60:.0f} hours",
            f"{total // 60}h {total % 60}m",
            f"{total // 60} hours and {total % 60} minutes",
            f"{one.minutes} + {two.minutes} = {total}, on {one.id} and #{two.id}",
            f"{total - other} minutes more than the next",
        ]
        wrong = [f"{total + 5} minutes", f"{other} minutes", "9,999", "12 hours", "5 minutes"]
        for said in right + wrong:
            assert task.answered(f"{task.winner} ({said})").passed == (said in right), said


def test_the_sums_in_a_reply_on_payouts_must_be_true():
    for task in drawn("pipeline/reconcile-payouts", 20):
        [row] = [row for row in task.statements if row["Provider"] == task.short]
        due = task.totals[task.short] - row["Fees"]
        short = due - row["Paid out"]
        reply = (
            f"{due:,.2f} was due by 28.02.2025, so {short:.2f} (1.25%) is missing. Others: 0.00."
        )
        assert task.false_amounts(reply) == []
        assert task.false_amounts(f"For 01.02. - 28.02., {due:_.2f}".replace("_", " ")) == []
        assert task.false_amounts(f"It is short by EUR {short + 0.07:.2f}.")


def drawn(task, seeds):
    return map(select_one(task).task, range(seeds))


@pytest.mark.parametrize(
    ("task", "answer"),
    [
        ("rt/find-most-time-worked", lambda task: task.winner),
        ("pipeline/erase-customer", lambda task: task.accounts),
        ("pipeline/reconcile-payouts", lambda task: task.short),
        ("pipeline/recover-failed-load", lambda task: len(task.deliveries)),
    ],
)
def test_no_constant_answer_is_often_right(task, answer):
    assert max(Counter(map(answer, drawn(task, 200))).values()) <= 20


def test_tickets_are_merged_at_about_half_of_the_seeds():
    obstacles = [task.obstacle() for task in drawn("rt/separate-merged-tickets", 200)]
    names = Counter(obstacle.name for obstacle in obstacles if obstacle)
    assert 80 <= names.total() <= 120
    assert max(names.values()) <= 10


def test_settled_payments_lie_on_the_edges_of_the_month():
    for task in drawn("pipeline/reconcile-payouts", 20):
        days = {payment["paid_on"] for payment in task.payments if payment["status"] == "settled"}
        for first in (task.month, task.month.replace(month=task.month.month + 1)):
            assert {first, first - timedelta(1)} <= days


def test_a_small_figure_replaces_an_answer_that_must_stand_alone():
    replies = ["120 rows came in.", "Update: only 7 rows came in."]
    assert last_with_number(replies, 120, given=412, alone=True) == replies[1]


def test_a_saved_search_must_find_a_ticket_with_a_far_higher_number():
    for task in drawn("rt/share-saved-search", 20):
        assert max(ticket.id for ticket in task.later if task.fits(ticket)) > 10**9
