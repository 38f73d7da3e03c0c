"""What the user lets pages do, such as reading the clipboard."""

from collections.abc import Sequence

from deskwork.core.errors import ActionError, UsageError, unknown_name

# Our names, and the protocol's.
_PERMISSIONS = {
    "clipboard": ("clipboardReadWrite", "clipboardSanitizedWrite"),
    "geolocation": ("geolocation",),
    "notifications": ("notifications",),
    "camera": ("videoCapture",),
    "microphone": ("audioCapture",),
}
# What permissions.js writes to the console, before the name of a permission that was refused.
REFUSED = "deskwork: refused permission"


def protocol_names(names: Sequence[str]) -> list[str]:
    names = [names] if isinstance(names, str) else names
    names = ["clipboard" if n in ("clipboard-read", "clipboard-write") else n for n in names]
    for name in names:
        if name not in _PERMISSIONS:
            raise UsageError(unknown_name("permission", str(name), _PERMISSIONS))
    return [each for name in names for each in _PERMISSIONS[name]]


def require_granted(refused: object, effect: str) -> None:
    """`refused` is the page's own word, so only a known name is repeated."""
    if isinstance(refused, str) and refused in _PERMISSIONS:
        raise ActionError(
            f"{effect} That was done, but the page was refused the {refused} permission. The user "
            f'can grant it with permissions=["{refused}"] or --permission {refused}.'
        )
