"""A water laboratory's daily results, the pipeline that loads them, and the faults it can have."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from random import Random
from string import Template

from deskwork.apps.mage.records import Block, Pipeline, notes, source

NAME = "load_lab_results"
TYPES = {
    "day": "date",
    "sample": "text",
    "site": "text",
    "milligrams": "numeric",
    "over_limit": "boolean",
}
TABLE = f"create table nitrate ({', '.join(f'{name} {kind}' for name, kind in TYPES.items())})"

# Each is a block, a piece of its right code, and what stands there instead.
LOUD = {
    "separator": ("read_results", 'sep=";"', 'sep=","'),
    "unit": ("convert_units", '"ug/L"', '"mcg/L"'),
    "profile": ("write_results", '"default"', '"laboratory"'),
}
QUIET = {
    "zeros": ("read_results", '"site": str, ', ""),
    "kinds": ("keep_field_samples", '== "field"', '!= "control"'),
    "order": ("keep_last_analysis", '("analysis")', '("analysis", key=lambda n: n.astype(str))'),
    "traces": ("convert_units", 'results["value"]', 'results["value"].str.lstrip("<")'),
    "edge": ("convert_units", "milligrams > ", "milligrams >= "),
    "rerun": ("write_results", "day = '", "day > '"),
}
# These two are in the pipeline's settings: a block's parent, and a variable.
BYPASS, LIMIT = "bypass", "limit"

_CHAIN = {
    "read_results": "data_loader",
    "keep_field_samples": "transformer",
    "keep_last_analysis": "transformer",
    "convert_units": "transformer",
    "write_results": "data_exporter",
}


def pipeline(limit: int, faults: Collection[str] = ()) -> Pipeline:
    blocks = [notes("about_lab_results", Template(source("lab/notes.md")).substitute(limit=limit))]
    parents: list[str] = []
    for name, kind in _CHAIN.items():
        code = source(f"lab/{name}.py")
        for fault, (block, right, wrong) in (LOUD | QUIET).items():
            if fault in faults and block == name:
                code = code.replace(right, wrong)
        if BYPASS in faults and name == "keep_last_analysis":
            parents = ["read_results"]
        blocks.append(Block(name, kind, code, parents))
        parents = [name]
    return Pipeline(NAME, blocks, {"limit": limit + 5 * (LIMIT in faults)})


@dataclass(frozen=True)
class Delivery:
    """One day's file, and the rows that it must become."""

    day: date
    text: str
    rows: list[dict[str, object]]

    @property
    def path(self) -> str:
        return f"landing/lab/{self.day}.csv"


def delivery(
    random: Random, day: date, limit: int, checks: Sequence[str] = ("control", "blank", "spike")
) -> Delivery:
    """Every rule of the notes has a sample that turns on it. `checks` are the other kinds."""

    def amount() -> Decimal:
        return Decimal(random.randrange(10, 900)) / 10

    edge = Decimal(limit)
    finals = [None, None, edge, edge, edge + Decimal("0.001"), *(amount() for _ in range(11))]
    numbers = random.sample(range(1000, 99_999), len(finals) + len(checks))
    ids = [f"{n:0{random.randint(6, 7)}}" for n in numbers]
    least = random.randint(1, 9) / 10
    lines = []
    rows: list[dict[str, object]] = []
    for n, (sample, final) in enumerate(zip(ids, finals, strict=False)):
        site = f"{random.randint(1, 240):0{random.randint(4, 5)}}"
        analyses = {1: [1, 2], 5: [1, 2], 6: [8, 9, 10], 7: [1, 2, 3]}.get(n, [1])
        for analysis in analyses:
            value = final if analysis == analyses[-1] else (final or 0) + analysis
            unit, times = ("ug/L", 1000) if n % 3 == 0 else ("mg/L", 1)
            written = f"<{least * times:g}" if value is None else f"{float(value * times):g}"
            lines.append(f"{sample};{site};field;{analysis};{written};{unit}")
        is_over = final is not None and final > limit
        rows.append(dict(zip(TYPES, (day, sample, site, final, is_over), strict=True)))
    for sample, kind in zip(ids[len(finals) :], checks, strict=True):
        lines.append(f"{sample};0000;{kind};1;{amount()};mg/L")
    random.shuffle(lines)
    return Delivery(day, "\n".join(["sample;site;kind;analysis;value;unit", *lines, ""]), rows)
