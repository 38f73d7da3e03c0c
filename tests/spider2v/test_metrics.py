"""Each metric through the real `score`, and so in its sandbox, on files that are made here."""

import io
import json
import random
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest
from PIL import Image, ImageDraw, ImageOps

from deskwork.core.errors import Fault
from deskwork.provision.catalog import all_apps
from deskwork.provision.pip import install
from deskwork.suites.spider2v import judge
from deskwork.suites.spider2v.judge import File, Score, score, unsupported

pytestmark = pytest.mark.app

PASSED = Score(1, None, None)


def value(func, result, expected, **options):
    return score(func, result, expected, options).value


def text(content):
    return File("a.txt", content if isinstance(content, bytes) else content.encode())


@pytest.fixture(scope="module")
def libraries():
    app = all_apps()["spider2v-metrics"]
    return install(app.name, app.pins)


def test_the_host_imports_no_library_of_the_metrics():
    code = f"import sys, {judge.__name__}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "openpyxl", "duckdb", "yaml"} & set(loaded)


def table_options(kind, **more):
    return {"rules": [{"type": kind, "sheet_idx0": 0, "sheet_idx1": "EI0", **more}]}


@pytest.mark.parametrize(
    ("func", "options", "named"),
    [
        ("compare_sql", {}, "compare_sql"),
        ("compare_csv", {"delimiter": ";"}, "delimiter"),
        ("check_local_database", {"db_type": "mysql"}, "mysql"),
        ("check_local_database", {"check_type": ["index"]}, "index"),
        ("compare_table", {}, "'rules' is missing"),
        ("compare_table", {"rules": [3]}, "malformed"),
        ("compare_table", table_options("freeze"), "freeze"),
        ("compare_table", table_options("chart", chart_props=["width"]), "width"),
        ("compare_table", table_options("sheet_data", sheet_idx1="Sheet1"), "Sheet1"),
    ],
)
def test_what_is_not_implemented_is_named(func, options, named):
    assert named in unsupported(func, options)
    with pytest.raises(Fault, match=named):
        score(func, "a", "a", options)


def test_include_and_exclude():
    rules = {"include": ["succeed"], "exclude": ["failed"]}
    assert score("check_include_exclude", "check succeed\n", rules, {}) == PASSED
    assert score("check_include_exclude", "Succeed, failed\n", rules, {}) == Score(
        0, "output with 'succeed' and without 'failed'", "Succeed, failed"
    )
    assert value("check_include_exclude", None, {"exclude": ["failed"]}) == 0


def test_exact_match_and_url_patterns():
    assert value("exact_match", "a.db\n", {"expected": "a.db\n"}) == 1
    assert value("exact_match", "a.db", {"expected": "a.db\n"}) == 0
    tab, rules = {"url": "http://localhost:1036/a.ipynb"}, {"expected": [":1036", r"a\.ipynb$"]}
    assert value("is_expected_url_pattern_match", tab, rules) == 1
    assert value("is_expected_url_pattern_match", {"url": "http://localhost:1036"}, rules) == 0


def test_csv_is_compared_as_lines():
    gold = text("a,b\n1,2\n")
    assert value("compare_csv", text(b"a,\xffb\r\n1,2"), gold) == 1
    assert score("compare_csv", text('a,b\n"1",2\n'), gold, {}) == Score(
        0, "a.txt, line 2 is '1,2'", "a.txt, line 2 is '\"1\",2'"
    )
    loose = {"strict": False, "ignore_case": True, "ignore_order": True}
    assert value("compare_csv", text(" 1,2\nA,B \n"), gold, **loose) == 1


def test_json_and_text():
    assert value("compare_json_file", text('{"b":2.0, "a":[1]}'), text('{"a":[1],"b":2}')) == 1
    assert value("compare_json_file", text("[2, 1]"), text("[1, 2]")) == 0
    spaced, gold = text(" A \n\tb\n"), text("a b")
    assert value("compare_text_file", spaced, gold, ignore_blanks=True, ignore_case=True) == 1
    assert value("compare_text_file", spaced, gold, ignore_blanks=True) == 0
    assert value("diff_text_file", text("a\nb\nc\nx\n"), text("a\nb\nc\nd\n")) == 0.75


