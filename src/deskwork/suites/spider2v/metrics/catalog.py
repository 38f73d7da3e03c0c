"""Which metrics and options there are. The host reads this too, so it imports no library."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple


class Metric(NamedTuple):
    # The module that has a function of the metric's name.
    family: str
    options: tuple[str, ...] = ()


METRICS = {
    "check_include_exclude": Metric("strings"),
    "exact_match": Metric("strings"),
    "is_expected_url_pattern_match": Metric("strings"),
    "compare_csv": Metric("texts", ("strict", "ignore_case", "ignore_order")),
    "compare_json_file": Metric("texts"),
    "compare_text_file": Metric("texts", ("ignore_blanks", "ignore_case")),
    "diff_text_file": Metric("texts"),
    "check_yaml_file": Metric("yaml_files"),
    "check_local_database": Metric(
        "databases", ("db_type", "check_type", "table_targets", "view_targets", "schema_name")
    ),
    "compare_notebook_cells": Metric("notebooks"),
    "compare_notebook_outputs": Metric("notebooks"),
    "compare_ipynb_files": Metric("notebooks"),
    "is_jupyter_cell_executed": Metric("notebooks"),
    "are_jupyter_outputs_cleared": Metric("notebooks"),
    "compare_images": Metric("images"),
    "compare_metabase_images": Metric("images"),
    "compare_jupyterlab_images": Metric("images"),
    "compare_table": Metric("workbooks", ("rules",)),
}
SHEET_ADDRESS = re.compile(r"([RE])(?:I(-?\d+)|N(.+))")

_DATABASE_CHECKS = [
    kind + level for kind in ("table", "view") for level in ("", "-schema", "-schema-content")
]
_STYLES = ("font_bold", "font_italic", "font_underline", "font_name", "font_color", "bgcolor")
# For each type of rule that lists properties: the key of that list, and what it may hold.
_PROPERTIES = {
    "chart": ("chart_props", ("type", "title", "legend")),
    "pivot_table": ("pivot_props", ("row_fields", "col_fields", "data_fields", "filter")),
    "style": ("props", _STYLES),
    "check_cell": ("props", ("value", *_STYLES)),
}


def unsupported(func: str, options: Mapping[str, Any]) -> str | None:
    if func not in METRICS:
        return f"the metric {func!r} is not implemented"
    try:
        problem = next(_problems(func, options), None)
    except KeyError as error:
        problem = f"{error} is missing from the options"
    except (AttributeError, TypeError) as error:
        problem = f"the options are malformed ({error})"
    return problem and f"{func}: {problem}"


def sheet_keys(rule: Mapping[str, Any]) -> tuple[str, ...]:
    return ("sheet_idx",) if rule["type"] == "check_cell" else ("sheet_idx0", "sheet_idx1")


def _problems(func: str, options: Mapping[str, Any]) -> Iterator[str]:
    yield from _unknown("option", options, METRICS[func].options)
    if func == "check_local_database":
        yield from _unknown("db_type", [options.get("db_type", "duckdb")], ("duckdb", "sqlite3"))
        yield from _unknown("check_type", options.get("check_type", ()), _DATABASE_CHECKS)
        if options.get("db_type") == "sqlite3" and options.get("schema_name"):
            yield "schema_name is not implemented for sqlite3"
    if func == "compare_table":
        for rule in options["rules"]:
            yield from _rule_problems(rule)


def _rule_problems(rule: Mapping[str, Any]) -> Iterator[str]:
    kind = rule["type"]
    yield from _unknown("rule type", [kind], ["sheet_data", *_PROPERTIES])
    keys = ["type", *sheet_keys(rule)]
    for address in (rule[key] for key in sheet_keys(rule)):
        if not isinstance(address, int) and not SHEET_ADDRESS.fullmatch(address):
            yield f"{address!r} does not name a sheet"
    if kind == "sheet_data":
        keys.append("precision")
    else:
        key, known = _PROPERTIES[kind]
        keys.append(key)
        yield from _unknown(f"{kind} property", rule[key], known)
    if kind == "check_cell":
        keys.append("coordinate")
        if not re.fullmatch(r"[A-Z]{1,3}[1-9]\d*", rule["coordinate"]):
            yield f"{rule['coordinate']!r} does not name a cell"
        for test in rule["props"].values():
            yield from _unknown("check_cell method", [test["method"]], ["eq"])
            if "ref" not in test:
                yield "'ref' is missing from the options"
    yield from _unknown(f"{kind} option", rule, keys)


def _unknown(noun: str, given: Iterable[str], known: Collection[str]) -> Iterator[str]:
    return (f"the {noun} {name!r} is not implemented" for name in given if name not in known)
