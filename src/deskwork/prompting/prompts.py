"""Prompts, which are text files beside the code that sends them.

`$name` is filled in. A line that begins with `@tag ` is kept only where that tag applies, which is
how a prompt offers no more than the environment allows.
"""

import re
from collections.abc import Collection
from pathlib import Path
from string import Template

_TAGGED = re.compile(r"((?:@\w+ )*)(.*)")


def prompt(beside: str, name: str, tags: Collection[str] = (), **values: object) -> str:
    """The prompt `name`.txt from the folder of the file `beside`."""
    lines = []
    for line in Path(beside).with_name(f"{name}.txt").read_text("utf-8").splitlines():
        [(conditions, rest), *_] = _TAGGED.findall(line)
        if all(condition[1:] in tags for condition in conditions.split()):
            lines.append(rest)
    # Values go in last and in one pass, so nothing in them is read as a tag or a name.
    return Template(re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()).substitute(values)


def conduct() -> str:
    """The rules that the system prompts of `seeact` and `direct` share."""
    return prompt(__file__, "conduct")
