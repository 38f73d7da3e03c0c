"""Getters: where a metric's values come from. Each is named as its type, and takes its fields."""

import html
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from deskwork.core.errors import UnreadableError
from deskwork.sandbox.layout import HOME
from deskwork.screen.desktop.native import read_widgets
from deskwork.suites.spider2v import pages
from deskwork.suites.spider2v.judge import File
from deskwork.suites.spider2v.machine import Machine

SCRIPT = f"{HOME}/eval.sh"
HOME_LINK = 'a[href="/superset/welcome/"]'


def rule(machine: Machine, rules: Any) -> Any:
    return rules


def local_file(machine: Machine, path: str, dest: str = "") -> File:
    return File(dest or path.rpartition("/")[2], machine.task.host_file(path).read_bytes())


def vm_file(machine: Machine, path: str, dest: str = "") -> File | None:
    try:
        return File(dest or path.rpartition("/")[2], machine.desk.read(machine.expand(path)))
    except UnreadableError as error:
        machine.log.append(str(error))
        return None


def vm_script_output(machine: Machine, src: str, dest: str = SCRIPT) -> str | None:
    return machine.run_script(src, dest)


def vm_command_line(machine: Machine, command: list[str] | str) -> str | None:
    return machine.run(["bash", "-c", command] if isinstance(command, str) else command)


def dbt_profiles(machine: Machine, dirs: list[str], dest: str = "") -> File | None:
    folders = (machine.expand(folder) for folder in dirs)
    files = (vm_file(machine, f"{f}/profiles.yml", dest) for f in folders if f[:1] != "$")
    return next((file for file in files if file), None)


def validate_correct_url(
    machine: Machine, src: str, dest: str = SCRIPT, goto_prefix: str = "https://"
) -> str | None:
    output = machine.run_script(src, dest)
    if output is None or (url := active_url(machine, goto_prefix)) is None:
        return None
    pieces = [part.strip().replace(":", "%3A").replace("+", "%2B") for part in output.split(",")]
    return "".join(f"{piece} check {_word(piece in url)}" for piece in pieces)


def active_tab_info(machine: Machine, goto_prefix: str = "https://") -> dict[str, str] | None:
    """curl stands for upstream's browser with no cookies."""
    if (url := active_url(machine, goto_prefix)) is None:
        return None
    options = ["--silent", "--location", "--globoff", "--max-time", "60", "--cookie", ""]
    options += ["--max-filesize", "5M", "--proto", "=http,https"]
    options += ["--write-out", "\n%{url_effective}"]
    if (fetched := machine.desk.run(["curl", *options, "--", url], check=False)).status:
        return None
    content, _, final = fetched.stdout.rpartition("\n")
    title = re.search(r"<title[^<>]*>([^<]*)", content, re.IGNORECASE)
    return {"title": html.unescape(title[1]) if title else "", "url": final, "content": content}


def html_check(machine: Machine, src: str, css_paths: list[str], dest: str = SCRIPT) -> str:
    def all_shown() -> bool:
        return all(pages.ask(machine, "showsOne", selector) for selector in css_paths)

    url = (machine.run_script(src, dest) or "").strip()
    opened = pages.is_local(url) and pages.open_tab(machine, url)
    return f"Checking elements {_word(opened and pages.once_loaded(machine, all_shown))}"


def superset_localhost_page(
    machine: Machine, url: str = "http://localhost:8088/superset/welcome", title: str = "superset"
) -> str:
    for tab in pages.tabs_at(machine, url):
        machine.session.browser().tabs.switch(tab)
        titled = title.lower() in (pages.ask(machine, "title") or "").lower()
        if titled and pages.once_loaded(machine, partial(pages.ask, machine, "shows", HOME_LINK)):
            return "Finding Superset's page succeed"
    return "Finding Superset's page failed"


def active_url(machine: Machine, prefix: str) -> str | None:
    """The text of the topmost address bar, which leaves out the scheme. None if it is empty."""
    screen = machine.session.screen
    stack = screen.stack()
    windows = [w for w in stack.windows if w.pid == screen.browser_pid and not w.popup]
    for widgets in read_widgets(screen.guest, windows):
        for widget in widgets or ():
            if widget.name == "Address and search bar":
                machine.log.append(f"The address bar reads {widget.value!r}.")
                return prefix + widget.value if widget.value else None
    return None


def _word(succeeded: bool) -> str:
    return "succeed" if succeeded else "failed"


_ALL: tuple[Callable[..., Any], ...] = (
    rule,
    local_file,
    vm_file,
    vm_script_output,
    vm_command_line,
    dbt_profiles,
    validate_correct_url,
    active_tab_info,
    html_check,
    superset_localhost_page,
)
GETTERS = {getter.__name__: getter for getter in _ALL}
