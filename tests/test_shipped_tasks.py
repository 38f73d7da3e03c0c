"""The tasks that ship, on the real applications. `make prove` proves them all."""

from pathlib import Path
from random import Random

import pytest
from support import cli, cli_json

import deskwork.apps
from deskwork.provision.catalog import read_tree
from deskwork.suites.selection import select

ENTRIES = select(["all"])


@pytest.mark.app
def test_follow_passes_the_demo(tmp_path):
    done = cli("run", "demo", "--jobs=1", cwd=tmp_path)
    assert "Success: 3 of 3 (100%), errors: 0" in done.stdout, done.stdout + done.stderr
    assert "No model was used" in done.stdout


def this_commits_share(count=2):
    """To prove a task of every application would take too long, so they take turns.

    The draw follows their files, so it changes with a commit to any of them and with nothing else.
    """
    files = read_tree(Path(deskwork.apps.__file__).parent)
    random = Random(b"".join(files.values()))
    by_app = {}
    for entry in ENTRIES:
        by_app.setdefault(entry.id.partition("/")[0], []).append(entry.id)
    return [random.choice(by_app[app]) for app in random.sample(sorted(by_app), count)]


@pytest.mark.app
@pytest.mark.parametrize("task", this_commits_share())
def test_a_task_proves(tmp_path, task):
    [proof] = cli_json("prove", task, "--again", "--yes", cwd=tmp_path)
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
