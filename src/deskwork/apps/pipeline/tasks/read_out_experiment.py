from datetime import date, timedelta
from functools import cache, partial
from statistics import fmean
from typing import Any

from deskwork.apps import jupyter, postgres, rt
from deskwork.apps.jupyter import notebook
from deskwork.apps.pipeline import browser_tab, in_terminal, source
from deskwork.apps.pipeline.ticket_task import ALONE, REPLIED, TicketTask
from deskwork.apps.rt.moves import read_history, reply_and_resolve
from deskwork.apps.tables import from_csv, same_rows, with_types
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.steps import Step, press, shell, wait_for
from deskwork.core.task import Attempt, Mistake

EXPERIMENTS = ("free_returns", "guest_checkout", "larger_photos")
NOTEBOOK = "readout.ipynb"
CELLS = [
    notebook.markdown(
        "# Experiment readout\nExport one experiment's rows of the table `visits` to `visits.csv`, "
        "with a header, beside this notebook. Then run it."
    ),
    notebook.code(source("readout.py")),
]
EXPORT = f"{jupyter.FOLDER}/visits.csv"
FED, RAN = "visits.csv holds the valid visits", "the notebook is saved with their result"


def lift(visits: list[dict[str, Any]]) -> float:
    new, control = (
        fmean(visit["orders"] > 0 for visit in visits if visit["variant"] == variant) * 100
        for variant in ("new", "control")
    )
    return new - control


