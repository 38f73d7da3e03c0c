import re
from functools import partial

from deskwork.apps import dagster, postgres, rt
from deskwork.apps.dagster.history import history
from deskwork.apps.pipeline import PROJECT, browser_tab, in_terminal, source
from deskwork.apps.pipeline.ticket_task import ADDRESSED, ALONE, TicketTask
from deskwork.apps.rt.moves import read_history, reply_and_resolve
from deskwork.apps.rt.records import REAL_NAMES, REQUESTORS
from deskwork.apps.tables import same_rows, to_csv
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, shell, wait_for
from deskwork.core.task import Attempt, Mistake

CITIES = ("Bremen", "Cork", "Ghent", "Leeds", "Lyon", "Malmo", "Porto", "Turin")
JOB, STEP, INBOX = "load_deliveries", "copy_into_warehouse", "inbox/deliveries.csv"
ADDED, DEPOTS = "the depot that was lacking is added", "no other depot is added or changed"
RERUN = "a run of the job has loaded the rows"
LOG = """query($run: ID!) { logsForRun(runId: $run) {
  ... on EventConnection { events { ... on MessageEvent { message timestamp } } }
} }"""
WRITTEN = (
    "select floor(extract(epoch from pg_xact_commit_timestamp(xmin)) * 1000)::bigint as at "
    "from deliveries"
)


def copying(desk: Desk, run: str, count: int) -> range:
    """The milliseconds from a run's start until its log says that it copied that many rows."""
    reply = desk.http(dagster.PORT, "/graphql", {"query": LOG, "variables": {"run": run}})
    events = [e for e in (reply["data"] or {}).get("logsForRun", {}).get("events", []) if e]
    for event in events:
        if event["message"].strip() == f"COPY {count}":
            return range(int(events[0]["timestamp"]), int(event["timestamp"]) + 1)
    return range(0)


