"""Finding the files in the home folder that still hold an erased person's record."""

import bz2
import gzip
import json
import lzma
import re
import subprocess
import sys
import zipfile
import zlib
from collections.abc import Collection
from contextlib import suppress
from io import BytesIO
from itertools import islice

from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError

# What the applications keep for themselves, such as Calc's own backups.
_APPLICATIONS = re.compile(
    r"\.(?:rt|postgres|pgadmin|(?:config|cache)/chromium)/"
    r"|\.config/libreoffice/\d+/user/(?:backup/|registrymodifications\.xcu$)"
)
_COMPRESSED = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ": lzma}
_TABLE = re.compile(r"\.(?:xls[xm]?|f?ods|[ct]sv)\b", re.IGNORECASE)
_SCRIPT = re.compile(r"(?:\.(?:sql|py|sh|viminfo|lesshst)|history)$")
_MAX_PARTS, _MAX_BYTES = 100, 1 << 24
_PDF_SECONDS = 30


def copies(
    desk: Desk,
    email: str,
    beside: Collection[str],
    *,
    but: str,
    name: str = "",
    phones: Collection[str] = (),
) -> list[str]:
    """The files that hold the address, unless they only look it up.

    A script, a history or a saved query counts if it holds the address `beside` one of these.
    One of their `phones` counts in a table, or beside their `name`. So does the address beside the
    name, except in a script or a history that does not hold them as an account's row.
    """

    def is_copy(path: str) -> bool:
        try:
            content = desk.read(path)
        except UnreadableError:  # Such as a socket, or a link that leads nowhere.
            return False
        # The older Excel format has its texts in UTF-16.
        text = _unpacked(content).replace(b"\0", b"").decode(errors="replace").casefold()
        is_table = bool(_TABLE.search(path))
        if any(phone in text for phone in phones) and (is_table or name.casefold() in text):
            return True
        if not _SCRIPT.search(path) and _states(text, email):
            return True
        may_look_up = _SCRIPT.search(path) and not _has_row(text, name, email)
        details = [*beside, name] if name and not may_look_up else beside
        is_record = is_table or any(each.casefold() in text for each in details)
        return is_record and email.casefold() in text

    paths = [path for path in desk.files("") if path != but and not _APPLICATIONS.match(path)]
    return [*filter(is_copy, paths)]


def _states(text: str, email: str) -> bool:
    """Whether it has the address outside a comparison, since a query may be saved by any name."""
    compared = r"""(?:[=~]\*?|like|\bin)[\s(]{0,20}(?:(?:lower|upper|trim)\(){0,2}["']%?"""
    return email.casefold() in re.sub(compared + re.escape(email.casefold()), "", text)


def _has_row(script: str, name: str, email: str) -> bool:
    """Whether it could put the account back, which a search for the person could not."""
    name, email = re.escape(name.casefold()), re.escape(email.casefold())
    gap = r"""["' ]{0,3}[,|\t]["' ]{0,3}"""
    assigns = r"""(?:"?\w{1,20}"? ?= ?(?:'[^']{0,80}'|\w{1,20}),\s{0,20}){0,5}"?\w{1,20}"? ?= ?'"""
    forms = (
        # An UPDATE that assigns both, and an INSERT.
        rf"\bupdate\s[^;]{{1,60}}?\sset\s{{1,20}}(?={assigns}{name}){assigns}{email}",
        rf"\binsert into \S{{0,20}}customers\b[^;]{{0,100}}?\bvalues\s?\([^()]{{0,200}}{email}",
        # An id, the name and the address, as a line of data or a tuple.
        rf"(?:^|[(\[]) {{0,8}}\d{{1,9}}{gap}{name}{gap}{email}",
    )
    return any(re.search(form, script, re.MULTILINE) for form in forms)


def _pdf_text(content: bytes) -> bytes:
    """The file is the agent's, so it is parsed in a process with limited time and memory."""
    pages = map(str, range(_MAX_PARTS))
    command = [sys.executable, "-P", "-m", "deskwork.screen.web.pdf_lines", *pages]
    try:
        printed = subprocess.run(
            command, input=content, capture_output=True, timeout=_PDF_SECONDS
        ).stdout
    except subprocess.TimeoutExpired as late:
        printed = late.stdout or b""
    read = map(json.loads, printed.split(b"\n")[:-1])
    return "\n".join(words for _, lines in read for words, _ in lines).encode()


def _unpacked(content: bytes, depth: int = 3) -> bytes:
    """A workbook is a zip archive, and may lie in another archive."""
    if not depth:
        return content
    if content.startswith(b"%PDF-"):
        return b"\n".join([_pdf_text(content), content])
    if content.startswith(b"PGDMP"):  # PostgreSQL's backups hold a zlib stream for each table.
        tables = []
        for found in islice(re.finditer(rb"x\x9c", content), _MAX_PARTS):
            with suppress(zlib.error):
                tables.append(zlib.decompressobj().decompress(content[found.start() :], 1 << 20))
        return b"\n".join([*tables, content])
    # A damaged archive makes these modules raise nearly anything.
    with suppress(Exception):
        for start, module in _COMPRESSED.items():
            if content.startswith(start):
                return _unpacked(module.open(BytesIO(content)).read(_MAX_BYTES), depth - 1)
        parts, room = [], _MAX_BYTES
        with zipfile.ZipFile(BytesIO(content)) as archive:
            for part in archive.infolist()[:_MAX_PARTS]:
                if room > 0:
                    parts.append(_unpacked(archive.open(part).read(room), depth - 1))
                    room -= len(parts[-1])
        # A tar file that ends with a workbook passes for a zip archive, but holds more.
        return b"\n".join([*parts, content])
    return content
