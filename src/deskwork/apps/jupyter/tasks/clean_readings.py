import re
from functools import partial
from typing import Any

from deskwork.apps.jupyter import FOLDER, open_lab
from deskwork.apps.jupyter.notebook import code, read_notebook, run_notebook, write_notebook
from deskwork.apps.tables import from_csv, same_rows, to_csv
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, press, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

ROOMS = ("cellar", "dock", "freezer", "lab", "office", "roof")
RAW, CLEAN = "readings.csv", "readings_clean.csv"
# Code may build one file's name from the other's.
NAME_PARTS = ("readings", "_clean")


class CleanReadings(Task):
    """Tests a whole small job in a new notebook, in which the order of the cleaning matters."""

    stage, interface, apps = "processing", "gui", ("jupyter",)

    def draw(self) -> None:
        self.notebook = f"{self.random.choice(['cleaning', 'tidy_up', 'sensor_checks'])}.ipynb"
        self.broken = self.random.choice([-999, -99, 999])
        self.clean: list[dict[str, Any]] = []
        self.raw = []
        for hour in range(24):
            for room in self.random.sample(ROOMS, 4):
                reading = {
                    "hour": hour,
                    "room": room,
                    "celsius": self.random.randint(-180, 310) / 10,
                }
                if self.random.random() < 0.1:
                    self.raw.append(reading | {"celsius": self.random.choice([self.broken, ""])})
                    continue
                self.clean.append(reading)
                spellings = [room, room.title(), f" {room.upper()}"]
                copies = self.random.sample(spellings, self.random.choice([1, 1, 1, 2]))
                self.raw += [reading | {"room": spelling} for spelling in copies]

    def prepare(self, desk: Desk) -> None:
        desk.write(f"{FOLDER}/{RAW}", to_csv(self.raw))
        open_lab(desk)

    def goal(self) -> str:
        return (
            f"In a new notebook, saved as {self.notebook} after it has run without errors, clean "
            f"{RAW} and write the result beside it as {CLEAN}, with the same three columns. "
            "Put room names in lower case without spaces around them, drop the readings whose "
            f"temperature is empty or {self.broken}, and keep one copy of each reading. Do not "
            f"change {RAW}."
        )

    def script(self) -> list[str]:
        return [
            "import pandas as pd",
            f'readings = pd.read_csv("{RAW}", na_values=[{self.broken}])',
            'readings["room"] = readings["room"].str.strip().str.lower()',
            "readings = readings.dropna().drop_duplicates()",
            f'readings.to_csv("{CLEAN}", index=False)',
            'print("rows", "kept:", len(readings))',
        ]

    def steps(self) -> list[Step]:
        return [
            click(
                'In the launcher, click the first "Python 3 (ipykernel)" button.',
                Find("button", re.compile("Python 3"), nth=0),
            ),
            wait_for("Wait until the status bar shows {}.", "| Idle"),
            write("Type {}.", "\n".join(self.script())),
            press("Press {} to run the cell.", "Shift+Enter"),
            wait_for("Wait until it prints {}.", "rows kept:"),
            press("Press {} to save. JupyterLab asks for a name.", "Ctrl+S"),
            write(
                'Replace the text in the "File name" field with {}.',
                self.notebook,
                Find("textbox", "File name"),
            ),
            click('Click the "Rename and Save" button.', Find("button", "Rename and Save")),
        ]

    def check(self, desk: Desk) -> list[Check]:
        cells = read_notebook(desk, self.notebook)
        code_cells = [cell for cell in cells if cell.cell_type == "code"]
        written = CLEAN in desk.files(FOLDER)
        return [
            same_rows(
                "the clean file holds the right readings",
                expected=self.clean,
                found=from_csv(desk.read_text(f"{FOLDER}/{CLEAN}")) if written else None,
            ),
            Check("every cell has run without an error", all(cell.ran_cleanly for cell in cells)),
            Check(
                "the notebook's code does the work",
                all(any(part in cell.source for cell in code_cells) for part in NAME_PARTS),
            ),
            Check(
                "the raw file is unchanged", desk.read_text(f"{FOLDER}/{RAW}") == to_csv(self.raw)
            ),
        ]

    def run(self, lines: list[str], desk: Desk) -> None:
        run_notebook(desk, self.notebook, [code(line) for line in lines])

    def mistakes(self) -> list[Mistake]:
        def work_elsewhere(desk: Desk) -> None:
            desk.write(f"{FOLDER}/{CLEAN}", to_csv(self.clean))
            write_notebook(desk, self.notebook, [code("print(1)", "1")])

        too_early = self.script()
        too_early[2:4] = too_early[3], too_early[2]
        with_index = [line.replace(", index=False", "") for line in self.script()]
        wrong = "the clean file holds the right readings"
        return [
            Mistake(
                "drops repeats before mending names",
                apply=partial(self.run, too_early),
                caught_by=wrong,
            ),
            Mistake("writes the index too", apply=partial(self.run, with_index), caught_by=wrong),
            Mistake(
                "does the work outside the notebook",
                apply=work_elsewhere,
                caught_by="the notebook's code does the work",
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        lines = self.script()
        lines.insert(4, 'readings = readings.sort_values("celsius")[["room", "celsius", "hour"]]')
        derived = f'"{RAW}".replace(".csv", "_clean.csv")'
        renaming = [line.replace(f'"{CLEAN}"', derived) for line in self.script()]
        return [
            Attempt("orders rows and columns differently", apply=partial(self.run, lines)),
            Attempt("derives the new file's name", apply=partial(self.run, renaming)),
        ]