def test_a_bad_result_scores_0_and_bad_gold_is_a_fault():
    assert "JSONDecodeError" in score("compare_json_file", text("{"), text("{}"), {}).found
    assert value("compare_json_file", text("[" * 100_000), text("{}")) == 0
    assert value("compare_json_file", text("{}"), None) == 0
    with pytest.raises(Fault, match="checker: compare_json_file: the gold cannot be read"):
        score("compare_json_file", None, text("{"), {})


def test_a_file_past_the_limit_scores_0(monkeypatch):
    monkeypatch.setattr(judge, "MAX_FILE_BYTES", 3)
    assert score("compare_csv", text("abcd"), text("abcd"), {}).found == "a.txt has 4"


def test_running_out_of_time_before_the_gold_is_read_is_a_fault(monkeypatch):
    monkeypatch.setattr(judge, "SECONDS", 0)
    with pytest.raises(Fault, match="reading the gold took over 0 s"):
        score("compare_table", None, text("a"), table_options("sheet_data"))


def test_yaml():
    file = text("models:\n- name: a\n  about: ''\n- name: b\n  about: Primary key\n  tests: [x]\n")
    b = ["models", ["name", "b"]]
    rules = [
        ["match", ["models", 0, "name"], "a"],
        ["in", [*b, "tests", 0], ["x", "y"]],
        ["contain", [*b, "about"], "key"],
        ["not_null", [*b, "about"], ""],
    ]
    assert value("check_yaml_file", file, rules) == 1
    assert value("check_yaml_file", file, [["not_null", ["models", 0, "about"], ""]]) == 0
    absent = [["match", ["models", ["name", "c"]], None]]
    assert score("check_yaml_file", file, absent, {}).found == "models.c is missing"


def test_hostile_yaml():
    rules = [["match", ["k30"], "a"]]
    assert value("check_yaml_file", text("k30: !!python/object/apply:str [a]"), rules) == 0
    nested = [f"k{n}: &k{n} [*k{n - 1}, *k{n - 1}, *k{n - 1}]" for n in range(1, 31)]
    scored = score("check_yaml_file", text("\n".join(["k0: &k0 a", *nested])), rules, {})
    assert scored.found.startswith("k30 is [[[")


def notebook(*cells, **metadata):
    return text(json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4}))


def code(source, *outputs, count=1):
    return {"cell_type": "code", "source": source, "outputs": outputs, "execution_count": count}


def stream(content, name="stdout"):
    return {"output_type": "stream", "name": name, "text": content}


def shown(plain, **more):
    return {"output_type": "display_data", "data": {"text/plain": plain, **more}}


def test_notebook_cells():
    gold = notebook(code("a\nb"))
    assert value("compare_notebook_cells", notebook(code(["a\n", "b"], stream("x"))), gold) == 1
    assert value("compare_notebook_cells", notebook(code("a\nc")), gold) == 0


def test_notebook_outputs():
    right = code("a", stream("1\n"), shown("<Figure>", **{"image/png": "AA"}))
    noisy = code(
        "another source",
        stream("Successfully installed x\n"),
        stream("a warning", "stderr"),
        stream(["1", "\n"]),
        shown(["<Figure>"], **{"image/png": "BB"}),
        {"output_type": "error", "ename": "KeyError"},
    )
    gold = notebook(right)
    assert value("compare_notebook_outputs", notebook(noisy), gold) == 1
    wrong = notebook(code("a", stream("2\n"), shown("<Figure>")))
    assert "cell 1, output 1" in score("compare_notebook_outputs", wrong, gold, {}).found
    trailing = score("compare_notebook_outputs", notebook(right, code("")), gold, {})
    assert (trailing.value, trailing.found) == (0, "a.txt, number of cells is 2")


def test_whole_notebooks_are_compared_as_far_as_the_shorter_goes():
    gold = notebook(code("a"), kernel="one")
    assert value("compare_ipynb_files", notebook(code("a"), kernel="two"), gold) == 1
    assert value("compare_ipynb_files", notebook(code("a", count=2)), gold) == 0
    assert value("compare_ipynb_files", text("{}"), gold) == 1


def test_execution_counts_stand_in_for_outputs():
    uncleared, run = code("a", stream("1"), count=None), code("b")
    assert value("are_jupyter_outputs_cleared", notebook(uncleared), {"expected": []}) == 1
    assert value("are_jupyter_outputs_cleared", notebook(run), {"expected": []}) == 0
    assert value("is_jupyter_cell_executed", notebook(run, uncleared), {"expected": [1]}) == 1
    assert value("is_jupyter_cell_executed", notebook(uncleared), {"expected": []}) == 0


