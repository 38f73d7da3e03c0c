"""Runs in the sandbox: copy a project, without the names that follow."""

import json
import shutil
import sys

project, target, *made = sys.argv[1:]
try:
    ignore = shutil.ignore_patterns(*made)
    shutil.copytree(
        project, target, ignore=ignore, ignore_dangling_symlinks=True, dirs_exist_ok=True
    )
    print("{}")
except OSError as error:
    print(json.dumps({"unreadable": str(error)}))
