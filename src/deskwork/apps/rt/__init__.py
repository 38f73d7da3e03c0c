"""Request Tracker on SQLite, with the browser signed in as a member of the data team."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from urllib.parse import urlencode

from deskwork.apps.rt.records import ME, Asset, Ticket
from deskwork.core.desk import Desk

PORT = 8470
FOLDER = "/home/user/.rt"
DATABASE = f"{FOLDER}/rt.sqlite"

# The browser holds idle connections open, and each of those takes up a worker.
_SERVER = [
    *("plackup", "--server=Starlet", "--env=deployment", f"--listen=127.0.0.1:{PORT}"),
    *("--max-workers=4", "--max-reqs-per-child=100000", "/etc/request-tracker5/server.psgi"),
]


def start(
    desk: Desk, tickets: Iterable[Ticket], assets: Iterable[Asset] = (), *, lazy: bool = False
) -> None:
    desk.write(f"{FOLDER}/records.json", as_json(tickets, assets))
    desk.serve("rt", _SERVER, port=PORT, lazy=lazy)


def open_home(desk: Desk) -> None:
    desk.open_page(f"http://localhost:{PORT}/", shows="RT at a glance")


def open_ticket(desk: Desk, ticket: Ticket) -> None:
    desk.open_page(
        f"http://localhost:{PORT}/Ticket/Display.html?id={ticket.id}", shows="The Basics"
    )


def submit(desk: Desk, page: str, form: Mapping[str, object]) -> None:
    """Send one of RT's own forms, as the signed-in user."""
    desk.await_port(PORT)
    url = f"http://localhost:{PORT}{page}?{urlencode(form, doseq=True)}"
    desk.run(["lwp-request", "-d", url])


def update(desk: Desk, ticket: Ticket, **fields: object) -> None:
    """Set some of a ticket's basics, such as `Subject` or `Owner`."""
    submit(desk, "/Ticket/Modify.html", {"id": ticket.id, "SubmitTicket": 1, **fields})


def reply(desk: Desk, ticket: Ticket, text: str, *, kind: str = "response", **fields: str) -> None:
    """Write to the requestor, or with the kind "private" make a comment. Then resolve it."""
    form = {"id": ticket.id, "UpdateType": kind, "UpdateContent": text, "Status": "resolved"}
    submit(desk, "/Ticket/Display.html", form | fields)


def save_search(desk: Desk, name: str, query: str, *, group: str | None) -> None:
    """Save it for a group, or else for the signed-in user alone."""
    desk.await_port(PORT)
    kind, owner = ("Group", group) if group else ("User", ME)
    found = desk.run(["sqlite3", DATABASE, f"select id from {kind}s where Name = '{owner}'"])
    privacy = f"RT::{kind}-{found.stdout.strip()}"
    form = {"Query": query, "SavedSearchDescription": name, "SavedSearchOwner": privacy}
    submit(desk, "/Search/Build.html", form | {"SavedSearchSave": "Save"})


def as_json(tickets: Iterable[Ticket], assets: Iterable[Asset] = (), **more: object) -> str:
    """Records as records.pl takes them."""
    records = {"tickets": [*map(asdict, tickets)], "assets": [*map(asdict, assets)]}
    return json.dumps(records | more, default=str)
