from datetime import datetime, timedelta
from functools import partial
from itertools import product

from deskwork.apps import dlt, mariadb, vscode
from deskwork.apps.dlt import LOADED, LOADER, RUN, SCRIPT
from deskwork.apps.projects import Contents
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
        self.stock, self.unseen = self.levels(), self.levels()

    def levels(self) -> list[Row]:
        articles = [f"A-{number}" for number in self.random.sample(range(100, 999), 20)]
        rows: list[Row] = []
        for number, (article, depot) in enumerate(product(articles, ["Ghent", "Porto", "Malmö"])):
            changed = datetime(2025, 3, 1) + timedelta(hours=7 * number)
            rows.append({
                self.names["depot"]: depot,
                self.names["article"]: article,
                "on_hand": self.random.randint(1, 400),
                "created_at": datetime(2024, 1, 1) + timedelta(self.random.randrange(300)),
                self.names["changed"]: changed,
                self.names["retired"]: changed if number % 11 == 5 else None,
            })  # fmt: skip
        return rows

    def prepare(self, desk: Desk) -> None:
        mariadb.start(desk)
        mariadb.load(desk, DATABASE, self.schema, {"stock": self.stock})
        LOADER.write(desk, dlt.project("stock") | dlt.secrets(DATABASE))
        vscode.open_folder(desk, LOADER.folder, shows=SCRIPT)

    def goal(self) -> str:
        return (
            f"~/loader/{SCRIPT} copies the whole of the MariaDB table {DATABASE}.stock on every "
            "run. Make a later run fetch only the rows written since the last one. depots.stock in "
            "the warehouse must hold the current row of each article at each depot, with all its "
            "columns, and none for an article that the depot has stopped keeping. Then run it. Do "
            "not change the source."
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

    def compare(self, name: str, contents: Contents, stock: list[Row]) -> Check:
        # dlt gives the times a zone.
        found = [
            {column: str(value or "").removesuffix("+00:00") for column, value in row.items()}
            for row in contents.columns("depots.stock", stock[0]) or []
        ]
        kept = [row for row in stock if not row[self.names["retired"]]]
        return same_rows(name, expected=kept, found=found)

    def check(self, desk: Desk) -> list[Check]:
        checks = [
            self.compare(HELD, LOADER.contents(desk), self.stock),
            mariadb.is_unchanged(desk, DATABASE, {"stock": self.stock}),
        ]
        if all(check.passed for check in checks):
            old, rest, now = self.unseen[:20], self.unseen[20:], datetime(2025, 6, 1)
            written = [{**row, "on_hand": 999, self.names["changed"]: now} for row in rest[:8]]
            written[0][self.names["retired"]] = now
            written += [written[1] | {self.names["article"]: "A-new"}, *map(dict, rest[8:])]
            # The oldest rows are spoilt before the second run, which shows if it reads them again.
            spoilt = [{**row, "on_hand": -1} for row in old]
            states: list[mariadb.Tables] = [{"stock": self.unseen}, {"stock": [*spoilt, *written]}]
            contents = dlt.rehearse(desk, DATABASE, self.schema, states)
            checks += [self.compare(LATER, contents, [*old, *written])]
        return checks

    def run_with(self, old: str, new: str, desk: Desk) -> None:
        script = dlt.project("stock")[SCRIPT].replace(REPLACING, self.hints.replace(old, new))
        dlt.edit_and_run({SCRIPT: script}, desk)

    def mistakes(self) -> list[Mistake]:
        one_key = partial(self.run_with, f'"{self.names["depot"]}", ', "")
        by_creation = partial(self.run_with, self.names["changed"], "created_at")
        return [
            Mistake("merges on the article alone", apply=one_key, caught_by=HELD),
            Mistake("follows the time of creation", apply=by_creation, caught_by=LATER),
        ]

    def alternatives(self) -> list[Attempt]:
        lagging = partial(self.run_with, '_at"),', '_at", lag=3600),')
        return [Attempt("looks an hour back", apply=lagging)]
