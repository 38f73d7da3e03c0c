"""Passages that were retrieved beforehand, in the form that Spider2-V ships with each task."""

import re
from pathlib import Path

from deskwork.core.errors import UsageError
from deskwork.host.loading import read_text
from deskwork.manuals.passage import Format, Passage

_SUFFIXES = {"text": ".txt", "markdown": ".md", "html": ".html"}
_HEAD = re.compile(
    r"^Documentation Source:\n(.*)\n+"
    r"Documentation Title:\n((?:.*\n){0,20}?)"
    r"Documentation Content:\n",
    re.MULTILINE,
)


def read_retrieved(path: Path, form: Format = "text") -> list[Passage]:
    """The passages of a file, or of the one for this format in a task's folder."""
    if path.is_dir():
        pattern = f"retrieved_chunk_*{_SUFFIXES[form]}"
        if not (files := sorted(path.glob(pattern))):
            raise UsageError(f"{path} has no file {pattern}.")
        path = files[0]
    before, *fields = _HEAD.split(read_text(path).replace("\r\n", "\n"))
    if before.strip():
        raise UsageError(
            f"{path} does not begin with `Documentation Source:`, `Documentation Title:` and "
            "`Documentation Content:`. To search a page, add it first with `deskwork docs add`."
        )
    return [
        Passage(source.strip(), " ".join(title.split()), text.strip())
        for source, title, text in zip(fields[::3], fields[1::3], fields[2::3], strict=True)
    ]
