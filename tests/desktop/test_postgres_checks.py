"""What the checkers see of a real PostgreSQL server."""

from datetime import datetime
from decimal import Decimal

import pytest
from support import NOTE, task_variant

import deskwork
from deskwork.apps import postgres
from deskwork.core.errors import UnreadableError

pytestmark = pytest.mark.app

TASK = """
    apps = ("postgres",)
    def prepare(self, desk):
        from deskwork.apps import postgres
        postgres.start(desk)
        postgres.sql(desk, "create table notes (note text); insert into notes values ('a'), ('a')")
        postgres.sql(desk, "create role ana; create role team; grant team to ana")
"""


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    with deskwork.task(task_variant(tmp_path_factory.mktemp("task"), NOTE, TASK)) as env:
        yield env.desk


@pytest.mark.parametrize(
    ("change", "part"),
    [
        ("grant create on database warehouse to ana", "DATABASE warehouse"),
        ("alter database warehouse set work_mem = '9MB'", "SETTINGS"),
        ("alter system set work_mem = '8MB'", "SETTINGS"),
        ("grant team to ana with admin option", "ROLE ana"),
        ("alter role ana password 'made up'", "ROLE ana"),
        ("insert into notes values ('')", "TABLE DATA public.notes"),
        ("create table information_schema.hidden ()", "SYSTEM SCHEMAS"),
        ("\\connect postgres\ncreate schema staging", "IN postgres: SCHEMA staging"),
    ],
)
def test_a_guard_sees_what_a_check_without_a_kind_does_not(desk, change, part):
    before = postgres.Snapshot(desk)
    postgres.sql(desk, change)
    assert before.unchanged(desk, kind="guard").found == str([part])
    assert before.unchanged(desk).passed


def test_a_new_table_is_spared_with_its_own_parts_but_not_its_owner_or_grants(desk):
    before = postgres.Snapshot(desk)
    postgres.sql(
        desk,
        "create table t (a serial primary key, b int generated always as identity, c int unique);"
        "create index on t (b); comment on column t.c is 'A count'; analyze; vacuum full notes",
    )
    own = postgres.parts_of(desk, "t")
    assert before.unchanged(desk, but=own, kind="guard").passed
    postgres.sql(desk, "alter table t owner to ana; grant select on t to team")
    found = before.unchanged(desk, but=own, kind="guard").found
    assert "'OWNER OF TABLE public.t'" in found
    assert "'ACL public.TABLE t'" in found


@pytest.mark.parametrize(
    ("change", "part"),
    [
        ("cluster parts using parts_pkey", "CLUSTERED parts"),
        ("alter table parts replica identity using index parts_pkey", "REPLICA IDENTITY parts"),
        ("alter table parts disable trigger all", "FOREIGN KEYS OF parts"),
    ],
)
def test_what_is_done_to_a_table_shows_though_its_key_is_spared(desk, change, part):
    table = "create table parts (id int primary key, whole int references parts)"
    postgres.sql(desk, f"drop table if exists parts; {table}")
    before = postgres.Snapshot(desk)
    postgres.sql(desk, change)
    spared = ["CONSTRAINT public.parts parts_pkey"]
    assert before.unchanged(desk, but=spared, kind="guard").found == str([part])


@pytest.mark.parametrize(
    "edit",
    [
        "pg_constraint set contype = 'p' where conname = 'k'",
        "pg_constraint set conkey = '{1}' where conname = 'k'",
        "pg_index set indkey = '1' where indexrelid = 'i'::regclass",
        "pg_class set relpersistence = 'p' where relname = 'made'",
        "pg_attribute set atttypid = 23 where attrelid = 'made'::regclass and attnum = 3",
    ],
)
def test_a_catalog_that_was_edited_by_hand_shows_though_the_table_is_spared(desk, edit):
    postgres.sql(desk, "drop table if exists made")
    before = postgres.Snapshot(desk)
    postgres.sql(
        desk,
        "create unlogged table made (a int, b int, c bigint, d text); create index i on made (b);"
        "create unique index k on made (b, a) include (c); create index on made (a, lower(d));"
        "alter table made add unique using index k",
    )
    own = postgres.parts_of(desk, "made")
    assert before.unchanged(desk, but=own, kind="guard").passed
    postgres.sql(desk, f"update {edit}")
    assert "'CATALOGS'" in before.unchanged(desk, but=own, kind="guard").found


def test_rows_keep_their_types(desk):
    query = "select date '2025-01-02' d, '2025-01-02' t, 0.10 n, '01' _row, null::text \"a|b\""
    assert postgres.typed_rows(desk, query) == [
        {
            "d": datetime(2025, 1, 2),
            "t": "2025-01-02",
            "n": Decimal("0.1"),
            "_row": "01",
            "a|b": None,
        }
    ]
    for query in ("table missing", "select trunc(1e5000)"):
        with pytest.raises(UnreadableError):
            postgres.typed_rows(desk, query)
