import json
import subprocess
import sys
from pathlib import Path

import pytest
from support import NOTE

pytestmark = pytest.mark.desktop

SAME = ("task", "seed", "status", "score", "steps", "ending", "checks", "files")


def test_a_cluster_that_loses_a_node_gives_the_local_results():
    script = Path(__file__).with_name("two_nodes.py")
    run = [NOTE.name, "--agent=players:Scribe", "--seeds=4", "--jobs=2", "--size=800x600"]
    runs = json.loads(subprocess.check_output([sys.executable, script, *run], timeout=900))
    local, cluster = (
        [{key: episode[key] for key in SAME} for episode in runs[where]]
        for where in ("local", "cluster")
    )
    assert cluster == local
    assert {episode["status"] for episode in local} == {"passed", "failed"}
    assert runs["lost"] and all("the worker was lost" in fault for fault in runs["lost"])
