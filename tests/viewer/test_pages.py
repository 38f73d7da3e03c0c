"""The pages in a real browser."""

import json
import re
import threading
from contextlib import ExitStack
from functools import partial
from http.server import ThreadingHTTPServer
from pathlib import Path

import pytest
from agents.conftest import PAGES, QuietHandler
from agents.scripted_model import Do, Job, ModelServer
from offline.records import write_parquet
from playwright.sync_api import expect
from support import cli_json
from viewer.made_runs import film, graded, hostile_run, long_run, made_run

from deskwork.core.agent import Decision
from deskwork.core.outcome import Outcome, Usage
from deskwork.reports.leaderboard import leaderboard
from deskwork.reports.summary import summarize
from deskwork.runs.pool import Pool
from deskwork.store.run_folder import RunFolder
from deskwork.viewer.report_file import leaderboard_file, report_file
from deskwork.viewer.watch import watched

pytestmark = pytest.mark.browser


@pytest.fixture
def page(chromium, viewer):
    """Whatever a test does, no script may fail, and nothing may be asked of another place."""
    page, problems = chromium.new_page(), []
    own = (viewer.home, "data:", "file:")
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda asked: asked.url.startswith(own) or problems.append(asked.url))
    yield page
    page.close()
    assert not problems


def follow(page, *links):
    for name in links:
        page.get_by_role("link", name=name).first.click()
        page.wait_for_load_state()


def tasks_shown(page):
    return page.locator(".list tbody tr:visible .task")


def test_a_models_episode_is_stepped_through_by_keyboard_and_judged(page, viewer, tmp_path):
    job = Job(
        Do("type", "Reason", "Torn", role="textbox"),
        Do("click", "Refund", role="button", row="A-17"),
        Do("accept", after="Refund A-17?"),
        Do("done", value=r"Receipt (\w+)"),
    )
    site = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=PAGES))
    with site, ModelServer(job) as model:
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        url, out = f"http://127.0.0.1:{site.server_port}/orders.html", tmp_path / "runs/refund"
        (jobs := tmp_path / "jobs.json").write_text(json.dumps([{"goal": "Refund", "url": url}]))
        options = ["--agent=seeact", "--approve=never", "--out", out, *model.arguments]
        cli_json("run", f"web:{jobs}", *options)
        site.shutdown()
    page.goto(viewer.home)
    follow(page, "refund", "web/")
    expect(page.locator("#step")).to_contain_text("Step 1 of 4")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#step")).to_contain_text('the "Refund" button in the row "A-17"')

    # The action is drawn on the screen that it was chosen on, around the element that it names.
    [(folder, _)] = RunFolder.open(out).outcomes()
    lines = [*map(json.loads, (folder / "steps.jsonl").read_text().splitlines())]
    [box] = [e["box"] for e in lines[1]["elements"] if e["id"] == lines[2]["action"]["element"]]
    target = page.locator("#screen .target")
    assert [int(target.get_attribute(name)) for name in ("x", "y", "width", "height")] == box
    assert page.locator("#screen image").get_attribute("href").endswith("/001.jpg")

    expect(page.locator("#candidates li", has_text="chosen")).to_contain_text("Refund")
    page.locator("#call-1 summary").click()
    assert page.locator("#call-1 pre").first.text_content() in [r.system for r in model.requests]
    expect(page.locator("#call-1 .reply")).to_contain_text("I will click next.")
    expect(page.locator(".marks")).to_be_hidden()
    page.keyboard.press("m")
    expect(page.locator(".marks")).to_be_visible()
    page.keyboard.press("End")
    expect(page.locator("#step")).to_contain_text("The last screen")

    for word in ("Failed", "Passed"):
        page.get_by_label("Reason", exact=True).press_sequentially("up, ok")
        page.get_by_role("button", name=word).click()
        expect(page.locator("h1 .badge")).to_have_text(word.lower())
    page.go_back()
    expect(page.locator("h1 .badge")).to_have_text("passed")
    [(_, outcome)] = RunFolder.open(out).outcomes()
    assert (outcome.status, outcome.judged_by, outcome.judgement) == ("passed", "person", "up, ok")


