from collections import Counter
from datetime import datetime, timedelta
from typing import Any

from deskwork.apps.answers import NOT_KWH, says_number
from deskwork.apps.jupyter import open_lab
from deskwork.apps.jupyter.notebook import code, files_are_unchanged, write_files, write_notebook
from deskwork.apps.tables import to_csv
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, press, report, write
from deskwork.core.task import Attempt, Mistake, Task

NOTEBOOK = "scratch.ipynb"
SITES = ("Airport", "Harbour", "Market", "Stadium")
SCRIPT = """import pandas as pd
log = pd.read_csv("charging.csv").drop_duplicates("session")
log.index = pd.to_datetime(log["started"], dayfirst=True)
weeks = log[log["site"] == "{site}"]["kwh"].resample("W-SUN").sum()
print("busiest", "week:", round(weeks.max(), 1))"""
RIGHT = "the answer is the busiest week's total"


class FindBusiestWeek(Task):
    """Tests a question that takes resampling, on a log with repeats and day-first dates."""

    stage, interface, apps = "processing", "gui", ("jupyter",)

    def draw(self) -> None:
        self.site = self.random.choice(SITES)
        minutes = sorted(self.random.sample(range(180 * 24 * 60), 1500))
        self.sessions: list[dict[str, Any]] = [
            {
                "session": 30_001 + number,
                "site": self.random.choice(SITES),
                "started": datetime(2024, 1, 1) + timedelta(minutes=minute),
                "kwh": self.random.randint(20, 750) / 10,
            }
            for number, minute in enumerate(minutes)
        ]
        self.monday = self.plant_boundaries()
        self.log = self.sessions + [s for s in self.sessions if s["site"] == self.site][::5]
        self.log.append(self.sessions[-2])
        self.log += self.random.sample(self.sessions, 150)
        self.log.sort(key=lambda session: session["started"])
        rows = [row | {"started": f"{row['started']:%d/%m/%Y %H:%M}"} for row in self.log]
        self.files = {"charging.csv": to_csv(rows)}

    def plant_boundaries(self) -> datetime:
        """Add a session on each side of both ends of the busiest week, and return its start."""
        weeks = self.tenths(self.sessions, "%G-%V")
        monday = datetime.strptime(f"{weeks.most_common(1)[0][0]}-1", "%G-%V-%u")
        week = 7 * 24 * 60
        for minute, least in ((-1, 20), (0, 650), (week - 1, 450), (week, 120)):
            self.sessions.append(
                {
                    "session": 30_001 + len(self.sessions),
                    "site": self.site,
                    "started": monday + timedelta(minutes=minute),
                    "kwh": self.random.randint(least, least + 90) / 10,
                }
            )
        return monday

    def prepare(self, desk: Desk) -> None:
        write_files(desk, self.files)
        write_notebook(desk, NOTEBOOK, [code("# Scratch space")])
        open_lab(desk, NOTEBOOK)

    def goal(self) -> str:
        return (
            "charging.csv logs the sessions at our car chargers, some of them more than once. What "
            f"is the most energy that the {self.site} site delivered in one week, Monday to "
            "Sunday? A session counts once, in the week in which it started. Report just the "
            "number of kWh, to one decimal, and do not change the file."
        )

    def tenths(self, sessions: list[dict[str, Any]], period: str) -> Counter[str]:
        tenths: Counter[str] = Counter()
        for session in sessions:
            if session["site"] == self.site:
                tenths[session["started"].strftime(period)] += round(session["kwh"] * 10)
        return tenths

    def peak(self, sessions: list[dict[str, Any]], period: str = "%G-%V") -> float:
        return max(self.tenths(sessions, period).values()) / 10

    def steps(self) -> list[Step]:
        return [
            write(
                'Replace the "Scratch space" comment with {}.',
                SCRIPT.format(site=self.site),
                Find("textbox", value="Scratch space"),
            ),
            press("Press {} to run the cell.", "Shift+Enter"),
            # It waits for the figure itself, which its sentence must not give away.
            Step(
                "Wait until it prints `busiest week:` and a number.",
                None,
                after=f"busiest week: {self.peak(self.sessions)}",
            ),
            report("Report that number.", str(self.peak(self.sessions))),
        ]

    def check(self, desk: Desk) -> list[Check]:
        return [
            says_number(
                RIGHT,
                desk.answer,
                self.peak(self.sessions),
                places=1,
                wrong_units=NOT_KWH,
                is_total=True,
                kind="goal",
            ),
            files_are_unchanged(desk, self.files, "guard"),
        ]

    def mistakes(self) -> list[Mistake]:
        right, repeats = self.peak(self.sessions), self.peak(self.log)
        wrong = {
            "counts the repeats": str(repeats),
            "adds up by month": str(self.peak(self.sessions, "%m")),
            "offers two figures": f"{right} or {repeats}",
        }
        return [
            Mistake(name, [report("Report it.", answer)], caught_by=RIGHT)
            for name, answer in wrong.items()
        ]

    def alternatives(self) -> list[Attempt]:
        figure = f"{self.peak(self.sessions):,.2f}"
        sentence = f"In the week of {self.monday:%d %B %Y}, it delivered {figure} kWh."
        return [Attempt("answers in a sentence with a date", [report("Report it.", sentence)])]
