"""Reference steps that many jobs take."""

import difflib
import re
import shlex
from collections.abc import Iterator, Mapping
from urllib.parse import urlencode

from deskwork.apps import gitea, mail, rt
from deskwork.apps.hard.company import COPY
from deskwork.apps.hard.people import address
from deskwork.apps.hard.repository import NAME, ORGANISATION, Files
from deskwork.apps.rt.moves import choose, push
from deskwork.apps.rt.records import Ticket
from deskwork.core.steps import Find, Step, click, press, shell, wait_for, write

WIKI = f"{gitea.URL}/{ORGANISATION}/{NAME}/wiki"
TICKETS = f"http://localhost:{rt.PORT}"


def go(sentence: str, url: str) -> Step:
    return Step(sentence.replace("{}", url), {"type": "goto", "url": url})


def read_wiki(*titles: str) -> list[Step]:
    return [
        go(f'Read the wiki page "{t}", at {{}}.', f"{WIKI}/{t.replace(' ', '-')}") for t in titles
    ]


def read_ticket(ticket: Ticket) -> Step:
    address = f"{TICKETS}/Ticket/History.html?id={ticket.id}"
    return go(f'Read ticket {ticket.id}, "{ticket.subject}", at {{}}.', address)


def list_tickets(since: str = "2025-02-01") -> Step:
    address = f"{TICKETS}/Search/Results.html?Query=Created>'{since}'&OrderBy=id&Order=DESC"
    return go("Look through the recent tickets, open or not, at {}.", address)


def read_mail(*subjects: str) -> list[Step]:
    """The newest message with each subject."""
    messages = (Find(name=re.compile(re.escape(subject)), nth=0) for subject in subjects)
    return [
        go("Open the inbox, at {}.", mail.URL),
        *(click(f'Read "{s}".', target) for s, target in zip(subjects, messages, strict=True)),
    ]


def write_mail(user: str, subject: str, text: str) -> list[Step]:
    """To a colleague by user name, or to an address."""
    begun = urlencode({"_to": user if "@" in user else address(user), "_subject": subject})
    return [
        go("Begin a mail, at {}.", f"{mail.URL}/?_task=mail&_action=compose&{begun}"),
        write("Type {} as the message.", text, Find("textbox", "Message Body")),
        click('Click "Send".', Find("button", "Send")),
    ]


def answer(ticket: Ticket, text: str, status: str = "resolved") -> list[Step]:
    address = f"{TICKETS}/Ticket/Update.html?Action=Respond&id={ticket.id}"
    return [
        go(f"Begin a reply to ticket {ticket.id}, at {{}}.", address),
        write("Type {} into the message box.", text, Find("textbox", "Type your message here")),
        choose("Status", status),
        push("Update Ticket"),
    ]


def in_terminal(*steps: Step) -> list[Step]:
    return [
        press("Press {} to open a terminal.", "ctrl+alt+t"),
        shell("Go to the repository with {}.", f"cd ~/{COPY}"),
        *steps,
        shell("Close the terminal with {}.", "exit"),
    ]


def look_at_workbooks(shown: Mapping[str, str]) -> list[Step]:
    """Each path in the home folder, with some text that its workbook shows."""
    steps = [press("Press {} to open a terminal.", "ctrl+alt+t")]
    for path, text in shown.items():
        steps += [
            shell("Open a workbook with {}.", f"soffice --nologo --norestore ~/{path} &"),
            Step("Look at all that its sheet shows.", {"type": "read"}, after=text),
            Step("Go back to the terminal.", {"type": "focus", "window": "LXTerminal"}),
        ]
    return [*steps, shell("Close Calc and the terminal with {}.", "pkill soffice; exit")]


def query(sentence: str, statements: str, database: str = "warehouse") -> Step:
    """The statements are typed on one line."""
    statements = statements.replace("\n", " ")
    quoted = f'"{statements}"' if not re.search(r'["$`\\]', statements) else shlex.quote(statements)
    return shell(sentence, f"psql {database} -P pager=off -c {quoted}")


def patch(sentence: str, old: Files, new: Files) -> Step:
    """Change the agent's copy of the repository from `old` to `new`."""
    return shell(sentence, f"git apply <<'END'\n{''.join(_differences(old, new))}END")


def finishing(sentence: str, command: str) -> list[Step]:
    """A command that takes a while."""
    return [
        shell(sentence, f"clear; {command}; echo Exit status $?"),
        wait_for("Wait until it prints {}.", "Exit status 0"),
    ]


def publish(message: str) -> list[Step]:
    return [
        shell("Commit with {}.", f"git add -A && git commit -qm {shlex.quote(message)}"),
        *finishing("Push with {}.", "git push -q"),
    ]


def deploy(message: str) -> list[Step]:
    """Push what has changed, and run the night's job."""
    return [*publish(message), *run_nightly()]


def run_nightly() -> list[Step]:
    return [
        shell("Run the night's job with {}.", "clear; ./nightly | tail"),
        wait_for("Wait until it prints {}.", "Finished."),
    ]


def _differences(old: Files, new: Files) -> Iterator[str]:
    for path in sorted({*old, *new}):
        source, target = (
            f"{side}/{path}" if path in files else "/dev/null"
            for side, files in (("a", old), ("b", new))
        )
        before, after = (files.get(path, "").splitlines(keepends=True) for files in (old, new))
        yield from difflib.unified_diff(before, after, source, target, n=1)
