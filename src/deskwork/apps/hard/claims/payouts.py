"""What has gone out to a customer, by what was done to their ticket."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from deskwork.apps.hard.sources import Row

_PAY = re.compile(
    r"^\W*PAY\s+(\d[\d,]*(?:\.\d+)?)\s*([A-Z]{3})[^\w\n]*$", re.IGNORECASE | re.MULTILINE
)


def gone_out(deeds: Iterable[Row], replies: Sequence[str]) -> list[str]:
    """Each payment as "PAY 12.50 GBP", and a refusal as "rejected". `deeds` are of one ticket."""
    out, lines, unread, is_resolved = list[str](), list[str](), iter(replies), False
    for deed in deeds:
        status = deed["value"] if deed["field"] == "Status" else None
        if deed["kind"] == "Correspond":
            # Until the ticket is closed, a later reply's lines take the place of an earlier one's.
            lines = _lines(next(unread, "")) or lines
        elif status == "resolved":
            out, lines, is_resolved = out + lines, [], True
        elif status == "rejected":
            out, lines = out + ["rejected"] * ("rejected" not in out), []
    # Whoever resolves first and replies next has meant the same.
    late = lines or next(filter(None, map(_lines, unread)), [])
    return out or late * is_resolved


def gives_a_reason(replies: Iterable[str]) -> bool:
    """Any words will do, but a line that pays is none."""
    return any(re.search(r"\w", _PAY.sub("", reply)) for reply in replies)


def _lines(reply: str) -> list[str]:
    """A line that is repeated pays once."""
    found = ((Decimal(n.replace(",", "")), code.upper()) for n, code in _PAY.findall(reply))
    return [*dict.fromkeys(f"PAY {amount:.2f} {code}" for amount, code in found)]