def png(image):
    image.save(buffer := io.BytesIO(), "PNG")
    return File("a.png", buffer.getvalue())


def test_pictures():
    chart = Image.new("RGB", (120, 80), "white")
    ImageDraw.Draw(chart).rectangle((10, 50, 40, 75), "teal")
    gold, flipped = png(chart), png(ImageOps.flip(chart))
    assert value("compare_images", png(chart.resize((240, 160))), gold) == 1
    assert value("compare_images", flipped, gold) == 0
    assert value("compare_metabase_images", png(Image.new("RGB", (300, 99), "white")), gold) == 1
    assert value("compare_metabase_images", png(Image.new("RGB", (120, 80), "teal")), gold) == 0
    assert value("compare_jupyterlab_images", flipped, gold) == 1
    chart.putpixel((0, 0), (0, 0, 0))
    assert value("compare_jupyterlab_images", png(chart), gold) == 0


def sqlite(script):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(script)
        return File("a.sqlite", connection.serialize())


def test_each_level_of_a_database_check():
    gold = sqlite("CREATE TABLE t(a INT); INSERT INTO t VALUES (1), (2); CREATE VIEW v AS SELECT 1")
    junk = sqlite("CREATE TABLE t(junk); CREATE VIEW v AS SELECT 2")
    reordered = sqlite("CREATE TABLE t(a INT); INSERT INTO t VALUES (2), (1)")

    def check(result, **options):
        return score("check_local_database", result, gold, {"db_type": "sqlite3", **options})

    assert check(junk) == PASSED
    assert "table t, column 1" in check(junk, check_type=["table-schema"]).found
    assert check(reordered).expected == "the list of views is 'v'"
    assert check(reordered, check_type=["table-schema"]) == PASSED
    assert check(reordered, check_type=["table-schema-content"]).found == "table t, row 1 is (2,)"


@pytest.mark.parametrize(
    ("limit", "amount", "row", "said"),
    [
        ("SECONDS", 3, "count(*) FROM n", "3 s"),
        ("MEMORY_BYTES", 64 << 20, "length(group_concat(hex(zeroblob(500)))) FROM n", "of memory"),
    ],
)
def test_a_result_that_never_ends_scores_0(monkeypatch, limit, amount, row, said):
    monkeypatch.setattr(judge, limit, amount)
    endless = f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT {row}"
    result, gold = (sqlite(f"CREATE VIEW v AS {query}") for query in (endless, "SELECT 1"))
    options = {"db_type": "sqlite3", "check_type": ["view-schema-content"]}
    scored = score("check_local_database", result, gold, options)
    assert scored.value == 0
    assert scored.found.endswith(said)


def test_duckdb(libraries, tmp_path):
    table = "CREATE SCHEMA shop; CREATE TABLE shop.shop.t AS SELECT {} AS a;"
    view = "CREATE VIEW shop.shop.v AS SELECT count(*) AS a FROM {};"
    scripts = {
        "gold": table.format(1) + view.format("shop.shop.t"),
        "right": table.format(1) + view.format("range(1)") + "CREATE TABLE other(a INT)",
        "wrong": table.format(2) + view.format("read_text('/etc/passwd')"),
    }
    maker = "import duckdb, sys\nfor f, s in zip(*[iter(sys.argv[1:])] * 2): "
    maker += "duckdb.connect(f).execute(s).close()"
    arguments = [part for name, sql in scripts.items() for part in (f"shop.{name}.duckdb", sql)]
    subprocess.run([libraries / "bin/python", "-c", maker, *arguments], cwd=tmp_path, check=True)
    gold, right, wrong = (
        File("shop.duckdb", (tmp_path / f"shop.{name}.duckdb").read_bytes()) for name in scripts
    )

    def check(result, *levels, **options):
        options |= {"check_type": levels, "schema_name": "shop"}
        return score("check_local_database", result, gold, options)

    both = "table-schema-content", "view-schema-content"
    assert check(right, *both, table_targets=["t"]) == PASSED
    assert check(right, "table").found == "the list of tables is 'other, t'"
    assert check(wrong, "table-schema-content").found == "table t, row 1 is (2,)"
    # The view would give the right answer, if it could read files.
    assert "PermissionException" in check(wrong, "view-schema-content").found


