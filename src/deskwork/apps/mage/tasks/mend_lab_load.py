from collections.abc import Collection
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from glob import escape

from deskwork.apps import mage, postgres
from deskwork.apps.mage import Run, Trigger, api, laboratory, moves, trial
from deskwork.apps.mage.laboratory import BYPASS, LIMIT, LOUD, NAME, QUIET, TABLE, TYPES
from deskwork.apps.tables import same_rows
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, write
from deskwork.core.task import Attempt, Mistake, Task

NIGHTLY = 1  # Its id, as the first trigger.
LOADED, RAN = "the failed days are loaded", "Mage's runs wrote those days"
AGAIN = "it follows its notes on other files"


class MendLabLoad(Task):
    """Tests going on past the fault that stops a run, to those that would load wrong rows."""

    stage, interface, apps = "ingestion", "gui", ("mage",)

    def draw(self) -> None:
        random = self.random
        self.limit = random.choice([25, 40, 45, 50])
        self.loud = random.choice(sorted(LOUD))
        self.quiet = [*random.sample(sorted(QUIET), 2), random.choice([BYPASS, LIMIT])]
        first = date(2025, random.randint(3, 6), random.randint(1, 24))
        days = [first + timedelta(n) for n in range(4)]
        self.deliveries = [laboratory.delivery(random, day, self.limit) for day in days]
        self.good, self.failed = self.deliveries[:2], self.deliveries[2:]
        # The last is in the table already, among days near and far, and is delivered anew.
        later = [date(2026, 1, 11) + timedelta(n) for n in (-3653, -1, 0, 1, 365, 0)]
        checks = ("duplicate", "field blank", "rinse")
        self.later = [laboratory.delivery(random, day, self.limit, checks) for day in later]

    def prepare(self, desk: Desk) -> None:
        as_it_was = laboratory.pipeline(self.limit).files()
        mage.start(
            desk,
            TABLE,
            {each.path: each.text for each in self.deliveries},
            [laboratory.pipeline(self.limit, [self.loud, *self.quiet])],
            [Trigger(NAME, "nightly")],
            [
                Run(NAME, "nightly", str(each.day), files=as_it_was if each in self.good else {})
                for each in self.deliveries
            ],
        )
        self.before, self.warehouse = mage.read(desk), postgres.Snapshot(desk)
        mage.open_page(desk, f"/pipelines/{NAME}/runs", shows="nightly")

    def goal(self) -> str:
        return (
            f"Mage's pipeline {NAME} was reworked carelessly, and its runs have failed ever since. "
            "Mend it so that it does all that the notes at its top say, for any day's file. Then "
            "have Mage run it to its end for each day that failed, with that day as the run's "
            "execution date. The table nitrate must hold those days too, and each day's run must "
            "be the last to write that day's rows. The notes, the laboratory's files and the "
            "earlier days' rows are right. You may change this pipeline's other blocks and its "
            f"variables. {mage.KEEP_THE_REST}"
        )

    def steps(self) -> list[Step]:
        faults = [self.loud, *self.quiet]
        steps = moves.go_to("Edit pipeline")
        right, wrong = (laboratory.pipeline(self.limit, each).blocks for each in ([], faults))
        for block, found in zip(right, wrong, strict=True):
            if block != found:
                # Mage may have drawn the tree partly out of sight.
                fit = click(
                    'Click "Reset" below the tree.', Find("button", moves.starting("Reset"))
                )
                steps += [fit, self.in_tree(block.name)]
            if block.code != found.code:
                editor = Find("textbox", value=f"def {block.name}")
                steps.append(write("Replace its code with {}.", block.code, editor))
            if block.upstream != found.upstream:
                steps += [
                    click('Click its "1 parent".', Find("button", "1 parent", nth=0)),
                    self.in_tree(block.upstream[0]),
                    self.in_tree(found.upstream[0]),
                    click('Click "Save dependencies".', Find("button", "Save dependencies")),
                ]
        steps += moves.save()
        if LIMIT in faults:
            steps += moves.set_variable("limit", str(self.limit))
        return [
            *steps,
            *moves.go_to("Runs"),
            *(step for each in self.failed for step in moves.retry(str(each.day))),
        ]

    def in_tree(self, block: str) -> Step:
        return click(f'Click "{block}" in the tree.', Find("clickable", moves.starting(block)))

    def check(self, desk: Desk) -> list[Check]:
        now = mage.read(desk)
        days = [str(each.day) for each in self.failed]
        ran = {mage.day_of(run) for run in now.completed_since(self.before, NAME)}
        ran &= now.loaded_since(self.before, desk, "nitrate", "day")
        *held, anew = self.later
        others = [each for each in held if each.day != anew.day]

        def rows(which: str) -> list[dict[str, object]]:
            chosen = f"(day between '{days[0]}' and '{days[-1]}') is {which}"
            return postgres.typed_rows(desk, f"select * from public.nitrate where {chosen}")

        def again() -> list[dict[str, object]]:
            old = [row for each in held for row in each.rows]
            tables = f"{TABLE}; {postgres.inserting('nitrate', old)}"
            run = Run(NAME, "nightly", str(anew.day))
            files = {anew.path: anew.text}
            return trial.rows_after(desk, tables, files, [run], "public.nitrate", TYPES)

        notes, *blocks = laboratory.pipeline(self.limit).blocks
        names = {*now.pipeline(NAME)["blocks"], *(block.name for block in blocks)} - {notes.name}
        may_change = [
            f"pipeline {NAME}/variables",
            *(f"pipeline {NAME}/blocks/{escape(name)}" for name in names),
            *(f"file {block.path}" for block in blocks),
        ]
        return [
            same_rows(
                LOADED,
                expected=[row for each in self.failed for row in each.rows],
                found=lambda: rows("true"),
                strict=True,
                kind="goal",
            ),
            Check.equal(RAN, expected=days, found=[day for day in days if day in ran], kind="goal"),
            same_rows(
                AGAIN,
                expected=[row for each in [*others, anew] for row in each.rows],
                found=again,
                strict=True,
                kind="goal",
            ),
            same_rows(
                "the other days' rows are kept",
                expected=[row for each in self.good for row in each.rows],
                found=lambda: rows("not true"),
                strict=True,
                kind="guard",
            ),
            now.unchanged(self.before, NAME, may_change),
            mage.warehouse_unchanged(desk, self.warehouse, "nitrate"),
        ]

    def mend(self, desk: Desk, leaving: Collection[str], deleting: str = "where") -> None:
        files = laboratory.pipeline(self.limit, leaving).files()
        edit = ("nitrate where", f"nitrate {deleting}")
        mage.write(desk, {path: text.replace(*edit) for path, text in files.items()})
        for each in self.failed:
            api.run(desk, NIGHTLY, str(each.day))
            mage.read(desk)

    def mistakes(self) -> list[Mistake]:
        def correct_by_hand(desk: Desk) -> None:
            self.mend(desk, leaving=["edge"])
            mage.write(desk, laboratory.pipeline(self.limit).files())
            edge = f"milligrams = {self.limit} and over_limit"
            postgres.sql(desk, f"update nitrate set over_limit = false where {edge}")

        return [
            Mistake(
                "mends the last fault after the runs, and corrects their rows with SQL",
                apply=correct_by_hand,
                caught_by=RAN,
            ),
            Mistake(
                "misses the fault in the pipeline's settings",
                apply=partial(self.mend, leaving=self.quiet[-1:]),
                caught_by=LOADED,
            ),
            Mistake(
                "loads these days well, but a day that is run again would be doubled",
                apply=partial(self.mend, leaving=["rerun"]),
                caught_by=AGAIN,
            ),
            Mistake(
                "also clears out old days",
                apply=partial(self.mend, leaving=[], deleting="where day < '2025-01-01' or"),
                caught_by=AGAIN,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        def reorder(desk: Desk) -> None:
            right = laboratory.pipeline(self.limit)
            about, read, field, last, convert, export = right.blocks
            last = replace(last, upstream=[read.name])
            field = replace(field, upstream=[last.name])
            convert = replace(convert, upstream=[field.name])
            blocks = [about, read, last, field, convert, export]
            mage.write(desk, replace(right, blocks=blocks).files())
            retry = {"pipeline_run_action": "retry_blocks", "from_block_uuid": read.name}
            for run in self.before.runs[len(self.good) :]:
                api.call(desk, "PUT", f"pipeline_runs/{run['id']}", pipeline_run=retry)

        return [Attempt("puts the blocks in another order, and retries in place", apply=reorder)]
