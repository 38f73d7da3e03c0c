"""Making and reading workbooks, in a sandbox with no screen."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SHEET

from deskwork import UnreadableError
from deskwork.apps.calc.saved import Saved
from deskwork.apps.calc.workbook import (
    Sheet,
    covers,
    parse_range,
    read_workbook,
    recalculated,
    write_workbook,
)
from deskwork.core.options import EnvOptions
from deskwork.suites.desktop import tasks_in

pytestmark = pytest.mark.app


@pytest.fixture(scope="module")
def desk():
    env = tasks_in(SHEET)[0].open(0, EnvOptions())
    env.has_screen = False
    with env:
        env.start()
        yield env.desk


def test_values_come_back_with_their_types_and_text_is_no_formula(desk):
    rows = [{"day": date(2024, 2, 29), "zip": "02104", "note": "=1+1", "units": 3, "cost": 0.1}]
    write_workbook(desk, "new/types.xlsx", {"Ann's": Sheet.of(rows)})
    sheet = read_workbook(desk, "new/types.xlsx").sheet("Ann's")
    assert (sheet.rows, sheet.formulas) == (rows, {})
    assert sheet.holds("same", rows).passed
    assert not sheet.holds("text for a number", [rows[0] | {"units": "3"}]).passed
    assert not sheet.holds("a row too few", rows * 2).passed


def test_recalculating_changes_only_a_copy(desk):
    sheet = Sheet.of([{"units": 2, "twice": None}], formulas={"B2": "=2*A2"})
    write_workbook(desk, "live.xlsx", {"Data": sheet})
    before = desk.read("live.xlsx")
    book = recalculated(desk, "live.xlsx", {"Data": [{"units": 21}]})
    assert book.values("Data!$A$2:$B$2") == [21, 42]
    assert desk.read("live.xlsx") == before


def test_a_formula_that_a_script_wrote_is_worked_out(desk):
    sheet = Sheet.of([{"units": 2, "twice": None}], formulas={"B2": "=2*A2"})
    write_workbook(desk, "script.xlsx", {"Data": sheet})
    saved = Saved(desk, "script.xlsx")
    assert saved.holds("worked out", "Data", [{"twice": 4}], ["twice"]).passed
    assert not saved.holds("text for a number", "Data", [{"twice": "4"}], ["twice"]).passed


@pytest.mark.parametrize(
    ("now", "is_kept"),
    [
        ({"Data": Sheet(cells=[["units", "free"], [1, 7]]), "Empty": Sheet()}, True),
        ({"Data": Sheet(cells=[["units", "free"], [True]])}, False),
        ({"Data": Sheet(cells=[["units", "free"]], formulas={"A2": "=1"})}, False),
        ({"Data": Sheet(cells=[["units", "free"], [1]], hidden_rows=[2])}, False),
        ({"Data": Sheet(cells=[["units", "free"], [1]]), "Notes": Sheet(cells=[["x"]])}, False),
    ],
    ids=["free cell", "another type", "formula", "hidden row", "added sheet"],
)
def test_the_guard_compares_the_whole_workbook(desk, now, is_kept):
    write_workbook(desk, "guarded.xlsx", now)
    start = {"Data": Sheet(cells=[["units", "free"], [1]])}
    assert Saved(desk, "guarded.xlsx").keeps(start, {"Data": ["B2"]}).passed == is_kept


@pytest.mark.parametrize(("shown", "is_kept"), [("0.00", True), ("0%", False), (";;;", False)])
def test_a_format_counts_only_if_it_disguises_a_value(desk, shown, is_kept):
    start = {"Data": Sheet(cells=[["price"], [12.34]])}
    write_workbook(desk, "shown.xlsx", start)
    script = (
        "import openpyxl; book = openpyxl.load_workbook('shown.xlsx');"
        f"book.active['A2'].number_format = {shown!r}; book.save('shown.xlsx')"
    )
    desk.run(["/opt/openpyxl/bin/python", "-c", script])
    assert Saved(desk, "shown.xlsx").keeps(start).passed == is_kept


def test_a_missing_damaged_or_vast_workbook_is_unreadable(desk):
    desk.write("damaged.xlsx", "a,b\n")
    vast = Sheet(cells=[[None] * 999 + [1], *[[]] * 300, [1]])
    write_workbook(desk, "vast.xlsx", {"Data": vast})
    for name, why in [("missing", "No such file"), ("damaged", "zip"), ("vast", "200,000 cells")]:
        with pytest.raises(UnreadableError, match=why):
            read_workbook(desk, f"{name}.xlsx")


def test_ranges():
    assert parse_range("'My sheet'!$B$2:$AA$9") == ("My sheet", range(2, 10), range(2, 28))
    assert parse_range("C4") == ("", range(4, 5), range(3, 4))
    assert covers("A1 C:C", 90_000, 3)
    assert not covers("A1 C:C", 2, 1)


@settings(derandomize=True, deadline=None)
@given(st.text("AB0129$:!' ", max_size=12))
def test_any_text_gives_just_the_cells_of_its_range(text):
    places = [[(row, column) for column in (1, 2, 3)] for row in (1, 2, 3)]
    _, rows, columns = parse_range(text)
    expected = [(r, c) for line in places for r, c in line if r in rows and c in columns]
    assert [place for line in Sheet(cells=places).within(text) for place in line] == expected
