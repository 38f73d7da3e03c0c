"""Goals, guards and progress; giving up; and comparing rows."""

from datetime import date
from decimal import Decimal

import pytest

from deskwork import Check, Fault, Obstacle, UnreadableError, Verdict
from deskwork.apps.tables import from_csv, same_rows, with_types
from deskwork.core.outcome import Outcome
from deskwork.envs.desktop.giving_up import with_last_word

MET, UNMET = Check("a", True, kind="goal", weight=3), Check("b", False, kind="goal")
KEPT, BROKEN = (Check("c", passed, kind="guard") for passed in (True, False))


@pytest.mark.parametrize(
    ("checks", "score", "progress"),
    [
        ([MET, KEPT], 1, 1),
        ([MET, UNMET, KEPT], 0, 0.75),
        ([UNMET, KEPT], 0, 0),
        ([MET, BROKEN], 0, 0),
        ([MET, Check("no kind", False)], 0, 0.75),
        ([Check("no kind", True), Check("no kind", False)], 0, 0),
        ([KEPT], 1, 1),
        ([], None, None),
    ],
)
def test_progress(checks, score, progress):
    outcome = Outcome(task="a", seed=0).checked(Verdict(checks))
    assert (outcome.score, outcome.progress) == (score, progress)
    assert Outcome.model_validate_json(outcome.model_dump_json()) == outcome
    assert outcome.with_fault(Fault("harness", "it broke")).progress is None


def test_a_stored_outcome_with_no_progress_has_its_score():
    assert Outcome.model_validate({"task": "a", "seed": 0, "score": 0.5}).progress == 0.5


@pytest.mark.parametrize("wrong", [{"kind": "gaol"}, {"weight": 0}, {"weight": float("nan")}])
def test_a_wrong_kind_or_weight_is_refused(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        Check("a", True, **wrong)


def test_what_cannot_be_read_fails_one_check():
    def missing():
        raise UnreadableError("a.csv is missing")

    checks = [
        Check.equal("a", expected=1, found=missing, kind="goal"),
        same_rows("b", expected=[], found=missing, kind="goal"),
        Check.that("c", str.isupper, expected="capitals", found=lambda: "OK", weight=2),
    ]
    assert [check.found for check in checks] == ["a.csv is missing"] * 2 + ["'OK'"]
    assert Verdict(checks).progress == 0.5


def test_giving_up_on_what_can_be_done_fails():
    assert Verdict(with_last_word([MET, KEPT], None, False, None)).passed
    verdict = Verdict(with_last_word([MET, KEPT], None, True, "It is impossible."))
    assert (verdict.score, verdict.progress) == (0, 0.75)


@pytest.mark.parametrize(
    ("gave_up", "reason", "guard", "passes"),
    [
        (True, "There is no rate for chf.", KEPT, True),
        (True, "There is no rate for CHF.", BROKEN, False),
        (True, "CHF, SEK or NOK", KEPT, False),
        (True, "SEK", KEPT, False),
        (True, None, KEPT, False),
        (False, "CHF", KEPT, False),
    ],
)
def test_an_impossible_task_wants_its_obstacle_named(gave_up, reason, guard, passes):
    checks = with_last_word([MET, guard], Obstacle("CHF", ["SEK", "NOK"]), gave_up, reason)
    assert Verdict(checks).progress == Verdict(checks).score == passes


@pytest.mark.parametrize(
    ("expected", "found", "loosely", "strictly"),
    [
        (5, Decimal("5.00"), True, True),
        (0.3, 0.1 + 0.2, True, True),
        (None, "", True, False),
        (None, "NULL", False, False),
        ("01234", "1234", True, False),
        ("1234", 1234, True, False),
        ("1E3", "1000", True, False),
        (date(2024, 3, 1), "2024-03-01", True, False),
    ],
)
def test_rows_are_compared_loosely_unless_told_otherwise(expected, found, loosely, strictly):
    rows = {"expected": [{"A": expected}], "found": [{"a": found}]}
    assert same_rows("", **rows).passed == loosely
    assert same_rows("", **rows, strict=True).passed == strictly


def test_types_come_back_from_text():
    rows = from_csv("id,day,text_day,amount\n007,2024-03-01,2024-03-01,1.50\n", numbers=["amount"])
    found = with_types(rows, {"DAY": "DATE", "text_day": "varchar", "id": "interval"})
    expected = [{"id": "007", "day": date(2024, 3, 1), "text_day": "2024-03-01", "amount": 1.5}]
    assert same_rows("", expected=expected, found=found, strict=True).passed


def test_a_column_that_comes_twice_cannot_hide_behind_its_namesake():
    check = same_rows("rows", expected=[{"id": "1"}], found=lambda: from_csv("id,id\nsecret,1\n"))
    assert (check.passed, check.found) == (False, "the CSV has two columns named 'id'")
