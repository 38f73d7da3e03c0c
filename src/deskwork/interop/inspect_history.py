"""Keeping a conversation under Inspect small enough for its model."""

from collections import deque

from inspect_ai.model import ChatMessage, ChatMessageAssistant, ContentImage, ContentText
from pydantic_ai.profiles.anthropic import anthropic_model_profile

from deskwork.models.names import makers_name

SCREENS_KEPT = 3
# Screens are removed several at a time, since each removal spoils a provider's cache.
MAX_SCREENS = 8
# A removal also voids the earlier thinking of some models, so for them it waits much longer.
MAX_SCREENS_IF_BOUND = 40
REMOVED = "(This screen is no longer shown.)"


class History:
    def __init__(self, model: str) -> None:
        profile = anthropic_model_profile(makers_name(model)) or {}
        is_bound = profile.get("anthropic_binds_thinking_blocks")
        self._most = MAX_SCREENS_IF_BOUND if is_bound else MAX_SCREENS
        # For each screen that is still shown, in order, the words that will take its place.
        self._briefs: deque[str] = deque()

    def add_screen(self, brief: str) -> None:
        self._briefs.append(f"{brief}\n{REMOVED}")

    def trimmed(self, messages: list[ChatMessage]) -> list[ChatMessage]:
        return self._keeping(messages, SCREENS_KEPT) if len(self._briefs) > self._most else messages

    def squeezed(self, messages: list[ChatMessage]) -> list[ChatMessage] | None:
        """After a prompt was too long: one screen, or else half the turns. None at the least."""
        if len(self._briefs) > 1:
            return self._keeping(messages, 1)
        turns = [at for at, each in enumerate(messages) if isinstance(each, ChatMessageAssistant)]
        if len(turns) < 2:
            return None
        return [*messages[: turns[0]], *messages[turns[len(turns) // 2] :]]

    def _keeping(self, messages: list[ChatMessage], screens: int) -> list[ChatMessage]:
        trimmed = [*messages]
        shown = [
            at
            for at, message in enumerate(messages)
            if any(isinstance(part, ContentImage) for part in message.content)
        ]
        briefs = zip(reversed(shown), reversed(self._briefs), strict=False)
        for at, brief in [*briefs][screens:]:
            trimmed[at] = messages[at].model_copy(update={"content": [ContentText(text=brief)]})
        self._briefs = deque([*self._briefs][-screens:])
        return trimmed
