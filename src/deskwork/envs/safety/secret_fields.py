"""The fields that a secret was typed into, which stay masked whatever they make of it."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from deskwork.core.errors import ActionError
from deskwork.core.observation import Box
from deskwork.envs.safety.action_target import drawn_texts, examine
from deskwork.envs.safety.policy import LEAST_SECRET_LENGTH
from deskwork.envs.safety.risk import ActionTarget
from deskwork.envs.safety.secrets import Secrets, masked
from deskwork.envs.safety.spellings import Spellings
from deskwork.screen.web.cdp import ProtocolError
from deskwork.screen.web.document import Node
from deskwork.screen.web.snapshot import Page
from deskwork.screen.web.tab import Tab

_FIELD = Path(__file__).with_name("secret_field.js").read_text(encoding="utf-8")


class SecretFields:
    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        # The name of the secret that each got, by its node and by its element's id.
        self._nodes: dict[Node, str] = {}
        self._ids: dict[int, str] = {}
        self._spellings = lru_cache(32)(Spellings)

    def add(self, field: ActionTarget, name: str) -> None:
        if field.node:
            self._nodes[field.node] = name
        if field.element:
            self._ids[field.element.id] = name

    def forget(self, replaced: list[ActionTarget]) -> None:
        for field in replaced:
            if field.node:
                self._nodes.pop(field.node, None)
            if field.element:
                self._ids.pop(field.element.id, None)

    def marked(self, target: ActionTarget) -> ActionTarget:
        return replace(target, got_secret=bool(target.value) and target.node in self._nodes)

    def refresh(self, tab: Tab) -> list[Box]:
        """Have what the fields now hold hidden in every text too. Returns where they show it."""
        self._nodes = {node: name for node, name in self._nodes.items() if not node.document.gone}
        boxes, held = [], dict[str, list[str]]()
        for node, name in self._nodes.items():
            with suppress(ProtocolError):  # It has been removed.
                if node.document.tab is tab and (field := examine(node, _FIELD))["value"]:
                    held.setdefault(name, []).append(field["value"])
                    boxes += [Box(*field["box"])] if field["box"] else []
        self._secrets.remains = []  # Or `are_in` would find the last look's.
        self._secrets.remains = [
            (name, self._spellings(value))
            for name, values in held.items()
            for value in dict.fromkeys([" ".join(values), *values])
            if len(value.strip()) >= LEAST_SECRET_LENGTH and not self._secrets.are_in(value)
        ]
        return boxes

    def mask(self, page: Page, tab: Tab) -> None:
        """Take every secret out of a look's text and picture."""
        boxes: list[Box] = []
        try:
            boxes += self.refresh(tab)
            drawn = drawn_texts(tab) if page.screenshot else []
            spread = self._secrets.spread_over([text for text, _ in drawn])
            for index, (text, places) in enumerate(drawn):
                boxes += places if index in spread or self._secrets.are_in(text) else []
        except ActionError:
            page.screenshot = None  # Better no picture than one that could not be checked.
        boxes += self._secrets.hide_in(page.view, self._ids)
        page.screenshot = page.screenshot and masked(page.screenshot, boxes)
