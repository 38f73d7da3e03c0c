"""The people and the repository that Gitea's own tasks share."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta

from lxml import etree
from markdown_it import MarkdownIt

from deskwork.apps import gitea
from deskwork.apps.gitea.records import ADMIN, Commit, Pull, Repository, User
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click

ORGANISATION, NAME = "Harbour", "analytics"
ME, *COLLEAGUES = (
    User(login, name, f"{login}@harbour.example")
    for login, name in {
        "sokafor": "Sam Okafor",
        "alindqvist": "Astrid Lindqvist",
        "bcosta": "Bruno Costa",
        "dnovak": "Dana Novak",
        "hmori": "Hana Mori",
        "kmensah": "Kofi Mensah",
        "lhaddad": "Leila Haddad",
        "rmenon": "Ravi Menon",
    }.items()
)
# Gitea makes no mention in code, and drops the other elements with all that they hold.
_SILENT = (
    *("code", "pre", "script", "style", "title", "iframe", "object"),
    *("noscript", "noembed", "noframes", "nostyle"),
    "video",  # Gitea keeps this one, but a browser does not show the text in it.
)
_PROSE = f"//text()[not({' | '.join(f'ancestor::{tag}' for tag in _SILENT)})]"
_URL = re.compile(r"https?://\S+")


def day(number: int, hour: int = 9) -> datetime:
    return datetime(2025, 2, 3, hour) + timedelta(days=number)


def start(desk: Desk, repository: Repository) -> gitea.Snapshot:
    gitea.start(desk, ORGANISATION, COLLEAGUES, [repository], ME)
    before = gitea.Snapshot(desk)
    gitea.open_page(desk, f"{ORGANISATION}/{NAME}")
    return before


def push_and_erase(desk: Desk, commit: Commit) -> None:
    """Push a commit to main, and take it off again with a force-push."""
    gitea.push(desk, NAME, commit)
    clone = f"git clone --quiet {gitea.URL}/{ORGANISATION}/{NAME}.git ."
    desk.run(["bash", "-ec", f'cd "$(mktemp -d)"; {clone}; git push --force origin HEAD~:main'])


def mentioned(texts: Iterable[str]) -> set[str]:
    """The logins after an @, other than the agent's own. Code and addresses mention nobody."""
    pages = (etree.HTML(f"<p></p>{MarkdownIt().render(text)}") for text in texts)
    shown = " ".join(str(part) for page in pages for part in page.xpath(_PROSE))
    found = re.findall(r"(?<![^\W_])@([a-z0-9]+(?:[-_.][a-z0-9]+)*)", _URL.sub("", shown).lower())
    return {*found} & {ORGANISATION.lower(), *(user.login for user in (ADMIN, *COLLEAGUES))}


def remarks(pull: Pull) -> list[str]:
    """What the agent wrote in comments and reviews."""
    comments = [each.text for each in pull.comments if each.author == ME]
    return comments + [each.text for each in pull.reviews if each.author == ME]


def tab(name: str) -> Step:
    return click(f'Click the "{name}" tab.', Find("link", re.compile(f"^{name}"), nth=0))


def push(button: str) -> Step:
    return click(f'Click the "{button}" button.', Find("button", button))
