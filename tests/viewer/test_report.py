import base64
import csv
import io
import os
import re

import pytest
from agents.playing import screen
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import cli, cli_json
from viewer.made_runs import HOSTILE, film, graded, hostile_run, made_run

from deskwork.cli.tables import rate_line
from deskwork.core.agent import Decision
from deskwork.core.outcome import Usage
from deskwork.reports.comparison import compare
from deskwork.reports.schema import CheckRow, EpisodeRow
from deskwork.reports.spreadsheet import as_csv
from deskwork.reports.statistics import interval, pass_at, sign_test
from deskwork.reports.summary import summarize
from deskwork.store.run_folder import RunFolder
from deskwork.viewer.report_file import report_file

FAULT = {"fault": "application: it died", "fault_owner": "application"}


def test_with_one_episode_a_task_the_interval_is_wilsons():
    assert interval([(1, 1)] * 8 + [(0, 1)] * 2) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert interval([(0, 1)] * 10) == pytest.approx((0, 0.2775), abs=1e-4)
    assert interval([]) is None


def test_more_seeds_with_the_same_results_do_not_narrow_the_interval():
    once = interval([(1, 1)] * 8 + [(0, 1)] * 2)
    assert interval([(50, 50)] * 8 + [(0, 50)] * 2) == pytest.approx(once)
    low, high = interval([(40, 50)] * 10)
    assert high - low < 0.08


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)).filter(any), min_size=1))
def test_the_interval_holds_the_rate(tasks):
    low, high = interval([(passed, passed + failed) for passed, failed in tasks])
    assert 0 <= low <= sum(passed for passed, _ in tasks) / sum(map(sum, tasks)) <= high <= 1


def test_the_sign_test_and_pass_at_k_give_the_textbook_values():
    assert [sign_test(0, 0), sign_test(5, 0), sign_test(2, 8)] == [1, 2 / 32, 112 / 1024]
    assert [pass_at(k, 2, 5) for k in (1, 2, 4)] == pytest.approx([0.4, 0.7, 1])


def test_rates_are_split_by_kind_of_task_with_errors_beside_them(tmp_path):
    dbt = "dbt/build-one-mart"
    paid = {"steps": 4, "usage": Usage(1, 1, 1, 0.5)}
    results = [(dbt, "passed", paid), (dbt, "failed"), (dbt, "error", FAULT), ("my/own", "passed")]
    found = summarize([made_run(tmp_path, results)])
    stages = [(g["name"], g["success_rate"], g["errors"]) for g in found["by"]["stage"]]
    assert stages == [("transformation", 0.5, 1), ("other", 1, 0)]
    assert [group["name"] for group in found["by"]["application"]] == ["dbt", "my"]
    assert found["by"]["length"][0]["name"].endswith("steps")
    assert (found["effort"]["steps"]["most"], found["effort"]["cost"]["total"]) == (4, 0.5)


def test_an_episode_has_every_key_that_its_type_declares(tmp_path):
    [episode] = summarize([hostile_run(tmp_path)])["episodes"]
    assert EpisodeRow.__required_keys__ <= episode.keys()
    assert CheckRow.__required_keys__ <= episode["checks"][0].keys()


def test_progress_guards_and_errors_are_counted_in_every_form(tmp_path):
    results = [("a/right", *graded()), ("a/part", *graded(goal=False))]
    results += [("a/harm", *graded(guard=False)), ("b/old", "passed"), ("b/down", "error", FAULT)]
    found = summarize([made_run(tmp_path / "run", [*results, ("b/web", "unscored")])])
    assert (found["success_rate"], found["success_rate_with_errors"]) == (2 / 4, 2 / 5)
    assert found["mean_progress"] == (1 + 0.25 + 0 + 1) / 4
    assert (found["guard_broken"], found["guarded"], found["guard_broken_rate"]) == (1, 3, 1 / 3)
    assert [group["guard_broken_rate"] for group in found["by"]["application"]] == [1 / 3, None]
    said = cli("report", "run", "--csv=r.csv", cwd=tmp_path).stdout
    assert "with every error as a failure: 2 of 5 (40%)" in said
    assert "Mean progress: 56%\nEpisodes that broke a guard: 1 of 3 (33%)" in said
    assert "failed (25% done)" in said
    assert "broke a guard: the source is unchanged" in said
    rows = [*csv.DictReader((tmp_path / "r.csv").read_text("utf-8-sig").splitlines())]
    assert [row["progress"] for row in rows] == ["1.0", "0.25", "0.0", "1.0", "", ""]
    assert [row["guard_broken"] for row in rows] == ["False", "False", "True", "", "", ""]


