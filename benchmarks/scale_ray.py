"""A real Ray cluster of two nodes, one of which is killed in mid-run, against a local run.

    python benchmarks/scale_ray.py [--jobs N] [TASKS...]

It needs the `ray` extra, and runs inside a network namespace that has only loopback. The nodes
cannot see the folder that holds the agent and the results. It fails if any episode differs.
It takes no desktop task, since a sandbox cannot mount /proc inside that namespace.
"""

import argparse
import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

BWRAP = ["bwrap", "--die-with-parent", "--dev-bind", "/", "/"]
PLAYERS = Path(__file__).parents[1] / "tests/scale/players.py"
# Given "127.0.0.1", Ray would look for a better address.
HEAD, SECOND = "127.0.0.2", "127.0.0.3"
ADDRESS = f"{HEAD}:6379"
COMPARED = ("task", "seed", "status", "score", "steps", "ending", "checks", "marks")


def start_node(stack: ExitStack, hidden: Path, address: str, *options: str) -> psutil.Popen:
    ray = [sys.executable, "-m", "ray.scripts.scripts", "start", "--block", "--num-cpus=1"]
    ray += ["--object-store-memory=100000000", f"--node-ip-address={address}", *options]
    blind = [*BWRAP, "--tmpfs", str(hidden), "--chdir", "/"]
    node = psutil.Popen([*blind, *ray], stdout=subprocess.PIPE, text=True)
    stack.callback(kill_tree, node)
    assert any("Ray runtime started" in line for line in node.stdout), "a node did not start"
    return node


def kill_tree(node: psutil.Popen) -> None:
    with suppress(psutil.NoSuchProcess):
        for process in [node, *node.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def is_playing(node: psutil.Popen) -> bool:
    with suppress(psutil.NoSuchProcess):
        return any("_play" in " ".join(p.cmdline()) for p in node.children(recursive=True))
    return False


def start_run(folder: Path, *arguments: str) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "deskwork", "run", "--agent=players:Clicker", "--json"]
    command += ["--max-steps=3"]
    return subprocess.Popen([*command, *arguments], cwd=folder, stdout=subprocess.PIPE)


def results(run: subprocess.Popen[bytes]) -> tuple[dict, list]:
    summary = json.loads(run.communicate()[0])
    return summary, [
        ([episode[key] for key in COMPARED], told.exists() and told.read_text())
        for episode in summary["episodes"]
        for told in [Path(episode["folder"], "instruction.txt")]
    ]


def compare(folder: Path, arguments: list[str]) -> None:
    shutil.copy(PLAYERS, folder)
    _, local = results(start_run(folder, *arguments, "--out=local"))
    with ExitStack() as stack:
        start_node(stack, folder, HEAD, "--head", "--port=6379", "--include-dashboard=false")
        second = start_node(stack, folder, SECOND, f"--address={ADDRESS}")
        run = start_run(folder, *arguments, "--ray", ADDRESS, "--out=cluster")
        while not is_playing(second):
            assert run.poll() is None, "the second node was never given an episode"
            time.sleep(0.05)
        time.sleep(0.5)
        kill_tree(second)
        summary, remote = results(run)
    lost = [
        json.loads(f.read_text())["fault"] for f in folder.glob("cluster/att*/*/*/outcome.json")
    ]
    equal = sum(here == there for here, there in zip(local, remote, strict=True))
    print(f"{equal} of {len(local)} episodes equal; {summary['passed']} passed; kept: {lost}")
    assert equal == len(local) and not summary["errors"] and lost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=["miniwob/click-button", "miniwob/click-link"])
    parser.add_argument("--jobs", default="2")
    parser.add_argument("--seeds", default="4")
    parser.add_argument("--inside", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.inside:
        compare(
            Path(options.inside), [*options.tasks, "--seeds", options.seeds, "--jobs", options.jobs]
        )
        return
    listing = [sys.executable, "-m", "deskwork", "tasks", *options.tasks]
    subprocess.run(listing, check=True, stdout=subprocess.DEVNULL)  # It fetches MiniWoB's pages.
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as logs:
        env = os.environ | {
            "PYTHONUNBUFFERED": "1",
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_raylet_start_wait_time_s": "180",
            "RAY_TMPDIR": logs,
            "THINKING_SECONDS": "0.5",
        }
        apart = [*BWRAP, "--unshare-net", "--unshare-pid", "--proc", "/proc"]
        again = [sys.executable, __file__, *sys.argv[1:], "--inside", folder]
        sys.exit(subprocess.call([*apart, *again], env=env))


if __name__ == "__main__":
    main()
