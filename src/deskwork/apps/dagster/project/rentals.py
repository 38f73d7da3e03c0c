"""Tables about bicycle rentals in $city."""

import csv
from collections import Counter
from pathlib import Path

import dagster as dg


def read(name):
    with Path(f"data/{name}.csv").open() as file:
        return list(csv.DictReader(file))


def publish(context, name, counts):
    lines = [f"{key},{count}\n" for key, count in sorted(counts.items())]
    table = "".join(["key,rides\n", *lines])
    Path(f"data/{name}.csv").write_text(table)
    context.log.debug(f"Wrote to {name}.csv:\n{table}")
    return dg.MaterializeResult(metadata={"rows": len(lines)})


def count_rides(name, column, deps, description):
    @dg.asset(name=name, deps=deps, description=description, group_name="rentals")
    def counted(context):
        return publish(context, name, Counter(ride[column] for ride in read("rides")))

    return counted


@dg.asset(group_name="rentals")
def ride_export():
    """Last week's rides, from the docks."""
    return dg.MaterializeResult(metadata={"rows": len(read("rides"))})


@dg.asset(deps=["rides_by_station", "rides_by_hour"], group_name="rentals")
def weekly_digest(context):
    """Mailed to the city every Monday."""
    return publish(context, "weekly_digest", {"all": len(read("rides"))})


defs = dg.Definitions(
    assets=[
        ride_export,
        count_rides("rides_by_station", "station", [ride_export], "Where rides start."),
        count_rides("rides_by_hour", "hour", [ride_export], "When rides start."),
        count_rides("rides_by_plan", "plan", [ride_export], "What riders pay for."),
        count_rides("rides_by_bike", "bike", [ride_export], "Which bicycles are worn most."),
        count_rides("rides_by_weekday", "weekday", [ride_export], "Which days are busy."),
        weekly_digest,
    ],
    executor=dg.in_process_executor,
)
