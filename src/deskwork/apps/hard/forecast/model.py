"""The workbook's inputs, and each column of its plan as words, a formula and Python."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from random import Random
from typing import Any

from deskwork.apps.hard.sources import Row

MONTHS = [date(2025, month, 1) for month in range(4, 13)]
LINES = ["Fulfilment", "Service", "Office"]
TEAMS = ["Packing", "Returns", "Buying", "Helpdesk", "Chat", "Data", "Legal", "Studio", "Couriers"]


@dataclass(frozen=True)
class Inputs:
    """The rows of the sheets that hold no formulas."""

    settings: dict[str, float]
    seasons: list[Row]
    carriage: list[Row]
    teams: list[Row]

    @classmethod
    def draw(cls, random: Random) -> "Inputs":
        def near(value: float, places: int = 0) -> float:
            return round(value * random.uniform(0.85, 1.15), places)

        settings = {
            "visits in March": near(75_000), "monthly growth": near(0.02, 3),
            "conversion": near(0.08, 3), "cancellation rate": near(0.03, 3),
            "average order": near(150), "refund rate": near(0.04, 3),
            "cost of goods": near(0.47, 2), "payment fee": near(0.014, 4), "fee per payment": 0,
            "cost per visit": near(0.08, 2), "least ad spend": 0,
            "employer's charges": near(0.25, 2), "rent": near(40_000), "tax rate": near(0.25, 2),
            "cash in March": near(400_000),
        }  # fmt: skip
        steps = zip((0, 5000, 7000, 9000), (6.4, 6.0, 5.5, 5.1), strict=True)
        return cls(
            settings,
            [{"month": month, "factor": near(1 + 0.5 * (month.month > 10), 2)} for month in MONTHS],
            [{"from parcels": parcels, "price": near(price, 2)} for parcels, price in steps],
            [
                {
                    "team": team,
                    "line": line,
                    "pay": near(20_000),
                    "starts": random.choice(MONTHS[:4]),
                }
                for team, line in zip(TEAMS, random.sample(LINES * 3, len(TEAMS)), strict=True)
            ],
        )

    def varied(self, random: Random) -> "Inputs":
        """Every number differs, what was 0 is not, and some months make a loss."""
        other = Inputs.draw(random)
        settings = {
            name: value * random.uniform(1.02, 1.08) for name, value in other.settings.items()
        }
        settings |= {"fee per payment": 0.25, "least ad spend": 6000}
        seasons = [
            row | {"factor": f}
            for row, f in zip(other.seasons, (0.2, 1, 1.6, 0.3, 1.3, 0.9, 1.1, 2, 0.5), strict=True)
        ]
        teams = [
            row | {"line": LINES[number % 3], "starts": MONTHS[number % 5]}
            for number, row in enumerate(other.teams)
        ]
        other = replace(other, settings=settings, seasons=seasons, teams=teams)
        # Each step comes down to one of the quietest months, so a step typed into a formula shows.
        steps = [0, *sorted(int(row["parcels"]) for row in plan(other, {}))[1:]]
        carriage = [row | {"from parcels": steps[n]} for n, row in enumerate(other.carriage)]
        return replace(other, carriage=carriage)

    def sheets(self) -> dict[str, list[Row]]:
        settings = [{"setting": name, "value": value} for name, value in self.settings.items()]
        return {
            "Settings": settings,
            "Seasons": self.seasons,
            "Carriage": self.carriage,
            "Teams": self.teams,
        }

    def pay(self, line: str, month: date) -> float:
        paid = sum(
            row["pay"] for row in self.teams if row["line"] == line and row["starts"] <= month
        )
        return float(paid * (1 + self.settings["employer's charges"]))


@dataclass(frozen=True)
class Column:
    name: str
    words: str
    # In it, [name] is that column in the same row, [name-1] in the row above, and {name} a setting.
    formula: str
    # Given the inputs, their settings, this month's values so far, and last month's.
    value: Callable[[Inputs, dict[str, float], Row, Row], Any]
    # Each replaces a part of the formula.
    faults: tuple[tuple[str, str], ...]


def _staff(line: str, *faults: tuple[str, str]) -> Column:
    return Column(
        line.lower(),
        f"The pay of the {line} teams that have started by that month, plus the employer's charges "
        "on it",
        f'SUMIFS(Teams!$C$2:$C$10,Teams!$B$2:$B$10,"{line}",Teams!$D$2:$D$10,"<="&[month])'
        "*(1+{employer's charges})",
        lambda inputs, s, now, last: inputs.pay(line, now["month"]),
        faults,
    )


def _carriage(inputs: Inputs, parcels: float) -> float:
    return float(
        parcels * [r["price"] for r in inputs.carriage if r["from parcels"] <= parcels][-1]
    )


_COSTS = ("goods", "carriage", "fees", "ads", "fulfilment", "service", "office", "rent")
COLUMNS = [
    Column(
        "visits",
        "March's visits, grown month on month, times the month's factor",
        "{visits in March}*(1+{monthly growth})^(MONTH([month])-3)"
        "*VLOOKUP([month],Seasons!$A$2:$B$10,2,0)",
        lambda i, s, now, last: (
            s["visits in March"]
            * (1 + s["monthly growth"]) ** (now["month"].month - 3)
            * i.seasons[now["month"].month - 4]["factor"]
        ),
        (
            ("-3)", "-4)"),
            ("$B$10,2,0", "$B$9,2,1"),
            ("})^(MONTH([month])-3)", "}*(MONTH([month])-3))"),
        ),
    ),
    Column(
        "orders",
        "Visits times conversion",
        "[visits]*{conversion}",
        lambda i, s, now, last: now["visits"] * s["conversion"],
        (("{conversion}", "{cost per visit}"),),
    ),
    Column(
        "parcels",
        "The orders that are not cancelled",
        "[orders]*(1-{cancellation rate})",
        lambda i, s, now, last: now["orders"] * (1 - s["cancellation rate"]),
        (("*(1-", "/(1+"), ("{cancellation rate}", "{refund rate}")),
    ),
    Column(
        "sales",
        "Parcels times the average order",
        "[parcels]*{average order}",
        lambda i, s, now, last: now["parcels"] * s["average order"],
        (("[parcels]", "[orders]"),),
    ),
    Column(
        "refunds",
        "The refund rate times the month before's sales. April has none",
        "N([sales-1])*{refund rate}",
        lambda i, s, now, last: last.get("sales", 0) * s["refund rate"],
        (("[sales-1]", "[sales]"),),
    ),
    Column(
        "goods",
        "Their cost, as a share of sales less refunds",
        "([sales]-[refunds])*{cost of goods}",
        lambda i, s, now, last: (now["sales"] - now["refunds"]) * s["cost of goods"],
        (("([sales]-[refunds])", "[sales]"),),
    ),
    Column(
        "carriage",
        "All parcels at the price of the highest step that their number reaches",
        "[parcels]*VLOOKUP([parcels],Carriage!$A$2:$B$5,2,1)",
        lambda i, s, now, last: _carriage(i, now["parcels"]),
        (("$B$5", "$B$4"), ("VLOOKUP([parcels]", "VLOOKUP([visits]")),
    ),
    Column(
        "fees",
        "For every order, cancelled or not: the fee on the average order, and the fee per payment",
        "[orders]*({average order}*{payment fee}+{fee per payment})",
        lambda i, s, now, last: (
            now["orders"] * (s["average order"] * s["payment fee"] + s["fee per payment"])
        ),
        (("+{fee per payment})", ")+{fee per payment}"), ("[orders]", "[parcels]")),
    ),
    Column(
        "ads",
        "Visits times their cost, but no less than the least ad spend",
        "MAX([visits]*{cost per visit},{least ad spend})",
        lambda i, s, now, last: max(now["visits"] * s["cost per visit"], s["least ad spend"]),
        (("{least ad spend}", "{fee per payment}"),),
    ),
    _staff("Fulfilment", ('"<="', '"<"')),
    _staff("Service", ("$C$10,Teams!$B$2:$B$10", "$C$10,Teams!$B$1:$B$9")),
    _staff("Office", ("{employer's charges}", "{tax rate}")),
    Column("rent", "The rent", "{rent}", lambda i, s, now, last: s["rent"], ()),
    Column(
        "profit",
        "Sales, less refunds and all the costs from goods to rent",
        "[sales]-[refunds]-SUM([goods]:[rent])",
        lambda i, s, now, last: now["sales"] - now["refunds"] - sum(now[c] for c in _COSTS),
        (("[rent]", "[office]"),),
    ),
    Column(
        "tax",
        "The tax rate times the month's profit. A loss brings nothing back",
        "MAX([profit],0)*{tax rate}",
        lambda i, s, now, last: max(now["profit"], 0) * s["tax rate"],
        (("MAX([profit],0)", "ABS([profit])"),),
    ),
    Column(
        "cash",
        "The month before's cash, plus the profit, less the month before's tax. None is due in "
        "April",
        "IF(ISNUMBER([cash-1]),[cash-1],{cash in March})+[profit]-N([tax-1])",
        lambda i, s, now, last: (
            last.get("cash", s["cash in March"]) + now["profit"] - last.get("tax", 0)
        ),
        (("[tax-1]", "[tax]"),),
    ),
]


def plan(inputs: Inputs, fixed: dict[tuple[str, date], float]) -> list[Row]:
    rows: list[Row] = []
    for month in MONTHS:
        now: Row = {"month": month}
        for column in COLUMNS:
            value = column.value(inputs, inputs.settings, now, rows[-1] if rows else {})
            now[column.name] = fixed.get((column.name, month), value)
        rows.append(now)
    return rows
