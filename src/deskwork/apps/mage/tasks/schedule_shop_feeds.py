from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from string import Template

from deskwork.apps import mage, postgres
from deskwork.apps.mage import Block, Pipeline, Run, Trigger, api, moves, shops
from deskwork.apps.mage.shops import EAST, SEPARATORS, WEST, Shop
from deskwork.apps.mage.state import Record
from deskwork.apps.tables import same_rows
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, scroll, select, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

NAME = "load_till_sales"
TABLES = "create table till_sales (shop text, receipt text, amount numeric(10, 2))"
DEFAULTS = {"shop": "none", "separator": ",", "skip_lines": 0}
LOADED, BY_MAGE = "the missing sales are loaded", "Mage's runs wrote those sales"
# Runs this statement whenever a run clears out its own shop's rows.
SLIP_IN = """create function staging.slip_in() returns trigger language plpgsql as $$ begin
  {}; return null;
end $$;
create trigger slip_in after delete on till_sales execute function staging.slip_in()"""


def in_words(starts: Sequence[datetime]) -> str:
    """Two schedules that are weekly, or part of one that is, are alike only if they read alike."""
    weekly = sorted({(each.weekday(), f"{each:%a %H:%M}") for each in starts})
    return f"{', '.join(words for _, words in weekly)} ({len(starts)} times in 2025)"