def test_an_offline_step_shows_the_predicted_and_the_right_element(page, viewer, tmp_path):
    options = ["--agent=first_element:FirstElement", "--out", tmp_path / "runs/recorded"]
    cli_json("run", write_parquet(tmp_path), *options, cwd=Path(__file__).parent)
    page.goto(viewer.home)
    follow(page, "recorded", "mind2web/buy")
    expect(page.locator("#step dd")).to_contain_text(["node 110", "node 153", "wrong"])
    expect(page.locator("#screen .wrong .target")).to_have_attribute("x", "0")
    expect(page.locator("#screen .right")).to_have_attribute("x", "200")


def test_a_thousand_episodes_are_sorted_and_filtered(page, viewer, tmp_path):
    results = [
        (f"app{n % 10}/task-{n}", "passed" if n % 500 else "failed", {"seconds": n})
        for n in range(1000)
    ]
    made_run(tmp_path / "runs/large", results)
    page.goto(viewer.home)
    follow(page, "large")
    for _ in range(2):
        page.locator("thead").get_by_text("Time").press("Enter")
    expect(tasks_shown(page).first).to_have_text("app9/task-999")
    page.get_by_label("Status").select_option("failed")
    expect(tasks_shown(page)).to_have_text(["app0/task-500", "app0/task-0"])
    page.get_by_label("Search").fill("500  APP0")
    expect(tasks_shown(page)).to_have_text(["app0/task-500"])
    page.get_by_label("Application").select_option("app1")
    expect(page.locator("[data-count]")).to_have_text("0 of 1,000")


def test_an_episode_is_followed_while_it_goes(page, viewer, tmp_path):
    run = RunFolder.create(tmp_path / "runs/going", "mine", {"agent": "mine"}, {})
    seen = film(folder := run.plan("a/task", 0), steps=1)
    page.goto(viewer.home)
    expect(page.locator("#runs .badge")).to_have_text("live")
    follow(page, "going", "a/task")
    page.keyboard.press("End")
    expect(page.locator("#step")).to_contain_text("The latest screen")
    folder.add_step(2, Decision({"type": "done"}), seen, 1)
    folder.finish(Outcome(task="a/task", seed=0, status="passed", steps=2))
    expect(page.locator("h1 .badge")).to_have_text("passed")
    expect(page.locator("#strip a")).to_have_text(["1 click", "2 done", "End"])
    expect(page.locator("#strip [aria-current]")).to_have_text("End")


def test_a_live_table_gains_its_cost_column_and_shows_no_errors(page, viewer, tmp_path):
    run = RunFolder.create(tmp_path / "runs/going", "mine", {"agent": "mine"}, {})
    first, _ = (run.plan(task, 0) for task in ("a/first", "a/second"))
    film(first)
    page.goto(viewer.home)
    follow(page, "going")
    expect(page.locator(".list .badge")).to_have_text(["running", "waiting"])
    expect(page.locator(".tile", has_text="Errors").locator("strong")).to_have_text("0")
    first.finish(Outcome(task="a/first", seed=0, status="passed", usage=Usage(1, 1, 1, 2)))
    run.close()
    expect(page.locator(".list .badge")).to_have_text(["passed", "stopped"])
    page.locator(".list thead").get_by_text("Cost").click()
    expect(tasks_shown(page)).to_have_text(["a/second", "a/first"])


@pytest.mark.parametrize(("finishes", "words"), [(True, "has finished"), (False, "was stopped")])
def test_a_watched_run_outlasts_a_lost_request_and_ends_on_its_score(
    chromium, tmp_path, finishes, words
):
    run = RunFolder.create(tmp_path, "mine", {"agent": "mine"}, {})
    film(folder := run.plan("a/task", 0))
    watching = ExitStack()
    viewer = watching.enter_context(watched(run, Pool(1)))
    with watching, chromium.new_context() as tabs:
        wall, episode = tabs.new_page(), tabs.new_page()
        wall.route("**/watch/episodes", lambda asked: asked.abort(), times=1)
        wall.goto(viewer.url)
        expect(wall.locator("#others")).to_contain_text("not answering")
        expect(wall.locator("#others")).to_have_text("Starting…")
        address = wall.get_by_role("link", name="All episodes").evaluate("link => link.href")
        episode.goto(f"{address}/episodes/{folder.path.name}")
        episode.wait_for_load_state("networkidle")
        if finishes:
            folder.finish(Outcome(task="a/task", seed=0, status="passed", score=1))
        watching.close()
        expect(wall.locator("#over")).to_contain_text(words)
        expect(wall.locator("#over .lead strong")).to_have_text("100%" if finishes else "n/a")
        expect(episode.locator("h1 .badge")).to_have_text("passed" if finishes else "stopped")


