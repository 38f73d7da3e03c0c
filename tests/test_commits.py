"""How the tasks to prove are chosen."""

import subprocess
from random import Random

import pytest
from commits import recent_changes, touched_tasks, within_budget

from deskwork.provision.catalog import BUILT_IN


def test_changes_come_newest_first(tmp_path):
    def git(*arguments):
        person = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *person, *arguments], cwd=tmp_path, check=True, capture_output=True)

    git("init")
    for names in (["old.py"], ["a é.py", "b.py"]):
        for name in names:
            (tmp_path / name).touch()
        git("add", ".")
        git("commit", "-m", "Add files")
    (tmp_path / "old.py").write_text("edited")
    (tmp_path / "new.py").touch()
    found = [[file.name for file in files] for files in recent_changes(tmp_path)]
    assert found == [["old.py", "new.py"], ["a é.py", "b.py"], ["old.py"]]


def test_an_edited_task_comes_before_its_neighbours_and_older_changes():
    newer = [BUILT_IN / "jupyter/app.toml", BUILT_IN / "jupyter/tasks/mend_notebook.py"]
    older = [BUILT_IN / "dbt/tasks/build_one_mart.py", BUILT_IN.parent / "api.py"]
    found = touched_tasks([[], newer, older], Random(0))
    assert (found[0], found[-1]) == ("jupyter/mend-notebook", "dbt/build-one-mart")
    assert "jupyter/find-busiest-week" in found


@pytest.mark.parametrize(
    ("lengths", "finished", "spent"),
    [([10, 10], 2, 20), ([100] * 86, 2, 200), ([100, 900, 1], 1, 300)],
)
def test_proofs_keep_to_their_budget(lengths, finished, spent):
    taken = []

    def prove(number, seconds):
        taken.append(min(lengths[number], seconds))
        if lengths[number] > seconds:
            raise subprocess.TimeoutExpired("prove", seconds)

    proofs = within_budget(range(len(lengths)), prove, 150, 300, clock=lambda: sum(taken))
    assert (len(proofs), sum(taken)) == (finished, spent)
