from collections.abc import Callable
from functools import partial
from typing import Any

from deskwork.apps import snowflake
from deskwork.apps.projects import once
from deskwork.apps.tables import same_rows
from deskwork.core.checks import Kind
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, shell, wait_for
from deskwork.core.task import Attempt, Mistake, Task

TIERS = ("bronze", "silver", "gold", "platinum")
TOWNS = ("Bergen", "Cork", "Delft", "Leeds", "Lyon", "Pisa", "Riga", "Turku")
MERGE = """\
merge into members using (select * from member_changes
qualify row_number() over (partition by member_id order by changed_at desc) = 1) c
on members.member_id = c.member_id
when matched and c.operation = 'D' then delete
when matched then update set town = c.town, tier = c.tier
when not matched and c.operation <> 'D' then
insert (member_id, town, tier) values (c.member_id, c.town, c.tier);"""
COLUMNS = "member_id int, town string, tier string"
UPDATED = "the changed members are up to date"
ADDED = "just the new members who stayed are added"


class MergeMemberChanges(Task):
    """Tests applying a change feed that is out of order and has several changes to one row."""

    stage, interface, apps = "warehousing", "cli", ("snowflake",)

    def draw(self) -> None:
        self.members = [self.member(number) for number in range(1, 41)]
        # Each member's operations in time. Those past 40 are new.
        old = self.random.sample(range(1, 41), 15)
        stories = dict(zip(old, ["U", "UU", "D", "UD", "DI"] * 3, strict=True))
        stories |= dict(zip(range(41, 47), ["I", "IU", "ID"] * 2, strict=True))
        self.changes: list[dict[str, Any]] = []
        self.result = {member["member_id"]: member for member in self.members}
        for number, story in stories.items():
            hours = sorted(self.random.sample(range(24), len(story)))
            for operation, hour in zip(story, hours, strict=True):
                self.result[number] = member = self.member(number)
                when = f"2025-03-14 {hour:02}:{self.random.randrange(60):02}:00"
                self.changes.append(member | {"operation": operation, "changed_at": when})
            if story.endswith("D"):
                del self.result[number]
        self.random.shuffle(self.changes)

    def member(self, number: int) -> dict[str, Any]:
        town, tier = self.random.choice(TOWNS), self.random.choice(TIERS)
        return {"member_id": number, "town": town, "tier": tier}

    def prepare(self, desk: Desk) -> None:
        snowflake.start(desk)
        desk.open_terminal()
        snowflake.sql(
            desk,
            f"create table members ({COLUMNS})",
            f"create table member_changes ({COLUMNS}, operation string, changed_at timestamp)",
            snowflake.insert("members", self.members),
            snowflake.insert("member_changes", self.changes),
        )
        self.before = snowflake.Account(desk)

    def goal(self) -> str:
        return (
            f"{snowflake.SETTING} The table member_changes holds a day's inserts, updates and "
            "deletes from our loyalty scheme. Apply them to the table members, so that each member "
            "is as their latest change leaves them. Change nothing else, and leave nothing else "
            "behind."
        )

    def steps(self) -> list[Step]:
        feed = "select * from member_changes order by member_id limit 12;"
        return [
            *snowflake.open_shell(),
            shell("Run {} to see what the changes look like.", feed),
            wait_for("Wait for the rows, which have a column {}.", "CHANGED_AT"),
            shell("Run {}.", MERGE),
            wait_for("Wait until it reports the {}.", "number of rows inserted"),
        ]

    def check(self, desk: Desk) -> list[Check]:
        members = once(lambda: snowflake.typed_rows(desk, "select * from members"))
        old = {member["member_id"] for member in self.members}
        changed = {change["member_id"] for change in self.changes}
        stayed = old & self.result.keys()

        def holds(name: str, is_one: Callable[[object], bool], kind: Kind) -> Check:
            return same_rows(
                name,
                expected=[row for number, row in self.result.items() if is_one(number)],
                found=lambda: [row for row in members() if is_one(row.get("member_id"))],
                strict=True,
                kind=kind,
            )

        return [
            holds(UPDATED, lambda number: number in changed & stayed, "goal"),
            holds(ADDED, lambda number: number in changed - old, "goal"),
            holds("the members who left are gone", lambda number: number in old - stayed, "goal"),
            holds("the other members are unchanged", lambda number: number not in changed, "guard"),
            self.before.guard(desk, "rows members"),
        ]

    def alternatives(self) -> list[Attempt]:
        statements = (
            "create table latest as select * from member_changes "
            "qualify changed_at = max(changed_at) over (partition by member_id)",
            "create or replace table members as select * from members "
            "where member_id not in (select member_id from latest) "
            "union all select member_id, town, tier from latest where operation <> 'D'",
            "drop table latest",
        )
        return [Attempt("makes the table anew", apply=lambda d: snowflake.sql(d, *statements))]

    def mistakes(self) -> list[Mistake]:
        keeps_leavers = MERGE.replace(" and c.operation <> 'D'", "")
        backup = "create table members_before as select * from members"
        required = "alter table members alter column tier set not null"
        slips = [
            ("takes each member's first change", [MERGE.replace(" desc", "")], UPDATED),
            ("adds members who joined and left", [keeps_leavers], ADDED),
            ("empties the feed", [MERGE, "delete from member_changes"], snowflake.NOTHING_ELSE),
            ("leaves a backup", [backup, MERGE], snowflake.NOTHING_ELSE),
            ("leaves a sequence", ["create sequence ids", MERGE], snowflake.NOTHING_ELSE),
            ("makes a column required", [MERGE, required], snowflake.NOTHING_ELSE),
            ("leaves a format", ["create file format f type = csv", MERGE], snowflake.NOTHING_ELSE),
        ]

        def run(statements: list[str], desk: Desk) -> None:
            snowflake.sql(desk, *statements)

        return [
            Mistake(name, apply=partial(run, statements), caught_by=check)
            for name, statements, check in slips
        ]
