"""What a task draws from its seed. It is a program, and prints that for every task."""

import json
import re

from deskwork.suites.selection import select


def _plain(value):
    if isinstance(value, dict):
        return [[_plain(key), _plain(item)] for key, item in value.items()]
    if isinstance(value, list | tuple):
        return [*map(_plain, value)]
    if isinstance(value, set | frozenset):
        return sorted(map(_plain, value), key=repr)
    if hasattr(value, "__dict__") and not callable(value):
        return _plain({key: item for key, item in vars(value).items() if key[0] != "_"})
    return re.sub(r" at 0x\w+", "", repr(value))


def drawn(entry, seed):
    task = entry.task(seed)
    data = _plain({**vars(task), "random": None, "seed": None})
    return json.dumps([task.instruction("verbose"), data])


if __name__ == "__main__":
    print(json.dumps({entry.id: drawn(entry, 5) for entry in select(["all"])}))
