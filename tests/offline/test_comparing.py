"""How actions are matched with reference steps, on made-up screens."""

import pytest
from agents.playing import element, screen
from offline import records

from deskwork import Find, steps
from deskwork.core.actions import parse_action
from deskwork.core.outcome import Outcome
from deskwork.diagnosis.causes import blame_when_told, online_failures
from deskwork.diagnosis.live import walk_along
from deskwork.diagnosis.steps import reference_steps
from deskwork.store.taken_actions import TakenAction

SEEN = screen(element(1, "bash", "terminal", states=("focused",)), element(2, "Save"))


def move(kind, error=None, **fields):
    return TakenAction(SEEN, parse_action({"type": kind, **fields}), error)


RUN, SAVE, DONE = move("type", element=1, text="ls\n"), move("click", element=2), move("done")
STEPS = reference_steps(
    [
        steps.shell("Run {}.", "ls"),
        steps.wait_for("Wait for {}.", "Ready"),
        steps.click("Save.", Find(name="Save")),
    ],
    [RUN, move("click", "covered", element=2), SAVE, DONE],
)
COVERED = move("click", "covered", element=2)


def causes(*moves, status="failed", **outcome):
    outcome = Outcome(task="t", seed=0, status=status, **outcome)
    failures = online_failures(walk_along(STEPS, moves), outcome, {})
    return [(failure.step.number, failure.cause) for failure in failures]


def test_harmless_ways_of_taking_the_same_steps_are_no_departure():
    typing = [move("click", element=1), move("type", text="ls"), move("press", keys="Return")]
    walk = walk_along(STEPS, [*typing, move("scroll", dy=9), move("click", x=170, y=9), DONE])
    assert (walk.departure, walk.is_complete) == (None, True)


@pytest.mark.parametrize(
    ("moves", "expected"),
    [
        ([move("type", text="ls"), SAVE], (1, "planning")),
        ([RUN], (3, "planning")),
        ([RUN, SAVE, DONE], (3, "planning")),
        ([RUN, SAVE, SAVE], (4, "planning")),
        ([RUN, TakenAction(SEEN, None)], (3, "action")),
        ([RUN, COVERED, move("fail")], (3, "environment")),
    ],
    ids=["no Enter", "a limit", "no waiting", "goes on", "unreadable", "refused"],
)
def test_a_failed_episode_is_laid_on_one_step(moves, expected):
    assert causes(*moves) == [expected]


def test_a_fault_is_the_environments_unless_it_is_the_providers():
    assert causes(RUN, status="error", fault_owner="application") == [(3, "environment")]
    assert causes(RUN, status="error", fault_owner="provider") == []


@pytest.mark.parametrize(
    ("told", "cause"),
    [
        (DONE, "planning"),
        (move("wait"), "grounding"),
        (move("click", element=99), "grounding"),
        (move("click", x=5, y=500), "grounding"),
        (move("click", element=2, count=2), "action"),
        (TakenAction(SEEN, None), "action"),
    ],
)
def test_a_step_that_was_told_and_missed_has_a_cause(told, cause):
    assert blame_when_told(STEPS[1], told)[0] == cause


def test_a_task_with_no_reference_is_refused(command, tmp_path):
    assert "no reference" in command("diagnose", records.write_json(tmp_path), status=2).err
