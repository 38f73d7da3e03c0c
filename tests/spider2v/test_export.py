"""`deskwork run --video`, and `deskwork export --spider2v`."""

import io
import json
import re
import subprocess

import pytest
from PIL import Image
from support import TASKS, cli, cli_json

from deskwork import Decision, Fault, Observation, SetupError, UsageError
from deskwork.cli.commands.setup import offer_packages_for
from deskwork.core.outcome import Outcome
from deskwork.envs.desktop.recording import recorder
from deskwork.interop.desktop_env.results import export_results
from deskwork.store.run_folder import RunFolder

AGENT = """
class Writer:
    def __init__(self):
        self.left = [{"type": "done"}, {"type": "type", "text": "echo ready > note.txt\\n"}]

    def act(self, instruction, seen):
        return self.left.pop()
"""
DIRECT = {"agent": "direct", "model": "openai:gpt-4o", "actions": "pyautogui", "observation": "som"}


def lines(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def made_run(path, episodes, config=DIRECT):
    """Each episode is a task and a score, or None for an error."""
    Image.new("RGB", (8, 8)).save(picture := io.BytesIO(), "JPEG")
    seen = Observation(picture.getvalue(), [], "")
    run = RunFolder.create(path, "made", config, {})
    for seed, (task, score) in enumerate(episodes):
        folder = run.plan(task, seed)
        folder.begin("Do it.")
        folder.add_step(0, None, seen, 0)
        folder.add_step(1, Decision({"type": "python", "code": "pass"}), seen, 1)
        outcome = Outcome(task=task, seed=seed, score=score, status="passed" if score else "failed")
        broken = outcome.with_fault(Fault("application", "it died"))
        folder.finish(broken if score is None else outcome)
    return run


@pytest.mark.app
def test_a_recorded_run_is_exported(tmp_path):
    (tmp_path / "writer.py").write_text(AGENT)
    run = ["run", f"spider2v:{TASKS}/spider2v_note/note.json", "--agent=writer:Writer"]
    run += ["--size=800x600", "--out=run"]
    assert cli_json(*run, "--video", cwd=tmp_path)["passed"] == 1
    assert "video" not in RunFolder.open(tmp_path / "run").manifest.config  # Resuming compares it.
    [video] = tmp_path.glob("run/episodes/*/recording.mp4")
    probe = ["ffprobe", "-v", "error", "-show_entries", "stream=codec_name,width", "-of", "csv"]
    assert subprocess.check_output([*probe, video], text=True).strip() == "stream,h264,800"

    export_results([RunFolder.open(tmp_path / "run")], tmp_path / "results")
    place = tmp_path / "results/json_screenshot_a11y_tree_writer-Writer_ef/other/note"
    assert float((place / "result.txt").read_text()) == 1
    assert (place / "recording.mp4").read_bytes() == video.read_bytes()
    typed, done = lines(place / "trajectory.jsonl")
    assert typed.keys() == {"step_num", "action_timestamp", "action", "reward", "done", "info"}
    assert re.fullmatch(r"\d{8}@\d{6}", typed["action_timestamp"])
    assert (typed["action"]["type"], typed["done"], typed["info"]["returncode"]) == ("type", 0, 0)
    assert (done["step_num"], done["action"], done["done"]) == (2, "DONE", True)
    names = [f"step_{line['step_num']}_{line['action_timestamp']}" for line in (typed, done)]
    assert Image.open(place / f"screenshots/{names[0]}.png").format == "PNG"
    tables = [(place / f"a11y_trees/{name}.txt").read_text() for name in names]
    assert tables[0].startswith("TAG\tNAME\tPOSITION")
    assert ["echo ready" in table for table in tables] == [False, True]


def test_video_is_refused_without_ffmpeg(tmp_path):
    lacking = recorder().model_copy(update={"system": {"ffmpeg": tmp_path / "ffmpeg"}})
    with pytest.raises(SetupError, match=r"missing: ffmpeg\. Run `deskwork setup recorder`"):
        offer_packages_for([], False, [lacking])


def test_an_error_has_no_score_and_is_counted(tmp_path):
    episodes = [("spider2v/dbt/a", 0), ("spider2v/dbt/b", None), ("dbt/build-one-mart", 1)]
    made_run(tmp_path / "run", episodes).plan("spider2v/dbt/never-begun", 0)
    said = cli("export", "run", "--spider2v", "--out=results", cwd=tmp_path).stdout
    assert "Scored: 1, errors: 2." in said
    assert "other suites: 1" in said
    place = tmp_path / "results/pyautogui_som_gpt-4o_ef/dbt"
    assert [*place.glob("*/result.txt")] == [place / "a/result.txt"]
    step, error = lines(place / "b/trajectory.jsonl")
    assert (step["action"], error) == ("pass", {"Error": "application: it died"})
    assert "not finished" in lines(place / "never-begun/trajectory.jsonl")[0]["Error"]


def test_no_play_overwrites_another(tmp_path):
    runs = [
        made_run(tmp_path / "twice", [("spider2v/dbt/a", 1), ("spider2v/dbt/a", 0)]),
        made_run(tmp_path / "shard", [("spider2v/excel/b", 0.5)]),
        made_run(tmp_path / "longer", [("spider2v/dbt/c", 1)], DIRECT | {"max_steps": 50}),
    ]
    export_results(runs, out := tmp_path / "results")
    assert {
        str(file.parent.relative_to(out)): float(file.read_text())
        for file in out.rglob("result.txt")
    } == {
        "pyautogui_som_gpt-4o_ef/dbt/a": 1,
        "pyautogui_som_gpt-4o_ef/excel/b": 0.5,
        "pyautogui_som_gpt-4o_ef_2/dbt/a": 0,
        "pyautogui_som_gpt-4o_ef_3/dbt/c": 1,
    }
    with pytest.raises(UsageError, match="not an empty folder"):
        export_results(runs, out)
