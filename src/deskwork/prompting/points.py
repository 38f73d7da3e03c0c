"""Bringing an action that was written for a model's picture onto the screen."""

from typing import Any

from deskwork.core.actions import Action, Aimed, Drag, Python, Scroll
from deskwork.core.code_kind import scaling_code
from deskwork.prompting.coordinates import Frame

# The furthest that an action may scroll. Models ask for 999999 to reach the end of a page.
MAX_SCROLL = 1_000_000


def on_screen(action: Action, frame: Frame) -> Action:
    changes: dict[str, Any] = {}
    if isinstance(action, Drag):
        source, *waypoints, target = (p.model_copy(update=_point(p, frame)) for p in action.path)
        changes = {"source": source, "waypoints": tuple(waypoints), "target": target}
    elif isinstance(action, Aimed):
        changes = _point(action, frame)
    elif isinstance(action, Python):
        changes = {"code": "\n".join([*scaling(frame), action.code])}
    if isinstance(action, Scroll):
        across, down = frame.pixels_per_unit
        changes |= {"dx": _distance(action.dx * across), "dy": _distance(action.dy * down)}
    return action.model_copy(update=changes)


def scaling(frame: Frame) -> list[str]:
    """Code may work its points out as it runs, so they are converted then."""
    across, down = frame.pixels_per_unit
    if (across, down) == (1, 1):
        return []
    return [scaling_code(across, down)]


def _distance(pixels: float) -> int:
    return max(-MAX_SCROLL, min(round(pixels), MAX_SCROLL))


def _point(aimed: Aimed, frame: Frame) -> dict[str, float]:
    if aimed.x is None or aimed.y is None:
        return {}
    x, y = frame.to_screen(aimed.x, aimed.y)
    return {"x": x, "y": y}
