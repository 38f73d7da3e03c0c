import json
import re
import subprocess
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from offline.records import tasks
from support import COMMAND
from viewer.made_runs import film, made_run

from deskwork import UsageError
from deskwork.core.options import EnvOptions, Limits
from deskwork.runs.driven import new_episode
from deskwork.runs.pool import Pool
from deskwork.store.run_folder import RunFolder
from deskwork.suites.selection import select_one
from deskwork.viewer.library import Library
from deskwork.viewer.server import Viewer
from deskwork.viewer.watch import watched


def ask(viewer_url, path=None, body=None, **headers):
    """The status and the body. The path is sent exactly as it is given."""
    address = urlsplit(viewer_url)
    connection = HTTPConnection(address.netloc, timeout=60)
    connection.request("POST" if body else "GET", path or address.path, body, headers)
    with connection.getresponse() as response:
        answer = response.status, response.read().decode(errors="replace")
    connection.close()
    return answer


def first_run(viewer):
    return re.search(r'href="([^"]+/runs/\w+)"', ask(viewer.home)[1])[1]


def test_it_wants_the_token_and_a_local_host_name(viewer, tmp_path):
    made_run(tmp_path / "runs/one", [("a", "passed")])
    run = first_run(viewer)
    assert ask(viewer.home, run)[0] == ask(viewer.home, run, Host="localhost:9")[0] == 200
    assert ask(viewer.home, run, Host="localhost.example")[0] == 403
    for path in ("/", "/static/style.css", "/x" + run[1:], run[run.index("/runs") :]):
        assert ask(viewer.home, path)[0] == 403


def test_a_run_can_be_saved_as_a_report_or_as_csv(viewer, tmp_path):
    made_run(tmp_path / "runs/one", [("a/task", "passed")])
    run = first_run(viewer)
    assert "a/task,0,0,mine," in ask(viewer.home, f"{run}/episodes.csv")[1]
    report = ask(viewer.home, f"{run}/report.html")[1]
    assert "a/task" in report
    assert run.split("/")[1] not in report, "a report that is shared must not hold the token"


def test_nothing_outside_the_run_is_served(viewer, tmp_path):
    (private := tmp_path / "private.txt").write_text("private words\n")
    made = made_run(tmp_path / "runs/one", [("a", "unscored")])
    film(folder := made.folder(made.planned()[0]))
    for name in ("001.jpg", "instruction.txt", "logs/agent.log"):
        (folder.path / name).unlink()
        (folder.path / name).symlink_to(private)
    run = first_run(viewer)
    episode = f"{run}/episodes/a--seed0"
    status, page = ask(viewer.home, episode)
    assert (status, "private words" in page) == (200, False)
    assert ask(viewer.home, f"{episode}/000.jpg")[0] == 200
    for path in (
        f"{episode}/001.jpg",
        f"{run}/episodes/..%2F..%2F..%2Fprivate.txt",
        f"{urlsplit(viewer.home).path}static/../server.py",
    ):
        assert ask(viewer.home, path)[0] == 404
    (folder.path / "verdicts.jsonl").symlink_to(tmp_path / "elsewhere")
    assert ask(viewer.home, f"{episode}/verdict", "verdict=passed")[0] == 404
    assert not (tmp_path / "elsewhere").exists()


def test_a_checker_cannot_be_overruled_and_a_bad_verdict_is_refused(viewer, tmp_path):
    made = made_run(tmp_path / "runs/one", [("a", "failed"), ("b", "unscored")])
    episodes = f"{first_run(viewer)}/episodes"
    assert ask(viewer.home, f"{episodes}/a--seed0/verdict", "verdict=passed")[0] == 409
    assert ask(viewer.home, f"{episodes}/b--seed0/verdict", "verdict=maybe")[0] == 400
    assert not [*made.path.rglob("verdicts.jsonl")]


def test_the_watch_page_is_told_of_the_picture_that_a_look_took(tmp_path):
    (file := tmp_path / "shop.json").write_text(json.dumps(tasks()[:1]))
    run = RunFolder.create(tmp_path / "run", "mine", {"agent": "mine"}, {})
    episode = new_episode(select_one(f"mind2web:{file}"), 0, run, EnvOptions(), Limits())
    (pool := Pool(1)).running.append(episode)
    with pool, watched(run, pool) as viewer:
        episode.start()
        episode.look()
        [shown] = json.loads(ask(f"{viewer.url}/episodes")[1])["shown"]
    assert shown["picture"] == "001.jpg"


def test_the_usual_folder_may_come_later_but_a_named_one_must_exist(tmp_path):
    library = Library([tmp_path / "runs"], may_come_later=True)
    assert library.everything() == ([], [])
    with pytest.raises(UsageError, match="not a folder"):
        Library([tmp_path / "runs"])
    made_run(tmp_path / "runs/one", [("a", "passed")])
    assert [run.name for run in library.everything()[0]] == ["one"]


def test_the_command_names_its_address_and_refuses_a_port_in_use(tmp_path):
    made_run(tmp_path / "runs/one", [("a/task", "passed")])
    command = [*COMMAND, "view", "--no-browser"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().split()[-1]
            assert urlsplit(url).hostname == "127.0.0.1"
            assert "a/task" in ask(url)[1]
            with pytest.raises(UsageError, match="Choose another"):
                Viewer(Library([tmp_path]), urlsplit(url).port)
        finally:
            process.terminate()


@pytest.mark.parametrize("flags", [[], ["--listen-all"]])
def test_it_leaves_its_one_address_only_when_told_and_keeps_its_guards(tmp_path, flags):
    command = [*COMMAND, "view", "--no-browser", *flags]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().split()[-1].replace("127.0.0.1", "127.0.0.2")
            if flags:
                assert ask(url, Host="localhost")[0] == 200
                assert ask(url)[0] == ask(url, "/", Host="localhost")[0] == 403
            else:
                with pytest.raises(ConnectionRefusedError):
                    ask(url)
        finally:
            process.terminate()
