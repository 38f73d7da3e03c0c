"""The monthly billing of a gym's members."""

import csv
from pathlib import Path

import dagster as dg


@dg.op
def charge_members(context):
    """Takes the money. Each time that this runs, every member pays."""
    with Path("data/members.csv").open() as file:
        members = [row["member"] for row in csv.DictReader(file)]
    with Path("data/charges.log").open("a") as log:
        log.writelines(f"{member}\n" for member in members)
    context.log.info(f"Charged {len(members)} members")
    return members


@dg.op
def add_up_extras(members):
    totals = dict.fromkeys(members, 0.0)
    with Path("data/extras.csv").open() as file:
        for line, row in enumerate(csv.DictReader(file), 2):
            try:
                totals[row["member"]] += float(row["price"])
            except ValueError:
                problem = f"data/extras.csv, line {line}: {row['price']!r} is not a number"
                raise dg.Failure(problem) from None
    return totals


@dg.op
def write_statements(context, totals):
    lines = [f"{member},{total:.2f}\n" for member, total in totals.items()]
    table = "".join(["member,extras\n", *lines])
    Path("data/statements.csv").write_text(table)
    context.log.debug(f"Wrote to statements.csv:\n{table}")
    context.log.info(f"The statements come to {sum(totals.values()):.2f}")


@dg.job(executor_def=dg.in_process_executor)
def monthly_billing():
    write_statements(add_up_extras(charge_members()))


defs = dg.Definitions(jobs=[monthly_billing])
