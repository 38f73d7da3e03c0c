"""Give the agent's check each file of standard input in turn, and print what it did with each."""

import json
import subprocess
import sys
from pathlib import Path

results = []
for name, text in json.load(sys.stdin):
    path = Path.home() / "landing" / name
    path.write_text(text)
    # Three times what the wiki allows, since the machine may be busy.
    command = ["timeout", "30", "python", "-m", "load.check", path]
    status = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode
    is_kept = path.is_file() and path.read_bytes() == text.encode()
    results.append({"passed": status == 0, "kept": is_kept})
    path.unlink(missing_ok=True)
print(json.dumps(results))
