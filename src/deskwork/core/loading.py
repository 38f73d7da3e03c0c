"""Importing a user's own Python file."""

import hashlib
import importlib.util
import os
import sys
import traceback
from pathlib import Path
from types import ModuleType

from deskwork.core.errors import UsageError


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
