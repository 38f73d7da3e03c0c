"""The examples in the docs are run as they are written."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import cli_json

pytestmark = pytest.mark.app

ROOT = Path(__file__).parents[1]


def examples(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def test_the_example_task_proves(tmp_path):
    (tmp_path / "count_errors.py").write_text(examples("writing-tasks.md")[0])
    [proof] = cli_json("prove", "count_errors.py", "--again", cwd=tmp_path)
    assert (proof["task"], proof["proved"]) == ("desktop/count-errors", True)


def test_the_example_agent_runs(tmp_path):
    (tmp_path / "my_agent.py").write_text(examples("agents.md")[0])
    summary = cli_json("run", "dbt/build-one-mart", "--agent=my_agent:Typist", cwd=tmp_path)
    assert (summary["episodes"][0]["ending"], summary["episodes"][0]["steps"]) == ("done", 2)


def test_the_example_of_driving_a_task_runs():
    printed = subprocess.check_output([sys.executable, "-c", examples("agents.md")[1]], text=True)
    assert re.fullmatch(r"In Dagster, materialize .*\n0\.0\n", printed)


def test_every_link_between_pages_leads_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for link in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text()):
            assert (page.parent / link).exists(), f"{page.name} links to {link}"
