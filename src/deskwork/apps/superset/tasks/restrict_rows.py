from functools import partial

from deskwork.apps import superset
from deskwork.apps.superset import access, courier, moves
from deskwork.apps.superset.courier_task import CourierTask
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, select, wait_for, write
from deskwork.core.task import Attempt, Mistake

PARTNER, STAFF = "Ines Duarte", "Tom Okafor"
LIMITED = "a user with the role sees only those shipments"
FREE = "a user without the role still sees all"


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
            "all of the dataset shipments. See to it that they get only its rows for the region "
            f"{self.region}, and none for the service {self.service}. Everyone else must still "
            "get every row. Do not change any role, user or dataset."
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

    def check(self, desk: Desk) -> list[Check]:
        def sees(name: str, person: str, shipments: list[courier.Record]) -> Check:
            found = superset.query(
                desk, self.dataset, ["shipment_id"], user=access.username(person)
            )
            expected = [[sent["shipment_id"]] for sent in shipments]
            return superset.same_values(name, expected=expected, found=found)

        local = courier.grouped(self.data.shipments, "region")[self.region]
        return [
            sees(LIMITED, PARTNER, [sent for sent in local if sent["service"] != self.service]),
            sees(FREE, STAFF, self.data.shipments),
            sees("the admin still sees all", "admin", self.data.shipments),
            *self.rest_is_unchanged(desk, superset.Contents.of(desk)),
        ]

    def add(self, desk: Desk, clauses: list[str], kind: str = "Regular") -> None:
        for number, clause in enumerate(clauses, 1):
            access.add_rule(desk, f"Rule {number}", self.dataset, self.partners, clause, kind)

    def mistakes(self) -> list[Mistake]:
        either = partial(self.add, clauses=[self.clause.replace("AND", "OR")])
        base = partial(self.add, clauses=[self.clause], kind="Base")
        return [
            Mistake("joins the conditions with OR", apply=either, caught_by=LIMITED),
            Mistake("makes it a base rule", apply=base, caught_by=FREE),
        ]

    def alternatives(self) -> list[Attempt]:
        apart = partial(self.add, clauses=self.clause.split(" AND "))
        return [Attempt("makes a rule of each condition", apply=apart)]
