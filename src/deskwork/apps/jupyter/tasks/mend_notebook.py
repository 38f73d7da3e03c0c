from collections import Counter
from functools import partial

from deskwork.apps.jupyter import FOLDER, from_menu, open_lab
from deskwork.apps.jupyter.notebook import (
    Cell,
    code,
    markdown,
    read_notebook,
    run_notebook,
    write_notebook,
)
from deskwork.apps.tables import to_csv
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, press, wait_for, write
from deskwork.core.task import Mistake, Task

NOTEBOOK = "depots.ipynb"
DEPOTS = ("Antwerp", "Bilbao", "Cork", "Gdansk", "Lyon", "Malmo", "Porto", "Turin")


class MendNotebook(Task):
    """Tests editing the one broken cell of a notebook, then running and saving it."""

    stage, interface, apps = "processing", "gui", ("jupyter",)

    def draw(self) -> None:
        self.column = self.random.choice(["gross_kg", "weight_kg", "shipped_kg", "load_kg"])
        depots = self.random.sample(DEPOTS, 5)
        self.weights: Counter[str] = Counter()
        self.shipments = []
        for number in range(1, self.random.randint(80, 120)):
            depot, weight = self.random.choice(depots), self.random.randint(20, 900)
            self.weights[depot] += weight
            parcels = self.random.randint(1, 40)
            self.shipments.append(
                {"id": number, "depot": depot, "parcels": parcels, self.column: weight}
            )

    def cells(self, column: str) -> list[Cell]:
        return [
            markdown("# Which depot ships the most?"),
            code(
                'import pandas as pd\n\nshipments = pd.read_csv("shipments.csv")\nshipments.head(3)'
            ),
            code(f'totals = shipments.groupby("depot")["{column}"].sum()'),
            code('print(f"Heaviest: {totals.idxmax()} with {totals.max()} kg")'),
        ]

    def finding(self) -> str:
        depot = max(sorted(self.weights), key=self.weights.__getitem__)
        return f"Heaviest: {depot} with {self.weights[depot]} kg"

    def prepare(self, desk: Desk) -> None:
        desk.write(f"{FOLDER}/shipments.csv", to_csv(self.shipments))
        write_notebook(desk, NOTEBOOK, self.cells("weight"))
        open_lab(desk, NOTEBOOK)

    def goal(self) -> str:
        return (
            f"{NOTEBOOK} no longer runs, because the weight column of shipments.csv was renamed. "
            "Put the new name into the cell that adds up the weights, run the whole notebook, and "
            "save it with its outputs. Leave the data and the other cells as they are."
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
        cells = read_notebook(desk, NOTEBOOK)
        others = [cell.source for cell in self.cells("") if "groupby" not in cell.source]
        return [
            Check("every cell has run without an error", all(cell.ran_cleanly for cell in cells)),
            Check(
                "the cell that adds up names the new column",
                any(self.column in c.source and "totals" in c.source for c in cells)
                and self.cells("weight")[2].source not in [cell.source for cell in cells],
            ),
            Check.equal(
                "the saved output names the heaviest depot",
                expected=[self.finding()],
                found=[cell.printed.strip() for cell in cells if cell.source == others[-1]],
            ),
            Check.equal(
                "the other cells are unchanged",
                expected=others,
                found=[cell.source for cell in cells if cell.source in others],
            ),
            Check(
                "the data is unchanged",
                desk.read_text(f"{FOLDER}/shipments.csv") == to_csv(self.shipments),
            ),
        ]

    def mistakes(self) -> list[Mistake]:
        def rename_in_the_data(desk: Desk) -> None:
            desk.write(
                f"{FOLDER}/shipments.csv", to_csv(self.shipments).replace(self.column, "weight")
            )
            run_notebook(desk, NOTEBOOK, self.cells("weight"))

        return [
            Mistake(
                "does not save",
                steps=self.steps()[:-1],
                caught_by="the saved output names the heaviest depot",
            ),
            Mistake(
                "adds up the wrong column",
                apply=partial(run_notebook, name=NOTEBOOK, cells=self.cells("parcels")),
                caught_by="the saved output names the heaviest depot",
            ),
            Mistake(
                "renames the data's column",
                apply=rename_in_the_data,
                caught_by="the data is unchanged",
            ),
        ]