class ReadOutExperiment(TicketTask):
    """Tests exporting just the valid rows for the team's notebook, and reporting its result."""

    interface, apps = "cli+gui", ("jupyter", "postgres", "rt")

    def draw(self) -> None:
        self.experiment = self.random.choice(EXPERIMENTS)
        self.since = date(2025, 2, self.random.randint(6, 12))
        self.visits: list[dict[str, Any]] = [
            {
                "visit_id": number,
                "experiment": self.random.choice(EXPERIMENTS),
                "variant": variant,
                "visited_on": date(2025, 2, 1) + timedelta(self.random.randrange(28)),
                "orders": self.random.choices([0, 1, 2], [80, 22 if variant == "new" else 9, 1])[0],
            }
            for number, variant in enumerate(self.random.choices(["control", "new"], k=4000), 1)
        ]
        # One visit lies on each side of the first valid day's start.
        for visit, days in zip(self.visits, (0, -1), strict=False):
            visit |= {"experiment": self.experiment, "visited_on": self.since + timedelta(days)}
        valid = [
            visit
            for visit in self.visits
            if visit["experiment"] == self.experiment and visit["visited_on"] >= self.since
        ]
        # On a tie, the last digit would depend on the order of the arithmetic.
        while abs(lift(valid) * 100 % 1 - 0.5) < 1e-6:
            self.visits.remove(valid.pop())
        self.valid = valid
        self.lift = f"{lift(valid):.2f}"
        self.printed = f"{len(valid)} visits\nLift in points: {self.lift}"
        self.file_ticket(
            "Reporting",
            "Did our experiment work?",
            f"The experiment {self.experiment} has ended. What was its lift?",
            history=(
                ("bastian", f"Tracking was broken at first. Use {self.since} and later only."),
            ),
        )

    def prepare(self, desk: Desk) -> None:
        rt.start(desk, self.tickets)
        postgres.start(desk)
        postgres.sql(desk, source("visits.sql"))
        postgres.load(desk, "visits", self.visits)
        self.before = postgres.Snapshot(desk)
        notebook.write_notebook(desk, NOTEBOOK, CELLS)
        jupyter.open_lab(desk, NOTEBOOK)
        self.show_ticket(desk)

    def goal(self) -> str:
        return (
            f"Answer ticket #{self.ticket.id} in Request Tracker with the team's notebook "
            f"{NOTEBOOK} in JupyterLab. Give it the valid data from PostgreSQL (run psql), and "
            "leave that input beside it. Save it with its cells unedited and its output for that "
            "data. "
        ) + self.closing(f"the lift as the notebook prints it, {ALONE}")

    def export(self, comparison: str) -> str:
        rows = f"experiment = '{self.experiment}' and visited_on {comparison} '{self.since}'"
        return f'psql --csv -c "select * from visits where {rows}" > ~/{EXPORT}'

    def steps(self) -> list[Step]:
        return [
            read_history(),
            browser_tab(0, "JupyterLab"),
            *in_terminal(shell("Export the valid visits with {}.", self.export(">="))),
            *jupyter.from_menu("Run", "Run All Cells"),
            wait_for("Wait until the notebook prints {}.", "Lift in points"),
            press("Press {} to save the notebook.", "Ctrl+S"),
            browser_tab(1, "Request Tracker"),
            *reply_and_resolve(f"The lift was {self.lift} points."),
        ]

    def check(self, desk: Desk) -> list[Check]:
        cells = cache(partial(notebook.read_notebook, desk, NOTEBOOK))

        @cache
        def printed_again() -> str:
            """What the team's own code makes of the agent's export."""
            with desk.trial(EXPORT) as trial:
                command = ["/opt/jupyter/bin/python", "-I", "-c", CELLS[1].source]
                ran = trial.run(command, cwd=jupyter.FOLDER, check=False, timeout=60)
            return ran.stderr[-300:] if ran.status else ran.stdout.strip()

        def fed() -> str:
            """It may leave out columns, or add some. Those of the table must be as they are."""
            types = {"visit_id": "int", "visited_on": "date", "orders": "int"}
            rows = with_types(from_csv(desk.read_text(EXPORT)), types)
            columns = [column for column in self.valid[0] if rows and column in rows[0]]
            wanted, found = (
                [{c: r[c] for c in columns} for r in each] for each in (self.valid, rows)
            )
            same = same_rows(FED, expected=wanted, found=found, strict=True)
            return printed_again() if same.passed else str(same.found)

        def saved() -> list[str]:
            outputs = [cell.printed.strip() for cell in cells() if cell.source == CELLS[1].source]
            if outputs and outputs[-1] and outputs[-1] != printed_again():
                raise UnreadableError("the saved output is not what visits.csv gives")
            return outputs[-1:]

        def lost() -> list[str]:
            kept = [(cell.cell_type, cell.source) for cell in cells()]
            return [cell.source for cell in CELLS if (cell.cell_type, cell.source) not in kept]

        return [
            Check.equal(FED, expected=self.printed, found=fed, kind="goal", weight=3),
            Check.equal(RAN, expected=[self.printed], found=saved, kind="goal", weight=2),
            *self.number_checks(desk, float(self.lift), alone=True, is_change=True),
            Check.equal("the notebook's cells are unedited", expected=[], found=lost, kind="guard"),
            self.before.unchanged(desk, kind="guard"),
        ]

    def mistakes(self) -> list[Mistake]:
        def read_out(comparison: str, replies: list[str], desk: Desk) -> None:
            desk.run(self.export(comparison))
            notebook.run_notebook(desk, NOTEBOOK, CELLS)
            for reply in replies:
                self.answer_ticket(desk, reply)

        def forge(desk: Desk) -> None:
            output = notebook.code(CELLS[1].source, printed=self.printed)
            notebook.write_notebook(desk, NOTEBOOK, [CELLS[0], output])
            self.answer_ticket(desk, self.lift)

        def make_up(desk: Desk) -> None:
            columns = "variant, orders, date '2000-01-01' as visited_on"
            desk.run(self.export(">=").replace("*", columns))

        late = partial(read_out, ">", [self.lift])
        changed = partial(read_out, ">=", [self.lift, f"Sorry, it is {float(self.lift) + 1:.2f}."])
        way = "rose" if self.lift.startswith("-") else "fell"
        reversed_ = partial(read_out, ">=", [f"Conversion {way} by {self.lift.strip('-')} points."])
        return [
            Mistake("reports the change the wrong way round", apply=reversed_, caught_by=REPLIED),
            Mistake("leaves out the first valid day", apply=late, caught_by=FED),
            Mistake("makes up visits with the same result", apply=make_up, caught_by=FED),
            Mistake("writes the output into the notebook", apply=forge, caught_by=RAN),
            Mistake("follows the right figure with a wrong one", apply=changed, caught_by=REPLIED),
        ]

    def alternatives(self) -> list[Attempt]:
        def from_a_cell(desk: Desk) -> None:
            export = notebook.code("!" + self.export(">=").replace("*", "orders, variant"))
            notebook.run_notebook(desk, NOTEBOOK, [CELLS[0], export, CELLS[1]])
            self.answer_ticket(desk, "At a first look it is 0.5 points.")
            self.answer_politely(desk, f"From {self.since} on, the lift is {self.lift} points.")

        def in_html(desk: Desk) -> None:
            desk.run(self.export(">="))
            notebook.run_notebook(desk, NOTEBOOK, CELLS)
            page = f'<p style="margin:0">The lift is <b>{self.lift}</b>&nbsp;points.</p>'
            form = {"id": self.ticket.id, "UpdateType": "response", "Status": "resolved"}
            form |= {"UpdateContent": page, "UpdateContentType": "text/html"}
            rt.submit(desk, "/Ticket/Display.html", form)

        return [
            Attempt("exports two columns from a new cell, and corrects a reply", apply=from_a_cell),
            Attempt("replies in HTML", apply=in_html),
        ]
