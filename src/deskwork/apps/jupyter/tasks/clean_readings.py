import re
from functools import partial
from typing import Any

from deskwork.apps.jupyter import FOLDER, open_lab
from deskwork.apps.jupyter.checks import csv_holds, was_run, writes_again
from deskwork.apps.jupyter.notebook import (
    code,
    files_are_unchanged,
    run_notebook,
    write_files,
    write_notebook,
)
from deskwork.apps.tables import Row, to_csv
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, press, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

ROOMS = ("cellar", "dock", "freezer", "lab", "office", "roof")
MARKERS = (-999, -99, 999)
RAW, CLEAN = "readings.csv", "readings_clean.csv"
NUMBERS = ("hour", "celsius")
RIGHT, LIVE = "the clean file holds the right readings", "the notebook cleans other readings too"
WITHOUT_PANDAS = """import csv
from pathlib import Path
raw = Path.home() / "{folder}" / "{raw}"
kept = {{
    (row["room"].strip().lower(), float(row["celsius"]), row["hour"])
    for row in csv.DictReader(raw.open())
    if row["celsius"] and float(row["celsius"]) != {broken}
}}
with raw.with_stem(raw.stem + "_clean").open("w") as file:
    csv.writer(file).writerows([("room", "celsius", "hour"), *kept])"""


class CleanReadings(Task):
    """Tests a whole small job in a new notebook, in which the order of the cleaning matters."""

    stage, interface, apps = "processing", "gui", ("jupyter",)

    def draw(self) -> None:
        self.notebook = f"{self.random.choice(['cleaning', 'tidy_up', 'sensor_checks'])}.ipynb"
        self.broken = self.random.choice(MARKERS)
        self.raw, self.clean = self.day()
        self.other_raw, self.other_clean = self.day()
        # Another day has a new room, extreme readings, some near the broken value, and no order.
        for celsius in (self.broken - 0.25, self.broken + 0.25, 1450.5, 0.03, -196.5):
            reading = {"hour": 23, "room": "old kiln", "celsius": celsius}
            self.other_raw.append(reading | {"room": "Old Kiln "})
            self.other_clean.append(reading)
        self.random.shuffle(self.other_raw)
        # Only the value that the goal names is broken. The other usual markers are readings.
        alike = [reading | {"celsius": marker} for marker in MARKERS if marker != self.broken]
        self.other_raw += alike
        self.other_clean += alike

    def day(self) -> tuple[list[Row], list[Row]]:
        raw: list[Row] = []
        clean: list[Row] = []
        # The first hours have each case: no value, a broken one, zero, and alike readings.
        planted: list[Any] = ["", self.broken, 0.0, *[self.random.randint(1, 99) / 10] * 9]
        for hour in range(24):
            for room in self.random.sample(ROOMS, 4):
                celsius: Any = self.random.randint(-180, 310) / 10
                if self.random.random() < 0.1:
                    celsius = self.random.choice([self.broken, ""])
                spellings = [room, room.title(), f" {room.upper()}", f"{room} "]
                copies = self.random.sample(spellings, self.random.choice([1, 1, 1, 2]))
                if planted:
                    celsius, copies = planted.pop(), [*copies, spellings[len(planted) % 4]]
                reading = {"hour": hour, "room": room, "celsius": celsius}
                raw += [reading | {"room": spelling} for spelling in copies]
                if celsius not in ("", self.broken):
                    clean.append(reading)
        return raw, clean

    def prepare(self, desk: Desk) -> None:
        write_files(desk, {RAW: to_csv(self.raw)})
        open_lab(desk)

    def goal(self) -> str:
        return (
            f"In a new notebook, {self.notebook}, clean {RAW} and write the result beside it as "
            f"{CLEAN}, with the same three columns. "
            "Put room names in lower case without spaces around them, drop the readings whose "
            f"temperature is empty or {self.broken}, and keep one copy of each reading (the same "
            "hour, room and temperature). Run from the top, the notebook must do the same for "
            f"another day's {RAW} without errors, each time that it is run. Do not change the "
            "present one. The saved notebook must show each code cell as run, and no error."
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
        other = {RAW: to_csv(self.other_raw)}
        return [
            csv_holds(RIGHT, desk, CLEAN, self.clean, NUMBERS),
            was_run(desk, self.notebook, CLEAN),
            writes_again(LIVE, desk, self.notebook, other, CLEAN, self.other_clean, NUMBERS),
            files_are_unchanged(desk, {RAW: to_csv(self.raw)}, "guard"),
        ]

    def run(self, lines: list[str], desk: Desk) -> None:
        run_notebook(desk, self.notebook, [code(line) for line in lines])

    def mistakes(self) -> list[Mistake]:
        def work_elsewhere(desk: Desk) -> None:
            desk.write(f"{FOLDER}/{CLEAN}", to_csv(self.clean))
            write_notebook(desk, self.notebook, [code(f"print({RAW!r}, {CLEAN!r})", "done")])

        too_early = self.script()
        too_early[2:4] = too_early[3], too_early[2]
        appending = [line.replace("index=False", 'index=False, mode="a"') for line in self.script()]
        once = self.script()
        once[4] = f"import os\nif not os.path.exists({CLEAN!r}): {once[4]}"
        ranged = [line.replace("dropna()", "query('-40 < celsius < 60')") for line in self.script()]
        wary = [line.replace(f"[{self.broken}]", str([*MARKERS])) for line in self.script()]
        return [
            Mistake("drops every usual marker", apply=partial(self.run, wary), caught_by=LIVE),
            Mistake("keeps a likely range", apply=partial(self.run, ranged), caught_by=LIVE),
            Mistake(
                "drops repeats before mending names",
                apply=partial(self.run, too_early),
                caught_by=RIGHT,
            ),
            Mistake("appends to the file", apply=partial(self.run, appending), caught_by=LIVE),
            Mistake("keeps an old result", apply=partial(self.run, once), caught_by=LIVE),
            Mistake("only names the files in the notebook", apply=work_elsewhere, caught_by=LIVE),
        ]

    def alternatives(self) -> list[Attempt]:
        source = WITHOUT_PANDAS.format(folder=FOLDER, raw=RAW, broken=self.broken)
        name = "uses the csv module, full paths and another order"
        return [Attempt(name, apply=partial(self.run, [source]))]
