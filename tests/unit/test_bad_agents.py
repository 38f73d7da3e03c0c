"""Whatever an agent returns or raises harms its own episode alone."""

import asyncio
import json
import math
import threading
from contextlib import suppress
from decimal import Decimal

import numpy as np
import pytest
from support import eventually

from deskwork import Check, Decision, Env, Fault, Observation, Usage, UsageError, Verdict
from deskwork.core.options import Limits
from deskwork.episode import Episode
from deskwork.store.episode_folder import EpisodeFolder
from deskwork.store.files import WriteError

DONE = {"type": "done"}


class Blank(Env):
    def evaluate(self):
        return Verdict([Check("it said done", bool(self.conclusion))])

    def _look(self):
        return Observation(b"", [], "")

    _start = _close = _perform = lambda *_: None


class Unprintable(Exception):
    def __str__(self):
        return self.missing

    __repr__ = __str__


def refuse(constant):
    raise AssertionError(f"{constant} is not JSON")


def played(folder, act, **limits):
    class Agent:
        made = 0

        def __init__(self):
            Agent.made += 1

        def __len__(self):  # An agent that is false must not be made again.
            return 0

        def act(self, instruction, seen):
            return act()

    limits = Limits(**{"max_steps": 2} | limits)
    outcome = Episode("a/task", 0, Blank, lambda _: Agent(), EpisodeFolder(folder), limits).run()
    assert Agent.made == 1
    lines = (folder / "steps.jsonl").read_text().splitlines()
    for text in [*lines, (folder / "outcome.json").read_text()]:
        json.loads(text, parse_constant=refuse)
    assert len([*EpisodeFolder(folder).steps()]) == len(lines)
    return outcome


@pytest.mark.parametrize(
    "error",
    [
        asyncio.CancelledError(),
        KeyboardInterrupt(),
        SystemExit(3),
        GeneratorExit(),
        StopIteration(),
        Unprintable(),
        WriteError("its own"),
        Fault("nobody", "a made-up owner"),
        Fault("agent", "its own"),
        Fault("provider", None),
    ],
    ids=lambda error: type(error).__name__,
)
def test_what_it_raises_is_its_crash(tmp_path, error):
    def act():
        raise error

    outcome = played(tmp_path, act)
    assert (outcome.status, outcome.ending, outcome.fault_owner) == (
        "failed",
        "agent_crash",
        "agent",
    )


@pytest.mark.parametrize(
    "usage",
    [(1, None), (1, 12.5), (-1,), (1, 10**5000), (1, "7"), (1, 1, 1, math.nan), (1, 1, 1, 1e308)],
    ids=range(7),
)
def test_usage_that_cannot_be_added_up_is_its_crash(tmp_path, usage):
    outcome = played(tmp_path, lambda: Decision(DONE, usage=Usage(*usage)))
    assert (outcome.ending, outcome.fault_owner) == ("agent_crash", "agent")


def test_other_kinds_of_number_and_odd_details_are_kept(tmp_path):
    usage = Usage(1, np.int64(7), 2.0, Decimal("0.25"))
    details = {"logprob": -math.inf, "nested": [{"x": math.nan}], "set": {1}}
    outcome = played(tmp_path, lambda: Decision(DONE, None, details, usage))
    assert (outcome.status, outcome.usage) == ("passed", Usage(1, 7, 2, 0.25))
    assert '"logprob": "-Infinity"' in (tmp_path / "steps.jsonl").read_text()


@pytest.mark.parametrize(
    "action",
    [
        None,
        Unprintable(),
        {"type": "click", "element": 10**5000},
        {"type": "wait", "seconds": math.nan},
    ],
    ids=range(4),
)
def test_a_malformed_action_costs_a_step(tmp_path, action):
    outcome = played(tmp_path, lambda: action)
    assert (outcome.status, outcome.ending, outcome.steps) == ("failed", "step_limit", 2)


def test_it_does_not_spin_on_after_its_time_limit(tmp_path):
    threads = []

    def spin():
        threads.append(threading.current_thread())
        for _ in range(2):
            with suppress(BaseException):
                while True:
                    pass

    assert played(tmp_path, spin, max_seconds=0.5).ending == "time_limit"
    eventually(lambda: not threads[0].is_alive())


def test_a_stepped_episode_refuses_a_bad_answer_and_stores_no_nan(tmp_path):
    episode = Episode("a/task", 0, Blank, None, EpisodeFolder(tmp_path), Limits())
    episode.start()
    episode.step(Decision({"type": "wait", "seconds": 0}, details={"a": math.nan}))
    with pytest.raises(UsageError, match="answer"):
        episode.finish("\ud800")
    assert episode.finish("42").answer == "42"
    for line in (tmp_path / "steps.jsonl").read_text().splitlines():
        json.loads(line, parse_constant=refuse)


def test_ctrl_c_in_a_step_leaves_no_score_for_what_was_not_recorded(tmp_path):
    def interrupted():
        raise KeyboardInterrupt

    episode = Episode("a/task", 0, Blank, None, EpisodeFolder(tmp_path), Limits())
    episode.start()
    with pytest.raises(KeyboardInterrupt):
        episode.step(DONE, interrupted)
    assert episode.finish().status == "error" and not (tmp_path / "outcome.json").exists()
