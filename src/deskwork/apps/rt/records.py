"""Tickets and assets: what a task puts into RT, and what its checker reads back."""

import json
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

_COMPANY = json.loads(
    (Path(__file__).parent / "files/etc/request-tracker5/company.json").read_text()
)
# Whom the browser is signed in as.
ME = "sam"
NOBODY = "Nobody"
REAL_NAMES: dict[str, str] = {user["Name"]: user["RealName"] for user in _COMPANY["Users"]}
COLLEAGUES: list[str] = [
    user["Name"] for user in _COMPANY["Users"] if user["Privileged"] and user["Name"] != ME
]
REQUESTORS: list[str] = [user["Name"] for user in _COMPANY["Users"] if not user["Privileged"]]
QUEUES: dict[str, str] = {queue["Name"]: queue["Description"] for queue in _COMPANY["Queues"]}
ACTIVE = ("new", "open", "stalled")
PRIORITIES = {"Low": 0, "Medium": 50, "High": 100}


@dataclass(frozen=True)
class Ticket:
    id: int
    queue: str
    subject: str
    requestors: tuple[str, ...]
    status: str = "new"
    owner: str = NOBODY
    priority: int = 0
    minutes: int = 0
    merged_into: int | None = None
    # These are only written. `history` holds other people's comments, each after its writer.
    body: str = field(default="", compare=False)
    history: tuple[tuple[str, str], ...] = field(default=(), compare=False)
    created: date = field(default=date(2025, 5, 12), compare=False)
    # These are only read. Replies and comments are those of the signed-in user.
    replies: tuple[str, ...] = ()
    comments: tuple[str, ...] = ()
    # As in "DependsOn ticket/12". Those that are written must lead to earlier tickets.
    links: tuple[str, ...] = ()


@dataclass(frozen=True)
class Asset:
    id: int
    name: str
    description: str
    status: str
    memory: str = ""
    held_by: tuple[str, ...] = ()


@dataclass(frozen=True)
class Queue:
    name: str
    description: str


@dataclass(frozen=True)
class SavedSearch:
    name: str
    # A group's name, or else "RT::User" or "RT::System".
    shared_with: str
    query: str
    # "Ticket", "Chart", "Asset" or "Transaction".
    kind: str = "Ticket"
