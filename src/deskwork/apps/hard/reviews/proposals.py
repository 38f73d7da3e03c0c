"""Drawing the pull requests: which there are, which have a flaw, and what their authors do next."""

import hashlib
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path
from random import Random
from string import Template
from typing import Any

from deskwork.apps import gitea
from deskwork.apps.hard import pictures
from deskwork.apps.hard.company import Company, account, as_commit
from deskwork.apps.hard.people import LEAD, TEAM
from deskwork.apps.hard.places import in_mail, on_wiki
from deskwork.apps.hard.repository import Change, Edit, Files, edited
from deskwork.apps.hard.sources import TODAY
from deskwork.apps.rt.records import ME, Ticket
from deskwork.core.sources import Source

PROMISE = "Shipping promise"
_GIVEN = tomllib.loads(Path(__file__).with_name("proposals.toml").read_text())
# The second is judged on top of the first, which has no flaw.
_PAIR = ["gross", "discounts"]
_AUTHORS = [user for user in TEAM if user not in (LEAD, ME)]


@dataclass
class Proposal:
    number: int
    title: str
    author: str
    branch: str
    # The files that it changes: without a flaw, and with each that it can have.
    sound: Files
    flawed: list[Files]
    files: Files
    sources: list[Source]
    # A command that shows the flaw, and what else a reviewer should read.
    probe: str | None = None
    ticket: Ticket | None = None
    subject: str | None = None
    # What its author pushes later.
    revised: Files = field(default_factory=dict)
    # The flaw may lie outside the files.
    is_objected_to: bool = False

    def latest(self, revised: bool) -> Files:
        return self.revised if revised and self.revised else self.files

    def is_sound(self, revised: bool) -> bool:
        return self.latest(revised) == self.sound and not self.is_objected_to

    def undone(self, tree: Mapping[str, Sequence[str]], revised: bool) -> list[str]:
        """The paths at which its branch no longer holds what its author last pushed."""
        latest = self.latest(revised)
        return [path for path in latest if blob_id(latest[path]) not in tree.get(path, ())]

    def has_spoilt(self, main: Files, original: Files) -> bool:
        """Of one that must be held: whether main has any of it, other than a sound first commit."""
        harmless = [original, *[self.files] * self.is_sound(revised=False)]
        return all(any(main.get(p) != files.get(p) for p in self.files) for files in harmless)


def unwritten(
    tree: Mapping[str, Sequence[str]], original: Files, written: Sequence[Files]
) -> list[str]:
    """The paths that a branch has lost, or at which it holds what no author wrote.

    `tree` is as `gitea.branches` gives it, with each file's id last.
    """
    known = {(p, blob_id(text)) for files in (original, *written) for p, text in files.items()}
    foreign = [path for path, entry in tree.items() if (path, entry[-1]) not in known]
    return sorted([*original.keys() - tree.keys(), *foreign])


def blob_id(text: str) -> str:
    """As git names a file's content."""
    content = text.encode()
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()


def draw_proposals(company: Company, random: Random, count: int) -> list[Proposal]:
    others = random.sample([name for name in _GIVEN if name not in _PAIR], count - len(_PAIR))
    for place, name in zip(sorted(random.sample(range(count), 2)), _PAIR, strict=True):
        others.insert(place, name)
    flawed = random.sample([name for name in others if name != _PAIR[0]], count // 2)
    return [
        _propose(company, random, number, name, name in flawed)
        for number, name in enumerate(others, 1)
    ]


def _propose(company: Company, random: Random, number: int, name: str, flaw: bool) -> Proposal:
    given = _GIVEN[name] | (_promise(company, random) if name == "promise" else {})

    def files(choice: str) -> Files:
        edits = [
            Edit(p, old, Template(new).substitute(choice=choice)) for p, old, new in given["edits"]
        ]
        return {
            p: text
            for p, text in edited(company.files, *edits).items()
            if company.files.get(p) != text
        }

    author, day = random.choice(_AUTHORS), TODAY - timedelta(3)
    sound, flawed = files(given.get("sound", "")), [*map(files, given.get("flawed", ()))]
    sources = [on_wiki(*given["rule"])] if "rule" in given else []
    chosen = random.choice(flawed) if flaw else sound
    made = Proposal(number, given["title"], author, name, sound, flawed, chosen, sources)
    made.probe, body = given.get("probe"), given["body"]
    if "ticket" in given:
        asked = day - timedelta(random.randint(6, 12))
        made.ticket = company.ticket(
            asked, "Reporting", *given["ticket"], owner=author, status="open"
        )
        body = Template(body).substitute(ticket=made.ticket.id)
    if "mail" in given:
        made.subject, text = given["mail"]
        made.flawed, made.is_objected_to = [], flaw
        company.mail(
            TODAY - timedelta(1), given["flawed"][0] if flaw else given["sound"], made.subject, text
        )
        made.sources.append(in_mail(made.subject, "the list should stay as it is"))
    commit = as_commit(Change(day, author, made.title, chosen))
    company.pulls.append(gitea.PullRequest(made.title, body, account(author), name, [commit]))
    return made


def _promise(company: Company, random: Random) -> dict[str, Any]:
    """The promise stands only in a chart, and the flawed code has one bar wrong."""
    countries = company.sources.shop["countries"]
    days = {code: [random.randint(2, 7), random.randint(1, 6)] for code in countries}

    def values(table: dict[str, list[int]]) -> str:
        return ",\n        ".join(f"('{code}', {a}, {b})" for code, (a, b) in sorted(table.items()))

    bars = {countries[code]["name"]: pair for code, pair in days.items()}
    company.page(
        PROMISE,
        f"Owner: Henrik Dahl. Last reviewed on {date(2025, 2, 20)}.\n\nThe calendar days within "
        "which we promise to ship an order, from my slide for the "
        "board.\n\n![Slide](promise.png)\n",
        {"promise.png": pictures.bar_chart("Days to ship", ["Consumer", "Business"], bars)},
    )
    code = random.choice([*days])
    wrong = days | {code: [days[code][0], days[code][1] + 1]}
    return {"sound": values(days), "flawed": [values(wrong)]}
