"""OpenRefine as a task and a checker meet it. The tests that need it share one server."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest
from support import eventually

import deskwork
from deskwork.apps import openrefine
from deskwork.apps.openrefine import CellError, Project, Workspace, operations, state
from deskwork.apps.openrefine.projects import id_of
from deskwork.apps.openrefine.server import FOLDER
from deskwork.core.errors import UnreadableError

LAST_MONTH = "receipts-february"
PRICES = Project("prices", [{"code": "01", "price": 1}, {"code": None, "price": 2.5}])


@pytest.fixture(scope="module")
def env():
    env = deskwork.task("openrefine/import-goods-receipts")
    env.has_screen = False
    with env:
        yield env


@pytest.mark.app
def test_what_was_laid_out_is_read_back_with_its_types(env):
    assert openrefine.read(env.desk).projects == [Project(LAST_MONTH, env.task.last_month)]


@pytest.mark.app
def test_a_new_server_finds_every_change_on_the_disk(env):
    desk = env.desk
    desk.write("codes.csv", "code,day\n007,2025-03-04\n,never\n")
    openrefine.upload(desk, "codes.csv", "codes", {"separator": ",", "guessCellValueTypes": False})
    dating = operations.transform("day", "value.toDate()") | {"onError": "store-error"}
    starring = {"op": "core/row-star", "engineConfig": dating["engineConfig"], "starred": True}
    openrefine.apply(desk, "codes", [starring, dating])
    openrefine.post(desk, "delete-project", project=id_of(LAST_MONTH))
    [codes] = openrefine.read(desk).projects
    assert codes.marks == [(0, "starred"), (1, "starred")]
    assert codes.rows[0] == {"code": "007", "day": datetime(2025, 3, 4, tzinfo=UTC)}
    assert codes.rows[1]["code"] is None and isinstance(codes.rows[1]["day"], CellError)

    saved = f"{FOLDER}/*.project/data.zip"
    unpack = f"for each in {saved}; do python -m zipfile -e $each /tmp/saved; done"
    eventually(lambda: "toDate" in desk.run(f"{unpack}; cat /tmp/saved/*", check=False).stdout)
    desk.run(["cp", "-r", FOLDER, "workspace"])
    with desk.trial("workspace") as trial:
        assert state.served(trial, "codes", []).projects == [codes]


def changed(*projects, but=()):
    return openrefine.unchanged(Workspace([PRICES]), Workspace(projects), but=but).found


@pytest.mark.parametrize(
    ("row", "column"),
    [
        ({"code": 1, "price": 1}, "code"),
        ({"code": "01", "price": "1"}, "price"),
        ({"code": "01", "price": True}, "price"),
    ],
)
def test_a_cell_of_another_type_is_a_change(row, column):
    assert changed(Project("prices", [row, PRICES.rows[1]])) == f"['prices/cells/{column}']"


@pytest.mark.parametrize(
    "change",
    [{"marks": [(1, "starred")]}, {"rows": [dict(reversed(row.items())) for row in PRICES.rows]}],
)
def test_marks_and_the_order_of_columns_count_unless_the_project_is_worked_on(change):
    assert changed(replace(PRICES, **change), but=["other/cells"]) == "['prices/layout']"
    assert changed(replace(PRICES, **change), but=["prices/cells/price"]) == "[]"


def test_a_new_project_is_a_change_whatever_its_name():
    assert changed(PRICES) == "[]"
    assert changed(PRICES, PRICES) == "['prices']"
    assert changed(PRICES, Project("prices/cells", []), but=["prices/cells"]) != "[]"


def test_two_projects_of_one_name_cannot_be_judged():
    with pytest.raises(UnreadableError, match="2 projects are named prices"):
        Workspace([PRICES, PRICES])["prices"]
