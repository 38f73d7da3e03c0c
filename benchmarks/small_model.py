"""What a very small vision model scores, run for real in-process. It needs the `local` extra.

    python benchmarks/small_model.py [--agent seeact] [--max-steps 1] [--out DIR] [TASKS...]

It shows that the whole path works with a real model's replies. It is no measure of the agents.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

MODEL = "local:HuggingFaceTB/SmolVLM-256M-Instruct"
# Each of these can be done in one action.
TASKS = [
    f"miniwob/{name}"
    for name in ("click-test", "click-button", "click-link", "click-dialog", "focus-text")
]


def run(agent, given, folder):
    command = [sys.executable, "-m", "deskwork", "run", *given.tasks, "--agent", agent]
    # A picture of 512 pixels is one tile for this model.
    command += ["--model", given.model, "--image-edge", "512", "--max-steps", str(given.max_steps)]
    command += ["--jobs", "1", "--out", str(folder), "--json"]
    ran = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if not ran.stdout:
        sys.exit(ran.returncode)
    return json.loads(ran.stdout)["episodes"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tasks", nargs="*", default=TASKS)
    parser.add_argument("--agent", action="append", choices=["seeact", "direct"])
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--max-steps", type=int, default=1)
    parser.add_argument("--out", type=Path, help="keep the run folders here")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for agent in given.agent or ["seeact", "direct"]:
            episodes = run(agent, given, (given.out or Path(scratch)) / agent)
            for episode in episodes:
                print("{:8}{task:24}{status:8}{seconds:6.0f} s".format(agent, **episode))
            statuses = [episode["status"] for episode in episodes]
            passed, errors = statuses.count("passed"), statuses.count("error")
            print(f"{agent}: {passed} of {len(episodes) - errors} passed, {errors} errors\n")


if __name__ == "__main__":
    main()
