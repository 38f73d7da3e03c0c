"""The files that users bring, and those that commands write for them."""

import json
import os
import resource
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import COMMAND, cli

from deskwork.apps.tables import to_csv
from deskwork.core.errors import UsageError
from deskwork.host.loading import read_text
from deskwork.screen.web import state
from deskwork.store.files import replaced, write
from deskwork.suites.web.task_list import WebTask, read_task_list


@pytest.mark.parametrize(
    "content",
    [
        b'[{"confirmed_task": "Find t\\u00e9, please", "website": "a.example", "task_id": 7}]',
        b'{"goal": "Find t\\u00e9, please", "url": "a.example", "id": "7"}\n',
        '\ufeffTask ID,Confirmed task,Website\r\n7,"Find té, please",a.example\r\n,,\r\n'.encode(),
        "sep=;\nMy list;;\n\nid;goal;url\n7;Find té, please;a.example\n".encode("cp1252"),
        "id\ttask\turl\tnotes\n7\tFind té, please\ta.example\n".encode("utf-16"),
    ],
)
def test_task_lists_as_people_save_them(tmp_path, content):
    (tmp_path / "tasks").write_bytes(content)
    assert read_task_list(tmp_path / "tasks") == [WebTask("7", "Find té, please", "a.example")]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("goal,url\nFind tea, please,a.example", "line 2 has more cells"),
        ("goal,url\nFind tea,a.example\n,b.example", "line 3 has no goal"),
        ('goal,url\n"Find tea,a.example\nMore,b.example', "line 2 opens"),
        ("id,goal,url\n1,a,a.example\n1,b,b.example", "repeats the id '1'"),
        ("what,where\na,b", "no row names the columns"),
        ('[{"goal": "a",', "not valid JSON"),
        ('["a"]', "task 1 should be an object"),
        ("[]", "holds no tasks"),
        ("PK\x03\x04\x00", "not a text file"),
    ],
)
def test_a_broken_task_list_names_the_place(tmp_path, text, said):
    (tmp_path / "tasks").write_text(text)
    with pytest.raises(UsageError, match=said):
        read_task_list(tmp_path / "tasks")


@given(st.lists(st.text('ab,;"\n é', min_size=1).map(lambda text: f"<{text}>"), min_size=1))
def test_any_goal_survives_csv(tmp_path_factory, goals):
    file = tmp_path_factory.getbasetemp() / "goals.csv"
    file.write_text(to_csv([{"goal": goal, "url": "a.example"} for goal in goals]))


