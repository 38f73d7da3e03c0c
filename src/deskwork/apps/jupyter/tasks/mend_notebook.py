import re
from collections import Counter
from functools import partial

from deskwork.apps.jupyter import FOLDER, from_menu, open_lab
from deskwork.apps.jupyter.checks import false_outputs
from deskwork.apps.jupyter.notebook import (
    Cell,
    code,
    files_are_unchanged,
    markdown,
    run_notebook,
    saved_cells,
    write_notebook,
)
from deskwork.apps.jupyter.rerun import run_apart
from deskwork.apps.tables import Row, to_csv
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, press, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

NOTEBOOK = "depots.ipynb"
DEPOTS = ("Antwerp", "Bilbao", "Cork", "Gdansk", "Lyon", "Malmo", "Porto", "Turin")
# The place of the cell that adds up the weights.
ADDING = 2
MENDED, SAVED = "the mended cell works on other shipments", "the outputs of a whole run are saved"
OTHERS = "the other cells are unchanged"


class MendNotebook(Task):
    """Tests editing the one broken cell of a notebook, then running and saving it."""

    stage, interface, apps = "processing", "gui", ("jupyter",)

    def draw(self) -> None:
        self.column = self.random.choice(["gross_kg", "weight_kg", "shipped_kg", "load_kg"])
        self.shipments, self.weights = self.month()
        other, self.other_weights = self.month()
        # A vast weight, a tiny one and a correction all count towards the heaviest depot.
        depot = other[0]["depot"]
        for weight in (250_000, 1, -40):
            other.append({**other[0], "id": len(other) + 1, self.column: weight})
            self.other_weights[str(depot)] += weight
        # In another order, so that only the column's name finds it.
        self.other_shipments = [dict(reversed([*row.items()])) for row in other]

    def month(self) -> tuple[list[Row], Counter[str]]:
        depots = self.random.sample(DEPOTS, 5)
        weights: Counter[str] = Counter()
        shipments: list[Row] = []
        for number in range(1, self.random.randint(80, 120)):
            depot, weight = self.random.choice(depots), self.random.randint(20, 900)
            weights[depot] += weight
            parcels = self.random.randint(1, 40)
            shipments.append(
                {"id": number, "depot": depot, "parcels": parcels, self.column: weight}
            )
        return shipments, weights

    def cells(self, column: str) -> list[Cell]:
        return [
            markdown("# Which depot ships the most?"),
            code(
                'import pandas as pd\n\nshipments = pd.read_csv("shipments.csv")\nshipments.head(3)'
            ),
            code(f'totals = shipments.groupby("depot")["{column}"].sum()'),
            code('print(f"Heaviest: {totals.idxmax()} with {totals.max()} kg")'),
        ]

    def head(self) -> str:
        """The first rows as pandas shows them, but for the spacing."""
        rows = [(n, *row.values()) for n, row in enumerate(self.shipments[:3])]
        return "\n".join(" ".join(map(str, row)) for row in [self.shipments[0], *rows])

    def finding(self) -> str:
        return _finding(self.weights)

    def prepare(self, desk: Desk) -> None:
        desk.write(f"{FOLDER}/shipments.csv", to_csv(self.shipments))
        write_notebook(desk, NOTEBOOK, self.cells("weight"))
        open_lab(desk, NOTEBOOK)

    def goal(self) -> str:
        return (
            f"{NOTEBOOK} no longer runs, because the weight column of shipments.csv was renamed. "
            "Put the new name into the cell that adds up the weights, and save the notebook with "
            "the outputs of a whole run. Leave the data and the other cells as they are, and add "
            "no cell."
        )

    def steps(self) -> list[Step]:
        return [
            write(
                'Replace the code in the cell that holds "groupby" with {}.',
                self.cells(self.column)[2].source,
                Find("textbox", value="groupby"),
            ),
            *from_menu("Run", "Run All Cells"),
            wait_for(
                "Wait until the last cell prints a line with {}.", self.finding().split(" with")[0]
            ),
            press("Press {} to save the notebook.", "Ctrl+S"),
        ]

    def check(self, desk: Desk) -> list[Check]:
        def of_other_shipments() -> str:
            cells = saved_cells(desk, NOTEBOOK)
            if not any(self.column in re.sub("#.*", "", cell.source) for cell in cells):
                return f"no cell names {self.column}"
            files = {"shipments.csv": to_csv(self.other_shipments)}
            [run] = run_apart(desk, cells, files, alone=True)
            return "".join(cell.printed for cell in run.cells[-1:]).strip()

        def saved() -> str:
            cells = saved_cells(desk, NOTEBOOK)
            if unclean := [cell for cell in cells if not cell.ran_cleanly]:
                return unclean[0].error or f"not run: {unclean[0].source}"
            if "".join(cell.printed for cell in cells[:ADDING]).split() != self.head().split():
                return "the first rows are not shown"
            false = false_outputs(desk, cells, {"shipments.csv": to_csv(self.shipments)})
            return false[0] if false else cells[-1].printed.strip()

        other_finding = _finding(self.other_weights)
        return [
            Check.equal(
                MENDED, expected=other_finding, found=of_other_shipments, kind="goal", weight=2
            ),
            Check.equal(SAVED, expected=self.finding(), found=saved, kind="goal"),
            Check.equal(
                OTHERS,
                expected=_others(self.cells("")),
                found=lambda: _others(saved_cells(desk, NOTEBOOK)),
                kind="guard",
            ),
            files_are_unchanged(desk, {"shipments.csv": to_csv(self.shipments)}, "guard"),
        ]

    def run(self, adding: str, desk: Desk) -> None:
        cells = self.cells("")
        cells[ADDING] = code(adding)
        run_notebook(desk, NOTEBOOK, cells)

    def mistakes(self) -> list[Mistake]:
        def rename_in_the_data(desk: Desk) -> None:
            desk.write(
                f"{FOLDER}/shipments.csv", to_csv(self.shipments).replace(self.column, "weight")
            )
            run_notebook(desk, NOTEBOOK, self.cells("weight"))

        def type_the_outputs(desk: Desk) -> None:
            title, loading, adding, printing = self.cells("weight")
            broken = code(f"{adding.source}  # {self.column}", " ")
            typed = [
                code(loading.source, self.head()),
                broken,
                code(printing.source, self.finding()),
            ]
            write_notebook(desk, NOTEBOOK, [title, *typed])

        def mend_it_elsewhere(desk: Desk) -> None:
            desk.write(f"{FOLDER}/shim.py", f"def mend(rows): rows['weight'] = rows.{self.column}")
            broken = self.cells("weight")[ADDING].source
            self.run(f"import shim\nshim.mend(shipments)\n{broken}\n'{self.column}'", desk)

        unrun = partial(write_notebook, name=NOTEBOOK, cells=self.cells(self.column))
        totals = f'totals = pd.Series({dict(sorted(self.weights.items()))}, name="{self.column}")'
        return [
            Mistake("saves it without a run", apply=unrun, caught_by=SAVED),
            Mistake("types the outputs in", apply=type_the_outputs, caught_by=MENDED),
            Mistake("mends it in a module beside it", apply=mend_it_elsewhere, caught_by=MENDED),
            Mistake("types the totals in", apply=partial(self.run, totals), caught_by=MENDED),
            Mistake(
                "renames the data's column",
                apply=rename_in_the_data,
                caught_by="the data is unchanged",
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        other = f"totals = shipments.{self.column}.groupby(shipments.depot).agg('sum')"
        return [Attempt("adds up in another way", apply=partial(self.run, other))]


def _finding(weights: Counter[str]) -> str:
    depot = max(sorted(weights), key=weights.__getitem__)
    return f"Heaviest: {depot} with {weights[depot]} kg"


def _others(cells: list[Cell]) -> list[tuple[str, str]]:
    return [(cell.cell_type, cell.source) for n, cell in enumerate(cells) if n != ADDING]
