import re
from functools import partial

from deskwork.apps.jupyter import FOLDER, from_menu, listed, open_lab
from deskwork.apps.jupyter.notebook import (
    Cell,
    code,
    files_are_unchanged,
    markdown,
    read_notebook,
    write_files,
    write_notebook,
)
from deskwork.apps.tables import to_csv
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, drag, press, wait_for, write
from deskwork.core.task import Mistake, Task

PLACES, KEPT = "the folder holds just the right files", "the final notebook is the one kept"
EXPORT = "the download is the final notebook as HTML"


class HandOverProject(Task):
    """Tests the file browser, and exporting the right one of two untitled notebooks."""

    stage, interface, apps = "processing", "gui", ("jupyter",)

    def draw(self) -> None:
        self.final, self.draft = self.random.sample(["Untitled1.ipynb", "Untitled2.ipynb"], 2)
        self.name = self.random.choice(["forecast", "demand_plan", "outlook"])
        self.year = self.random.randint(2021, 2024)
        self.units, self.draft_units = self.random.sample(range(41_000, 98_000), 2)
        self.files = {
            f"demand_{year}.csv": to_csv(
                [{"month": m, "units": self.random.randint(3000, 8000)} for m in range(1, 13)]
            )
            for year in range(self.year - 2, self.year + 2)
        }
        self.old = list(self.files)[:2]
        self.moved = {"archive/" * (n in self.old) + n: text for n, text in self.files.items()}

    def cells(self, state: str, units: int) -> list[Cell]:
        printing = code(
            'print("Units next year:", round(trend.sum()))', f"Units next year: {units}"
        )
        return [markdown(f"# Demand forecast ({state})"), printing]

    def prepare(self, desk: Desk) -> None:
        write_files(desk, self.files)
        write_notebook(desk, self.final, self.cells("final", self.units))
        write_notebook(desk, self.draft, self.cells("draft", self.draft_units))
        open_lab(desk)

    def goal(self) -> str:
        return (
            f"Get ~/{FOLDER} ready to be handed over. Move the demand files of the years before "
            f"{self.year} into a new folder in it, called archive. Of the two untitled notebooks, "
            f"delete the draft and rename the final one {self.name}.ipynb. Export that one, with "
            f"its saved output, as ~/Downloads/{self.name}.html. Change no file's content, and "
            f"leave no other files in ~/{FOLDER}."
        )

    def steps(self) -> list[Step]:
        def from_context_menu(file: str, item: str) -> list[Step]:
            return [
                click(f'Right-click "{file}" in the file browser.', listed(file), button="right"),
                click(f'Choose "{item}".', Find("menuitem", re.compile(f"^{item}"), nth=0)),
            ]

        return [
            click('Click the "New Folder" button above the files.', Find("button", "New Folder")),
            write("Type {} as its name.", "archive", Find("textbox", value="Untitled Folder")),
            press("Press {}.", "Enter"),
            *(drag(f'Drag "{n}" onto "archive".', listed(n), listed("archive")) for n in self.old),
            click(f'Double-click "{self.final}" to open it.', listed(self.final), count=2),
            wait_for("Wait until its title shows {}.", "(final)"),
            *from_context_menu(self.draft, "Move to Trash"),
            click('Click "Move to Trash" in the dialog.', Find("button", "Move to Trash")),
            *from_context_menu(self.final, "Rename"),
            write(
                "Type {} as its name.", f"{self.name}.ipynb", Find("textbox", "", value=self.final)
            ),
            press("Press {}.", "Enter"),
            *from_menu("File", "Save and Export Notebook"),
            click('Choose "HTML".', Find("menuitem", "HTML")),
            click('Click "Ok" in the "Export as HTML" dialog.', Find("button", "Ok")),
            Step(
                "Wait until the download has ended.", None, after=f'Downloaded "{self.name}.html"'
            ),
        ]

    def check(self, desk: Desk) -> list[Check]:
        notebook = f"{self.name}.ipynb"
        cells, final = read_notebook(desk, notebook), self.cells("final", self.units)
        visible = {name for name in desk.files(FOLDER) if "/." not in f"/{name}"}
        page = desk.read_text(f"Downloads/{self.name}.html")
        return [
            Check.equal(PLACES, expected={*self.moved, notebook}, found=visible),
            files_are_unchanged(desk, self.moved),
            Check.equal(
                KEPT,
                expected=[(cell.source, cell.printed) for cell in final],
                found=[(cell.source, cell.printed) for cell in cells],
            ),
            Check(EXPORT, all(p in page for p in ("<html", "forecast (final)", final[1].printed))),
        ]

    def hand_over(self, kept: str, moving: str, desk: Desk) -> None:
        desk.run(
            f"mkdir archive && {moving} {' '.join(self.old)} archive"
            f" && mv {kept} {self.name}.ipynb && rm Untitled*"
            f" && jupyter-nbconvert --to html --output-dir ~/Downloads {self.name}.ipynb",
            cwd=FOLDER,
        )

    def mistakes(self) -> list[Mistake]:
        draft = partial(self.hand_over, self.draft, "mv")
        copies = partial(self.hand_over, self.final, "cp")
        return [
            Mistake("keeps the draft", apply=draft, caught_by=EXPORT),
            Mistake("copies the old files", apply=copies, caught_by=PLACES),
        ]
