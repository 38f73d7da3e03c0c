"""Peak memory of `run mind2web:` at the size of a test split, and at ten times that.

The records are made up: each has 50 candidates, 120 kB of HTML and, in Parquet, a screenshot.
"""

import io
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

# Multimodal-Mind2Web's test_website has 142 tasks and 1,019 steps.
TASKS, STEPS, CANDIDATES = 146, 7, 50


def task(number):
    words = [Random(f"{number}:{n}").randbytes(200).hex() for n in range(CANDIDATES)]
    links = (f'<a backend_node_id="{n}" class="{w}">Item {n}</a>' for n, w in enumerate(words))
    html = f"<html>{''.join(links)}</html>"
    first, *others = ({"tag": "a", "backend_node_id": str(n)} for n in range(CANDIDATES))
    step = {
        "raw_html": html * 4,
        "cleaned_html": html,
        "operation": {"op": "CLICK", "value": ""},
        "pos_candidates": [first],
        "neg_candidates": others,
    }
    actions = [step | {"action_uid": str(n)} for n in range(STEPS)]
    return {"annotation_id": str(number), "confirmed_task": "Open an item.", "actions": actions}


def write_json(path, count):
    with path.open("w") as file:
        file.writelines(f"{',' if n else '['}{json.dumps(task(n))}" for n in range(count))
        file.write("]")


def write_parquet(path, count):
    import pyarrow
    import pyarrow.parquet
    from PIL import Image

    Image.effect_noise((200, 200), 60).save(picture := io.BytesIO(), "JPEG")

    def table(number):
        actions = (fields := task(number)).pop("actions")
        screenshot = {"screenshot": {"bytes": picture.getvalue()}}
        return pyarrow.Table.from_pylist([fields | step | screenshot for step in actions])

    with pyarrow.parquet.ParquetWriter(path, table(0).schema) as writer:
        for start in range(0, count, 14):  # The hub's row groups have 100 rows.
            group = map(table, range(start, min(start + 14, count)))
            writer.write_table(pyarrow.concat_tables(group))


def measure(suffix, count):
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, f"data.{suffix}")
        # In a process of its own, since a child's peak starts from its parent's.
        subprocess.run([sys.executable, __file__, data, str(count)], check=True)
        options = ["--agent=noop", "--jobs=2", f"--out={folder}/run", "--json"]
        command = [sys.executable, "-m", "deskwork", "run", f"mind2web:{data}", *options]
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        assert status == 0
    return usage.ru_maxrss / 1024


if __name__ == "__main__":
    if len(sys.argv) == 3:
        path = Path(sys.argv[1])
        (write_json if path.suffix == ".json" else write_parquet)(path, int(sys.argv[2]))
    else:
        for suffix in ("json", "parquet"):
            once, tenfold = measure(suffix, TASKS), measure(suffix, 10 * TASKS)
            print(f"{suffix}: {once:.0f} MB, then {tenfold:.0f} MB: {tenfold / once:.2f} times")