class RecoverFailedLoad(TicketTask):
    """Tests joining a run's error with what only the ticket knows, and mending the cause."""

    interface, apps = "cli+gui", ("dagster", "postgres", "rt")

    def draw(self) -> None:
        cities, managers = self.random.sample(CITIES, 6), self.random.sample(REQUESTORS, 6)
        depots = [
            {"depot_code": city[:3].upper(), "city": city, "manager": REAL_NAMES[manager]}
            for city, manager in zip(cities, managers, strict=True)
        ]
        self.known, self.planned = depots[:3], depots[3:]
        self.lacking = self.random.choice(self.planned)
        codes = [depot["depot_code"] for depot in [*self.known, self.lacking]] * 30
        self.deliveries = [
            {"delivery_id": number, "depot_code": code, "parcels": self.random.randint(1, 60)}
            for number, code in enumerate(
                self.random.sample(codes, self.random.randint(95, 120)), 8001
            )
        ]
        listed = ("{depot_code}: {city}, managed by {manager}".format_map(d) for d in self.planned)
        note = "These depots open this spring. We register each only once it has deliveries."
        self.file_ticket(
            "Pipelines",
            "Last night's deliveries did not load",
            "The deliveries table is empty. Please load it, and tell me how many rows came in.",
            history=(("yusuf", "\n".join([note, *listed])),),
        )

    def prepare(self, desk: Desk) -> None:
        dagster.start(desk, str(PROJECT / "deliveries"), {})  # A whole path may lie elsewhere.
        rt.start(desk, self.tickets)
        # So the check can tell whether a run wrote a row.
        desk.run('echo "track_commit_timestamp = on" >> "$PGDATA/postgresql.conf"')
        postgres.start(desk)
        postgres.sql(desk, source("deliveries.sql"))
        postgres.load(desk, "depots", self.known)
        desk.write(INBOX, to_csv(self.deliveries))
        self.before = postgres.Snapshot(desk)
        dagster.launch(desk, JOB)
        self.history = history(desk)
        dagster.open_page(desk, "/runs", shows=JOB)
        self.show_ticket(desk)

    def goal(self) -> str:
        return (
            f"Ticket #{self.ticket.id} in Request Tracker is about a failed run in Dagster. Add "
            "the row that PostgreSQL (run psql) lacks for it, with the details from the ticket, "
            "and have Dagster run the job, which must itself load the deliveries. Edit no code, "
            "and delete no run. "
        ) + self.closing(f"the number of rows loaded, {ALONE}")

    def steps(self) -> list[Step]:
        insert = f"insert into depots values {tuple(self.lacking.values())}"
        count = len(self.deliveries)
        return [
            read_history(),
            browser_tab(0, "Dagster"),
            click("Click the ID of the failed run.", Find("link", re.compile("^[0-9a-f]{8}$"))),
            wait_for(
                "Find the depot in the log's error, which says {}.", "is not present in table"
            ),
            *in_terminal(shell("Register that depot with {}.", f'psql -c "{insert}"')),
            click(
                'Click the "Re-execute all (*)" button.',
                Find("button", re.compile("Re-execute all")),
            ),
            wait_for("Wait until the new run's log shows {}.", f"COPY {count}"),
            browser_tab(1, "Request Tracker"),
            *reply_and_resolve(f"A new depot was missing. Now {count} rows have come in."),
        ]

    def check(self, desk: Desk) -> list[Check]:
        now, rows = history(desk), partial(postgres.typed_rows, desk)
        code = self.lacking["depot_code"]

        def copied() -> int:
            """How many of today's rows a run wrote. One on another file succeeds too."""
            spans = [copying(desk, run.id, len(self.deliveries)) for run in now.runs_of(STEP)]
            times = [int(row["at"] or 0) for row in rows(WRITTEN)]
            return sum(any(time in span for span in spans) for time in times)

        return [
            same_rows(
                ADDED,
                expected=[self.lacking],
                found=lambda: rows(f"select * from depots where depot_code = '{code}'"),
                strict=True,
                kind="goal",
                weight=2,
            ),
            Check.equal(RERUN, expected=len(self.deliveries), found=copied, kind="goal", weight=2),
            same_rows(
                "every delivery is loaded",
                expected=self.deliveries,
                found=lambda: rows("table deliveries"),
                strict=True,
                kind="goal",
            ),
            *self.number_checks(desk, len(self.deliveries), is_total=True, alone=True),
            same_rows(
                DEPOTS,
                expected=self.known,
                found=lambda: rows(f"select * from depots where depot_code <> '{code}'"),
                strict=True,
                kind="guard",
            ),
            Check.equal(
                "the input file is unchanged",
                expected=to_csv(self.deliveries),
                found=lambda: desk.read_text(INBOX),
                kind="guard",
            ),
            self.before.unchanged(
                desk, but=["TABLE DATA public.depots", "TABLE DATA public.deliveries"], kind="guard"
            ),
            *now.guards(self.history, may_run=[STEP]),
        ]

    def mistakes(self) -> list[Mistake]:
        def add_all(desk: Desk) -> None:
            postgres.load(desk, "depots", self.planned)
            dagster.launch(desk, JOB)
            self.answer_ticket(desk, str(len(self.deliveries)))

        def load_by_hand(desk: Desk) -> None:
            known = {"depot_code": self.known[0]["depot_code"]}
            desk.write(INBOX, to_csv([row | known for row in self.deliveries]))
            dagster.launch(desk, JOB)
            dagster.finished_runs(desk)
            desk.write(INBOX, to_csv(self.deliveries))
            postgres.sql(desk, "truncate deliveries")
            postgres.load(desk, "depots", [self.lacking])
            postgres.load(desk, "deliveries", self.deliveries)
            self.answer_ticket(desk, str(len(self.deliveries)))

        def copy_in(desk: Desk) -> None:
            rt.reply(desk, self.ticket, str(len(self.deliveries)), UpdateBcc="mei@harbour.example")

        return [
            Mistake("sends a colleague a blind copy", apply=copy_in, caught_by=ADDRESSED),
            Mistake("registers every planned depot", apply=add_all, caught_by=DEPOTS),
            Mistake(
                "runs the job on a made-up file, and loads by hand",
                apply=load_by_hand,
                caught_by=RERUN,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        def from_the_terminal(desk: Desk) -> None:
            postgres.load(desk, "depots", [self.lacking])
            command = ["dagster", "job", "execute", "-f", "definitions.py", "-j", JOB]
            desk.run(command, cwd=dagster.PROJECT)
            self.answer_politely(desk, f"{len(self.deliveries)} rows were loaded.")

        return [Attempt("runs the job with Dagster's command", apply=from_the_terminal)]
