"""Setting a slider that a page draws itself, with the keys that ARIA gives it."""

import math

from deskwork.screen.web.document import Node, Refusal
from deskwork.screen.web.pointer import Pointer

# Each pair has the key that should raise the value, and the one that should lower it.
_FINE_KEYS = (("ArrowRight", "ArrowLeft"), ("ArrowUp", "ArrowDown"))
_COARSE_KEYS = ("PageUp", "PageDown")
# From this many fine steps on, coarse ones are worth a try.
_FAR = 40
_MAX_PRESSES_AT_ONCE = 100
# Time that is kept back, so that the slider can still be read.
_SPARE_SECONDS = 5


def set_slider(pointer: Pointer, node: Node, text: str) -> None:
    state = node.call("sliderOf")
    least = -math.inf if state["least"] is None else state["least"]
    most = math.inf if state["most"] is None else state["most"]
    try:
        wanted = float(text)
    except ValueError:
        wanted = math.nan
    if not (math.isfinite(wanted) and least <= wanted <= most):
        raise Refusal(f"takes a number from {least:g} to {most:g}")
    if state["now"] is None:
        raise Refusal("does not tell its value, so drag it instead")
    node.call("focusOn")
    slider = _Slider(pointer, node, state["now"], wanted)
    if not (slider.is_set or any(map(slider.move_with, _FINE_KEYS))):
        raise Refusal(f"does not answer the arrow keys, and is still at {slider.now:g}. Drag it")
    if not slider.is_set:
        raise Refusal(f"could not be set to {wanted:g}, and is now at {slider.now:g}")


class _Slider:
    def __init__(self, pointer: Pointer, node: Node, now: float, wanted: float) -> None:
        self.now = now
        self._pointer, self._node, self._wanted = pointer, node, wanted

    @property
    def is_set(self) -> bool:
        return math.isclose(self.now, self._wanted, abs_tol=1e-9)

    def move_with(self, keys: tuple[str, str]) -> bool:
        """Come as near as these keys allow. Returns whether they move it at all."""
        step = self._press(keys, 1)
        if not step:  # It may run the other way, and stand at its end.
            keys = keys[::-1]
            step = self._press(keys, 1)
        if step < 0:
            keys = keys[::-1]
        if step and self._distance > _FAR * abs(step):
            self._approach(_COARSE_KEYS, self._press(_COARSE_KEYS, 1))
        self._approach(keys, abs(step))
        return bool(step)

    @property
    def _distance(self) -> float:
        return abs(self._wanted - self.now)

    def _approach(self, keys: tuple[str, str], step: float) -> None:
        while step > 0 and self._pointer.tab.deadline.left > _SPARE_SECONDS:
            before, count = self._distance, min(round(self._distance / step), _MAX_PRESSES_AT_ONCE)
            if not count:
                return
            self._press(keys, count)
            if self._distance >= before:
                return

    def _press(self, keys: tuple[str, str], count: int) -> float:
        """Press toward the wanted value, and return how far the slider went that way."""
        before, rises = self.now, self._wanted > self.now
        with self._pointer.delivering(self._node, "keyup", count):
            for _ in range(count):
                self._pointer.device.press([keys[0] if rises else keys[1]])
        self._pointer.await_quiet()
        if (now := self._node.call("sliderOf")["now"]) is not None:
            self.now = now
        return self.now - before if rises else before - self.now
