"""Small tasks of our own in Spider2-V's format."""

import json

SAYS_YES = {"type": "rule", "rules": {"include": ["succeed"], "exclude": ["failed"]}}
TERMINAL = {"type": "launch", "parameters": {"command": ["gnome-terminal", "--maximize"]}}


def step(kind, **parameters):
    return {"type": kind, "parameters": parameters}


def script(name="init.sh"):
    return step("script_and_execute", src=f"HERE/{name}", dest="/home/user/init.sh")


def by_script(kind="vm_script_output", **more):
    result = {"type": kind, "src": "HERE/eval.sh", "dest": "/home/user/eval.sh", **more}
    return {"func": "check_include_exclude", "result": result, "expected": SAYS_YES}


def write_task(root, name="dbt/one", files=None, **fields):
    """In its JSON, HERE stands for the task's folder. Returns the JSON file."""
    folder = root / "evaluation_examples/examples" / name
    folder.mkdir(parents=True)
    for file, content in ({"eval.sh": "echo failed"} | (files or {})).items():
        (folder / file).write_bytes(content.encode() if isinstance(content, str) else content)
    task = {
        "id": folder.name,
        "instruction": "Do it.",
        "tags": ["data_transformation", "cli", "abstract"],
        "config": [],
        "evaluator": by_script(),
    }
    file = folder / f"{folder.name}.json"
    here = folder.relative_to(root).as_posix()
    file.write_text(json.dumps(task | fields).replace("HERE", here))
    return file
