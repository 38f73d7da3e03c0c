"""How many episodes run at once, and warming the next."""

import threading
from functools import partial

import pytest
from scale.bare import Idle, bare_env, episode
from support import eventually

from deskwork.core.agent import AgentOptions
from deskwork.runs import capacity
from deskwork.runs.pool import Pool


def play(pool, episodes):
    with pool:
        return [*pool.each([partial(pool.play, each) for each in episodes])]


@pytest.mark.desktop
def test_the_next_sandbox_warms_while_the_agent_thinks_and_waits_its_turn(tmp_path):
    thought = threading.Event()

    class Slow(Idle):
        def act(self, instruction, seen):
            eventually(lambda: second.doing == "ready")
            assert not second.folder.path.exists()
            thought.set()
            return super().act(instruction, seen)

    first, second = episode(tmp_path / "1", bare_env(), Slow), episode(tmp_path / "2", bare_env())
    first.can_wait = second.can_wait = True
    assert [outcome.ending for outcome in play(Pool(1, spares=1), [first, second])] == ["done"] * 2
    assert thought.is_set()


@pytest.mark.parametrize(
    ("cores", "gigabytes", "model", "jobs", "spares"),
    [
        (2, 24, None, 2, 1),
        (2, 24, "openai:any", 8, 2),
        (2, 24, "local:any", 2, 1),
        (16, 10, "openai:any", 4, 1),
        (8, 1, None, 1, 0),
    ],
)
def test_jobs_fit_the_cores_and_the_memory(monkeypatch, cores, gigabytes, model, jobs, spares):
    monkeypatch.setattr(capacity, "cores", lambda: cores)
    monkeypatch.setattr(capacity, "free_bytes", lambda: gigabytes << 30)
    assert capacity.fitting_jobs(capacity.jobs_for_each_core(AgentOptions(model=model))) == jobs
    assert capacity.fitting_spares(jobs) == spares


def test_a_containers_quota_counts(tmp_path):
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    (tmp_path / "memory.max").write_text("1048576\n")
    assert (capacity.cores(tmp_path), capacity.free_bytes(tmp_path)) == (1, 1 << 20)
    (tmp_path / "memory.max").write_text("max\n")
    assert capacity.free_bytes(tmp_path) > 1 << 20
