"""Running notebooks again and judging their charts, in a sandbox with no screen."""

import pytest

from deskwork import UnreadableError
from deskwork.apps.jupyter.checks import false_outputs
from deskwork.apps.jupyter.notebook import code, run_notebook, saved_cells
from deskwork.apps.jupyter.rerun import draw_apart, redraw, run_apart, seen_in
from deskwork.core.options import EnvOptions
from deskwork.suites.selection import select_one

pytestmark = pytest.mark.app

CHART = """import matplotlib.pyplot as plt
plt.bar(["Coats", "Bags"], {lengths})
plt.title("{title}")
plt.savefig("chart.png")"""


@pytest.fixture(scope="module")
def desk():
    env = select_one("jupyter/chart-return-rates").open(0, EnvOptions())
    env.has_screen = False
    with env:
        env.start()
        yield env.desk


def test_a_second_run_finds_what_the_first_left_and_the_real_folder_is_spared(desk):
    desk.write("work/log.txt", "old")
    adding = code("print(open('n.txt').read(), file=open('/home/user/work/log.txt', 'a'))")
    runs = run_apart(desk, [adding], {"n.txt": "7"}, ["log.txt"], times=2)
    assert [run.file("log.txt") for run in runs] == [b"7\n", b"7\n7\n"]
    assert desk.read("work/log.txt") == b"old"


def test_an_error_in_a_cell_makes_the_run_unreadable(desk):
    with pytest.raises(UnreadableError, match="ZeroDivisionError"):
        run_apart(desk, [code("1 / 0")], {})


def test_outputs_must_be_those_of_a_run(desk):
    table = "import warnings\nimport pandas as pd\npd.read_csv('sales.csv').head(3)"
    sources = [table, "warnings.warn('old')\nprint(object())", "pd.DataFrame([7001])"]
    run_notebook(desk, "shown.ipynb", [*map(code, sources)])
    cells = [*saved_cells(desk, "shown.ipynb"), code("print(2 + 2)", "5"), code("print(1)")]
    cells[2].outputs[0]["data"]["text/html"] = "<b>7002</b>"
    assert false_outputs(desk, cells, {}) == [
        f"not the output of a run: {cell.source}" for cell in cells[2:]
    ]


def test_notes_count_only_where_the_picture_bears_them_out(desk):
    real = draw_apart(desk, [code(CHART.format(lengths=[30, 10], title="May"))], {}, "chart.png")
    chart = seen_in(desk, real.picture, real.notes)
    assert (chart.titles, chart.bars) == (["May"], [("Coats", 30), ("Bags", 10)])

    other, said = redraw(desk, [code(CHART.format(lengths=[12, 30], title="June"))], "chart.png")
    assert (said.titles, said.bars) == (["June"], [("Coats", 12), ("Bags", 30)])
    chart = seen_in(desk, other, real.notes)
    assert (chart.titles, chart.bars) == ([], [])
    with pytest.raises(UnreadableError, match="the picture cannot be read"):
        seen_in(desk, b"x", real.notes)
