"""What Deskwork adds to the Snowflake emulator."""

import pytest

import deskwork
from deskwork.apps import snowflake
from deskwork.core.errors import Fault


@pytest.mark.app
def test_an_option_of_flatten_is_refused_unless_it_has_its_default_value():
    query = "select value from raw_orders, lateral flatten(input => payload:items, {})".format
    env = deskwork.task("snowflake/flatten-order-lines")
    env.has_screen = False
    with env:
        snowflake.sql(env.desk, query("outer => false, mode => 'BOTH'"))
        for option in ("outer => true", "recursive => true", "path => 'a'", "mode => 'object'"):
            with pytest.raises(Fault, match="FLATTEN lacks"):
                snowflake.sql(env.desk, query(option))


@pytest.mark.app
def test_the_load_history_can_be_read_but_not_written():
    history, behind = "information_schema.load_history", "_fs_information_schema._fs_load_history"
    env = deskwork.task("snowflake/load-through-stage")
    env.has_screen = False
    with env:
        reads = (f"create table loads as select * from {history}", f"describe table {history}")
        snowflake.sql(env.desk, *reads, f"insert into loads select * from {history}")
        for statement in (
            f"insert into {history} (file_name) values ('a.csv')",
            f"insert into {behind} select * from loads",
            f"insert into identifier('{behind}') select * from loads",
            f"update {history} set table_name = 'FOOTFALL'",
            f"create or replace table {behind} as select * from loads",
        ):
            with pytest.raises(Fault, match="read-only"):
                snowflake.sql(env.desk, statement)


@pytest.mark.app
def test_a_narrower_text_column_is_a_change_until_it_is_undone():
    made = "create or replace table members (member_id int, town {}, tier string)".format
    env = deskwork.task("snowflake/merge-member-changes")
    env.has_screen = False
    with env:
        before = snowflake.Account(env.desk)
        for statement, is_kept in [
            ("create or replace table members as select * from members", True),
            (made("varchar(8)"), False),
            (made("varchar"), True),
        ]:
            snowflake.sql(env.desk, statement)
            assert before.guard(env.desk, "rows members").passed == is_kept


@pytest.mark.app
def test_a_copys_query_gets_a_csv_files_fields_as_text_and_may_not_filter_them():
    copy = "copy into codes from (select $2, length($1) from @inbox {})".format
    env = deskwork.task("snowflake/load-through-stage")
    env.has_screen = False
    with env:
        env.desk.write("codes.csv", "125,1.50\n7,20\n")
        upload = "create stage inbox; put file:///home/user/codes.csv @inbox;"
        env.desk.run(["snow", "sql", "--stdin"], stdin=upload)
        snowflake.sql(env.desk, "create table codes (code string, digits int)")
        with pytest.raises(Fault, match="no other clause"):
            snowflake.sql(env.desk, copy("where $1 = '7'"))
        snowflake.sql(env.desk, copy(""))
        assert snowflake.typed_rows(env.desk, "select * from codes order by code") == [
            {"code": "1.50", "digits": 3},
            {"code": "20", "digits": 1},
        ]


@pytest.mark.app
def test_a_file_format_may_be_the_stages_own_and_be_named_in_any_way():
    env = deskwork.task("snowflake/load-through-stage")
    env.has_screen = False
    with env:
        env.desk.write("codes.csv", "code;town\nA;Cork\n")
        options = "type = csv skip_header = 1 field_delimiter = ';'"
        cases = [
            (f"file_format = ({options})", ""),
            ("file_format = headed", ""),
            ("file_format = (format_name = public.headed)", ""),
            ("file_format = (type = json)", "file_format = headed"),
            ("", "file_format = 'headed'"),
            ("", "file_format = (format_name = headed)"),
        ]
        script = [f"create file format headed {options};"]
        for number, (on_stage, on_copy) in enumerate(cases):
            script += [
                f"create stage s{number} {on_stage}; create stage if not exists s{number};",
                f"put file:///home/user/codes.csv @s{number}/april;",
                f"copy into codes from @public.s{number}/april {on_copy};",
            ]
        snowflake.sql(env.desk, "create table codes (code string, town string)")
        env.desk.run(["snow", "sql", "--stdin"], stdin="\n".join(script))
        loaded = snowflake.typed_rows(env.desk, "select * from codes")
        assert loaded == [{"code": "A", "town": "Cork"}] * len(cases)
