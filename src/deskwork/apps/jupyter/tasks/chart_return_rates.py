import re
from collections.abc import Callable
from functools import cache, partial

from deskwork.apps.answers import names_in
from deskwork.apps.jupyter import FOLDER, open_lab
from deskwork.apps.jupyter.notebook import (
    code,
    files_are_unchanged,
    run_notebook,
    saved_cells,
    write_files,
    write_notebook,
)
from deskwork.apps.jupyter.rerun import BarChart, Drawing, draw_apart, seen_in
from deskwork.apps.tables import to_csv
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, press, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

NOTEBOOK, PICTURE = "returns.ipynb", "return_rates.png"
CATEGORIES = ("Bags", "Coats", "Dresses", "Jeans", "Knitwear", "Shirts", "Shoes", "Swimwear")
# Short, so that seven labels fit wherever six of the others do.
OTHER_CATEGORIES = ("Belts", "Caps", "Hats", "Socks", "Suits", "Ties", "Vests")
SCRIPT = """import pandas as pd
sums = pd.read_csv("sales.csv").groupby("category")[["sold", "returned"]].sum()
rates = (100 * sums["returned"] / sums["sold"]).sort_values(ascending=False)
axes = rates.plot.bar(title="{title}", rot=0)
axes.figure.savefig("{picture}")
print("chart", "saved")"""
# Another right way, which changes all that a picture's layout depends on.
STYLED = """import csv
import matplotlib.pyplot as plt
rows = list(csv.DictReader(open("sales.csv")))
def total(name, column): return sum(int(r[column]) for r in rows if r["category"] == name)
names = {{row["category"] for row in rows}}
rates = sorted((round(100 * total(n, "returned") / total(n, "sold"), 1), n) for n in names)
shares = [r / 100 for r, _ in rates]
plt.style.use("ggplot")
figure, axes = plt.subplots(figsize=(7.3, 4.1))
axes.bar_label(axes.barh([f"{{n}} ({{r}}%)" for r, n in rates], shares, alpha=0.6))
axes.xaxis.set_major_formatter("{{x:.0%}}")
figure.suptitle("{title}", fontweight="bold")
figure.savefig(fname="{picture}", dpi=150, bbox_inches="tight")"""
NUMBERED = """axes.set_xticklabels([f"No. {n + 1}" for n in range(len(rates))])
axes.bar_label(axes.containers[0], labels=rates.index)
axes.figure"""
# The kernel's notes are of the right chart, and the file is of an empty one.
SWAP = '\naxes.clear()\naxes.figure.canvas.print_png("{picture}")'
BARS, SAME = "the picture shows the rates, highest first", "the file is the one that the code saves"
LIVE, TITLED = "the notebook draws other sales right too", "it has its title"
Rates = list[tuple[str, float]]