@pytest.fixture(scope="module")
def xl(libraries):
    """openpyxl is pure Python, so the metrics' copy of it works here too."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "path", [*sys.path, str(next(libraries.glob("lib/*/site-packages")))])
        import openpyxl.chart
        import openpyxl.formatting.rule
        import openpyxl.pivot.cache
        import openpyxl.pivot.table

        yield openpyxl


@pytest.fixture
def sales(xl):
    def make():
        sheet = xl.Workbook().active
        for row in [("Day", "Shop", "Sold"), (1, "a", 1.5), (2, None, 7.25), (3, "b", 4)]:
            sheet.append(row)
        return sheet

    return make


def saved(sheet):
    sheet.parent.save(buffer := io.BytesIO())
    return File("a.xlsx", buffer.getvalue())


def compared(result, gold, kind, **more):
    return score("compare_table", saved(result), saved(gold), table_options(kind, **more))


def test_sheet_data(sales):
    result = sales()
    result["C2"] = 1.50004
    result["C3"].number_format = "0%"  # Formats and merges are not seen.
    result.merge_cells("B2:B3")
    assert compared(result, sales(), "sheet_data", sheet_idx0="RNSheet") == PASSED
    assert compared(result, sales(), "sheet_data", precision=5) == Score(
        0, "sheet_data: cell C2 is 1.5", "sheet_data: cell C2 is 1.50004"
    )
    assert compared(result, sales(), "sheet_data", sheet_idx0="RI1").found == "a.xlsx has none"


def test_charts(xl, sales):
    def charted(kind, last_row=4, direction="col", title="Sales"):
        sheet, chart = sales(), kind()
        chart.type, chart.title = direction, title
        chart.add_data(xl.chart.Reference(sheet, 3, 2, 3, last_row))
        chart.set_categories(xl.chart.Reference(sheet, 1, 2, 1, last_row))
        sheet.add_chart(chart)
        return sheet

    def check(result, **more):
        every = ["type", "title", "legend"]
        return compared(result, charted(xl.chart.BarChart), "chart", chart_props=every, **more)

    bars = charted(xl.chart.BarChart, direction="bar")
    cached = xl.chart.data_source.NumVal(0)
    vars(cached)["v"] = "12/6/14 17:46"  # As Calc writes a date.
    bars._charts[0].series[0].cat.numRef.numCache = xl.chart.data_source.NumData(pt=[cached])
    assert check(bars) == PASSED
    assert check(charted(xl.chart.LineChart)).found.endswith("type is 'lineChart'")
    assert check(charted(xl.chart.BarChart, title=None)).found.endswith("title is None")
    assert check(charted(xl.chart.BarChart, last_row=3)).found.endswith("is missing")
    assert check(sales(), sheet_idx0="RNNone", sheet_idx1="ENNone") == PASSED


def test_pivot_tables(xl, sales):
    table, cache = xl.pivot.table, xl.pivot.cache

    def pivoted(cells, shop, name="Total", subtotal="sum", hidden=None):
        items = [table.FieldItem(x=0), table.FieldItem(x=1, h=hidden)]
        items += [table.FieldItem(t="default")] * shop
        pivot = table.TableDefinition(
            name=name,
            cacheId=1,
            dataCaption="Values",
            location=table.Location("E1:F4", 1, 1, 1),
            pivotFields=[table.PivotField(items=items * (n == shop)) for n in range(shop + 2)],
            rowFields=[table.RowColField(shop)],
            dataFields=[table.DataField(name, shop + 1, subtotal)],
        )
        source = cache.CacheSource("worksheet", None, cache.WorksheetSource(cells, sheet="Sheet"))
        pivot.cache = cache.CacheDefinition(cacheSource=source)
        sheet = sales()
        sheet.add_pivot(pivot)
        return sheet

    def check(result):
        every = ["row_fields", "col_fields", "data_fields", "filter"]
        return compared(result, pivoted("A1:C4", 1), "pivot_table", pivot_props=every)

    assert check(pivoted("B1:C4", 0, name="Another")) == PASSED
    assert "data_fields" in check(pivoted("A1:C4", 1, subtotal="count")).found
    assert "filter" in check(pivoted("A1:C4", 1, hidden=True)).found
    assert check(pivoted("A1:C3", 1)).found.endswith("Sheet!B1:B4 is missing")


def test_a_fill_is_known_by_its_background_colour(xl, sales):
    def check(**colours):
        result = sales()
        result["A1"].fill = xl.styles.PatternFill("solid", **colours)
        return compared(result, sales(), "style", props=["bgcolor"])

    assert check(fgColor="FFFF0000") == PASSED
    assert check(bgColor="FFFF0000").found == "style, cell A1, bgcolor is 'FFFF0000'"


def test_conditional_formats(xl, sales):
    green, rules = xl.styles.Font(color="FF00FF00"), xl.formatting.rule

    def check(*added, cells="C2:C4"):
        result, gold = sales(), sales()
        gold["C3"].font = green
        gold["B3"].font = green  # It is empty.
        for rule in added:
            result.conditional_formatting.add(cells, rule)
        return compared(result, gold, "style", props=["font_color"])

    def where(formula, font=green):
        return rules.FormulaRule([formula], font=font)

    highest = "$C2=MAX($C$2:$C$4)"
    assert check(where(highest)) == PASSED
    lowest = check(where("C2=MIN($C$2:$C$4)"))
    assert lowest.found == "style, cell C2, font_color is 'FF00FF00'"
    # A spreadsheet would colour the whole row, but upstream tests each cell's own value.
    assert check(where(highest), cells="A2:C4") == PASSED
    # A spreadsheet would take the first of two formats, and upstream takes the last.
    red = xl.styles.Font(color="FFFF0000")
    assert check(where(highest, red), where(highest)) == PASSED
    assert check(where(highest), where(highest, red)).value == 0
    for right_but_refused in ("C2=MAX(C:C)", "C2=MAX(C$2:C$4)"):
        assert "fixed ranges" in check(where(right_but_refused)).found
    assert "cellIs" in check(rules.CellIsRule("greaterThan", ["7"], font=green)).found
    with pytest.raises(Fault, match="VLOOKUP is not implemented"):
        check(where("VLOOKUP(A2,$A$2:$C$4,3)>7"))


def test_formulas_agree_with_python(xl, sales):
    from deskwork.suites.spider2v.metrics.formulas import Formula

    def holds(formula):
        return Formula(f"IF(C2=7.25,{formula})", sheet).holds("C3")

    def arithmetic(depth):
        if not depth:
            return str(chance.randint(-9, 9))
        sum_ = arithmetic(depth - 1) + chance.choice("+-*") + arithmetic(depth - 1)
        return chance.choice([sum_, f"({sum_})"])

    sheet, chance = sales(), random.Random(0)
    for formula in (arithmetic(3) for _ in range(100)):
        assert holds(f"{formula}={eval(formula)}")
        assert not holds(f"{formula}>{eval(formula)}")
    assert holds('AND("a"="A",RANK(C2,Sheet!$C$1:$C$99)=1,ROUND(C2,1)=7.3,50%=2^-1,C2&"x"="7.25x")')
    assert not any(map(holds, ["1/0", "NO_SUCH(1)", "1+", '"text"']))


def test_check_cell(xl, sales):
    sheet = sales()
    sheet["C4"].font = xl.styles.Font(bold=True)
    sheet["C4"].fill = xl.styles.PatternFill("solid", "FFFF0000", "FF0000FF")

    def check(coordinate):
        wanted = {"value": 4.0, "font_bold": True, "bgcolor": "FF0000FF"}
        props = {name: {"method": "eq", "ref": ref} for name, ref in wanted.items()}
        rule = {"type": "check_cell", "sheet_idx": 0, "coordinate": coordinate, "props": props}
        return score("compare_table", saved(sheet), saved(sales()), {"rules": [rule]})

    assert check("C4") == PASSED
    assert check("C3").found == "check_cell: C3, value is 7.25"


def test_a_zip_bomb_scores_0(sales):
    buffer = io.BytesIO(saved(sales()).content)
    with (
        zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/padding.xml", "w") as member,
    ):
        for _ in range(257):
            member.write(bytes(1 << 20))
    bomb, options = File("a.xlsx", buffer.getvalue()), table_options("chart", chart_props=[])
    scored = score("compare_table", bomb, saved(sales()), options)
    assert scored.value == 0
    assert "unpacks to over" in scored.found
