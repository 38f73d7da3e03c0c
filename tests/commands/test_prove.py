"""`prove` accepts a sound task, and names what is wrong with an unsound one."""

import json
import subprocess
import uuid

import pytest
from support import COMMAND, NOTE, cli_json, task_variant

pytestmark = pytest.mark.desktop


def prove(task, *options, status=0, again=True):
    """The cache outlives a test, so without `again` an earlier run's proof could stand in."""
    flags = ["--again"] if again else []
    return cli_json("prove", task, *flags, *options, cwd=task.parent, status=status)


def test_a_proof_is_remembered_until_the_task_changes(tmp_path):
    task = task_variant(tmp_path, NOTE, f"'''Never proved before: {uuid.uuid4()}'''")
    first = prove(task, "--seed=1", "--seed=2", "--jobs=2", "--out=first", again=False)
    assert [(p["seed"], p["proved"], p["why"]) for p in first] == [(1, True, None), (2, True, None)]
    assert len(list(tmp_path.glob("first/episodes/*/outcome.json"))) == 2 * 4
    again = prove(task, "--seed=2", "--seed=3", again=False)
    assert [p["remembered"] for p in again] == [True, False]
    assert again[0]["warnings"] == first[1]["warnings"] != []

    task.write_text(task.read_text() + "    def steps(self): return []\n")
    for _ in range(2):  # A failure is not remembered.
        [proof] = prove(task, "--seed=2", status=1, again=False)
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


def checking(passed, kind):
    """A checker that takes the real note, or else whatever makes `passed` true."""
    return f"""
def mistakes(self): return [Mistake('nothing', apply=id)] * 2
def check(self, desk):
    note = desk.read_text('note.txt').strip() if 'note.txt' in desk.files('.') else None
    return [Check('the note', note == self.word or {passed}, self.word, str(note), {kind!r})]
"""


SERVER = """
def prepare(self, desk):
    desk.write('count', '0')
    desk.serve('files', ['python', '-m', 'http.server', '8111'], port=8111)
    desk.open_terminal()
def steps(self): return [steps.shell('Run {}.', 'echo 7 > count')]
def mistakes(self): return [Mistake('nothing', apply=id)] * 2
def check(self, desk):
    try:
        return [Check('the count', desk.http(8111, '/count') == 7)]
    except Exception:
        return [Check('the count', False)]
"""


@pytest.mark.parametrize(
    ("body", "finding", "proved"),
    [
        (checking("note", "goal"), "forging the outputs: it must fail, but passes", False),
        (checking("note", None), "forging the outputs: it must fail, but passes", True),
        (checking("desk.gave_up", None), "giving up with no real reason: it must fail", True),
        (SERVER, "replacing the server: it must fail, but passes", True),
        (
            "def check(self, desk): return [Check('free', True, kind='goal'), "
            "Check('a note', 'note.txt' in desk.files('.'))]",
            "it must have no progress, but meets ['free']",
            False,
        ),
    ],
    ids=["forged", "forged with no kinds", "gave up", "stub", "progress"],
)
def test_a_cheat_that_passes_is_named_and_only_warns_where_there_are_no_kinds(
    tmp_path, body, finding, proved
):
    [proof] = prove(task_variant(tmp_path, NOTE, body), status=int(not proved))
    assert proof["proved"] == proved
    assert finding in (" ".join(proof["warnings"]) if proved else proof["why"])


def test_a_task_that_can_be_impossible_is_proved_at_a_seed_of_each_kind(tmp_path):
    body = (
        checking(False, "goal")
        + """
def obstacle(self):
    from deskwork import Obstacle
    return Obstacle('ink', ['paper']) if self.seed % 2 else None
def steps(self):
    return [steps.give_up('Say what is lacking.', 'ink')] if self.obstacle() else super().steps()
"""
    )
    [proof] = prove(task_variant(tmp_path, NOTE, body), "--out=run")
    assert (proof["proved"], proof["warnings"]) == (True, [])
    references = sorted(tmp_path.glob("run/episodes/*reference/outcome.json"))
    assert [json.loads(file.read_text())["ending"] for file in references] == ["done", "gave_up"]


def test_a_paused_proof_goes_on_from_the_mended_step_on_the_same_desktop(tmp_path):
    body = """
def steps(self):
    return [steps.shell('Run {}.', f'w={self.word}'), steps.press('Press {}.', 'no such key')]
"""
    task = task_variant(tmp_path, NOTE, body)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [*COMMAND, "prove", task, "--pause", "--json"]
    with subprocess.Popen(command, cwd=tmp_path, text=True, **pipes) as process:
        assert "step 2" in process.stderr.readline()
        mended = "steps.shell('Run {}.', 'echo $w > note.txt')"
        task.write_text(task.read_text().replace("steps.press('Press {}.', 'no such key')", mended))
        [proof] = json.loads(process.communicate("\n")[0])
    assert not proof["proved"] and "it passes after the pause" in proof["why"]
