import re

from deskwork.apps import superset
from deskwork.apps.superset import access, moves
from deskwork.apps.superset.courier_task import CourierTask
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, hover, select, wait_for, write
from deskwork.core.task import Mistake

PEOPLE = ("Ines Duarte", "Tom Okafor", "Mira Novak", "Sam Lindqvist", "Yuki Mori")
NARROW = "the role allows that dataset and nothing more"
ROLES = "the user has the new role and the old one"


class GrantOneDataset(CourierTask):
    """Tests making a role with the least access that will do, and giving it to one user."""

    def draw(self) -> None:
        self.person, self.colleague = self.random.sample(PEOPLE, 2)
        self.user = access.username(self.person)
        self.table = self.random.choice(["claims", "customers"])
        self.role = f"{self.table.title()} {self.random.choice(['desk', 'readers', 'audit'])}"

    def furnish(self, desk: Desk) -> tuple[str, str]:
        self.wanted = superset.add_dataset(desk, self.database, self.table)
        self.gamma = superset.Contents.of(desk).get("role", "Gamma").id
        people = sorted([self.person, self.colleague])
        self.users = {person: access.add_user(desk, person, [self.gamma]) for person in people}
        return "/roles/", "Gamma"

    def goal(self) -> str:
        return (
            f"{self.person} can sign in to Superset but sees no data. Create a role named "
            f'"{self.role}" whose only permission is access to the dataset {self.table}, and give '
            "it to that user alone, on top of the role that they have. Change nothing else."
        )

    def steps(self) -> list[Step]:
        return [
            click('Click the "+ Role" button.', Find("button", "Role")),
            write('Type {} under "Role Name".', self.role, Find("textbox", "Role Name")),
            click('Click the "Permissions" field.', Find("combobox", "rolePermissions")),
            # Superset drops a search that is typed while the list is still loading.
            wait_for("Wait until the list offers permissions that begin with {}.", "can "),
            write("Type {} to search the list.", self.table),
            click(
                f'Click the option that begins with "datasource access" and names {self.table}.',
                Find(name=re.compile(f"^datasource access .*{self.table}"), nth=0),
            ),
            moves.CLOSE_LIST,
            click('Click the "Save" button.', Find("button", "Save")),
            wait_for("Wait for a message that ends in {}.", "created successfully", fleeting=True),
            hover(
                'Move the pointer over "Settings" at the top right.', Find("menuitem", "Settings")
            ),
            click('Click "List Users".', Find(name="List Users", nth=0)),
            hover(
                f"Move the pointer over the row for {self.person}.",
                Find("row", re.compile(self.person)),
            ),
            click("Click the pencil icon in that row.", Find("button", "edit")),
            select('Add {} under "Roles".', self.role, Find("combobox", "roles")),
            moves.CLOSE_LIST,
            click('Click the "Save" button.', Find("button", "Save")),
            wait_for("Wait for a message that ends in {}.", "updated successfully", fleeting=True),
        ]

    def check(self, desk: Desk) -> list[Check]:
        now = superset.Contents.of(desk)
        read = superset.query(desk, self.wanted, [], ["count"], user=self.user)
        return [
            Check.equal(
                NARROW,
                expected=[f"datasource_access on [Courier].[{self.table}](id:{self.wanted})"],
                found=list(now.get("role", self.role).details["permissions"]),
            ),
            Check.equal(
                ROLES,
                expected={"Gamma", self.role},
                found=set(now.get("user", self.user).details["roles"]),
            ),
            Check("the user can read the dataset", bool(read.rows), found=read.error or None),
            *self.rest_is_unchanged(desk, now, but=f"user {self.user}/roles"),
        ]

    def mistakes(self) -> list[Mistake]:
        def grant_both(desk: Desk) -> None:
            role = access.add_role(desk, self.role, [self.wanted, self.dataset])
            access.set_roles(desk, self.users[self.person], [self.gamma, role])

        def replace_role(desk: Desk) -> None:
            role = access.add_role(desk, self.role, [self.wanted])
            access.set_roles(desk, self.users[self.person], [role])

        return [
            Mistake("grants both datasets", apply=grant_both, caught_by=NARROW),
            Mistake("takes the old role away", apply=replace_role, caught_by=ROLES),
        ]
