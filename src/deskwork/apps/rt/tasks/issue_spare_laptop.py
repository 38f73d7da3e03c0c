from dataclasses import replace
from functools import partial

from deskwork.apps import rt
from deskwork.apps.rt.backlog import Backlog, laptops
from deskwork.apps.rt.moves import choose, dropdown, push, read_history, tab
from deskwork.apps.rt.records import REAL_NAMES, REQUESTORS, Asset
from deskwork.apps.rt.state import Helpdesk
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, select, write
from deskwork.core.task import Mistake, Task

ISSUED = "the right laptop is in use, held by the right person"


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
        now = Helpdesk.of(desk)
        issued = replace(self.spare, status="in-use", held_by=(self.user,))
        return [
            Check.equal(ISSUED, expected=issued, found=now.asset(self.spare.id)),
            now.rest_is_unchanged(self.tickets, self.assets, but=[self.spare]),
        ]

    def mistakes(self) -> list[Mistake]:
        def issue(laptop: Asset, holder: str, desk: Desk) -> None:
            form = {"id": laptop.id, "Update": 1}
            role = {"AddUserRoleMember": holder, "AddUserRoleMember-Role": "HeldBy"}
            rt.submit(desk, "/Asset/ModifyPeople.html", {**form, **role})
            rt.submit(desk, "/Asset/Modify.html", {**form, "Status": "in-use"})

        outdated = partial(issue, self.first_asked, self.user)
        to_manager = partial(issue, self.spare, self.manager)
        return [
            Mistake("misses the later comment", apply=outdated, caught_by=ISSUED),
            Mistake("gives it to the requestor", apply=to_manager, caught_by=ISSUED),
        ]
