"""Chores are recorded by `do` and replayed, in a real browser. The server says what happened."""

import csv
import json
import os
import subprocess
from pathlib import Path

import pytest
from agents.scripted_model import ModelServer, saying
from chores.office import ORDERS, Office
from safety.test_commands import at_terminal
from support import COMMAND, act, cli, cli_json

import deskwork

pytestmark = pytest.mark.browser

MOVED = {
    "<h1>": "<nav><a href=/new>News</a> <button>Searches</button></nav><p style=height:1500px><h1>",
    "<table>": "<table><tr><td>Tip<td>None</table><p style=height:900px>Results<table>",
}
# The button is made anew whenever it comes into sight, and again when its row has loaded.
LAZY = """<p style=height:2000px></p><ul><li id=row style=height:40px></ul><script>
let timer;
const draw = (state, words) => (row.innerHTML = `<button ${state}>Search</button> ${words}`);
new IntersectionObserver(([seen]) => {
  clearTimeout(timer);
  if (!seen.isIntersecting) return (row.innerHTML = "");
  draw("disabled", "loading");
  timer = setTimeout(draw, 700, "", "ready");
}).observe(row);
</script>"""
NOTE = """1. Type "{customer}" into the Customer field and press Enter.
2. Click "Edit" in the row "{order}". 3. Type "{note}" into the Note field. 4. Click "Store"."""


@pytest.fixture(scope="module")
def server():
    with Office() as office:
        yield office
        office.shutdown()


