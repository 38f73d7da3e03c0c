"""Whatever could change a score voids a proof and stops a resumed run, and nothing else does."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import NOTE

from deskwork.agents.catalog import BUILT_IN, agent_class
from deskwork.fingerprint import Fingerprinter, class_files, data
from deskwork.fingerprint.imports import PACKAGE
from deskwork.proofs.receipts import receipts
from deskwork.runs.fingerprint import AGENT, fingerprint_run
from deskwork.suites.desktop import known_tasks, tasks_in
from deskwork.suites.desktop.changes import tasks_touched_by
from deskwork.suites.selection import select

TASK = """
from pathlib import Path
from shared_base import WriteNote
from deskwork.apps.tables import same_rows

class Mine(WriteNote):
    rows = Path(__file__).parent / "rows.csv"

    def draw(self):
        from helpers.words import WORD
        self.made = f"{WORD}.txt"
"""
AGENT_CODE = """
from pathlib import Path
import deskwork
import wording

HERE = Path(__file__).parent

class Mine:
    def act(self, instruction, seen):
        system = Path(__file__).with_name("system.txt").read_text()
        hints = (HERE / "hints" / f"{seen.title}.md").read_text()
        rules = Path(__file__).with_suffix(".toml").read_text()
        (HERE / "last_reply.txt").write_text(system)
        with open(HERE / "calls.jsonl", "a") as calls, (HERE / "agent.log").open() as log:
            return deskwork.locate({"data": "results"}, seen)
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write files into a folder of the user's, whose modules are forgotten afterwards."""

    def write(name, text="# Edited.\n"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        with (tmp_path / name).open("a") as file:
            file.write(text)
        return tmp_path / name

    monkeypatch.setattr(sys, "path", [*sys.path])
    yield write
    for name in ("shared_base", "helpers", "helpers.words", "wording"):
        sys.modules.pop(name, None)


def test_a_proof_covers_bases_imports_and_data_and_no_other_neighbour(write):
    write("shared_base.py", NOTE.read_text())
    parts = ["shared_base.py", "rows.csv", "mine/seed.sql", "helpers/__init__.py"]
    parts += ["helpers/words.py", "helpers/scripts/read.sh"]
    for name in parts:
        write(name)
    entries = tasks_in(write("mine.py", TASK))

    def receipt():
        return receipts(entries, [0])[entries[0], 0]

    first = receipt()
    for name in ("other_task.py", "notes.txt", "mine.log", "runs/1/run.json", "mine/old/run.json"):
        write(name)
    assert receipt() == first
    seen = {first}
    for name in parts:
        write(name)
        seen.add(receipt())
    assert len(seen) == len(parts) + 1
    assert "deskwork/apps/tables.py" in entries[0].fingerprint(Fingerprinter())[entries[0].label]


def test_an_agent_is_its_code_and_what_that_reads(write):
    own = {"wording.py", "system.txt", "hints/login.md", "agent.toml"}
    left = {"last_reply.txt", "calls.jsonl", "agent.log", "agent.json", "data/a.csv", "notes.txt"}
    for name in own | left | {"hints/run/run.json"}:
        write(name)
    kind = agent_class(f"{write('agent.py', AGENT_CODE)}:Mine")
    first = fingerprint_run([], kind, Fingerprinter())
    assert {name for name in first[AGENT] if "deskwork/" not in name} == own | {"agent.py"}
    assert "deskwork/locating/weights.json" in first[AGENT]
    write("hints/written_by_the_agent.md")
    assert fingerprint_run([], kind, Fingerprinter(), earlier=first) == first


def test_a_folder_too_large_to_read_is_left_out_aloud(write, monkeypatch, caplog):
    monkeypatch.setattr(data, "MAX_NAMED_FILES", 2)
    for name in ("few/1.txt", "few/2.txt", "many/1.txt", "many/2.txt", "many/3.txt"):
        write(name)
    module = write("reader.py", "FOLDERS = 'few/', 'many/', '/', '..', 'https://a.test/**b'")
    (module.parent / "few/loop").symlink_to(module.parent)
    files = Fingerprinter()
    assert [*files.part(files.code(module), module.parent)] == [
        "few/1.txt",
        "few/2.txt",
        "reader.py",
    ]
    assert "many go unnoticed" in caplog.text


def test_a_built_in_agent_is_its_prompts_too_and_a_proof_holds_none_of_them():
    files, [entry] = Fingerprinter(), tasks_in(NOTE)
    covered = {file for name in BUILT_IN for file in files.code(*class_files(agent_class(name)))}
    prompts = {file for file in (PACKAGE / "agents").rglob("*.*") if file.suffix in (".txt", ".md")}
    assert len(prompts) > 10
    assert prompts <= covered
    assert PACKAGE / "agents/reference.py" in entry.harness(files)
    assert PACKAGE / "agents/seeact/system.txt" not in entry.harness(files)


def test_the_harness_holds_all_that_python_loads_for_a_proof_and_the_guest():
    listing = "import sys; print(*(getattr(m, '__file__', '') for m in [*sys.modules.values()]))"
    program = f"import deskwork.suites.desktop.proof; {listing}"
    loaded = map(Path, subprocess.check_output([sys.executable, "-c", program], text=True).split())
    needed = {file for file in loaded if file.is_relative_to(PACKAGE)}
    assert len(needed) > 50
    needed |= {*PACKAGE.glob("guest/**/*.py"), *PACKAGE.glob("screen/**/*.js")}
    assert needed - tasks_in(NOTE)[0].harness(Fingerprinter()) == set()


def test_an_edit_to_deskwork_itself_is_named_when_a_run_is_refused(shop, tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / "copy/deskwork")
    run = [sys.executable, "-m", "deskwork", *shop, "--agent=noop"]
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(copy.parent)}, "text": True}
    subprocess.run(run, capture_output=True, check=True, **options)
    for name in ("agents/noop.py", "suites/mind2web/scoring.py", "cli/tables.py"):
        with (copy / name).open("a") as file:
            file.write("# Edited.\n")
    assert subprocess.run(run, capture_output=True, **options).stderr.splitlines()[1:-1] == [
        "  the harness has changed",
        "    deskwork/suites/mind2web/scoring.py has changed",
        "  the agent's code has changed",
        "    deskwork/agents/noop.py has changed",
    ]


def test_a_change_touches_the_tasks_that_are_made_of_it():
    def touched(*names):
        return {entry.id for entry in tasks_touched_by(PACKAGE / name for name in names)}

    assert touched("apps/dbt/tasks/build_one_mart.py", "core/task.py", "apps/desktop/app.toml") == {
        "dbt/build-one-mart"
    }
    assert touched("apps/dbt/project/deleted.yml") >= {entry.id for entry in select(["dbt"])}
    # An application's module counts for a task that imports it without naming the application.
    importers = {e.id for e in known_tasks() if "deskwork.apps.answers" in e.source.read_text()}
    assert set() < importers <= touched("apps/answers.py") < {e.id for e in known_tasks()}
