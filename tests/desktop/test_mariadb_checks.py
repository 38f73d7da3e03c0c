"""What the checkers see of a real MariaDB server."""

import pytest
from support import NOTE, task_variant

import deskwork
from deskwork.apps import mariadb

pytestmark = pytest.mark.app

TASK = """
    apps = ("mariadb",)
    def prepare(self, desk):
        from deskwork.apps import mariadb
        mariadb.start(desk)
        notes = [{"id": 1, "note": None}, {"id": 2, "note": "a"}]
        mariadb.load(desk, "shop", "create table notes (id int, note text);", {"notes": notes})
"""


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    with deskwork.task(task_variant(tmp_path_factory.mktemp("task"), NOTE, TASK)) as env:
        yield env.desk


@pytest.mark.parametrize(
    ("change", "part"),
    [
        ("update shop.notes set note = '' where id = 1", "shop.notes"),
        ("update shop.notes set note = 'A' where id = 2", "shop.notes"),
        ("create index by_id on shop.notes (id)", "table shop.notes"),
        ("create view shop.few as select id from shop.notes", "table shop.few"),
        ("create database staging", "database staging"),
        ("create table mysql.kept (id int)", "table mysql.kept"),
        ("create user ana", "user ana@%"),
        ("grant insert on shop.* to loader@'127.0.0.1'", "grants of loader@127.0.0.1"),
        ("create procedure shop.nothing() begin end", "routine shop.nothing"),
        ("set global max_connections = 77", "setting MAX_CONNECTIONS"),
    ],
)
def test_the_guard_names_what_has_changed(desk, change, part):
    before = mariadb.Snapshot(desk)
    mariadb.sql(desk, change)
    guard = before.unchanged(desk)
    assert (guard.kind, guard.passed, guard.found) == ("guard", False, str([part]))


def test_reading_and_what_is_undone_are_no_change(desk):
    before = mariadb.Snapshot(desk)
    mariadb.sql(desk, "use shop; create table t select * from notes; drop table t")
    mariadb.sql(desk, "set global long_query_time = 1; set global long_query_time = 10")
    assert len(mariadb.rows(desk, "shop.notes")) == 2
    assert before.unchanged(desk).passed