@pytest.fixture
def office(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    server.reset()
    return server


@pytest.fixture(scope="module")
def export(server, tmp_path_factory):
    server.reset()
    folder = tmp_path_factory.mktemp("export")
    options = ["--url", server.url, "--agent", f"{Path(__file__).with_name('clerk.py')}:Clerk"]
    options += ["--set=customer=Ada", "--save=export.json"]
    summary = cli_json("do", "Export the orders of {customer} {as CSV}.", *options, cwd=folder)
    assert rows_of(*summary["files"]) == orders_of("Ada")
    return Path(summary["chore"])


@pytest.fixture(scope="module")
def note(server, tmp_path_factory):
    server.reset()
    server.edits = {"<button>Store": "<p style=height:1200px></p><button>Store"}
    folder = tmp_path_factory.mktemp("note")
    options = ["--set=customer=Ada", "--set=order=0002", "--set=note=late", "--keep-approvals"]
    done = at_terminal(
        "y\n", "do", NOTE, "--url", server.url, *options, "--save=n.json", cwd=folder
    )
    assert server.posts == [("/orders/0002/note", "late")], done.stderr
    return folder / "n.json"


def rows_of(file):
    with Path(file).open(newline="") as lines:
        return [row[:3] for row in csv.reader(lines)]


def orders_of(customer):
    rows = [[n, c, total.replace("=", "'=")] for n, c, total in ORDERS if c == customer]
    return [["Number", "Customer", "Total"], *rows]


def test_a_chore_has_parameters_and_no_detours(export):
    chore = json.loads(export.read_text())
    assert (chore["format"], chore["parameters"]) == (1, {"customer": "Ada"})
    typing, search, save = (step["do"] for step in chore["steps"])
    assert (typing["text"], search["type"]) == ("{customer}", "click")
    assert (save["name"], save["next"]) == ("{customer}.csv", "Next")


def test_a_chore_holds_no_password_and_no_secret(office, monkeypatch):
    monkeypatch.setenv("KEY", "key-of-the-office")
    office.edits = {"name=customer": "type=password"}
    options = ["--agent", f"{Path(__file__).with_name('clerk.py')}:Porter", "--save=in.json"]
    options += ["--url", f"{office.url}/?k=key-of-the-office", "--secret=KEY", "--approve=never"]
    cli_json("do", "Enter open-sesame.", *options)
    chore = json.loads(Path("in.json").read_text())
    assert (chore["goal"], chore["url"]) == (
        "Enter {{secret:PASSWORD}}.",
        f"{office.url}/?k={{KEY}}",
    )
    assert chore["steps"][1]["do"]["text"] == "{{secret:PASSWORD}}"


def test_it_is_replayed_with_other_values_pages_and_layout(export, office):
    done = deskwork.replay(export, {"customer": "Cy"})
    assert (done.error, done.answer, rows_of(*done.files)) == (None, "3", orders_of("Cy"))
    office.edits = MOVED
    summary = cli_json("replay", export, "--set", "customer=Bo & Co")
    assert (summary["answer"], rows_of(*summary["files"])) == ("11", orders_of("Bo & Co"))


@pytest.mark.parametrize(
    ("edits", "step", "why"),
    [
        (
            {"<button>Search": "<button>Search</button><p style=height:2000px><button>Search"},
            2,
            "2 el",
        ),
        ({"action=/orders": "action=/help"}, 2, "the page is /help"),
        ({">Next<": ">Weiter<"}, 3, "further pages"),
    ],
)
def test_it_stops_rather_than_guess(export, office, edits, step, why):
    office.edits = edits
    done = deskwork.replay(export, patience=0)
    assert (done.step, done.files, done.picture.exists()) == (step, [], True)
    assert why in done.error


def test_it_waits_for_a_row_that_loads_once_it_is_in_sight(export, office):
    office.edits = {"<button>Search</button>": LAZY}
    done = deskwork.replay(export, {"customer": "Cy"}, patience=15)
    assert (done.error, done.answer) == (None, "3")


def test_a_changed_target_stops_it_unless_a_model_mends_it(export, office):
    office.edits, recorded = {">Search<": ">Look up<"}, export.read_text()
    stopped = cli("replay", export, "--patience=0")
    assert (stopped.returncode, "Step 2 of 3" in stopped.stdout) == (1, True)
    with ModelServer(saying("ELEMENT: C")) as model:
        summary = cli_json("replay", export, "--patience=0", *model.arguments)
    assert 'C. button "Look up"' in model.requests[0].text
    assert (len(model.requests), export.read_text()) == (1, recorded)
    assert rows_of(*summary["files"]) == orders_of("Ada")
    assert Path(summary["mended"]).read_text() == recorded.replace('"Search"', '"Look up"')


def test_a_kept_approval_covers_its_own_step_and_request_alone(note, office):
    values = {"customer": "Cy", "order": "0023", "note": "{order} é"}
    assert deskwork.replay(note, values, policy=deskwork.Policy(person=None)).ok
    assert office.posts == [("/orders/0023/note", "{order} é")]
    for edits in ({'/note"': '/cancel"'}, {"action=/orders>": "action=/orders/1/x method=post>"}):
        office.edits = edits
        done = deskwork.replay(note, values, policy=deskwork.Policy(person=None))
        assert "nobody is at a terminal" in done.error
    assert len(office.posts) == 1


def test_a_row_is_known_by_whole_cells_and_not_by_its_other_data(note, office):
    assert json.loads(note.read_text())["steps"][2]["target"]["row"] == ["{order}", "{customer}"]
    assert deskwork.replay(note, {"order": "0001"}, patience=0).ok  # Its total is no number.
    office.edits = {"<td>Ada<": "<td>Ada Lee<"}
    assert deskwork.replay(note, patience=0).step == 3
    assert office.posts == [("/orders/0001/note", "late")]


def test_a_missing_record_or_a_refusal_by_the_site_stops_it(note, office):
    assert deskwork.replay(note, {"order": "002"}, patience=0).step == 3
    office.edits = {"was saved": "was not saved"}
    done = deskwork.replay(note, patience=0)
    assert ("does not say 'saved'" in done.error, done.sent) == (True, ("POST /orders/0002/note",))


def test_save_writes_text_and_tables_and_nothing_outside_its_folder(office):
    with deskwork.browser(f"{office.url}/orders?customer=Ada") as env:
        assert "no folder" in env.step({"type": "save", "name": "../a.txt", "text": "x"}).error
        act(env, "save", name="a.txt", text="héllo")
        act(env, "save", name="b.csv")
        assert "Saved 4 rows" in act(env, "save", name="b.csv", next="Next").effect
        assert "holds a table" in env.step({"type": "save", "name": "b.csv", "text": "x"}).error
        text, table = env.downloads
        assert (text.read_text(), rows_of(table)) == ("héllo", orders_of("Ada"))


def test_a_page_that_fails_to_come_is_not_taken_for_the_end(office):
    office.edits = {">Next<": " onclick=\"fetch('/busy'); return false\">Next<"}
    with deskwork.browser(f"{office.url}/orders?customer=Ada") as env:
        error = env.step({"type": "save", "name": "a.csv", "next": "Next"}).error
    assert 'did not come. "a.csv" is not complete: it has 3 rows' in error


def test_a_model_reads_saves_and_answers_in_a_schema(office):
    Path("schema.json").write_text('{"properties": {"count": {"type": "integer"}}}')
    office.edits = {"</table>": "</table><p style=margin-top:2000px>Small print"}
    replies = ["ACTION: READ", "ACTION: SAVE ALL PAGES\nVALUE: `all.csv | Next`"]
    replies += [f'ACTION: TERMINATE\nVALUE: `{{"count": {count}}}`' for count in ('"seven"', 7)]
    with ModelServer(saying(*replies)) as model:
        options = ["--url", f"{office.url}/orders?customer=Ada", "--schema=schema.json"]
        summary = cli_json("do", "Export them.", *options, *model.arguments)
    assert (summary["answer"], rows_of(*summary["files"])) == ({"count": 7}, orders_of("Ada"))
    assert "Small print" in model.requests[1].data_after("What you have just read")
    assert "does not fit the schema" in model.requests[3].text


def test_a_login_is_kept_for_the_site(export, office):
    screen = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(screen, stdout=subprocess.PIPE, text=True) as display:
        try:
            env = os.environ | {"DISPLAY": f":{display.stdout.readline().strip()}"}
            pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            with subprocess.Popen(
                [*COMMAND, "login", f"{office.url}/enter"], env=env, **pipes
            ) as login:
                assert "Sign in" in login.stderr.readline()
                login.communicate("\n")
        finally:
            display.terminate()
    office.reset()
    assert deskwork.replay(export, {"customer": "Cy"}).ok
    assert set(office.cookies) == {"session=ada"}
    office.reset()
    cli_json("look", office.url)
    assert set(office.cookies) == {"session=ada"}


def test_a_job_that_was_cut_off_is_started_again_only_with_consent(office):
    Path("jobs.json").write_text(json.dumps([{"goal": '1. Click "Help".', "url": office.url}]))
    run = ["run", "web:jobs.json", "--out=run"]
    cli_json(*run)
    next(Path("run").glob("episodes/*/outcome.json")).unlink()
    office.reset()
    said = cli(*run).stderr
    assert "may already have sent" in said and "0 finished, 1 held back" in said
    assert office.cookies == []
    assert cli_json(*run, "--again")["episodes"][0]["ending"] == "done"