def listed(folder, content):
    (folder / "tasks.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return [task.goal for task in read_task_list(folder / "tasks.csv")]


@pytest.mark.parametrize(
    ("goal", "encoding"),
    [
        ("Order a crème brûlée for €5", "cp1252"),
        ("Find today\u2019s offers under £20", "cp1252"),
        ("Find a kettle for £5", "cp1252"),
        ("Buscar el niño", "cp1252"),
        ("Find a naïve kettle", "cp1252"),
        ("città più", "cp1252"),
        ("Znajdź żółty czajnik", "cp1250"),
        ("Найти чайник", "cp1251"),
        ("Çaydanlık bul şimdi", "cp1254"),  # noqa: RUF001
        ("やかんを探す", "shift_jis"),
        ("查找水壶", "gbk"),
        ("주전자 찾기", "cp949"),
    ],
)
def test_a_code_page_is_read_and_named(tmp_path, caplog, goal, encoding):
    assert listed(tmp_path, f"goal;url\r\n{goal};a.example\r\n".encode(encoding)) == [goal]
    assert "save it as UTF-8" in caplog.text


@given(
    st.text(st.characters(categories=["L", "N", "P", "S", "Zs"])),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
)
def test_unicode_is_always_read_rightly(tmp_path_factory, text, encoding):
    (file := tmp_path_factory.getbasetemp() / "text").write_bytes(f"a {text}".encode(encoding))
    assert read_text(file) == f"a {text}"


def test_an_accent_far_down_a_file(tmp_path):
    (tmp_path / "text").write_bytes(("plain\n" * 100_000 + "café").encode())
    assert read_text(tmp_path / "text").endswith("café")


@pytest.mark.parametrize("goal", ["Find café", "Найти чайник", "查找水壶"])
def test_utf8_with_a_stray_byte_is_refused(tmp_path, goal):
    with pytest.raises(UsageError, match="UTF-8 mixed with"):
        listed(tmp_path, f"url,goal\na.example,{goal}\n".encode() + b"a.example,It\x92s hot\n")


@pytest.mark.parametrize(
    ("text", "goal"),
    [
        ("Task,Instruction,URL\n1,Find tea,a.example", "Find tea"),
        ("Task,Instruction,URL\nTask 1,Find tea,a.example", "Find tea"),
        ("Task,Instruction,URL\nFind 2 teas,Be quick,a.example", "Find 2 teas"),
        ("web_name,ques,web\nShop,Find tea,a.example", "Find tea"),
        ('goal,url\n"Find tea, hot" ,"a.example" \n', "Find tea, hot"),
        ('goal,url\nFind a 27" screen,a.example', 'Find a 27" screen'),
        ('"My" list\ngoal,url\nFind tea,a.example', "Find tea"),
    ],
)
def test_the_goal_is_found(tmp_path, text, goal):
    assert listed(tmp_path, text) == [goal]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('url,goal\na.example,A\na.example,"B\na.example,C\n', "line 3 opens a double quote"),
        ('url,goal\na.example,"A\na.example,"B"\n', "line 2 opens a double quote"),
        ('url,goal\na.example,"Blue" tea\n', "line 2 opens a double quote"),
        ("Task,What to do,URL\n1,Find tea,a.example", "line 2: the goal is only a number"),
    ],
)
def test_a_list_that_would_be_misread_is_refused(tmp_path, text, said):
    with pytest.raises(UsageError, match=said):
        listed(tmp_path, text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_saved_state_in_any_unicode(tmp_path, encoding):
    cookie = {"name": "user", "value": "Zoë", "domain": "a.example"}
    (tmp_path / "s").write_text(json.dumps({"cookies": [cookie]}, ensure_ascii=False), encoding)
    assert state.read(tmp_path / "s").cookies[0].value == "Zoë"


def test_other_json_is_no_saved_state():
    with pytest.raises(UsageError, match="neither cookies nor origins"):
        state.read({"name": "my-package"})


def test_a_refusal_holds_no_control_characters(tmp_path):
    (tmp_path / "l.json").write_text(
        json.dumps([{"id": "a\x1b[2J\x9b", "goal": "g", "url": "? ?"}])
    )
    said = cli("tasks", "web:l.json", cwd=tmp_path).stderr
    assert "[2J" in said and said.strip().isprintable()


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write(file := tmp_path / "report.html", b"old")
    with pytest.raises(KeyboardInterrupt), replaced(file) as partial:
        partial.write_bytes(b"half")
        raise KeyboardInterrupt
    assert (file.read_bytes(), [*tmp_path.iterdir()]) == (b"old", [file])


@pytest.mark.parametrize("option", ["--html", "--csv"])
def test_a_report_that_does_not_fit_leaves_the_earlier_one(tmp_path, pytestconfig, option):
    [run] = pytestconfig.rootpath.glob("tests/release/0.1.0/*/run.json")
    (file := tmp_path / "report").write_text("old")
    done = subprocess.run(
        [*COMMAND, "report", run.parent, "--quiet", option, file],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert "Cannot write" in done.stderr
    assert (file.read_text(), [*tmp_path.iterdir()]) == ("old", [file])


def test_a_link_a_mode_and_a_pipe_stay_what_they_are(tmp_path):
    (real := tmp_path / "real").touch(0o640)
    (link := tmp_path / "link").symlink_to(real)
    write(link, b"new")
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (
        True,
        b"new",
        0o640,
    )
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write(pipe, b"new")
        assert reader.read() == b"new"
