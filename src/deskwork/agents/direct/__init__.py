"""Spider2-V's baseline: one call to the model gives the action itself."""

from deskwork.agents.direct.agent import Direct

__all__ = ["Direct"]
