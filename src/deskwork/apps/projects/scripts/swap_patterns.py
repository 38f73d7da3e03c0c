"""Runs in the sandbox: replace patterns in a project's files, but for the names that follow."""

import json
import re
import sys
from pathlib import Path


def swap(project: Path, swaps: dict[str, str], made: list[str]) -> None:
    for file in filter(Path.is_file, project.rglob("*")):
        if any(Path(part).match(name) for part in file.relative_to(project).parts for name in made):
            continue
        content = before = file.read_bytes()
        for pattern, new in swaps.items():
            content = re.sub(pattern.encode(), new.encode(), content)
        if content != before:
            file.unlink()  # It may be read-only.
            file.write_bytes(content)


try:
    swap(Path(sys.argv[1]), json.loads(sys.argv[2]), sys.argv[3:])
    print("{}")
except OSError as error:
    print(json.dumps({"unreadable": str(error)}))
