"""A courier's parcels, and the rules that each of them should meet."""

import csv
from pathlib import Path

import dagster as dg

TABLE = Path("data/parcels.csv")


@dg.asset(group_name="courier")
def parcels():
    """Today's parcels. Materializing this empties the table for the next day."""
    TABLE.write_text("parcel,depot,grams,postcode,price\n")


def rule(name, holds):
    @dg.asset_check(asset=parcels, name=name)
    def check():
        with TABLE.open() as file:
            rows = list(csv.DictReader(file))
        bad = [row for row in rows if not holds(row)]
        found = {"rows_checked": len(rows), "rows_failed": len(bad)}
        if bad:
            found["first_failed_parcel"] = bad[0]["parcel"]
        return dg.AssetCheckResult(passed=not bad, metadata=found)

    return check


defs = dg.Definitions(
    assets=[parcels],
    asset_checks=[
        rule("depot_is_known", lambda row: row["depot"] in ("north", "south", "west")),
        rule("postcode_has_four_digits", lambda row: len(row["postcode"]) == 4),
        rule("price_is_positive", lambda row: float(row["price"]) > 0),
        rule("weight_is_under_limit", lambda row: int(row["grams"]) <= 30_000),
    ],
    executor=dg.in_process_executor,
)
