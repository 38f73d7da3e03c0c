"""How an option is declared, and how a user's values for it are checked."""

import warnings
from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, model_validator

from deskwork.core.actions import explain
from deskwork.core.errors import UsageError, unknown_name


def option(
    default: Any,
    help: str,
    *,
    metavar: str | None = None,
    flag: str | None = None,
    as_text: bool = False,
    **rules: Any,
) -> Any:
    """A field that is also a flag and a key of configuration files.

    The flag is named after the field, unless `flag` names it. With `as_text` the field is given the
    text as it was typed, for a validator of its own to read. `rules` are pydantic's, like `ge=1`.
    """
    command_line = {"metavar": metavar, "flag": flag, "as_text": as_text}
    return Field(default, description=help, json_schema_extra=dict(command_line), **rules)


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, validate_default=True)

    @classmethod
    def names(cls) -> set[str]:
        """The keywords that the constructor takes."""
        return set(cls.model_fields)

    @classmethod
    def checked(cls, **given: Any) -> Self:
        """Build from a user's values, with one plain error for any that are wrong or misspelt."""
        try:
            return cls.model_validate(given, context="checked")
        except ValidationError as error:
            raise UsageError(f"Bad option: {explain(error).removesuffix('.')}.") from None

    @classmethod
    def among(cls, given: Mapping[str, Any]) -> Self:
        """Build from those of the values that are this class's. The others are someone else's."""
        return cls.checked(**{name: given[name] for name in given.keys() & cls.names()})

    @model_validator(mode="before")
    @classmethod
    def _notice_misspelt(cls, given: Any, info: ValidationInfo) -> Any:
        for name in sorted(given.keys() - cls.names()) if isinstance(given, dict) else ():
            message = unknown_name("option", name, cls.names())
            if info.context == "checked":
                raise ValueError(message)
            # Constructors have always let these pass, so programs may lean on it.
            warnings.warn(f"{cls.__name__}: {message} It is ignored.", stacklevel=3)
        return given
