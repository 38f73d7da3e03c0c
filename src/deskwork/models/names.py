"""A model's name as its maker writes it, whatever a cloud or a gateway has made of it."""

import re

_CLAUDE = re.compile(r"claude-[\w.-]+?(?=(?:-v\d+)?(?:[:@]|$))")


def makers_name(served_as: str) -> str:
    """`anthropic/claude-sonnet-4.6` and `us.anthropic.claude-sonnet-4-6-v1:0` are one model."""
    name = served_as.rpartition("/")[2].lower()
    if claude := _CLAUDE.search(name):
        return claude[0].replace(".", "-")
    return name