def test_routes_are_tallied_apart_and_an_unknown_one_is_not_taken_for_the_screen(tmp_path):
    def route(kind, shell):
        return {"code_used": bool(kind), "code_kind": kind, "shell_used": shell}

    results = [("keys", "failed", route("input", False)), ("code", "passed", route("more", True))]
    results += [("typed", "passed", route(None, True)), ("old", "passed", {"code_used": True})]
    found = summarize([made_run(tmp_path / "run", results)])
    parts = ("with_code", "with_input_code", "with_other_code", "with_shell", "without_shell")
    counts = [(found[part]["passed"], found[part]["failed"]) for part in parts]
    assert (counts, found["shell_used"]) == ([(2, 1), (0, 1), (1, 0), (2, 0), (0, 1)], 2)
    said = cli("report", "run", "--csv=r.csv", "--html=r.html", cwd=tmp_path).stdout
    assert "with a shell: 2 of 2" in said
    assert "with input-only code: 0 of 1" in said
    assert "with other code" in (tmp_path / "r.html").read_text()
    rows = csv.DictReader((tmp_path / "r.csv").read_text("utf-8-sig").splitlines())
    assert [row["shell_used"] for row in rows] == ["False", "True", "True", ""]


def test_an_error_is_no_failed_try_in_pass_at_k(tmp_path):
    plays = {"a": ("failed", "passed"), "b": ("failed", "error")}
    results = [
        (task, status, {"seed": 0, "repeat": repeat})
        for task, statuses in plays.items()
        for repeat, status in enumerate(statuses)
    ]
    assert summarize([made_run(tmp_path, results)])["pass_at_k"] == [
        {"k": 1, "rate": 0.25, "problems": 2, "left_out": 0},
        {"k": 2, "rate": 1, "problems": 1, "left_out": 1},
    ]


@pytest.mark.parametrize(("tasks", "beyond_noise"), [("abcdefgh", True), ("aaaabbbb", False)])
def test_each_task_has_one_vote_in_a_comparison(tmp_path, tasks, beyond_noise):
    before = made_run(tmp_path / "1", [(t, "failed") for t in tasks] + [("z", "passed")])
    after = made_run(tmp_path / "2", [(t, "passed") for t in tasks] + [("z", "error", FAULT)])
    found = compare(summarize([before]), summarize([after]))
    assert (len(found["mended"]), found["broke"], found["left_out"]) == (8, [], 2)
    assert found["beyond_noise"] is beyond_noise


def test_the_command_compares_two_runs_and_writes_both_files(tmp_path):
    made_run(tmp_path / "1", [("a", "passed"), ("b", "failed")])
    made_run(tmp_path / "2", [("a", "failed"), ("b", "failed")])
    found = cli_json("report", "1", "2", "--html=out/r.html", "--csv=r.csv", cwd=tmp_path)
    assert (found["success_rate"], len(found["episodes"])) == (0.25, 4)
    assert [each["task"] for each in found["comparison"]["broke"]] == ["a"]
    assert "could be noise" in (tmp_path / "out/r.html").read_text()
    assert len((tmp_path / "r.csv").read_text().splitlines()) == 5


def test_a_report_of_several_runs_leads_with_their_combined_figure(tmp_path):
    for name, status in [("1", "passed"), ("2", "failed"), ("3", "failed")]:
        made_run(tmp_path / name, [("a", status)])
    said = cli("report", "1", "2", "3", "--html=r.html", cwd=tmp_path).stdout
    assert said.startswith("All 3 runs together: 3 episodes by one agent\nSuccess: 1 of 3 (33%)")
    page = (tmp_path / "r.html").read_text()
    assert page.index("All 3 runs together") < page.index("33%") < page.index("<h1>1 ")


