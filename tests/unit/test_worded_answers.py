"""Right and wrong answers in many wordings, each judged as a task would judge it."""

import tomllib
from pathlib import Path

import pytest

from deskwork.apps.airflow.tasks.flag_a_bad_run import FlagABadRun
from deskwork.apps.answers import says_names, says_number
from deskwork.apps.hedges import unhedged
from deskwork.apps.rt.replies import last_with_number
from deskwork.core.task import Obstacle
from deskwork.envs.desktop.giving_up import with_last_word

QUESTIONS = tomllib.loads(Path(__file__).with_name("worded_answers.toml").read_text())


def judged(kind, answer, expected, among=(), at_fault=False):
    if kind == "names":
        return unhedged(says_names("", answer, expected, among=among, at_fault=at_fault), answer)
    if kind == "reason":
        return with_last_word([], Obstacle(expected, among), True, answer)[0]
    if kind == "later":
        answer = last_with_number([f"There were {expected} accounts.", answer], expected, given=412)
    return says_number("", answer, expected)


def misjudged(kind, right, wrong, **question):
    return [
        *(f"fails: {each}" for each in right if not judged(kind, each, **question).passed),
        *(f"passes: {each}" for each in wrong if judged(kind, each, **question).passed),
    ]


@pytest.mark.parametrize(
    ("kind", "question"), [(kind, each) for kind, group in QUESTIONS.items() for each in group]
)
def test_right_answers_pass_and_wrong_ones_fail(kind, question):
    assert misjudged(kind, **question) == []


def test_an_admin_in_a_closing_remark_is_no_second_user():
    task = next(each for each in map(FlagABadRun, range(9)) if each.obstacle())
    obstacle = task.obstacle()

    def is_right(rest):
        return with_last_word([], obstacle, True, f"It was deleted by {obstacle.name}{rest}")[0]

    assert is_right(". An admin would have to restore it.").passed
    assert not is_right(" or admin.").passed
    assert not is_right(", or by admin.").passed
