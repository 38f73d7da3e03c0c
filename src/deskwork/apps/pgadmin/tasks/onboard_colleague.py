import re
from functools import partial

from deskwork.apps import pgadmin, postgres
from deskwork.apps.pgadmin import moves, wholesaler
from deskwork.apps.tables import same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, select, wait_for, write
from deskwork.core.task import Mistake, Task

DIALOG = "Login/Group Roles"
PEOPLE = ("amira_said", "bo_lindqvist", "chen_wei", "ines_rocha", "milan_horak", "noor_visser")
# Of each group in project/roles.sql, what it is said to allow.
GROUPS = {
    "sales_readers": "read both customers and orders but change neither",
    "dispatch": "read and update orders, and nothing else",
    "marketing": "read customers, and nothing else",
}
POWERS = ("rolsuper", "rolcreatedb", "rolcreaterole", "rolreplication", "rolbypassrls")
GRANTS = """
    select grantee::regrole::text as role, privilege_type as privilege, is_grantable
    from pg_class, aclexplode(relacl) where relname = 'products' and grantee <> relowner
"""


class OnboardColleague(Task):
    """Tests roles and grants, in a dialog whose memberships pass on no rights by default."""

    stage, interface, apps = "warehousing", "gui", ("pgadmin",)

    def draw(self) -> None:
        self.tables = wholesaler.tables(self.random)
        self.role, self.group = self.random.choice(PEOPLE), self.random.choice(list(GROUPS))
        self.limit = self.random.randint(2, 9)
        self.privileges = ["SELECT", self.random.choice(["INSERT", "UPDATE"])]

    def prepare(self, desk: Desk) -> None:
        self.before = pgadmin.open_wholesaler(desk, self.tables, "roles")

    def goal(self) -> str:
        return (
            f"In pgAdmin, create the role {self.role} for a new colleague. It can log in, with at "
            f"most {self.limit} connections at once, and needs no password. Make it a member of "
            f"the one group role that may {GROUPS[self.group]}; the group's rights must apply "
            f"without SET ROLE. Also grant {self.role} {' and '.join(self.privileges)} on "
            "products. Give it nothing more, and change nothing else."
        )

    def steps(self) -> list[Step]:
        new_row = Find("combobox", state="focused")
        return [
            moves.connect(),
            *moves.menu("Login/Group Roles", "Create", "Login/Group Role..."),
            write('Type {} in the "Name" field.', self.role, Find("textbox", "Name")),
            moves.tab("Definition", DIALOG),
            write('Set "Connection limit" to {}.', str(self.limit), Find(name="Connection limit")),
            moves.tab("Privileges", DIALOG),
            click('Turn on the "Can login?" switch.', Find("switch", "Can login?")),
            moves.tab("Membership", DIALOG),
            click('Click the plus beside "Member of".', Find("button", "Add row", nth=0)),
            select('Choose {} in the new row\'s "User/Role" list.', self.group, new_row),
            click(
                'Tick the box under "WITH INHERIT".', Find("checkbox", re.compile("(?i)inherit"))
            ),
            moves.save(),
            wait_for("Wait until the Object Explorer lists the roles, such as {}.", "jana_koch"),
            *moves.menu("products", "Properties..."),
            moves.tab("Security", "products"),
            click('Click the plus beside "Privileges".', Find("button", "Add row", nth=0)),
            select('Choose {} in the new row\'s "Grantee" list.', self.role, new_row),
            click('Click the row\'s empty "Privileges" field.', Find("textbox", state="readonly")),
            *(click(f'Tick "{p}".', Find("checkbox", p)) for p in self.privileges),
            moves.save(),
        ]

    def check(self, desk: Desk) -> list[Check]:
        [role] = postgres.rows(desk, f"select * from pg_roles where rolname = '{self.role}'") or [
            {}
        ]
        groups = (
            "select roleid::regrole::text as name, inherit_option, admin_option "
            f"from pg_auth_members where member = to_regrole('{self.role}')"
        )
        return [
            Check("the role can log in", role.get("rolcanlogin", False)),
            Check.equal("it has its limit", expected=self.limit, found=role.get("rolconnlimit")),
            Check.equal("it has no powers", expected=[], found=[p for p in POWERS if role.get(p)]),
            same_rows(
                "it inherits from the right group",
                expected=[{"name": self.group, "inherit_option": True, "admin_option": False}],
                found=postgres.rows(desk, groups),
            ),
            same_rows(
                "the grants on products are right",
                expected=[
                    {"role": self.role, "privilege": privilege, "is_grantable": False}
                    for privilege in self.privileges
                ],
                found=postgres.rows(desk, GRANTS),
            ),
            self.before.unchanged(desk, but=[f"ROLE {self.role}", "ACL public.TABLE products"]),
        ]

    def mistakes(self) -> list[Mistake]:
        privileges = ", ".join(self.privileges)

        def onboard(
            desk: Desk, inherit: bool = True, grant: str = privileges, to: str = ""
        ) -> None:
            postgres.sql(
                desk,
                f"create role {self.role} login connection limit {self.limit};"
                f"grant {self.group} to {self.role} with inherit {inherit};"
                f"grant {grant} on products to {to or self.role}",
            )

        return [
            Mistake(
                "leaves WITH INHERIT unticked",
                apply=partial(onboard, inherit=False),
                caught_by="it inherits from the right group",
            ),
            Mistake(
                "grants all privileges",
                apply=partial(onboard, grant="all"),
                caught_by="the grants on products are right",
            ),
            Mistake(
                "grants to the whole group",
                apply=partial(onboard, to=self.group),
                caught_by="the grants on products are right",
            ),
        ]
