"""Runs in the sandbox: copy a project without what its runs have made, swapping some patterns."""

import json
import re
import shutil
import sys
from pathlib import Path

MADE = shutil.ignore_patterns("warehouse.duckdb*", "target", "logs", "__pycache__")


def copy(project: Path, target: Path, swaps: dict[str, str]) -> None:
    shutil.copytree(project, target, ignore=MADE, ignore_dangling_symlinks=True, dirs_exist_ok=True)
    # Code that spells out the project's path must not reach the original.
    swaps |= {rf"({Path.home()}|~)/{project}\b": str(target)}
    for file in filter(Path.is_file, target.rglob("*")):
        content = before = file.read_bytes()
        for pattern, new in swaps.items():
            content = re.sub(pattern.encode(), new.encode(), content)
        if content != before:
            file.write_bytes(content)


try:
    copy(Path(sys.argv[1]), Path(sys.argv[2]), json.loads(sys.argv[3]))
    print("{}")
except OSError as error:
    print(json.dumps({"unreadable": str(error)}))