def test_the_list_tells_a_job_that_was_not_done(page, viewer, tmp_path):
    for ending in ("done", "gave_up"):
        run = made_run(tmp_path / "runs" / ending, [("web/job", "unscored", {"ending": ending})])
        run.folder(run.planned()[0]).begin("Export the orders")
    page.goto(viewer.home)
    expect(page.locator("tr:has(a:text-is('done')) .job")).to_have_text("Export the orders")
    expect(page.locator(".job", has_text="Not done: gave up")).to_have_count(1)


def test_a_long_job_shows_what_was_missed_and_where_it_was_stated(page, viewer, tmp_path):
    long_run(tmp_path / "runs/long")
    page.goto(viewer.home)
    follow(page, "long", "hard/close")
    expect(page.locator(".check:visible .source")).to_have_text(
        [
            re.compile(r"the wiki\s+It is frozen\s+These words are in no screen's text"),
            re.compile(r"leave out Norway\s+It came after action 30.*\s+.* screen at step 41"),
            re.compile("“the second thought”, never happened"),
        ]
    )
    expect(page.locator(".hues span")).to_have_text(
        ["Gitea 175", "Mail 175", "Terminal 150", "Events 1"]
    )
    page.locator("#events a").click()
    expect(page.locator("#step")).to_contain_text("New mail from Ana")
    page.get_by_label("Search the steps").press_sequentially("norway mail")
    expect(page.locator(".stretches a")).to_have_count(1)
    with page.expect_response(re.compile("step=41")) as step:
        page.locator(".stretches a").click()
    assert len(step.value.body()) < 10_000, "a step is sent without the other 499"
    expect(page.locator("#step")).to_contain_text("Step 41 of 500")

    page.get_by_text("agent.log").click()
    page.locator("#result pre").press("End")
    assert "step=41" in page.url
    page.set_viewport_size({"width": 600, "height": 500})
    page.locator("#screen svg").click()
    assert page.locator("#screen svg").bounding_box()["width"] == 800
    page.keyboard.press("Escape")
    assert page.locator("#screen svg").bounding_box()["width"] < 600


def test_no_figure_is_out_of_sight_on_a_phone(page, tmp_path):
    results = [(f"app{n}/a-task-with-quite-a-long-name", *graded(goal=n)) for n in range(2)]
    run = made_run(tmp_path / "run", results, model="provider:a-model-with-a-long-name-2026")
    page.set_viewport_size({"width": 390, "height": 800})
    pages = report_file([(run, summarize([run]))], None), leaderboard_file(leaderboard([run]))
    for number, content in enumerate(pages):
        (file := tmp_path / f"{number}.html").write_bytes(content)
        page.goto(file.as_uri())
        edges = page.locator("td").evaluate_all(
            "all => all.map(c => c.getBoundingClientRect().right)"
        )
        assert 300 < max(edges) <= 390


def test_damage_is_shown_and_the_rest_still_opens(page, viewer, tmp_path):
    run = made_run(tmp_path / "runs/hurt", [("a/hurt", "passed"), ("a/whole", "passed")])
    film(folder := run.folder(run.planned()[0]), steps=3)
    (folder.path / "outcome.json").write_text("{")
    (folder.path / "000.jpg").write_text("no picture")
    lines = (folder.path / "steps.jsonl").read_text().splitlines(keepends=True)
    (folder.path / "steps.jsonl").write_text("".join([lines[0], "[]\n", *lines[2:], '{"cut']))
    (made_run(tmp_path / "runs/lost", []).path / "run.json").write_text("no")
    page.goto(viewer.home)
    expect(page.locator("tr", has_text="lost")).to_contain_text("run.json is damaged")
    follow(page, "hurt")
    expect(page.locator(".list .badge")).to_have_text(["damaged", "passed"])
    follow(page, "a/hurt")
    expect(page.locator("#heading .notice")).to_contain_text(["outcome.json", "line 2"])
    expect(page.locator("#screen")).to_contain_text("missing or damaged")
    page.locator("#strip a").nth(2).click()
    expect(page.locator("#screen .target")).to_be_visible()
    page.keyboard.press("p")
    expect(page.locator("#step")).to_contain_text("The last screen")


