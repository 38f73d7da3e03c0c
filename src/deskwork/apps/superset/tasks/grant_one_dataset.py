import re
from functools import cache

from deskwork.apps import superset
from deskwork.apps.superset import access, moves
from deskwork.apps.superset.contents import KEPT
from deskwork.apps.superset.courier_task import CourierTask
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, hover, select, wait_for, write
from deskwork.core.task import Attempt, Mistake

PEOPLE = ("Ines Duarte", "Tom Okafor", "Mira Novak", "Sam Lindqvist", "Yuki Mori")
NARROW = "the role allows that dataset and nothing more"
ROLES = "the user has the old role, and no other but the new"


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
            "it to that user alone, on top of the role that they have. Add or change nothing else."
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
        now = cache(lambda: superset.Contents.of(desk))

        def roles() -> set[str]:
            return {name.strip() for name in now().get("user", self.user).details["roles"]}

        return [
            Check.equal(
                NARROW,
                expected=[f"datasource_access on [Courier].[{self.table}](id:{self.wanted})"],
                found=lambda: list(now().get("role", self.role).details["permissions"]),
                kind="goal",
            ),
            Check.that(
                "the user has the new role",
                lambda found: self.role in found,
                expected=self.role,
                found=roles,
                kind="goal",
            ),
            superset.same_values(
                "the user can read the dataset",
                expected=[[len(getattr(self.data, self.table))]],
                found=lambda: superset.query(desk, self.wanted, [], ["count"], user=self.user),
                strict=True,
                kind="goal",
            ),
            Check.equal(
                ROLES, expected={"Gamma"}, found=lambda: roles() - {self.role}, kind="guard"
            ),
            *self.guards(desk, but=[f"role {self.role}", f"user {self.user}/roles"]),
        ]

    def grant(self, desk: Desk, *more: int) -> int:
        role = access.add_role(desk, self.role, [self.wanted, *more])
        access.set_roles(desk, self.users[self.person], [self.gamma, role])
        return role

    def alternatives(self) -> list[Attempt]:
        def from_the_role(desk: Desk) -> None:
            role = access.add_role(desk, self.role, [self.wanted])
            users = {"user_ids": [self.users[self.person]]}
            superset.call(desk, f"security/roles/{role}/users", users, "PUT")

        return [Attempt("adds the user to the role", apply=from_the_role)]

    def mistakes(self) -> list[Mistake]:
        def replace_role(desk: Desk) -> None:
            access.set_roles(desk, self.users[self.person], [self.grant(desk)])

        def add_a_user(desk: Desk) -> None:
            access.add_user(desk, "Trial Account", [self.gamma, self.grant(desk)])

        return [
            Mistake(
                "grants both datasets",
                apply=lambda desk: self.grant(desk, self.dataset),
                caught_by=NARROW,
            ),
            Mistake("takes the old role away", apply=replace_role, caught_by=ROLES),
            Mistake("gives it to a new user too", apply=add_a_user, caught_by=KEPT),
        ]
