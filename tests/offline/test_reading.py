import json
import os
import threading
import tracemalloc
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from offline import records
from support import cli

import deskwork
from deskwork.core.errors import UsageError
from deskwork.core.options import EnvOptions
from deskwork.suites.mind2web.page import Page
from deskwork.suites.mind2web.records import Candidate
from deskwork.suites.selection import select


def screens(name):
    """For each task, its goal and what each step shows."""
    found = {}
    for entry in select([name]):
        with entry.open(0, EnvOptions()) as env:
            found[entry.id], seen = [env.instruction], env.observe()
            while not env.finished:
                found[entry.id].append((seen.text, seen.elements, seen.history))
                seen = env.step({"type": "done"})
    return found


def first_screen(folder, task):
    with deskwork.task(records.write_json(folder, [task])) as env:
        return env.observe()


def test_a_page_becomes_elements_in_document_order(tmp_path):
    seen = first_screen(tmp_path, records.tasks()[0])
    assert [str(element) for element in seen.elements] == [
        '[1] link "Home"',
        '[2] textbox "Search"',
        '[3] combobox "Size"',
        '[4] button "Go"',
        '[5] generic "Go"',
        '[6] button "Buy"',
    ]
    _, search, size, _, _, buy = seen.elements
    assert (search.value, search.box) == ("mint", (50, 50, 200, 30))
    assert (size.options, buy.context) == (("Small", "Extra large"), {"row": "Green tea Buy"})
    assert "Tea shop" in seen.text


def test_what_is_seen_does_not_depend_on_the_answer(tmp_path):
    task, looks = records.tasks()[1], []
    for target in [*records.NODES, None]:
        task["actions"] = [records.action("a", target, "TYPE", f"value {target}")]
        task["action_reprs"] = [f"[{target}] -> TYPE"]
        # One candidate is gone from the HTML, as happens in cleaning.
        task["actions"][0]["cleaned_html"] = records.HTML.replace('"153"', '"999"')
        looks.append(first_screen(tmp_path, task))
    assert all(look == looks[0] for look in looks)
    assert (len(looks[0].elements), looks[0].history) == (6, ())


def test_only_the_best_fifty_of_ranked_candidates_are_offered(tmp_path):
    task = records.tasks()[1]
    for rank, candidate in enumerate(task["actions"][0]["neg_candidates"], 48):
        candidate["rank"] = rank
    assert [e.name for e in first_screen(tmp_path, task).elements] == ["Home", "Search", "Buy"]


def test_every_form_of_the_data_reads_alike(tmp_path):
    expected = screens(records.write_json(tmp_path))
    assert [step[2] for step in expected["mind2web/lost"][1:]] == [(), ("[img]  Banner -> CLICK",)]
    rows = records.flattened(records.tasks(), records.picture("PNG"))
    (shards := tmp_path / "shards").mkdir()
    records.write_parquet(shards, rows[::-2], "a.parquet")
    records.write_parquet(shards, rows[::2], "b.parquet")
    assert screens(f"mind2web:{shards}") == expected
    lines = "\r\n".join(json.dumps(row | {"screenshot": None}) for row in rows)
    for encoding in ("utf-8-sig", "utf-16"):
        for text in (lines, " " + json.dumps(records.tasks())):
            (tmp_path / "rows.json").write_bytes(text.encode(encoding))
            assert screens(f"mind2web:{tmp_path / 'rows.json'}") == expected


def test_html_that_is_not_xml_is_read_too():
    html = '<p>Caf&eacute; <input backend_node_id="1" aria-label="Name" type=password value=x><br>'
    page = Page(html, [Candidate(backend_node_id="1")])
    assert page.text("") == 'Café\n[1] textbox "Name"'


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "neither Parquet nor JSON"),
        (b"[]", "holds no steps"),
        (b"PAR1 and no more", "not a whole Parquet file"),
        (json.dumps(records.tasks()).encode()[:-50], "after record 2"),
        (json.dumps(records.tasks() * 2).encode(), "record 4, action 1: step tea0 of task tea"),
        (json.dumps(records.tasks()).replace('"op"', '"o"').encode(), "operation.op: Field req"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_refused_before_anything_starts(command, tmp_path, content, cause):
    (tmp_path / "bad.json").write_bytes(content)
    assert cause in command("run", "mind2web:bad.json", "--agent=noop", status=2).err
    assert not (tmp_path / "runs").exists()


def test_a_slip_in_a_path_is_not_taken_for_a_hub_name(command):
    assert "no file or folder" in command("tasks", "mind2web:data/test.json", status=2).err


def test_a_broken_screenshot_is_a_fault_of_the_task(command, tmp_path):
    rows = records.flattened(records.tasks()[1:2], records.picture()[:-200])
    done = command("run", records.write_parquet(tmp_path, rows), "--agent=noop", "--json", status=1)
    assert (done.json["episodes"][0]["fault_owner"], done.json["offline"]) == ("task", None)


@pytest.mark.parametrize("is_parquet", [False, True])
def test_the_data_is_never_all_in_memory(tmp_path, is_parquet):
    task = records.tasks()[1]
    task["actions"][0]["cleaned_html"] += f"<!--{os.urandom(100_000).hex()}-->"
    many = [task | {"annotation_id": str(number)} for number in range(100)]
    select([records.write_parquet(tmp_path)])  # So that imports are not counted.
    if is_parquet:
        name = records.write_parquet(tmp_path, records.flattened(many))
    else:
        name = records.write_json(tmp_path, many)
    tracemalloc.start()
    try:
        entries = select([name])
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(entries) == 100
    assert peak < 5_000_000  # A quarter of the pages.


def test_a_split_is_fetched_by_its_hub_name(tmp_path):
    records.write_parquet(tmp_path)
    content, fetched = (tmp_path / "shop.parquet").read_bytes(), []
    files = [
        "README.md",
        "data/train-00000-of-00001.parquet",
        "data/test_task-00000-of-00001-9f.parquet",
    ]

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            listing = [{"type": "file", "path": name, "size": 1, "oid": "0"} for name in files]
            body = json.dumps(listing).encode() if "/tree/" in self.path else content
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", '"1"')
            self.send_header("X-Repo-Commit", "a" * 40)
            self.end_headers()
            return body

        def do_GET(self):
            fetched.append(self.path)
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        env = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path)}
        env |= {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "0"}
        whole = cli("tasks", "mind2web:shop/steps", env=env, cwd=tmp_path)
        split = cli("tasks", "mind2web:shop/steps:test_task", "--json", env=env, cwd=tmp_path)
        hub.shutdown()
    assert (whole.returncode, "It has test_task, train" in whole.stderr) == (2, True)
    assert len(json.loads(split.stdout)) == 3
    assert [path.rpartition("/main/")[2] for path in fetched if "/resolve/" in path] == files[2:]


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, len(records.HTML)), st.text("<>&\"'/=! -[]?ab\0\x0b", max_size=8), st.text())
def test_any_page_is_shown_or_refused(tmp_path, place, junk, box):
    task = records.tasks()[1]
    step = task["actions"][0]
    step["cleaned_html"] = records.HTML[:place] + junk + records.HTML[place:]
    step["pos_candidates"][0] |= {"attributes": {"bounding_box_rect": box}, "tag": junk}
    with suppress(UsageError):
        assert len(first_screen(tmp_path, task).elements) == len(records.NODES)