def test_a_damaged_plan_hides_no_episode(page, viewer, tmp_path):
    run = made_run(tmp_path / "runs/hurt", [("a/first", "failed"), ("a/second", "passed")])
    _, second = (run.path / "episodes.jsonl").read_text().splitlines(keepends=True)
    (run.path / "episodes.jsonl").write_text(f'{{"ta\n{second}[]\n')
    (run.path / "sittings.jsonl").write_text("no\n")
    page.goto(viewer.home)
    follow(page, "hurt")
    expect(tasks_shown(page)).to_have_text(["a/second", "a/first", "unknown"])
    expect(page.locator(".list .badge")).to_have_text(["passed", "failed", "damaged"])
    follow(page, "unknown")
    expect(page.locator("#heading")).to_contain_text("episodes.jsonl is damaged: line 3")


def test_two_runs_are_set_side_by_side(page, viewer, tmp_path):
    made_run(tmp_path / "runs/old", [("a/one", "failed")] * 30 + [("a/two", "passed")])
    new = made_run(tmp_path / "runs/new", [("a/one", "passed")] * 30 + [("a/two", "failed")])
    page.goto(viewer.home)
    for name in ("old", "new"):
        page.get_by_label(f"Compare {name}").check()
    page.get_by_role("button", name="Compare two").click()
    expect(page.get_by_label("Mended")).to_contain_text("a/one")
    expect(page.get_by_label("Broke")).to_contain_text("a/two")
    expect(page.locator(".finding")).to_contain_text("could be noise")
    page.get_by_label("Mended").evaluate("list => list.scrollTo(0, 200)")
    new.revise(config={"agent": "renamed"})
    expect(page.locator("#comparison")).to_contain_text("renamed")
    assert page.get_by_label("Mended").evaluate("list => list.scrollTop") == 200


def test_the_theme_is_kept_where_another_port_finds_it(page, viewer):
    page.goto(viewer.home)
    page.get_by_role("button", name="Light or dark").click()
    page.evaluate("localStorage.clear()")  # A new port has none of it.
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_progress_is_shown_with_the_goals_and_guards_behind_it(page, viewer, tmp_path):
    results = [("a/part", *graded(goal=False)), ("a/harm", *graded(guard=False))]
    made_run(tmp_path / "runs/graded", results)
    page.goto(viewer.home)
    follow(page, "graded")
    expect(page.locator(".tile", has_text="Progress")).to_contain_text("12%")
    expect(page.locator(".tile", has_text="Guard broken")).to_contain_text("1 of 2 episodes")
    follow(page, "a/part")
    expect(page.locator("#heading")).to_contain_text("progress: 25%")
    expect(page.locator("#result h2")).to_have_text(["Goals · 1 of 2 met", "Guards · 1 of 1 kept"])
    expect(page.locator(".check.failed")).to_contain_text("weight 3 of 4")


def test_markup_stays_text_and_the_report_stands_alone(page, viewer, tmp_path):
    run = hostile_run(tmp_path / "runs/hostile")
    (file := tmp_path / "report.html").write_bytes(report_file([(run, summarize([run]))], None))

    def assert_inert():
        expect(page.locator("main")).to_contain_text("<script>window.hit=1</script>")
        assert page.locator("body script, img[onerror]").count() == 0

    page.goto(viewer.home)
    for link in ("hostile", "window.hit"):
        assert_inert()
        follow(page, link)
    assert_inert()
    page.goto(file.as_uri())
    assert_inert()
    assert page.locator(".gallery img").evaluate("picture => picture.naturalWidth") == 800
    colour = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(colour)
    page.get_by_role("button", name="Light or dark").click()
    assert page.evaluate(colour) != light
