"""The shell and the Python that a task brings, as text without comments."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from deskwork.suites.spider2v.task import Spider2VTask

MAX_CODE_BYTES = 5 << 20
_BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def scripts_of(task: Spider2VTask) -> str:
    """All the shell that set-up and the checker run."""
    texts = []
    for _, part in task.parts():
        if command := part.parameters.get("command"):
            texts.append(" ".join(map(str, command)) if isinstance(command, list) else str(command))
        elif "src" in part.parameters and part.type != "copyfile_from_host_to_guest":
            texts.append(task.script(str(part.parameters["src"])).decode(errors="replace"))
    return _without_comments("\n".join(texts))


def code_in(files: list[Path]) -> Iterator[tuple[str, str]]:
    """The Python and the package lists among these files, also in zip files."""
    kinds = (".py", ".ipynb", "requirements.txt")
    for file in files:
        if file.suffix == ".zip":
            # What the task's own `unzip` makes of a broken one is its own affair.
            with suppress(*_BROKEN_ZIP), zipfile.ZipFile(file) as archive:
                for member in archive.infolist():
                    if member.filename.endswith(kinds) and member.file_size < MAX_CODE_BYTES:
                        name = f"{file}/{member.filename}"
                        yield name, _source(name, archive.read(member))
        elif file.name.endswith(kinds) and file.stat().st_size < MAX_CODE_BYTES:
            yield str(file), _source(file.name, file.read_bytes())


def _source(name: str, content: bytes) -> str:
    text = content.decode("utf-8-sig", "replace")
    if name.endswith(".ipynb"):
        try:
            cells = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
            text = "\n".join("".join(cell["source"]) for cell in cells)
        except (ValueError, LookupError, TypeError):
            return ""
    return _without_comments(text)


def _without_comments(text: str) -> str:
    return re.sub(r"(^|\s)#.*", "", text, flags=re.MULTILINE)
