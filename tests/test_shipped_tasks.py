"""The tasks that ship, on the real applications. `make prove` proves them all."""

import pytest
from support import cli, cli_json

from deskwork.suites.selection import select

ENTRIES = select(["all"])


def test_follow_passes_the_demo(tmp_path):
    done = cli("run", "demo", "--jobs=1", cwd=tmp_path)
    assert "Success: 3 of 3 (100%), errors: 0" in done.stdout, done.stdout + done.stderr
    assert "No model was used" in done.stdout


@pytest.mark.parametrize(
    "task", ["dagster/launch-with-config", "dbt/build-one-mart", "jupyter/tidy-for-sharing"]
)
def test_a_task_of_each_application_proves(tmp_path, task):
    [proof] = cli_json("prove", task, "--seed=7", "--again", cwd=tmp_path)
    assert proof["proved"]


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.id)
def test_a_seed_gives_the_same_task_and_seeds_differ(entry):
    def drawn(seed):
        task = entry.task(seed)
        return task.instruction("verbose"), repr({**vars(task), "random": None, "seed": None})

    assert drawn(5) == drawn(5)
    assert len({drawn(seed) for seed in range(20)}) > 15
    task = entry.task(5)
    assert "\n1. " not in task.instruction("abstract")
    assert len(task.mistakes()) >= 2
