from functools import partial

from deskwork.apps import rt
from deskwork.apps.rt.backlog import Backlog, laptops
from deskwork.apps.rt.moves import choose, dropdown, push, read_history, tab
from deskwork.apps.rt.records import REAL_NAMES, REQUESTORS, Asset
from deskwork.apps.rt.snapshot import Snapshot
from deskwork.apps.rt.state import KEPT, helpdesk
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, select, write
from deskwork.core.task import Attempt, Mistake, Task

IN_USE, HELD = "the right laptop is in use", "the right person holds it, and nobody else"


class IssueSpareLaptop(Task):
    """Tests finding an asset by a custom field, for a request that a later comment amends."""

    stage, interface, apps = "service", "gui", ("rt",)

    def draw(self) -> None:
        self.manager, self.user, *others = self.random.sample(REQUESTORS, 5)
        asked, self.memory, third = self.random.sample(["16 GB", "32 GB", "64 GB"], 3)
        self.assets = laptops(self.random, [
            ("new", self.memory, None), ("new", asked, None), ("new", third, None),
            ("recycled", self.memory, None), ("allocated", self.memory, others[0]),
            ("in-use", self.memory, others[1]), ("in-use", asked, others[2]),
            ("in-use", third, self.manager),
        ])  # fmt: skip
        self.spare, self.first_asked = self.assets[:2]
        backlog = Backlog(self.random)
        self.tickets = backlog.mixed(1)
        self.ticket = backlog.new(
            "Hardware",
            "Laptop for a new analyst",
            f"{REAL_NAMES[self.user]} joins my team on Monday, and needs a laptop with {asked}.",
            requestors=(self.manager,),
            history=(("tomas", f"I rang them. The role has changed, so make it {self.memory}."),),
        )
        self.tickets.append(self.ticket)

    def prepare(self, desk: Desk) -> None:
        rt.start(desk, self.tickets, self.assets)
        self.before = Snapshot(desk)
        rt.open_ticket(desk, self.ticket)

    def goal(self) -> str:
        return (
            f"Ticket #{self.ticket.id} in Request Tracker asks for a laptop. Among the assets, "
            "find the spare one (status new) with exactly the memory that is needed. Record it "
            "as in-use and held by the person who will work on it. Change nothing else, and "
            "leave the ticket as it is until the laptop is collected."
        )

    def steps(self) -> list[Step]:
        address = f"{self.user}@harbour.example"
        return [
            read_history(),
            click('Click "Assets" in the menu bar.', Find("link", "Assets", nth=0)),
            select('Choose {} in the "Status" list.', "new", dropdown(1)),
            select('Choose {} in the first "Memory" list.', self.memory, dropdown(2)),
            click('Click the first "Search" button.', Find("button", "Search", nth=0)),
            click(f'Click "{self.spare.name}", the only result.', Find("link", self.spare.name)),
            tab("People"),
            write(
                'Type {} into the "Find a user..." field.',
                address,
                Find("textbox", "Find a user..."),
            ),
            push("Save"),
            tab("Basics"),
            choose("Status", "in-use"),
            push("Save asset"),
        ]

    def check(self, desk: Desk) -> list[Check]:
        now, number = helpdesk(desk), self.spare.id
        return [
            Check.equal(
                IN_USE, expected="in-use", found=lambda: now().asset(number).status, kind="goal"
            ),
            Check.equal(
                HELD, expected=(self.user,), found=lambda: now().asset(number).held_by, kind="goal"
            ),
            self.before.unchanged(desk, but=[f"asset {number}/Status", f"asset {number}/HeldBy"]),
        ]

    def mistakes(self) -> list[Mistake]:
        def issue(laptop: Asset, people: dict[str, str], desk: Desk) -> None:
            form = {"id": laptop.id, "Update": 1}
            for role, user in people.items():
                member = {"AddUserRoleMember": user, "AddUserRoleMember-Role": role}
                rt.submit(desk, "/Asset/ModifyPeople.html", {**form, **member})
            rt.submit(desk, "/Asset/Modify.html", {**form, "Status": "in-use"})

        outdated = partial(issue, self.first_asked, {"HeldBy": self.user})
        to_manager = partial(issue, self.spare, {"HeldBy": self.manager})
        too_much = partial(issue, self.spare, {"HeldBy": self.user, "Contact": self.manager})
        return [
            Mistake("misses the later comment", apply=outdated, caught_by=IN_USE),
            Mistake("gives it to the requestor", apply=to_manager, caught_by=HELD),
            Mistake("gives it a contact too", apply=too_much, caught_by=KEPT),
        ]

    def alternatives(self) -> list[Attempt]:
        def in_bulk(desk: Desk) -> None:
            chosen = {"UpdateAsset": self.spare.id, "Update": 1}
            holder = {"AddUserRoleMember": self.user, "AddUserRoleMember-Role": "HeldBy"}
            for change in ({"UpdateStatus": "allocated", **holder}, {"UpdateStatus": "in-use"}):
                rt.submit(desk, "/Asset/Search/Bulk.html", {**chosen, **change})

        return [Attempt("allocates it first, with bulk updates", apply=in_bulk)]
