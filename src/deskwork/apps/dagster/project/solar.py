"""What a solar farm fed into the grid, day by day."""

import csv
from pathlib import Path

import dagster as dg

days = dg.DailyPartitionsDefinition(start_date="$first", end_date="$end")


@dg.asset(partitions_def=days, group_name="solar")
def daily_yield(context):
    """The kilowatt hours of all inverters, as declared to the grid operator."""
    with Path("data/meters.csv").open() as file:
        readings = [row for row in csv.DictReader(file) if row["day"] == context.partition_key]
    kwh = sum(int(row["kwh"]) for row in readings)
    context.log.info(f"Declared {kwh} kWh")
    return dg.MaterializeResult(metadata={"kwh": kwh})


defs = dg.Definitions(assets=[daily_yield], executor=dg.in_process_executor)
