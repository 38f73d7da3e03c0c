"""Loading a user's own files."""

import hashlib
import importlib.util
import logging
import os
import sys
import traceback
from pathlib import Path
from types import ModuleType

from deskwork.core.errors import UsageError
from deskwork.host.decoding import decode

MAX_TEXT_BYTES = 20 << 20


def read_text(path: Path) -> str:
    """A text file, in whichever encoding an editor or a spreadsheet saved it."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > MAX_TEXT_BYTES:
        raise UsageError(f"{path} is larger than {MAX_TEXT_BYTES >> 20} MB.")
    try:
        text, encoding = decode(content)
    except UnicodeError as error:
        cause = f"{path} is not a text file that can be read: it is {error}."
        raise UsageError(f"{cause} Save it as UTF-8.") from None
    if not (text.isascii() or encoding.lower().startswith("utf")):
        # A few accented letters may fit several code pages.
        logging.getLogger("deskwork").warning(
            f"{path} is read as {encoding}. If its letters come out wrong, save it as UTF-8."
        )
    return text


def import_file(path: Path) -> ModuleType:
    """Run the file as a module, which may import its neighbours."""
    path = path.resolve()
    if not path.is_file():
        raise UsageError(f"There is no file {path}.")
    name = f"{path.stem}_{hashlib.sha256(os.fsencode(path)).hexdigest()[:8]}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    try:
        # From the source, since cached bytecode misses an edit made within the same second.
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except Exception as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
        line = f", line {frames[-1].lineno}" if frames else ""
        raise UsageError(f"Cannot load {path}{line}: {type(error).__name__}: {error}") from error
    return module
