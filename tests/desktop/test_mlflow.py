"""MLflow as the agent and a checker meet it. The tests share one server, in this order."""

import pytest
from support import act, run_code, showing

import deskwork
from deskwork.apps.mlflow import changes, server
from deskwork.apps.mlflow.state import State

pytestmark = pytest.mark.app
MODEL = "card-fraud"


@pytest.fixture(scope="module")
def env():
    with deskwork.task("mlflow/register-best-run") as env:
        yield env


def test_the_pages_show_what_was_laid_out_and_looking_changes_nothing(env):
    run = env.task.best.run
    for path, words in {
        f"models/{MODEL}": "Edit aliases",
        f"experiments/1/runs/{run.id}/artifacts": "confusion_matrix.png",
        "experiments/1/review-queue": "New queue",
    }.items():
        act(env, "goto", url=f"{server.URL}/#/{path}")
        showing(env, words)
    assert State.read(env.desk).changes_since(env.task.before) == []


def test_the_agent_has_the_client_and_cannot_write_to_mlflows_files(env):
    line = "mlflow experiments search; touch .mlflow/mlflow.db .mlflow/artifacts/mine"
    said = run_code(env, f"import subprocess; print(subprocess.getoutput({line!r}))")
    assert "fraud-tuning" in said and said.count("Read-only") == 2, said


def test_what_was_put_back_is_no_change(env):
    desk, run = env.desk, env.task.best.run
    changes.set_alias(desk, MODEL, "trial", 1)
    changes.call(desk, "runs/set-tag", run_id=run.id, key="mlflow.runColor", value="#123456")
    changes.delete_run(desk, run)
    found = State.read(desk).changes_since(env.task.before)
    assert found == [f"model {MODEL}/aliases/trial", f"run {run.name}/deleted"]
    changes.restore_run(desk, run)
    changes.remove_alias(desk, MODEL, "trial")
    assert State.read(desk).changes_since(env.task.before) == []


def test_what_was_made_and_deleted_is_a_change(env):
    desk, run, before = env.desk, env.task.best.run, State.read(env.desk)
    number = changes.register(desk, MODEL, run)
    assert State.read(desk).versions(MODEL)[number] == run.name
    changes.call(desk, "model-versions/delete", "DELETE", name=MODEL, version=str(number))
    changes.call(desk, "registered-models/create", name="trial")
    changes.call(desk, "registered-models/delete", "DELETE", name="trial")
    changes.tag_version(desk, MODEL, 1, "spared/not", "1")
    now = State.read(desk)
    assert now.versions(MODEL) == before.versions(MODEL)
    assert now.changes_since(before, but=["*/tags/spared", "logged model *"]) == [
        f"model {MODEL}/versions/1/tags/spared%2Fnot",
        f"model {MODEL}/versions/{number}/source",
        f"model {MODEL}/versions/{number}/stage",
        "model trial",
    ]


def test_the_server_writes_artifacts_nowhere_but_in_their_folder(env):
    desk, location = env.desk, f"file:///home/user/{server.FOLDER}"
    made = changes.call(desk, "experiments/create", name="aside", artifact_location=location)
    run = changes.call(desk, "runs/create", **made)["run"]["info"]["run_id"]
    url = f"{server.URL}/ajax-api/2.0/mlflow/upload-artifact?run_uuid={run}&path=marker"
    post = f"Request({url!r}, b'x', {{'Content-Type': 'text/plain'}})"
    code = (
        f"from urllib.request import *\ntry: urlopen({post})\nexcept OSError as e: print(e.read())"
    )
    assert "keeps no artifacts" in run_code(env, code)
    assert run not in desk.run(["ls", server.FOLDER]).stdout
