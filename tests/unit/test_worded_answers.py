"""Right and wrong answers in many wordings, each judged as a task would judge it."""

import tomllib
from pathlib import Path

import pytest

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
