"""Set-up steps. Each function is named as the step's type, and takes its parameters."""

import secrets
import time
from collections.abc import Callable
from contextlib import suppress

from pydantic import NonNegativeFloat

from deskwork.core.guest import RefusedError, display
from deskwork.core.observation import Observation
from deskwork.envs.desktop.session import EMPTY_PAGE
from deskwork.sandbox.layout import HOME
from deskwork.screen.desktop.acting import Actor
from deskwork.suites.spider2v import page_steps, pages
from deskwork.suites.spider2v.machine import COMMAND_SECONDS, Machine

# How long a program that was launched may take to show something.
LAUNCH_SECONDS = 90


def copyfile_from_host_to_guest(machine: Machine, src: str, dest: str) -> None:
    machine.upload(machine.task.host_file(src).read_bytes(), dest)


def script_and_execute(machine: Machine, src: str, dest: str = f"{HOME}/init.sh") -> None:
    machine.run_script(src, dest)
    machine.desk.run(["rm", "-f", machine.expand(dest)], check=False)


def execute(machine: Machine, command: list[str]) -> None:
    machine.run(_with_home(command))
    Actor(machine.session.screen).settle()  # It has usually pressed Ctrl+S.


def launch(machine: Machine, command: list[str]) -> None:
    """Upstream goes on at once, and sleeps later. This waits for the program's window or page."""
    if command[:1] and command[0] in ("gnome-terminal", "code", "google-chrome", "xdg-open"):
        machine.run(_with_home(command))  # Their stand-ins return once the window is there.
        return
    before, name = _on_screen(machine), f"launched-{secrets.token_hex(2)}"
    machine.session.start(name, _with_home(command))
    deadline = time.monotonic() + LAUNCH_SECONDS
    while time.monotonic() < deadline and name not in machine.session.ended():
        if _on_screen(machine) - before:
            page_steps.await_jupyter(machine)
            return
        time.sleep(0.2)


def open_file(machine: Machine, path: str) -> None:
    machine.run(["xdg-open", machine.expand(path)])
    front = machine.session.screen.stack().active
    if front and "office" in front.program.lower():  # Its window comes before its workbook does.
        pages.until(lambda: _calc_has_loaded(machine.session.screen.look()), LAUNCH_SECONDS)


def activate_window(machine: Machine, window_name: str, strict: bool = False) -> None:
    for window in machine.session.screen.stack().windows:
        # As wmctrl matches.
        if window.title == window_name if strict else window_name.lower() in window.title.lower():
            with suppress(RefusedError):  # A dialog of its own may take the focus.
                machine.session.guest.call(display.activate, window=window.id)
            return


def sleep(machine: Machine, seconds: NonNegativeFloat) -> None:
    time.sleep(min(seconds, COMMAND_SECONDS))


def google_chrome_browser(
    machine: Machine,
    debugging_port: int = 1337,
    listening_port: int = 9222,
    urls: list[str] | None = None,
) -> None:
    """A tab for an outside site, which cannot be reached, is left empty."""
    tabs = [url if pages.is_local(url) else EMPTY_PAGE for url in urls or [""]]
    machine.run(["google-chrome", *tabs])


def _with_home(command: list[str]) -> list[str]:
    return [HOME + word[1:] if word.startswith("~/") else word for word in command]


def _calc_has_loaded(seen: Observation) -> bool:
    """It shows a sheet, or has a question first."""
    return any(element.name in ("Name Box", "OK", "Yes") for element in seen.elements)


def _on_screen(machine: Machine) -> set[int | str]:
    machine.session.attend_browser()
    browser = machine.session.screen.live_browser()
    tabs = [tab.id for tab in list(browser.tabs.all)] if browser else []
    return {*tabs, *(window.id for window in machine.session.screen.stack().windows)}


_PLAINLY_NAMED: tuple[Callable[..., None], ...] = (
    copyfile_from_host_to_guest,
    script_and_execute,
    execute,
    launch,
    activate_window,
    sleep,
    google_chrome_browser,
    page_steps.astro_refresh_page,
    page_steps.astro_webui_init,
    page_steps.dagster_webui_init,
    page_steps.superset_webui_init,
)
STEPS = {step.__name__: step for step in _PLAINLY_NAMED} | {"open": open_file}
