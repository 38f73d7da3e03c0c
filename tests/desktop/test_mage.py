"""Mage as the agent and a checker meet it. The tests share one server, in this order."""

import re

import pytest
from support import act, one, run_code, showing

import deskwork
from deskwork.apps import mage
from deskwork.apps.mage import api

pytestmark = pytest.mark.app

PIPELINE = "load_till_sales"


@pytest.fixture(scope="module")
def env():
    with deskwork.task("mage/schedule-shop-feeds") as env:
        yield env


def changed(env, before):
    return mage.read(env.desk).unchanged(before, PIPELINE).found


def test_past_runs_are_real_and_their_logs_are_shown(env):
    [failed] = [run for run in mage.read(env.desk).runs if run["status"] == "FAILED"]
    act(env, "goto", url=f"{mage.URL}/pipelines/{PIPELINE}/logs?pipeline_run_id[]={failed['id']}")
    showing(env, "Failed to execute block read_till_file")


def test_the_editor_works_offline_and_a_scratchpad_changes_nothing(env):
    before = mage.read(env.desk)
    act(env, "goto", url=f"{mage.URL}/pipelines/{PIPELINE}/edit")
    seen = showing(env, "write_till_sales Data exporter")
    assert showing(env, "Run block").shows("Left menu")
    [node] = [each for each in seen.elements if re.match("write_till_sales Data", each.name)]
    act(env, "click", node)
    act(env, "click", one(showing(env, '"Scratchpad"'), "button", "Scratchpad"))
    act(env, "click", one(showing(env, "Save and add"), "button", "Save and add"))
    showing(env, "SCRATCHPAD")
    act(env, "press", keys="ctrl+s")
    showing(env, "Saved")
    assert "type: scratchpad" in env.desk.read_text(f"etl/pipelines/{PIPELINE}/metadata.yaml")
    assert changed(env, before) == "[]"


def test_the_agent_cannot_write_to_the_run_history(env):
    line = "touch .mage/etl/mage-ai.db"
    assert "Read-only" in run_code(env, f"import subprocess; print(subprocess.getoutput({line!r}))")


def test_the_guard_names_what_changed_and_the_clock_starts_no_run(env):
    before = mage.read(env.desk)
    often = api.add_trigger(env.desk, PIPELINE, "often", "@always_on")
    api.edit_trigger(env.desk, 1, description="Mine", tags=["mine"])
    api.call(env.desk, "DELETE", "pipeline_runs/4")
    mage.write(env.desk, {"landing/tills/extra.csv": "", "data_loaders/unused.py": ""})
    mage.write(env.desk, {"plan.yaml": "2025-03-03: load again", ".dumps/.sales": ""})
    mage.write(env.desk, {"landing/.cache/sales": ""})
    api.run_once(env.desk, PIPELINE, **env.task.new.variables)

    now = mage.read(env.desk)
    assert len(now.completed_since(before, PIPELINE)) == 1
    assert often not in [run["pipeline_schedule_id"] for run in now.runs]
    edits = ["trigger 1/description", "trigger 1/tags"]
    files = ["file .dumps/.sales", "file landing/.cache/sales", "file landing/tills/extra.csv"]
    named = [*files, "run 4", *edits, f"trigger {often}"]
    assert changed(env, before) == str(named)
