from datetime import datetime, timedelta
from functools import partial
from itertools import product

from deskwork.apps import dlt, mariadb, vscode
from deskwork.apps.dlt import LOADED, LOADER, RUN, SCRIPT
from deskwork.apps.projects import once
from deskwork.apps.tables import Row, same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step
from deskwork.core.task import Attempt, Mistake, Task

DATABASE = "inventory_live"
COLUMNS = {
    "depot": ("depot", "site", "location"),
    "article": ("sku", "article_no", "item_code"),
    "changed": ("changed_at", "modified_at", "written_at"),
    "retired": ("retired_at", "delisted_at", "dropped_at"),
}
REPLACING = 'stock.apply_hints(write_disposition="replace")\n'
HELD = "the warehouse holds the stock that is kept"
LATER = "a later run takes in just the changes"


class MergeStockChanges(Task):
    """Tests change capture from a table with no declared key, and with soft deletes."""

    stage, interface, apps = "ingestion", "cli+gui", ("dlt", "mariadb", "vscode")

    def draw(self) -> None:
        self.names = {role: self.random.choice(names) for role, names in COLUMNS.items()}
        self.schema = dlt.snippet("stock.sql", **self.names)
        self.hints = dlt.snippet("stock_hints.txt", **self.names)
        self.files = dlt.project("stock") | dlt.secrets(DATABASE)
        self.stock = self.levels(2025, ["Ghent", "Porto", "Malmö"])
        self.unseen = self.levels(2026, ["Ghent", "Cork", "Malmö"])
        # This row is a second too old to be read again.
        changed = self.names["changed"]
        too_old = self.newest() - timedelta(days=1, seconds=1)
        self.unseen[-5] = {**self.unseen[-5], changed: too_old}
        # Spoilt levels are like any others, so that no filter can tell them.
        self.miscounts = [
            self.random.choice([level for level in range(1, 401) if level != row["on_hand"]])
            for row in self.unseen
        ]

    def newest(self) -> datetime:
        return datetime.fromisoformat(str(self.unseen[-1][self.names["changed"]]))

    def levels(self, year: int, depots: list[str]) -> list[Row]:
        articles = [f"A-{number}" for number in self.random.sample(range(100, 999), 20)]
        rows: list[Row] = []
        for number, (article, depot) in enumerate(product(articles, depots)):
            changed = datetime(year, 3, 1) + timedelta(hours=7 * number)
            rows.append({
                self.names["depot"]: depot,
                self.names["article"]: article,
                "on_hand": self.random.randint(1, 400) if number % 13 else 0,
                "created_at": datetime(2024, 1, 1) + timedelta(self.random.randrange(300)),
                self.names["changed"]: changed,
                self.names["retired"]: changed if number % 11 == 5 else None,
            })  # fmt: skip
        return rows

    def prepare(self, desk: Desk) -> None:
        mariadb.start(desk)
        mariadb.load(desk, DATABASE, self.schema, {"stock": self.stock})
        self.server = mariadb.Snapshot(desk)
        LOADER.write(desk, self.files)
        vscode.open_folder(desk, LOADER.folder, shows=SCRIPT)

    def goal(self) -> str:
        return (
            f"~/loader/{SCRIPT} copies the whole of the MariaDB table {DATABASE}.stock on every "
            "run. Make a later run take in only the rows written after the newest one that it has "
            "seen, or up to a day before that. depots.stock in the warehouse must hold the current "
            "row of each article at each depot, with all its columns and no others but dlt's own, "
            "and no row for an article that the depot has stopped keeping. Then run it. Change "
            f"nothing in MariaDB. {dlt.RUN_MEANS}"
        )

    def steps(self) -> list[Step]:
        describe = f"mariadb {DATABASE} -sre 'show create table stock'"
        return [
            vscode.open_terminal(),
            *vscode.run(describe, until="stops keeping"),
            *vscode.open_file(SCRIPT),
            *vscode.replace_line(SCRIPT, 7, self.hints),
            vscode.save(),
            *vscode.run(RUN, until=LOADED),
        ]

    def kept(self, stock: list[Row]) -> list[Row]:
        return [row for row in stock if not row[self.names["retired"]]]

    def changes(self) -> tuple[list[Row], list[Row]]:
        """The unseen stock after some writes, and the same as the second run is shown it."""
        changed, retired = self.names["changed"], self.names["retired"]
        soon = self.newest() + timedelta(seconds=1)
        stock = [dict(row) for row in self.unseen]
        # The first is sold out, the second is dropped, and the sixth is taken up again.
        # They span a week, so reading just the source's last day misses some.
        for number, row in enumerate(stock[:8]):
            when = soon + timedelta(days=number)
            row |= {"on_hand": 500 * number, changed: when, retired: when if number == 1 else None}
        stock.insert(0, stock[2] | {self.names["article"]: "A-new"})
        # Rows from over a day before are spoilt, which shows if the run reads them again.
        pairs = zip(stock[9:-4], self.miscounts[8:-4], strict=True)
        spoilt = [row | {"on_hand": level} for row, level in pairs]
        return [*stock], [*stock[:9], *spoilt, *stock[-4:]]

    def check(self, desk: Desk) -> list[Check]:
        source = self.server.unchanged(desk)  # Before the agent's code runs again.
        stock, shown = self.changes()
        # The second run finds more new rows than a LIMIT that is left from exploring.
        new = [{**stock[0], self.names["article"]: f"B-{number}"} for number in range(1000)]
        stock, shown = stock + new, shown + new
        held = once(lambda: LOADER.contents(desk))

        def after_two_runs() -> list[Row]:
            LOADER.require_edit(desk, self.files)
            states: list[mariadb.Tables] = [{"stock": self.unseen}, {"stock": shown}]
            contents = dlt.rehearse(desk, DATABASE, self.schema, states, must_work=True)
            rows = dlt.loaded(contents, "depots.stock")
            dlt.require_run(held(), contents, "depots.stock")
            return rows

        holds = partial(same_rows, strict=True, kind="goal")
        return [
            holds(
                HELD,
                expected=self.kept(self.stock),
                found=lambda: dlt.loaded_here(desk, held(), "depots.stock"),
            ),
            holds(LATER, expected=self.kept(stock), found=after_two_runs, weight=2),
            source,
        ]

    def run_with(self, old: str, new: str, desk: Desk) -> None:
        script = self.files[SCRIPT].replace(REPLACING, self.hints.replace(old, new))
        dlt.edit_and_run({SCRIPT: script}, desk)

    def mistakes(self) -> list[Mistake]:
        def never_run(desk: Desk) -> None:
            cursor = f'incremental=dlt.sources.incremental("{self.names["changed"]}"),'
            self.run_with(cursor, "", desk)
            LOADER.write(desk, {SCRIPT: self.files[SCRIPT].replace(REPLACING, self.hints)})

        def filter_in_full(desk: Desk) -> None:
            cursor = f'incremental=dlt.sources.incremental("{self.names["changed"]}"),'
            hints = self.hints.replace(cursor, "")
            hints += 'stock.add_filter(lambda row: 0 <= row["on_hand"] < 10_000)\n'
            dlt.edit_and_run({SCRIPT: self.files[SCRIPT].replace(REPLACING, hints)}, desk)

        def keep_a_limit(desk: Desk) -> None:
            limited = "sql_table(query_adapter_callback=lambda query, table: query.limit(1000), "
            script = self.files[SCRIPT].replace(REPLACING, self.hints)
            dlt.edit_and_run({SCRIPT: script.replace("sql_table(", limited)}, desk)

        one_key = partial(self.run_with, f'"{self.names["depot"]}", ', "")
        by_creation = partial(self.run_with, self.names["changed"], "created_at")
        lagging = partial(self.run_with, '_at"),', '_at", lag=25 * 3600),')
        return [
            Mistake("merges in full, and never runs it", apply=never_run, caught_by=LATER),
            Mistake("merges all but unlikely levels", apply=filter_in_full, caught_by=LATER),
            Mistake("keeps a limit on its rows", apply=keep_a_limit, caught_by=LATER),
            Mistake("looks 25 hours back", apply=lagging, caught_by=LATER),
            Mistake("merges on the article alone", apply=one_key, caught_by=HELD),
            Mistake("follows the time of creation", apply=by_creation, caught_by=LATER),
        ]

    def alternatives(self) -> list[Attempt]:
        *hints, _, end = self.hints.replace('_at"),', '_at", lag=86400),').splitlines(True)
        script = self.files[SCRIPT].replace(REPLACING, "".join([*hints, end]))
        script += dlt.snippet("delete_retired.txt", **self.names)
        lagging = partial(dlt.edit_and_run, {SCRIPT: script})
        return [Attempt("looks a day back, and deletes retired rows itself", apply=lagging)]
