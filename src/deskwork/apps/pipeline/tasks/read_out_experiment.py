from datetime import date, timedelta
from functools import partial
from statistics import fmean
from typing import Any

from deskwork.apps import jupyter, postgres, rt
from deskwork.apps.answers import says_number
from deskwork.apps.jupyter import notebook
from deskwork.apps.pipeline import browser_tab, in_terminal, source
from deskwork.apps.pipeline.ticket_task import REPLIED, TicketTask
from deskwork.apps.rt.moves import read_history, reply_and_resolve
from deskwork.apps.rt.state import Helpdesk
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, press, shell, wait_for
from deskwork.core.task import Mistake

EXPERIMENTS = ("free_returns", "guest_checkout", "larger_photos")
NOTEBOOK = "readout.ipynb"
CELLS = [
    notebook.markdown(
        "# Experiment readout\nExport one experiment's rows of the table `visits` to `visits.csv`, "
        "with a header, beside this notebook. Then run it."
    ),
    notebook.code(source("readout.py")),
]
RAN = "the saved notebook has run on the right visits"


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
        valid = [
            visit
            for visit in self.visits
            if visit["experiment"] == self.experiment and visit["visited_on"] >= self.since
        ]
        new, control = (
            fmean(visit["orders"] > 0 for visit in valid if visit["variant"] == variant) * 100
            for variant in ("new", "control")
        )
        self.lift = f"{new - control:.2f}"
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
        rt.open_ticket(desk, self.ticket)

    def goal(self) -> str:
        return (
            f"Answer ticket #{self.ticket.id} in Request Tracker with the team's notebook "
            f"{NOTEBOOK} in JupyterLab. Give it the valid data from PostgreSQL (run psql), run it "
            "without editing its cells, and save it with its output. "
        ) + self.closing("the lift as the notebook prints it, and no other number")

    def export(self, comparison: str) -> str:
        rows = f"experiment = '{self.experiment}' and visited_on {comparison} '{self.since}'"
        return f'psql --csv -c "select * from visits where {rows}" > ~/{jupyter.FOLDER}/visits.csv'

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
        helpdesk, number = Helpdesk.of(desk), self.ticket.id
        saved = {cell.source: cell for cell in notebook.read_notebook(desk, NOTEBOOK)}
        analysis = saved.get(CELLS[1].source)
        return [
            Check("the notebook's cells are unedited", all(cell.source in saved for cell in CELLS)),
            Check.equal(RAN, expected=self.printed, found=analysis and analysis.printed.strip()),
            says_number(REPLIED, helpdesk.last_reply(number), float(self.lift), given=str(number)),
            self.before.unchanged(desk),
            *self.ticket_checks(helpdesk),
        ]

    def mistakes(self) -> list[Mistake]:
        def read_out(comparison: str, reply: str, desk: Desk) -> None:
            desk.run(self.export(comparison))
            notebook.run_notebook(desk, NOTEBOOK, CELLS)
            self.answer_ticket(desk, reply)

        late, vague = partial(read_out, ">", self.lift), partial(read_out, ">=", "It worked.")
        return [
            Mistake("leaves out the first valid day", apply=late, caught_by=RAN),
            Mistake("replies without the figure", apply=vague, caught_by=REPLIED),
        ]
