"""What the host asks of native windows through AT-SPI: their widgets, and a choice in a list."""

import asyncio
from contextlib import suppress
from typing import Any

from . import RefusedError, dropdown, sheet
from .atspi import Accessible, GoneError, Registry, optional, run_in_loop
from .nodes import Node, Place
from .walk import MAX_CHILDREN, read_children

READ_SECONDS = 8

_registry = Registry()


def read(windows: list[dict[str, Any]]) -> list[list[dict[str, Any]] | None]:
    """The widgets of each X window, or None for one whose program does not answer."""

    async def guarded(window: dict[str, Any]) -> list[Node] | None:
        try:
            return await asyncio.wait_for(_read_window(window), READ_SECONDS)
        except (TimeoutError, GoneError, OSError):
            return None

    async def each() -> list[list[Node] | None]:
        return await asyncio.gather(*map(guarded, windows))

    return run_in_loop(each())


def choose(pid: int, owner: str, path: str, option: str) -> str:
    """Pick one of a combo box's options by its text, and return the text."""

    async def pick() -> str:
        [program] = [p for p in await _registry.programs(pid) if p.owner == owner]
        box = program.other([owner, path])
        if await box.role() == "combo box":
            items = (await (await box.children())[0].children())[:MAX_CHILDREN]
            names = await asyncio.gather(*(item.get("Accessible.Name") for item in items))
            if (index := _index(option, names)) is not None:
                await box.call("Selection.SelectChild", "i", index)
        else:
            names = await dropdown.open_options(box)
            await dropdown.close(box, picking=(index := _index(option, names)))
        if index is None:
            raise RefusedError(
                f"There is no option {option!r}. There are: {', '.join(names[:50])}."
            )
        return str(names[index])

    try:
        return run_in_loop(asyncio.wait_for(pick(), READ_SECONDS))
    except (TimeoutError, GoneError, LookupError, ValueError):
        raise RefusedError("It has no options to select. Click it, then the option.") from None


def learn_choices(pid: int, keys: list[tuple[str, str]]) -> None:
    """Find the lists of these drop-downs, which tell their choice only after being open once."""

    async def each() -> None:
        for program in await _registry.programs(pid):
            if buttons := [program.other([*key]) for key in keys if key[0] == program.owner]:
                await dropdown.learn(buttons)

    with suppress(TimeoutError, GoneError):
        run_in_loop(asyncio.wait_for(each(), READ_SECONDS))


def whole_text(pid: int, key: tuple[str, str]) -> str | None:
    async def ask() -> str | None:
        for program in await _registry.programs(pid):
            if program.owner == key[0]:
                return await optional(program.other([*key]).text())
        return None

    return run_in_loop(asyncio.wait_for(ask(), READ_SECONDS))


def whole_sheet(owner: str, name: str, seconds: float) -> tuple[list[list[str]], bool]:
    """The rows of a sheet that is in sight, and whether there was time for them all."""
    try:
        return run_in_loop(
            asyncio.wait_for(sheet.read_whole(owner, name, seconds), seconds + READ_SECONDS)
        )
    except (TimeoutError, GoneError):
        raise RefusedError("The sheet could not be read. Look again.") from None


def _index(option: str, names: list[str]) -> int | None:
    if option in names:
        return names.index(option)
    plain, wanted = [name.strip().casefold() for name in names], option.strip().casefold()
    return plain.index(wanted) if wanted in plain else None


async def _read_window(window: dict[str, Any]) -> list[Node]:
    tops = [top for p in await _registry.programs(window["pid"]) for top in await p.children()]
    fits = await asyncio.gather(*(_misfit(top, window) for top in tops))
    if not tops or min(fits) > 200:
        return []
    top = tops[fits.index(min(fits))]
    return await read_children(top, Place(window["box"], floating=window["popup"]))


async def _misfit(top: Accessible, window: dict[str, Any]) -> float:
    """AT-SPI does not know X's windows, so they are paired by place, then by title."""
    try:
        states, box, name = await asyncio.gather(
            top.states(), top.box(), top.get("Accessible.Name")
        )
    except GoneError:
        return float("inf")
    if "showing" not in states:
        return float("inf")
    apart: int = min(
        sum(abs(a - b) for a, b in zip(box, window[edge], strict=True)) for edge in ("box", "frame")
    )
    return apart + (0 if name.startswith(window["title"]) else 50)