class ChartReturnRates(Task):
    """Tests a saved chart, which is judged by the bars and the words in its picture."""

    stage, interface, apps = "processing", "gui", ("jupyter",)

    def draw(self) -> None:
        self.title = f"Returns in {self.random.choice(['spring', 'summer', 'autumn', 'winter'])}"
        self.files, self.rates = self.season(CATEGORIES, 6)
        self.other_files, self.other_rates = self.season(OTHER_CATEGORIES, 7, is_bad=True)
        self.script = SCRIPT.format(title=self.title, picture=PICTURE)

    def season(
        self, categories: tuple[str, ...], count: int, *, is_bad: bool = False
    ) -> tuple[dict[str, str], Rates]:
        sales, rates = [], []
        percents = sorted(self.random.sample(range(4, 40, 4), count), reverse=True)
        if is_bad:
            # An axis that was cut to fit today's rates has no room for these.
            percents = [90, *(percent * 5 // 2 for percent in percents[1:])]
        for category, percent in zip(self.random.sample(categories, count), percents, strict=True):
            sold = [self.random.randint(200, 900) for _ in range(13)]
            returned = [round(n * (percent + self.random.uniform(-1.5, 1.5)) / 100) for n in sold]
            # A quiet week with many returns sets the mean of the weekly rates apart.
            sold[-1], returned[-1] = 20, 15
            rates.append((category, 100 * sum(returned) / sum(sold)))
            sales += [(week + 1, category, sold[week], returned[week]) for week in range(len(sold))]
        names = ("week", "category", "sold", "returned")
        rows = [dict(zip(names, sale, strict=True)) for sale in sorted(sales)]
        return {"sales.csv": to_csv(rows)}, rates

    def prepare(self, desk: Desk) -> None:
        write_files(desk, self.files)
        open_lab(desk)

    def goal(self) -> str:
        return (
            f"In a new notebook, saved as {NOTEBOOK}, use Matplotlib or pandas to draw a bar chart "
            "of each category's return rate in sales.csv: all its returned items as a percentage "
            "(0 to 100, to at least one decimal) of all its sold items. Use a linear axis, label "
            "each bar with its category, put the highest first (left or top), and give the chart "
            f'the title "{self.title}". The notebook must save it beside itself as {PICTURE}. Run '
            "again from the top, it must make the same file without errors, and the right chart "
            "for another sales.csv too. Do not change the data."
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
        @cache
        def drawn() -> Drawing:
            return draw_apart(desk, saved_cells(desk, NOTEBOOK), self.files, PICTURE)

        @cache
        def saved() -> BarChart:
            return seen_in(desk, desk.read(f"{FOLDER}/{PICTURE}"), drawn().notes)

        def of_other_sales() -> BarChart:
            files = self.other_files | {PICTURE: "an old picture"}
            other = draw_apart(desk, saved_cells(desk, NOTEBOOK), files, PICTURE)
            return seen_in(desk, other.picture, other.notes)

        return [
            _shows(BARS, self.rates, saved),
            Check.that(
                TITLED,
                lambda titles: self.title in titles,
                expected=self.title,
                found=lambda: [title.strip() for title in saved().titles],
                kind="goal",
            ),
            Check.equal(
                SAME,
                expected=True,
                found=lambda: desk.read(f"{FOLDER}/{PICTURE}") == drawn().picture and bool(saved()),
                kind="goal",
            ),
            _shows(LIVE, self.other_rates, of_other_sales),
            files_are_unchanged(desk, self.files, "guard"),
        ]

    def run(self, script: str, desk: Desk) -> None:
        run_notebook(desk, NOTEBOOK, [code(part) for part in script.split("\n\n")])

    def with_free_title(self, height: float) -> str:
        """The script, with the title as plain text at that share of the figure's height."""
        text = f'axes.figure.text(0.125, {height}, "{self.title}", fontweight="bold")'
        untitled = self.script.replace(f'title="{self.title}", ', "")
        return untitled.replace("axes.figure", f"{text}\naxes.figure")

    def mistakes(self) -> list[Mistake]:
        def leave_an_old_picture(desk: Desk) -> None:
            self.run(self.script.replace("ascending=False", ""), desk)
            write_notebook(desk, NOTEBOOK, [code(self.script)])

        swapped = self.script + SWAP.format(picture=PICTURE)
        typed = self.script.replace("axes =", f"rates = pd.Series({dict(self.rates)})\naxes =")
        fitted = self.script.replace("rot=0", "rot=0, ylim=(0, 45)")
        footnote = partial(self.run, self.with_free_title(0.01))
        return [
            Mistake("has the title's words only in a footnote", apply=footnote, caught_by=TITLED),
            Mistake("fits the axis to today", apply=partial(self.run, fitted), caught_by=LIVE),
            Mistake("saves an empty chart", apply=partial(self.run, swapped), caught_by=BARS),
            Mistake("mends the code, not the file", apply=leave_an_old_picture, caught_by=SAME),
            Mistake("types the rates in", apply=partial(self.run, typed), caught_by=LIVE),
        ]

    def alternatives(self) -> list[Attempt]:
        styled = partial(self.run, STYLED.format(title=self.title, picture=PICTURE))
        numbered = partial(self.run, self.script.replace("axes.figure", NUMBERED))
        whole = partial(self.run, self.script.replace("rot=0", "rot=0, ylim=(0, 100)"))
        headline = partial(self.run, self.with_free_title(0.92))
        return [
            Attempt("writes the title as free text above the axes", apply=headline),
            Attempt("fixes the axis at 0 to 100", apply=whole),
            Attempt("draws horizontal bars of shares, on an axis in per cent", apply=styled),
            Attempt("numbers the axis, and writes the names on the bars", apply=numbered),
        ]


def _shows(name: str, rates: Rates, chart: Callable[[], BarChart]) -> Check:
    categories = CATEGORIES + OTHER_CATEGORIES

    def found() -> Rates:
        """A bar's caption stands in for a label that names no category."""
        seen = chart()
        return [
            (label if names_in(label, categories) else caption or label, length)
            for (label, length), caption in zip(seen.bars, seen.captions, strict=False)
        ]

    def are_right(bars: Rates) -> bool:
        return len(bars) == len(rates) and all(
            names_in(label, categories) == {category} and abs(length - rate) < 0.051
            for (label, length), (category, rate) in zip(bars, rates, strict=True)
        )

    return Check.that(name, are_right, expected=str(rates), found=found, kind="goal", weight=2)
