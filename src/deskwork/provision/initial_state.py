"""What an application makes on its first start, such as its database, made once and kept."""

import os
from pathlib import Path

from deskwork.core.errors import SetupError
from deskwork.core.guest import state
from deskwork.provision.cache import Tell, built, place
from deskwork.provision.catalog import DESKTOP, App, apps_named
from deskwork.provision.pip import base_python
from deskwork.provision.requirements import contents
from deskwork.sandbox.layout import HOME, Layout
from deskwork.sandbox.sandbox import Sandbox

SECONDS = 1200


def state_location(app: App) -> Path:
    assert app.initialiser
    ingredients = [app.initialiser.read_bytes(), os.fsencode(base_python())]
    for used in apps_named([app.name], near=app.initialiser):
        if used.name != DESKTOP:
            ingredients += [contents(used.pins)] if used.pins else []
            ingredients += [used.conda_pins.read_bytes()] if used.conda_pins else []
            ingredients += [repr(used.env).encode(), *used.files().values()]
            # A system package's files get new dates when it is upgraded.
            dates = [file.stat().st_mtime for file in used.system.values() if file.exists()]
            ingredients.append(repr(dates).encode())
    return place(f"{app.name}-state", *ingredients)


def initial_state(app: App, layout: Layout) -> Path:
    """A tar file of the home folder as the application's `initialise.sh` leaves it."""
    # Other applications' files are theirs to bring, and to change.
    layout.files = {
        path: content
        for path, content in layout.files.items()
        if not path.startswith(f"{HOME}/") or path in app.files()
    }

    def build(archive: Path, tell: Tell) -> None:
        assert app.initialiser
        tell("Setting up its first state")
        script = app.initialiser.read_text(encoding="utf-8-sig")
        sandbox = Sandbox(layout)
        try:
            ran = sandbox.run(
                ["bash", "-euo", "pipefail", "-c", script], seconds=SECONDS, limit=100_000
            )
            if ran.status != 0:
                log = ran.stdout + ran.stderr
                ending = "\n".join(log.splitlines()[-15:])
                how = f"took over {SECONDS} s" if ran.status is None else "failed"
                raise SetupError(f"{app.initialiser} {how}:\n{ending}", log)
            with archive.open("wb") as file:
                sandbox.guest.within(300).call(state.pack, passed=[file.fileno()])
        finally:
            sandbox.close()

    return built(f"{app.name}-state", state_location(app), build)
