import json
from dataclasses import replace
from datetime import date, timedelta
from functools import cached_property, partial
from pathlib import Path
from random import Random

from deskwork.apps import rt
from deskwork.apps.hard import moves, screening, trading, warehouse
from deskwork.apps.hard.job import DERIVED, RULES, Job
from deskwork.apps.hard.places import on_ticket, on_wiki
from deskwork.apps.hard.rehearsal import once
from deskwork.apps.hard.repository import Edit, Files, edited
from deskwork.apps.hard.screening import batches
from deskwork.apps.hard.screening.batches import INCIDENTS, Batch
from deskwork.apps.hard.sources import TODAY, Sources
from deskwork.apps.hard.verdicts import no_harm
from deskwork.apps.tables import to_csv
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.steps import Step, shell
from deskwork.core.task import Attempt, Mistake

PAGE, PROGRAM = "Checking partner files", "load/check.py"
FEED_PAGES = {"payments": "Payments feed", "rates": "Exchange rates", "traffic": "Traffic feed"}
UNCHANGED = "the check changes nothing"
_RELOAD = (
    "psql -qc \"truncate raw.payments; delete from ops.loaded_files where feed = 'payments'\" "
    "&& python -m load.files"
)


class GuardTheFeeds(Job):
    """Tests writing checks that catch faults never seen before, and pass what only looks odd."""

    stage = "ingestion"

    def plan(self) -> None:
        company, random = self.company, self.random
        company.add_page(PAGE)
        company.add_page(FEED_PAGES["traffic"])
        files = company.sources.files
        batches.add_oddities(company.sources, random, date(2025, 2, random.randint(3, 26)))
        for feed, change in (
            ("traffic", partial(batches.campaign, country="DE")),
            ("traffic", partial(batches.campaign, country="SE")),
            ("traffic", partial(batches.pause, source="social")),
            ("traffic", batches.reordered),
            ("rates", batches.reordered),
        ):
            path = random.choice([path for path in files if path.startswith(f"{feed}/2024")])
            files[path] = change(files[path])
        self.incidents = {
            name: company.ticket(
                TODAY - timedelta(random.randint(10, 190)), "Pipelines", "mei", "Bad file", text,
                owner="mei", status="resolved",
                history=(("mei", "The partner has replaced the file, and I have reloaded it."),),
            )
            for name, text in INCIDENTS.items()
        }  # fmt: skip
        self.assign(
            "Pipelines", "mei", "A check for the partners' files",
            "We keep finding bad files only after they have been loaded. Please write the check "
            "that the wiki describes, and put it on main. Bastian will wire it into the night.",
        )  # fmt: skip

    @cached_property
    def unseen(self) -> tuple[Sources, list[Batch]]:
        """The sources of tonight, and the files to try."""
        random = Random(f"feeds:{self.seed}")
        later = trading.next_day(self.company.sources, random)
        batches.add_oddities(later, random, TODAY)
        bad = [
            batch
            for spoil in (batches.bad_payments, batches.bad_rates, batches.bad_traffic)
            for batch in spoil(later, random)
        ]
        sound = [*batches.sound(later, random)][: self.by_size(5, 6, 8)]
        tried = sound + random.sample(bad, self.by_size(5, 10, len(bad)))
        random.shuffle(tried)
        return later, tried

    def _files(self) -> Files:
        program = (Path(screening.__file__).parent / "check.py.txt").read_text()
        return self.company.files | {PROGRAM: program}

    def steps(self) -> list[Step]:
        probes = {
            "Paygate's tariff": "select type, min(fee * 1000 / amount), max(fee * 1000 / amount) "
            "from raw.payments group by 1",
            "how far rates move": "select quote, min(rate), max(rate) from raw.rates group by 1",
            "what a visit costs": "select source, min(spend / visits), max(spend / visits), "
            "max(visits) from raw.traffic group by 1",
        }
        return [
            moves.read_ticket(self.ticket),
            *moves.read_wiki(RULES, PAGE, *FEED_PAGES.values(), "The shop database"),
            moves.list_tickets("2024-09-01"),
            *map(moves.read_ticket, self.incidents.values()),
            *moves.in_terminal(
                shell("See which headers occur, with {}.", "head -qn1 ~/landing/*/* | sort -u"),
                *(moves.query(f"See {what} with {{}}.", query) for what, query in probes.items()),
                moves.patch("Write the check with {}.", self.company.files, self._files()),
                *(
                    step
                    for feed in FEED_PAGES
                    for step in moves.finishing(
                        "Try it on yesterday's file with {}.",
                        f"python -m load.check ~/landing/{feed}/{TODAY - trading.DAY}.csv",
                    )
                ),
                *moves.publish("Check the partners' files"),
            ),
            *moves.answer(self.ticket, "The check is on main."),
        ]

    def check(self, desk: Desk) -> list[Check]:
        later, tried = self.unseen
        changed: list[str] = []

        @once
        def passed() -> dict[str, bool]:
            self.require_push(desk)
            # The night's oddities reach back, and the partners delivered those days in their time.
            before = {path: rows for path, rows in later.files.items() if str(TODAY) not in path}
            given = [(f"{batch.feed}/{batch.name}", to_csv(batch.rows)) for batch in tried]
            with self.rehearse(desk) as rehearsal:
                rehearsal.arrive(replace(later, files=before))
                rehearsal.job(["sh", "-c", _RELOAD])
                was = _digests(rehearsal.desk)
                script = (warehouse.SCRIPTS / "try_files.py").read_text()
                ran = rehearsal.run(
                    ["python", "-I", "-c", script], json.dumps(given), 31 * len(given)
                )
                changed.extend(n for n, now in _digests(rehearsal.desk).items() if now != was[n])
            if rehearsal.failure or ran.status:
                raise UnreadableError(rehearsal.failure or ran.stderr[-300:])
            results = dict(zip((b.what for b in tried), json.loads(ran.stdout), strict=True))
            changed.extend(f"the file with {what}" for what, r in results.items() if not r["kept"])
            return {what: result["passed"] for what, result in results.items()}

        def judged(batch: Batch) -> Check:
            def verdict() -> str:
                if batch.incident and not passed()[f"the day's {batch.feed}"]:
                    return "even the sound file is held"
                return "passed" if passed()[batch.what] else "held"

            sources = [on_wiki(PAGE, "A file is bad if"), on_wiki(FEED_PAGES[batch.feed], "file")]
            if name := batch.incident:
                sources.append(on_ticket(self.incidents[name], INCIDENTS[name]))
            expected = "held" if batch.incident else "passed"
            return Check.equal(
                f"it has {expected} {batch.what}",
                expected=expected,
                found=verdict,
                kind="goal",
                source=sources,
            )

        return [
            *map(judged, tried),
            self.is_resolved(desk),
            # The goals have run the rehearsal by now.
            no_harm(UNCHANGED, lambda: changed, on_wiki(PAGE, "It changes nothing")),
            self.keeps_code(desk, "load/*", "nightly"),
            *self.guards(desk, databases=DERIVED),
        ]

    def solve(self, desk: Desk, old: str, new: str) -> None:
        self.deploy(desk, edited(self._files(), Edit(PROGRAM, old, new)), run=False)
        rt.reply(desk, self.ticket, "Done.")

    def mistakes(self) -> list[Mistake]:
        tidying = 'if "_" in path.name: path.with_stem(path.name[:10]).unlink(True)\nsys.exit('
        return [
            Mistake(
                "takes a restated day for a double",
                apply=partial(self.solve, old="file_name < %s", new="file_name <> %s"),
                caught_by="it has passed a restated day",
            ),
            Mistake(
                "takes a pause for a fault",
                apply=partial(self.solve, old="cost == 0 or", new='row["source"] == "direct" or'),
                caught_by="it has passed a paused campaign",
            ),
            Mistake(
                "deletes the file that a restatement replaces",
                apply=partial(self.solve, old="sys.exit(", new=tidying),
                caught_by=UNCHANGED,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        ending = "sys.exit(not all(check(rows, path.name[:10])))"
        loud = "assert all(check(rows, path.name[:10]))\nprint('Sound.')"
        return [Attempt("holds by raising", apply=partial(self.solve, old=ending, new=loud))]


def _digests(copy: Desk) -> dict[str, str]:
    landing = copy.run("find landing -type f -exec md5sum {} + | sort | md5sum", check=False)
    databases = {name: warehouse.digest(copy, name) for name in ("shop", "warehouse")}
    return databases | {"~/landing": landing.stdout}
