from functools import partial
from typing import Any

from deskwork.apps import snowflake
from deskwork.apps.tables import same_rows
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
        self.before = snowflake.Snapshot(desk)

    def goal(self) -> str:
        return (
            f"{snowflake.SETTING} The table member_changes holds a day's inserts, updates and "
            "deletes from our loyalty scheme. Apply them to the table members, so that each member "
            "is as their latest change leaves them. Keep member_changes as it is."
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
        found = snowflake.rows(desk, "select * from members")
        return [
            same_rows("the members are up to date", expected=self.result.values(), found=found),
            self.before.unchanged(desk, but="members"),
        ]

    def alternatives(self) -> list[Attempt]:
        def replace(desk: Desk) -> None:
            snowflake.sql(
                desk,
                "delete from members where member_id in (select member_id from member_changes)",
                "insert into members select member_id, town, tier from member_changes qualify "
                "changed_at = max(changed_at) over (partition by member_id) and operation <> 'D'",
            )

        return [Attempt("deletes and inserts", apply=replace)]

    def mistakes(self) -> list[Mistake]:
        slips = {
            "takes each member's first change": MERGE.replace(" desc", ""),
            "adds members who joined and left": MERGE.replace(" and c.operation <> 'D'", ""),
        }

        def merge(statement: str, desk: Desk) -> None:
            snowflake.sql(desk, statement)

        return [
            *(
                Mistake(name, apply=partial(merge, slip), caught_by="the members are up to date")
                for name, slip in slips.items()
            ),
            Mistake(
                "empties the feed afterwards",
                apply=lambda desk: snowflake.sql(desk, MERGE, "delete from member_changes"),
                caught_by=snowflake.UNCHANGED,
            ),
        ]