@pytest.mark.parametrize(
    ("most", "one", "line"),
    [("passed", "failed", "249 of 250 (99%)"), ("failed", "passed", "1 of 250 (1%)")],
)
def test_a_rate_is_not_rounded_to_all_or_none(tmp_path, most, one, line):
    run = made_run(tmp_path, [*[("a", most)] * 249, ("a", one)])
    assert rate_line(summarize([run])).startswith(line)


def test_unfinished_episodes_are_told_apart_from_errors(tmp_path):
    run = RunFolder.create(tmp_path / "run", "mine", {}, {}, sources={})
    run.plan_all((task, 0, 0) for task in ("going", "next", "cut-off"))
    going, _, cut_off = map(run.folder, run.planned())
    film(cut_off)
    run.close()
    for file in (run.path / "run.lock", cut_off.path / "steps.jsonl"):
        os.utime(file, (1, 1))  # That command was long ago.
    run = RunFolder.resume(run.path, {}, {}, {})
    film(going)
    found = summarize([run])
    assert [each["state"] for each in found["episodes"]] == ["running", "waiting", "waiting"]
    assert (found["errors"], found["unfinished"], found["fault_owners"]) == (3, 3, {"harness": 3})
    said = cli("report", "run", "--html=r.html", cwd=tmp_path).stdout
    assert "errors: 0, unfinished: 3" in said and "1 running, 2 waiting" in said
    assert "harness:" not in said and "error: harness" not in (tmp_path / "r.html").read_text()
    run.close()
    assert [summarize([run])[state] for state in ("running", "waiting", "stopped")] == [0, 0, 3]


def test_web_jobs_are_shown_and_paired_by_goal_and_address(tmp_path):
    def job(name, status, goal, address, version=None):
        run = made_run(tmp_path / name, [("web/job", status)])
        run.revise(task_versions={"web/job": version} if version else {})
        film(folder := run.folder(run.planned()[0]), words=address)
        folder.begin(goal)
        return summarize([run])

    first = job("1", "failed", "Buy tea", "http://shop/", "v1")
    others = [
        job("2", "passed", "Buy tea", "http://shop/"),
        job("3", "passed", "Buy tea", "http://shop/?session=7", "v1"),
        job("4", "passed", "Pay rent", "http://shop/"),
        job("5", "passed", "Buy tea", "http://market/"),
        job("6", "passed", "Buy tea", "http://shop/", "v2"),
    ]
    assert [compare(first, other)["pairs"] for other in others] == [1, 1, 0, 0, 0]
    said = cli("report", "4", "--html=r.html", "--csv=r.csv", cwd=tmp_path).stdout
    for text in (said, (tmp_path / "r.html").read_text(), (tmp_path / "r.csv").read_text()):
        assert "Pay rent" in text and "http://shop/" in text


def test_the_terminal_gets_text_alone_and_ends_by_naming_the_file(tmp_path):
    done = cli("report", hostile_run(tmp_path / "run").path, "--html", tmp_path / "r.html")
    assert "<script>" in done.stdout
    assert "\x1b" not in done.stdout
    assert done.stdout.splitlines()[-1] == f"Report: {tmp_path / 'r.html'}"


def test_the_page_shows_the_last_screen_of_an_episode_that_also_looked(tmp_path):
    run = made_run(tmp_path, [("a", "passed", {"steps": 1})])
    seen = film(folder := run.folder(run.planned()[0]), steps=0)
    folder.add_look(1, seen, 0)
    folder.add_step(2, Decision({"type": "done"}), screen(colour="black"), 0)
    page = report_file([(run, summarize([run]))], None).decode()
    [jpeg] = re.findall(r'data:image/jpeg;base64,([^"]+)', page)
    assert Image.open(io.BytesIO(base64.b64decode(jpeg))).getpixel((0, 0)) == (0, 0, 0)


def test_no_cell_is_a_formula(tmp_path):
    [episode] = summarize([hostile_run(tmp_path)])["episodes"]
    answers = [HOSTILE[:-1], "+1", " -1", "@a", "\t=1", "\n=1"]
    text = as_csv(episode | {"answer": answer} for answer in answers).decode("utf-8-sig")
    rows = [*csv.DictReader(io.StringIO(text))]
    assert [row["answer"] for row in rows] == [f"'{answer}" for answer in answers]
    assert rows[0]["task"].startswith("'=")
