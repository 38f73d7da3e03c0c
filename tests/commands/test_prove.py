"""`prove` accepts a sound task, and names what is wrong with an unsound one."""

import pytest
from support import NOTE, cli_json, task_variant

pytestmark = pytest.mark.desktop


def prove(task, *options, status=0):
    return cli_json("prove", task, *options, cwd=task.parent, status=status)


def test_a_proof_is_remembered_until_the_task_changes(tmp_path):
    task = task_variant(tmp_path, NOTE, f"'''{tmp_path}'''")
    first = prove(task, "--seed=1", "--seed=2", "--jobs=2", "--out=first")
    assert [(p["seed"], p["proved"], p["why"]) for p in first] == [(1, True, None), (2, True, None)]
    assert len(list(tmp_path.glob("first/episodes/*/outcome.json"))) == 2 * 3
    assert [p["remembered"] for p in prove(task, "--seed=2", "--seed=3")] == [True, False]

    task.write_text(task.read_text() + "    def steps(self): return []\n")
    for _ in range(2):  # A failure is not remembered.
        [proof] = prove(task, "--seed=2", status=1)
        assert proof["why"].startswith("the reference: it must pass")


@pytest.mark.parametrize(
    ("body", "why"),
    [
        (
            "def check(self, desk): return [Check('anything goes', True)]",
            "the untouched state: it must fail, but passes",
        ),
        (
            "def check(self, desk): return [Check('a note', 'note.txt' in desk.files('.'))]",
            "another word: it must fail, but passes",
        ),
        ("def check(self, desk): raise KeyError(1)", "checker: KeyError"),
        ("def mistakes(self): return super().mistakes()[:1]", "has 1 mistakes and needs 2"),
        ("def mistakes(self): return [Mistake('idle')] * 2", "neither steps nor apply"),
        (
            "def mistakes(self): return [Mistake('a', apply=id, caught_by='sums')] * 2",
            "a: it must fail 'sums'",
        ),
        (
            "def mistakes(self): return [Mistake('a', apply=lambda d: d.run('false'))] * 2",
            "a: application: `false` exited",
        ),
        (
            "def steps(self): return [steps.Step('Cheat.', {'type': 'python', 'code': ''})]",
            "python actions are not allowed",
        ),
    ],
)
def test_an_unsound_task_is_not_proved(tmp_path, body, why):
    [proof] = prove(task_variant(tmp_path, NOTE, body), status=1)
    assert not proof["proved"]
    assert why in proof["why"]
