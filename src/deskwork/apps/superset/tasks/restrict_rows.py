from collections import defaultdict
from functools import cache, partial

from deskwork.apps import superset
from deskwork.apps.superset import access, courier, moves
from deskwork.apps.superset.contents import Item
from deskwork.apps.superset.courier_task import CourierTask
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, select, wait_for, write
from deskwork.core.task import Attempt, Mistake

PARTNER, STAFF = "Ines Duarte", "Tom Okafor"
LIMITED = "a user with the role sees only those shipments"
FREE = "a user without the role still sees all"
ELSEWHERE = "the same holds on other data"
NARROW = "every rule binds just that role and that dataset"
NEEDED = "the limit needs every rule"


class RestrictRows(CourierTask):
    """Tests row-level security, judged by what a user with the role and one without can read."""

    def draw(self) -> None:
        self.role = f"{self.random.choice(['Fleetway', 'Roadlink', 'Vanguard'])} Haulage"
        self.region = self.random.choice(courier.REGIONS)
        self.service = self.random.choice(courier.SERVICES)
        self.clause = f"region = '{self.region}' AND service <> '{self.service}'"

    def furnish(self, desk: Desk) -> tuple[str, str]:
        gamma = superset.Contents.of(desk).get("role", "Gamma").id
        self.partners = access.add_role(desk, self.role, [self.dataset])
        access.add_user(desk, PARTNER, [gamma, self.partners])
        access.add_user(desk, STAFF, [gamma, access.add_role(desk, "Finance", [self.dataset])])
        return "/rowlevelsecurity/list/", "Row Level Security"

    def goal(self) -> str:
        return (
            f'People with the Superset role "{self.role}" work for a subcontractor, and can read '
            "all of the dataset shipments. See to it that they get just its rows for the region "
            f"{self.region}, less those for the service {self.service}. Everyone else must still "
            "get every row, whatever roles are made later, and the limit must hold for new "
            "shipments, regions, depots and services too. Do not change any role, user or dataset, "
            "and add only what the limit needs."
        )

    def steps(self) -> list[Step]:
        return [
            click('Click the "+ Rule" button.', Find("button", "Rule", nth=0)),
            write('Type {} under "Rule Name".', self.role, Find("textbox", "name")),
            select('Choose {} under "Datasets".', "main.shipments", Find("combobox", "Tables")),
            moves.CLOSE_LIST,
            select('Choose {} under "Roles".', self.role, Find("combobox", "Roles")),
            moves.CLOSE_LIST,
            write('Type {} under "Clause".', self.clause, Find("textbox", "clause")),
            click('Click the "Add" button.', Find("button", "Add")),
            wait_for("Wait for the message {}.", "Rule added", fleeting=True),
        ]

    def allowed(self, data: courier.Warehouse) -> list[list[int]]:
        local = courier.grouped(data.shipments, "region")[self.region]
        return [[sent["shipment_id"]] for sent in local if sent["service"] != self.service]

    def idle_rules(self, desk: Desk) -> list[str]:
        """The rules without which the others let the same rows through."""
        rules = [item for item in superset.Contents.of(desk).items if item.kind == "rule"]
        if len(rules) < 2:
            return []
        data = self.other_data()

        def rows_without(left_out: Item | None) -> object:
            # Superset joins the rules of a group with OR, and all else with AND.
            groups = defaultdict(list)
            for rule in rules:
                if rule is not left_out:
                    groups[rule.details["group"] or rule.id].append(f"({rule.details['clause']}\n)")
            where = " and ".join(f"({' or '.join(group)})" for group in groups.values())
            sql = f"select shipment_id from shipments where {where} order by 1"
            return data.rerun(desk, superset.Result([], sql)).rows

        allowed = rows_without(None)
        return [rule.name for rule in rules if rows_without(rule) == allowed]

    def check(self, desk: Desk) -> list[Check]:
        @cache
        def seen_by(person: str) -> superset.Result:
            return superset.query(desk, self.dataset, ["shipment_id"], user=access.username(person))

        def too_wide() -> list[str]:
            narrow = ("Regular", [str(self.partners)], [str(self.dataset)])
            return [
                rule.name
                for rule in superset.Contents.of(desk).items
                if rule.kind == "rule"
                and (rule.details["type"], [*rule.details["roles"]], [*rule.details["datasets"]])
                != narrow
            ]

        other, same = self.other_data(), partial(superset.same_values, strict=True)
        every = [[sent["shipment_id"]] for sent in self.data.shipments]
        return [
            same(
                LIMITED,
                expected=self.allowed(self.data),
                found=lambda: seen_by(PARTNER),
                kind="goal",
            ),
            same(
                ELSEWHERE,
                expected=self.allowed(other),
                found=lambda: other.rerun(desk, seen_by(PARTNER)),
                kind="goal",
            ),
            same(FREE, expected=every, found=lambda: seen_by(STAFF), kind="guard"),
            Check.equal(NARROW, expected=[], found=too_wide, kind="guard"),
            Check.equal(NEEDED, expected=[], found=partial(self.idle_rules, desk), kind="guard"),
            *self.guards(desk, but=["rule *"]),
        ]

    def add(self, desk: Desk, clauses: list[str], kind: str = "Regular") -> None:
        for number, clause in enumerate(clauses, 1):
            access.add_rule(desk, f"Rule {number}", self.dataset, self.partners, clause, kind)

    def mistakes(self) -> list[Mistake]:
        def spare_the_others(desk: Desk) -> None:
            spared = [self.before.get("role", name).id for name in ("Admin", "Finance")]
            rule = {"name": "Others", "filter_type": "Base", "clause": self.clause}
            superset.call(
                desk, "rowlevelsecurity/", {**rule, "tables": [self.dataset], "roles": spared}
            )

        either = partial(self.add, clauses=[self.clause.replace("AND", "OR")])
        base = partial(self.add, clauses=[self.clause], kind="Base")
        ids = ", ".join(str(number) for [number] in self.allowed(self.data))
        listed = partial(self.add, clauses=[f"shipment_id IN ({ids})"])
        idle = partial(self.add, clauses=["1 = 1", self.clause])
        dated = partial(self.add, clauses=[f"{self.clause} AND shipped_at < '2025-01-01'"])
        return [
            Mistake("leaves a trial rule", apply=idle, caught_by=NEEDED),
            Mistake("stops at a date", apply=dated, caught_by=ELSEWHERE),
            Mistake("joins the conditions with OR", apply=either, caught_by=LIMITED),
            Mistake("makes it a base rule", apply=base, caught_by=FREE),
            Mistake("lists today's shipments", apply=listed, caught_by=ELSEWHERE),
            Mistake(
                "binds all but today's other readers", apply=spare_the_others, caught_by=NARROW
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        apart = partial(self.add, clauses=self.clause.split(" AND "))
        return [Attempt("makes a rule of each condition", apply=apart)]
