"""Making and reading workbooks, in a sandbox with no screen."""

import io
import zipfile
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SHEET

from deskwork import UnreadableError
from deskwork.apps.calc.saved import Saved
from deskwork.apps.calc.workbook import (
    Chart,
    Pivot,
    Series,
    Sheet,
    covers,
    parse_range,
    read_workbook,
    recalculated,
    save_with_calc,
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
        ({"Data": Sheet(cells=[["units", "free"], [1, 7]])}, True),
        ({"Data": Sheet(cells=[["units", "free"], [1]]), "Empty": Sheet()}, False),
        ({"Data": Sheet(cells=[["units", "free"], [True]])}, False),
        ({"Data": Sheet(cells=[["units", "free"]], formulas={"A2": "=1"})}, False),
        ({"Data": Sheet(cells=[["units", "free"], [1]], hidden_rows=[2])}, False),
        ({"Data": Sheet(cells=[["units", "free"], [1]]), "Notes": Sheet(cells=[["x"]])}, False),
    ],
    ids=["free cell", "empty sheet", "another type", "formula", "hidden row", "added sheet"],
)
def test_the_guard_compares_the_whole_workbook(desk, now, is_kept):
    write_workbook(desk, "guarded.xlsx", now)
    start = {"Data": Sheet(cells=[["units", "free"], [1]])}
    assert Saved(desk, "guarded.xlsx").keeps(start, {"Data": ["B2"]}).passed == is_kept


def edit(desk, path, line):
    script = f"""from openpyxl import load_workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.workbook.defined_name import DefinedName
book = load_workbook({path!r})
sheet = book.worksheets[-1]
name = DefinedName("units", attr_text="Data!$A$2")
{line}
book.save({path!r})"""
    desk.run(["/opt/openpyxl/bin/python", "-c", script])


@pytest.mark.parametrize(
    ("line", "is_kept"),
    [
        ("for cell in sheet['B']: cell.number_format = '#,##0.00_);(#,##0.00)'", True),
        ("sheet['B2'].number_format = '0%'", False),
        ("sheet['B2'].number_format = ';;;'", False),
        ("sheet['B2'].number_format = '0.00;0.00'", False),
        ("sheet['B2'].number_format = '#,##0,'", False),
        ("sheet['B2'].font = Font(color='FFFFFF')", False),
        ("sheet['A2'].number_format = '0.00'", False),
        ("sheet['A2'].font = Font(strike=True)", False),
        ("sheet['A2'].font = Font(name='Impact')", False),
        ("sheet['A2'].alignment = Alignment('center')", False),
        ("sheet['F9'].fill = PatternFill('solid', 'FFFF00')", False),
        ("sheet.column_dimensions['A'].width = 0.1", False),
        ("book.defined_names.add(name)", False),
        ("book.defined_names.add(name); sheet['B2'] = '=units'", True),
        ("book.calculation.calcMode = 'manual'", False),
    ],
)
def test_only_the_free_cells_may_look_different_and_they_show_their_values(desk, line, is_kept):
    start = {"Data": Sheet(cells=[["units", "price"], [3, -12.34]])}
    write_workbook(desk, "shown.xlsx", start)
    edit(desk, "shown.xlsx", line)
    assert Saved(desk, "shown.xlsx").keeps(start, {"Data": ["B2"]}).passed == is_kept


def test_a_chart_that_calc_saved_is_no_shape(desk):
    start = {"Data": Sheet(cells=[["units"], [1], [2]])}
    chart = Chart(kind="line", series=[Series(values="Data!A2:A3", name="Data!A1")], title="Units")
    save_with_calc(desk, "chart.xlsx", {"Data": Sheet(cells=start["Data"].cells, charts=[chart])})
    saved = Saved(desk, "chart.xlsx")
    assert saved.keeps(start, {"Data": ["charts"]}).passed
    assert [(c.kind, c.has_legend) for c in saved.book.sheet("Data").charts] == [("line", True)]


@pytest.mark.parametrize(("place", "is_shown"), [("nextTo", True), ("low", True), ("none", False)])
def test_an_x_axis_counts_only_with_its_labels(desk, place, is_shown):
    chart = Chart(kind="line", series=[Series(values="Data!A1:A2")])
    write_workbook(desk, "axis.xlsx", {"Data": Sheet(cells=[[1], [2]], charts=[chart])})
    changed, labels = io.BytesIO(), f'<tickLblPos val="{place}"/></catAx>'.encode()
    with (
        zipfile.ZipFile(io.BytesIO(desk.read("axis.xlsx"))) as old,
        zipfile.ZipFile(changed, "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</catAx>", labels))
    desk.write("axis.xlsx", changed.getvalue())
    assert read_workbook(desk, "axis.xlsx").sheet("Data").charts[0].has_x_axis == is_shown


def test_a_shape_is_a_change(desk):
    start = {"Data": Sheet(cells=[["units"]])}
    write_workbook(desk, "drawn.xlsx", start)
    file = io.BytesIO(desk.read("drawn.xlsx"))
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("xl/drawings/drawing1.xml", "<xdr:wsDr><xdr:sp></xdr:sp></xdr:wsDr>")
    desk.write("drawn.xlsx", file.getvalue())
    saved = Saved(desk, "drawn.xlsx")
    assert saved.changes(start, strict=True) == ["there is a picture or a shape"]
    assert saved.changes(start) == []


def test_what_calc_saves_by_itself_is_no_change_but_a_note_beside_a_pivot_table_is(desk):
    start = {"Data": Sheet.of([{"day": date(2024, 2, 29), "zone": "A", "by": "B", "cost": 1.5}])}
    pivot = Pivot(source="Data!A1:D2", rows=["zone"], columns=["by"], data=[("sum", "cost")])
    save_with_calc(desk, "pivot.xlsx", start | {"Sums": Sheet(pivots=[pivot])})
    assert Saved(desk, "pivot.xlsx").keeps(start, new_sheets_for="pivots").passed
    edit(desk, "pivot.xlsx", "sheet['H9'] = 'note'")
    changes = Saved(desk, "pivot.xlsx").changes(start, new_sheets_for="pivots")
    assert changes == ["Sums: row 9, column 8 holds 'note'"]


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
