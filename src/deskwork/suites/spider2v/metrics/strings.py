"""Metrics of what a script printed or the browser shows."""

import re
from typing import Any

from .verdict import PASSED, Check, Verdict, brief, equal


def check_include_exclude(rules: dict[str, list[str]]) -> Check:
    include, exclude = rules.get("include", []), rules.get("exclude", [])

    def check(output: str) -> Verdict:
        broken = [f"with {brief(text)}" for text in include if text not in output]
        broken += [f"without {brief(text)}" for text in exclude if text in output]
        if not broken:
            return PASSED
        # A script says last what went wrong.
        ending = output.strip()[-240:]
        return Verdict(0, f"output {' and '.join(broken)}", ending or "no output")

    return check


def exact_match(rules: dict[str, Any]) -> Check:
    wanted = rules["expected"]
    return lambda result: equal("the result", wanted, result)


def is_expected_url_pattern_match(rules: dict[str, list[str]]) -> Check:
    patterns = [re.compile(pattern) for pattern in rules["expected"]]

    def check(tab: str | dict[str, str]) -> Verdict:
        url = tab if isinstance(tab, str) else tab["url"]
        for pattern in patterns:
            if not pattern.search(url):
                return Verdict(0, f"a URL that matches {pattern.pattern}", url)
        return PASSED

    return check
