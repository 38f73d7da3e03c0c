"""`do` and `run web:`, which always work under a policy."""

import json
import os
import pty
import subprocess
from pathlib import Path

import pytest
from agents.scripted_model import Do, Job, ModelServer
from support import COMMAND, cli, cli_json

pytestmark = pytest.mark.browser

SEARCH = '1. Click "Sort by name". 2. Type "green tea" into the Search field. 3. Click "Go".'
PAY = '1. Click "Pay now".'


def steps_of(summary):
    lines = Path(summary["episodes"][0]["folder"], "steps.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def at_terminal(typed, *arguments, cwd):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed.encode())
    try:
        return subprocess.run(
            [*COMMAND, *arguments],
            stdin=terminal,
            capture_output=True,
            text=True,
            cwd=cwd,
            timeout=300,
        )
    finally:
        os.close(keyboard)
        os.close(terminal)


def test_do_follows_numbered_steps_without_a_model(shop, tmp_path):
    done = cli("do", SEARCH, "--url", shop.page, cwd=tmp_path)
    assert (shop.did, shop.queries[-1]) == (["sorted", "searched"], "q=green+tea")
    assert '1  Clicked [1] button "Sort by name"' in done.stderr
    assert done.stdout.startswith("Done.\n")
    assert str(tmp_path / "runs") in done.stdout


def test_do_says_how_to_configure_a_model(shop, tmp_path):
    done = cli("do", "Buy tea", "--url", shop.page, cwd=tmp_path)
    assert done.returncode == 2
    assert "--model" in done.stderr


def test_do_asks_for_what_is_missing(shop, tmp_path):
    assert "GOAL is missing" in cli("do", cwd=tmp_path).stderr
    done = at_terminal(f"{SEARCH}\n{shop.page}\n", "do", cwd=tmp_path)
    assert "At which address?" in done.stderr
    assert shop.did == ["sorted", "searched"]


def test_with_no_terminal_a_risky_step_is_refused_and_recorded(shop, tmp_path):
    summary = cli_json("do", PAY, "--url", shop.page, cwd=tmp_path)
    assert (summary["success_rate"], summary["episodes"][0]["status"]) == (None, "unscored")
    assert steps_of(summary)[1]["rulings"][0]["verdict"] == "refused"
    assert shop.did == []


@pytest.mark.parametrize(
    ("typed", "verdict"),
    [
        ("x\n\nyes but no\nn too dear\n", "rejected"),
        ("?\ny\n", "accepted"),
        ("t\ndone it\n", "taken over"),
        ("s\n", "stopped"),
        ("\x04", "stopped"),
    ],
)
def test_at_a_terminal_only_a_plain_yes_accepts(shop, tmp_path, typed, verdict):
    done = at_terminal(typed, "do", PAY, "--url", shop.page, "--json", cwd=tmp_path)
    assert steps_of(json.loads(done.stdout))[1]["rulings"][0]["verdict"] == verdict
    assert shop.did == ["paid"] * (verdict == "accepted")


def test_the_persons_note_reaches_the_model_as_part_of_its_task(shop, tmp_path):
    with ModelServer(Job(Do("click", "Pay now"), Do("done"), retries=False)) as model:
        options = ["--url", shop.page, "--grounding=local", *model.arguments]
        at_terminal("n only look\n", "do", "Buy tea.", *options, cwd=tmp_path)
    assert "Buy tea.\n\nThe user adds: only look" in model.requests[-1].text
    assert shop.did == []


def test_a_secret_is_in_no_output_and_no_stored_file(shop, tmp_path):
    goal = "1. Type {{secret:KEY}} into the Token field.\n2. Type `{{secret:KEY}}` into the Search "
    goal += "field and press Enter."
    options = ["--url", shop.page, "--secret=KEY", "--approve=never"]
    done = cli("do", goal, *options, cwd=tmp_path, env={"KEY": "hunter2hunter2"})
    assert shop.queries == ["q=hunter2hunter2"]
    stored = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert b"{{secret:KEY}}" in stored
    assert b"hunter2" not in (stored + (done.stdout + done.stderr).encode()).lower()


def test_a_start_that_redirects_elsewhere_says_how_to_allow_it(shop, other, tmp_path):
    done = cli("do", PAY, "--url", f"{shop.url}/bounce?to={other.url}/did/visited", cwd=tmp_path)
    assert (done.returncode, other.did) == (1, [])
    assert "--allow-host" in done.stdout


def test_options_come_from_a_toml_file_and_the_command_line_wins(shop, other, tmp_path):
    config = tmp_path / "options.toml"
    config.write_text(
        f'url = "{shop.page}"\napprove = "never"\nallow_host = "{other.host}"\njobs = 2'
    )
    cli_json("do", f'{PAY} 2. Click "Like".', "--config", config, cwd=tmp_path)
    cli_json("do", PAY, "--config", config, "--approve=risky", cwd=tmp_path)
    assert (shop.did, other.did) == (["paid"], ["framed"])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('aprove = "never"', "Nearest: approve"),
        ("approve = ", "not valid TOML"),
        ('approve = "sometimes"', "'always', 'risky' or 'never'"),
        ("max-steps = true", "cannot be True"),
        ("max-steps = 2.5", "--max-steps"),
        ('[model]\nname = "x"', "model cannot be"),
    ],
)
def test_a_bad_toml_file_is_refused(tmp_path, text, said):
    (tmp_path / "options.toml").write_text(text)
    done = cli("run", "demo", "--config=options.toml", cwd=tmp_path)
    assert done.returncode == 2
    assert said in done.stderr


def test_a_task_list_runs(shop, tmp_path):
    tasks = [{"confirmed_task": SEARCH, "website": shop.page, "task_id": "search"}]
    tasks.append({"confirmed_task": PAY, "website": shop.page, "task_id": "pay"})
    (tmp_path / "tasks.json").write_text(json.dumps(tasks))
    summary = cli_json("run", "web:tasks.json", cwd=tmp_path)
    assert [(e["status"], e["ending"]) for e in summary["episodes"]] == [
        ("unscored", "done"),
        ("unscored", "gave_up"),
    ]
    assert shop.did == ["sorted", "searched"]


def test_jobs_from_two_lists_are_never_dropped(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text(f"goal,url\n{name},a.example")
        (tmp_path / f"{name}.json").write_text(
            json.dumps([{"id": 1, "goal": name, "url": "a.example"}])
        )
    assert len(cli_json("tasks", "web:a.csv", "web:b.csv", "web:a.csv", cwd=tmp_path)) == 2
    assert "Two different tasks" in cli("tasks", "web:a.json", "web:b.json", cwd=tmp_path).stderr


def test_a_spend_limit_ends_the_job(shop, tmp_path):
    job = Job(*[Do("click", "Sort by name")] * 3)
    with ModelServer(job) as model:
        options = ["--url", shop.page, "--grounding=local", *model.arguments, "--max-cost=0.15"]
        assert "--prices" in cli("do", "Sort.", *options, cwd=tmp_path).stderr
        summary = cli_json("do", "Sort.", *options, "--prices", 1000, 0, cwd=tmp_path)
    assert (summary["episodes"][0]["ending"], shop.did) == ("cost_limit", ["sorted"] * 2)
    assert [step["usage"]["cost"] for step in steps_of(summary)[1:]] == [pytest.approx(0.1)] * 2
