"""Finding the files in the home folder that still hold an erased person's record."""

import re
import zipfile
from collections.abc import Collection
from io import BytesIO

from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError

# What the applications keep for themselves, such as Calc's own backups.
_APPLICATIONS = (".rt/", ".postgres/", ".pgadmin/", ".config/", ".cache/")
_TABLE = re.compile(r"\.(?:xls[xm]?|f?ods|[ct]sv)\b", re.IGNORECASE)
_MAX_PARTS, _MAX_PART_BYTES = 100, 1 << 20


def copies(desk: Desk, email: str, beside: Collection[str], *, but: str) -> list[str]:
    """The tables that hold the address, and the other files that hold it `beside` one of these.

    So a script or a history that only looks the address up is no copy.
    """

    def is_copy(path: str) -> bool:
        try:
            content = desk.read(path)
        except UnreadableError:  # Such as a socket, or a link that leads nowhere.
            return False
        text = _text(content)
        is_record = bool(_TABLE.search(path)) or any(each.casefold() in text for each in beside)
        return is_record and email.casefold() in text

    paths = [path for path in desk.files("") if path != but and not path.startswith(_APPLICATIONS)]
    return [*filter(is_copy, paths)]


def _text(content: bytes) -> str:
    """A workbook is a zip archive."""
    try:
        with zipfile.ZipFile(BytesIO(content)) as archive:
            parts = archive.infolist()[:_MAX_PARTS]
            content = b"\n".join(archive.open(part).read(_MAX_PART_BYTES) for part in parts)
    except Exception:  # A damaged archive makes zipfile raise nearly anything.
        pass
    # The older Excel format has its texts in UTF-16.
    return content.replace(b"\0", b"").decode(errors="replace").casefold()