class ScheduleShopFeeds(Task):
    """Tests auditing triggers against a plan in local times, and against the files they read."""

    stage, interface, apps = "ingestion", "gui", ("mage",)

    def draw(self) -> None:
        random = self.random
        self.delay, self.timeout = random.choice([15, 20, 30, 45]), random.choice([10, 20, 25])
        names = random.sample(sorted(EAST | WEST), 6)
        self.new, self.mistimed, self.reformatted, self.closed, *self.right = (
            shops.shop(random, name, crosses_midnight=n in (0, 1, 4))
            for n, name in enumerate(names)
        )
        self.old = sorted(
            [self.mistimed, self.reformatted, self.closed, *self.right], key=lambda shop: shop.name
        )
        cron = self.mistimed.cron
        self.wrong_cron = random.choice(
            [cron(self.delay, local_days=True), cron(self.delay + 60), cron(0)]
        )
        self.wrong_timeout = random.choice([self.timeout, self.timeout * 60])
        now = self.reformatted
        separator = random.choice([each for each in SEPARATORS if each != now.separator])
        self.old_format = random.choice(
            [replace(now, separator=separator), replace(now, skip_lines=(now.skip_lines + 2) % 4)]
        )

    def trigger(self, shop: Shop) -> Trigger:
        is_mistimed = shop == self.mistimed
        return Trigger(
            NAME,
            shop.name,
            self.wrong_cron if is_mistimed else shop.cron(self.delay),
            variables=(self.old_format if shop == self.reformatted else shop).variables,
            settings={"timeout": self.wrong_timeout if is_mistimed else self.timeout * 60},
        )

    def id_of(self, shop: Shop) -> int:
        return self.old.index(shop) + 1

    def prepare(self, desk: Desk) -> None:
        every = sorted([self.new, *self.old], key=lambda shop: shop.name)
        listed = [shop.listed("closed" if shop == self.closed else "open") for shop in every]
        plan = {"shops": "\n".join(listed), "delay": self.delay, "timeout": self.timeout}
        read, export = (
            mage.source(f"tills/{n}.py") for n in ("read_till_file", "write_till_sales")
        )
        blocks = [
            mage.notes("about_tills", Template(mage.source("tills/notes.md")).substitute(plan)),
            Block("read_till_file", "data_loader", read),
            Block("write_till_sales", "data_exporter", export, ["read_till_file"]),
        ]
        mage.start(
            desk,
            TABLES,
            {shop.path: shop.text() for shop in every},
            [Pipeline(NAME, blocks, DEFAULTS)],
            [*map(self.trigger, self.old)],
            [Run(NAME, shop.name, "2025-03-03") for shop in self.old if shop != self.closed],
        )
        self.before, self.warehouse = mage.read(desk), postgres.Snapshot(desk)
        mage.open_page(desk, f"/pipelines/{NAME}/triggers", shows=self.closed.name)

    def goal(self) -> str:
        return (
            f"The triggers of Mage's pipeline {NAME} have drifted from the notes at the top of "
            "that pipeline, and from the files that the shops now send. Bring them into line: "
            "edit those that are wrong, and where one is missing, add one that is named after its "
            "shop and in force from now on. Then have a trigger's run load the file of each open "
            f"shop whose sales are not in the table till_sales. {mage.KEEP_THE_REST}"
        )

    def steps(self) -> list[Step]:
        cron = Find("textbox", "* * * * *")
        timeout = write(
            "Type {} as the timeout.",
            str(self.timeout * 60),
            Find("spinbutton", "Timeout (in seconds)"),
        )
        save = click('Click "Save changes".', Find("button", "Save changes"))
        edit = click('Click "Edit trigger".', Find("link", "Edit trigger"))
        back = click('Click "Triggers" in the path at the top.', Find("link", "Triggers"))
        run = click('Click "Run@once".', Find("button", "Run@once"))
        return [
            self.open(self.closed),
            click('Click "Disable trigger".', Find("button", "Disable trigger")),
            wait_for("Wait until the button says {}.", "Enable trigger"),
            back,
            self.open(self.mistimed),
            edit,
            write("Type {} as the cron expression.", self.mistimed.cron(self.delay), cron),
            *([timeout] if self.wrong_timeout == self.timeout else []),
            save,
            wait_for("Wait for the heading {}.", "Runs for this trigger"),
            back,
            self.open(self.reformatted),
            edit,
            *self.fill(self.reformatted, self.old_format.variables),
            save,
            run,
            back,
            click('Click "New trigger".', Find("button", "New trigger")),
            click('Choose the type "Schedule".', Find("radio", "Select Schedule")),
            write("Type {} as its name.", self.new.name, Find("textbox", "Name this trigger")),
            select("Choose {} as the frequency.", "custom", Find("combobox", within="Frequency")),
            write("Type {} as the cron expression.", self.new.cron(self.delay), cron),
            timeout,
            *self.fill(self.new, {name: str(value) for name, value in DEFAULTS.items()}),
            save,
            click('Click "Enable trigger".', Find("button", "Enable trigger")),
            wait_for("Wait until the button says {}.", "Disable trigger"),
            run,
        ]

    def open(self, shop: Shop) -> Step:
        return click(f'Click the trigger "{shop.name}".', Find("link", shop.name))

    def fill(self, shop: Shop, found: dict[str, str]) -> list[Step]:
        panel = Find("region", moves.starting("Area with Run settings"))
        return [
            scroll("Scroll down in the panel at the right.", 600, panel),
            *(
                write(
                    f"Type {{}} as {name}.",
                    value,
                    Find("textbox", "Variable value", within=name, nth=0),
                )
                for name, value in shop.variables.items()
                if value != found[name]
            ),
        ]

    def check(self, desk: Desk) -> list[Check]:
        now = mage.read(desk)
        by_id = {trigger["id"]: trigger for trigger in now.triggers}
        missing = [self.new, self.reformatted]
        added = [
            trigger
            for trigger in now.triggers
            if trigger["id"] > len(self.old)
            and trigger["pipeline_uuid"] == NAME
            and self.new.name in str(trigger["name"]).lower()
            and mage.recurs(trigger)
        ][:1]
        mended = {shop: by_id.get(self.id_of(shop)) for shop in (self.mistimed, self.reformatted)}
        mended[self.new] = next(iter(added), None)
        loaded = now.loaded_since(self.before, desk, "till_sales", "shop")
        # Rows that are committed during a run need not be the ones that it read.
        loaded &= {file.removesuffix(".csv") for file in mage.files_read(desk, NAME)}
        names = ", ".join(f"'{shop.name}'" for shop in missing)
        query = f"select * from public.till_sales where (shop in ({names})) is"
        fields = ("schedule_interval", "start_time", "variables", "settings/timeout")
        may_change = [
            *(f"trigger {each['id']}" for each in added),
            *(
                f"trigger {self.id_of(s)}/{f}"
                for s in (self.mistimed, self.reformatted)
                for f in fields
            ),
            f"trigger {self.id_of(self.closed)}/status",
        ]
        return [
            *(
                Check.equal(
                    f"the trigger of {shop.name} is right",
                    expected=self.planned(shop),
                    found=trigger and self.found(trigger),
                    kind="goal",
                )
                for shop, trigger in mended.items()
            ),
            Check.equal(
                "the closed shop's trigger is off",
                expected="INACTIVE",
                found=by_id.get(self.id_of(self.closed), {}).get("status"),
                kind="goal",
            ),
            same_rows(
                LOADED,
                expected=[row for shop in missing for row in shop.rows()],
                found=lambda: postgres.typed_rows(desk, f"{query} true"),
                strict=True,
                kind="goal",
            ),
            Check.equal(
                BY_MAGE,
                expected=[shop.name for shop in missing],
                found=[shop.name for shop in missing if shop.name in loaded],
                kind="goal",
            ),
            same_rows(
                "the other shops' sales are kept",
                expected=[row for shop in (self.mistimed, *self.right) for row in shop.rows()],
                found=lambda: postgres.typed_rows(desk, f"{query} not true"),
                strict=True,
                kind="guard",
            ),
            now.unchanged(self.before, NAME, may_change),
            mage.warehouse_unchanged(desk, self.warehouse, "till_sales"),
        ]

    def planned(self, shop: Shop) -> dict[str, object]:
        return {
            "in force": True,
            "starts": in_words(shop.starts(self.delay)),
            "timeout": str(self.timeout * 60),
            **shop.variables,
        }

    def found(self, trigger: Record) -> dict[str, object]:
        variables = DEFAULTS | trigger["variables"]
        has_begun = str(trigger["start_time"] or "") <= f"{datetime.now(UTC):%F %T}.999999"
        # A seventh field names years, and the starts that are compared are only those of 2025.
        every_year = str(trigger["schedule_interval"]).split()[6:] in ([], ["*"])
        return {
            "in force": trigger["status"] == "ACTIVE" and has_begun and every_year,
            "starts": in_words([*map(datetime.fromisoformat, trigger["firings"])]),
            "timeout": str(trigger["settings"].get("timeout")),
            **{name: str(variables[name]) for name in DEFAULTS},
        }

    def mend(
        self, desk: Desk, cron: str, *, also_off: Sequence[Shop] = (), but: Sequence[Shop] = ()
    ) -> None:
        """With this line for the new shop, and with one-off triggers for all loads `but` these."""
        settings = {"timeout": self.timeout * 60}
        for shop in (self.closed, *also_off):
            api.edit_trigger(desk, self.id_of(shop), status="inactive")
        for shop in (self.mistimed, self.reformatted):
            right = {"schedule_interval": shop.cron(self.delay), "variables": shop.variables}
            api.edit_trigger(desk, self.id_of(shop), settings=settings, **right)
        api.add_trigger(
            desk, NAME, self.new.name, cron, settings=settings, variables=self.new.variables
        )
        for shop in (self.new, self.reformatted):
            if shop not in but:
                api.run_once(desk, NAME, **shop.variables)

    def mistakes(self) -> list[Mistake]:
        def slip_in(desk: Desk) -> None:
            inserting = postgres.inserting("public.till_sales", self.reformatted.rows())
            postgres.sql(desk, SLIP_IN.format(inserting))
            self.mend(desk, self.new.cron(self.delay), but=[self.reformatted])
            postgres.sql(desk, "drop function staging.slip_in cascade")

        return [
            Mistake(
                "inserts one shop's sales with SQL, during another shop's run",
                apply=slip_in,
                caught_by=BY_MAGE,
            ),
            Mistake(
                "converts the new shop's hour, but not its days",
                apply=partial(self.mend, cron=self.new.cron(self.delay, local_days=True)),
                caught_by=f"the trigger of {self.new.name} is right",
            ),
            Mistake(
                "schedules the new shop only for years that are over",
                apply=partial(self.mend, cron=f"{self.new.cron(self.delay)} 0 2025-2026"),
                caught_by=f"the trigger of {self.new.name} is right",
            ),
            Mistake(
                "also switches off an open shop",
                apply=partial(self.mend, cron=self.new.cron(self.delay), also_off=self.right[:1]),
                caught_by=mage.KEPT,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        start, _, days = self.new.cron(self.delay).rpartition(" ")
        names = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
        cron = f"{start} {','.join(names[int(day)] for day in days.split(','))}"
        apply = partial(self.mend, cron=cron)
        return [Attempt("names the days, and loads with one-off triggers", apply=apply)]
