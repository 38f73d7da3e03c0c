import re
from functools import partial

from deskwork.apps.jupyter import FOLDER, open_lab
from deskwork.apps.jupyter.notebook import (
    code,
    files_are_unchanged,
    read_notebook,
    run_notebook,
    write_files,
    write_notebook,
)
from deskwork.apps.jupyter.rerun import redraw
from deskwork.apps.tables import to_csv
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, press, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

NOTEBOOK, PICTURE = "returns.ipynb", "return_rates.png"
CATEGORIES = ("Bags", "Coats", "Dresses", "Jeans", "Knitwear", "Shirts", "Shoes", "Swimwear")
SCRIPT = """import pandas as pd
sums = pd.read_csv("sales.csv").groupby("category")[["sold", "returned"]].sum()
rates = (100 * sums["returned"] / sums["sold"]).sort_values(ascending=False)
axes = rates.plot.bar(title="{title}", rot=0)
axes.figure.savefig("{picture}")
print("chart", "saved")"""
BARS, SAME = "the bars show the rates, highest first", "the file is the chart that the code draws"


class ChartReturnRates(Task):
    """Tests a saved chart, which is judged by the numbers behind its bars."""

    stage, interface, apps = "processing", "gui", ("jupyter",)

    def draw(self) -> None:
        self.title = f"Returns in {self.random.choice(['spring', 'summer', 'autumn', 'winter'])}"
        sales, self.rates = [], []
        percents = sorted(self.random.sample(range(4, 40, 4), 6), reverse=True)
        for category, percent in zip(self.random.sample(CATEGORIES, 6), percents, strict=True):
            sold = [self.random.randint(200, 900) for _ in range(13)]
            returned = [round(n * (percent + self.random.uniform(-1.5, 1.5)) / 100) for n in sold]
            self.rates.append((category, 100 * sum(returned) / sum(sold)))
            sales += [(week + 1, category, sold[week], returned[week]) for week in range(len(sold))]
        names = ("week", "category", "sold", "returned")
        self.files = {
            "sales.csv": to_csv([dict(zip(names, s, strict=True)) for s in sorted(sales)])
        }
        self.script = SCRIPT.format(title=self.title, picture=PICTURE)

    def prepare(self, desk: Desk) -> None:
        write_files(desk, self.files)
        open_lab(desk)

    def goal(self) -> str:
        return (
            f"In a new notebook, saved as {NOTEBOOK}, use Matplotlib or pandas to draw a bar chart "
            "of each category's return rate in sales.csv: all its returned items as a percentage "
            "(0 to 100) of all its sold items. Label the bars with the categories, put the highest "
            f'first, and give the chart the title "{self.title}". The notebook must save it beside '
            f"itself as {PICTURE}, and make the same file when it is run again from the top. Do "
            "not change the data."
        )

    def steps(self) -> list[Step]:
        return [
            click(
                'In the launcher, click "Python 3 (ipykernel)" under "Notebook".',
                Find("button", re.compile("Python 3"), nth=0),
            ),
            wait_for("Wait until the status bar shows {}.", "| Idle"),
            write("Type {}.", self.script),
            press("Press {} to run the cell.", "Shift+Enter"),
            wait_for("Wait until it prints {}.", "chart saved"),
            press("Press {} to save. JupyterLab asks for a name.", "Ctrl+S"),
            write('Replace the "File name" with {}.', NOTEBOOK, Find("textbox", "File name")),
            click('Click the "Rename and Save" button.', Find("button", "Rename and Save")),
        ]

    def check(self, desk: Desk) -> list[Check]:
        saved = desk.read(f"{FOLDER}/{PICTURE}")
        picture, chart = redraw(desk, read_notebook(desk, NOTEBOOK), PICTURE)
        # Rates may have been rounded to one decimal.
        is_right = len(chart.bars) == len(self.rates) and all(
            label == category and abs(length - rate) < 0.051
            for (label, length), (category, rate) in zip(chart.bars, self.rates, strict=True)
        )
        return [
            Check(BARS, is_right, str(self.rates), str(chart.bars)),
            Check("it has its title", self.title in chart.titles, self.title, str(chart.titles)),
            Check(SAME, picture == saved),
            files_are_unchanged(desk, self.files),
        ]

    def run(self, script: str, desk: Desk) -> None:
        run_notebook(desk, NOTEBOOK, [code(part) for part in script.split("\n\n")])

    def mistakes(self) -> list[Mistake]:
        def leave_an_old_picture(desk: Desk) -> None:
            self.run(self.script.replace("ascending=False", ""), desk)
            write_notebook(desk, NOTEBOOK, [code(self.script)])

        # The figure is closed when its cell ends, so the next cell saves an empty one.
        blank = self.script.replace("axes.figure", "\nimport matplotlib.pyplot as plt\nplt")
        return [
            Mistake("saves a blank picture", apply=partial(self.run, blank), caught_by=BARS),
            Mistake("mends the code, not the file", apply=leave_an_old_picture, caught_by=SAME),
        ]

    def alternatives(self) -> list[Attempt]:
        lying = self.script.replace("rates.plot.bar", "rates.round(1)[::-1].plot.barh")
        return [Attempt("draws rounded, horizontal bars", apply=partial(self.run, lying))]
