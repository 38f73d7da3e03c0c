"""A real Ray cluster of two nodes, one of which is killed in mid-run, beside a local run.

    python tests/scale/two_nodes.py ARGUMENTS-OF-RUN...

It prints both runs as JSON. Everything happens in a network namespace that has only loopback. The
nodes have empty caches, and cannot see the folder that holds the agent, the task and the results.
"""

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
# Bubblewrap's own /proc has parts covered, and a sandbox could not then mount another.
OWN_PROCESSES = ["unshare", "--map-current-user", "--pid", "--kill-child", "--mount-proc"]
HERE = Path(__file__).parent
# Given "127.0.0.1", Ray would look for a better address.
HEAD, SECOND = "127.0.0.2", "127.0.0.3"
ADDRESS = f"{HEAD}:6379"


def start_node(stack: ExitStack, hidden: Path, address: str, *options: str) -> psutil.Popen:
    ray = [sys.executable, "-m", "ray.scripts.scripts", "start", "--block", "--num-cpus=1"]
    ray += ["--object-store-memory=100000000", f"--node-ip-address={address}", *options]
    blind = [*BWRAP, "--tmpfs", str(hidden), "--chdir", "/"]
    env = os.environ | {"DESKWORK_HOME": f"{os.environ['RAY_TMPDIR']}/cache-{address}"}
    for _ in range(3):  # A node dies if its own helpers take 15 s to start, as under heavy load.
        node = psutil.Popen([*blind, *ray], stdout=subprocess.PIPE, text=True, env=env)
        stack.callback(kill_tree, node)
        if any("Ray runtime started" in line for line in node.stdout):
            return node
        kill_tree(node)
    raise AssertionError("a node did not start")


def kill_tree(node: psutil.Popen) -> None:
    with suppress(psutil.NoSuchProcess):
        for process in [node, *node.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def has_a_display(node: psutil.Popen) -> bool:
    with suppress(psutil.NoSuchProcess):
        return any(process.name() == "Xvfb" for process in node.children(recursive=True))
    return False


def start_run(folder: Path, *arguments: str) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "deskwork", "run", "--json", *arguments]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE)


def results(run: subprocess.Popen[bytes]) -> list[dict]:
    episodes = json.loads(run.communicate()[0])["episodes"]
    return [
        episode | {"files": sorted(file.name for file in Path(episode["folder"]).glob("*.*"))}
        for episode in episodes
    ]


def compare(folder: Path, arguments: list[str]) -> None:
    for file in (HERE / "players.py", HERE.parent / "tasks/note.py"):
        shutil.copy(file, folder)
    with ExitStack() as stack:
        start_node(stack, folder, HEAD, "--head", "--port=6379", "--include-dashboard=false")
        second = start_node(stack, folder, SECOND, f"--address={ADDRESS}")
        remote = start_run(folder, *arguments, "--ray", ADDRESS, "--out=cluster")
        while not has_a_display(second):
            assert remote.poll() is None, "the second node was never given an episode"
            time.sleep(0.1)
        kill_tree(second)
        local = start_run(folder, *arguments, "--out=local")
        runs = {"cluster": results(remote), "local": results(local)}
    kept = folder.glob("cluster/attempts/*/*/outcome.json")
    print(json.dumps(runs | {"lost": [json.loads(file.read_text())["fault"] for file in kept]}))


def main() -> None:
    if inside := os.environ.get("TWO_NODES_FOLDER"):
        compare(Path(inside), sys.argv[1:])
        return
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as logs:
        fetch = [sys.executable, "-m", "deskwork", "setup", "desktop"]  # While there is a network.
        subprocess.run(fetch, env=os.environ | {"DESKWORK_HOME": logs}, stdout=2, check=True)
        env = os.environ | {
            "PYTHONUNBUFFERED": "1",
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_raylet_start_wait_time_s": "40",
            "RAY_TMPDIR": logs,
            "TWO_NODES_FOLDER": folder,
            "UV_OFFLINE": "1",  # The nodes install from what uv has downloaded before.
        }
        apart = [*OWN_PROCESSES, *BWRAP, "--unshare-net"]
        sys.exit(subprocess.call([*apart, sys.executable, __file__, *sys.argv[1:]], env=env))


if __name__ == "__main__":
    main()
