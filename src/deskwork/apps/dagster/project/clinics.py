"""Visits and fees, with one partition for each clinic of the chain."""

import csv
from pathlib import Path

import dagster as dg

clinics = dg.DynamicPartitionsDefinition(name="clinics")


@dg.asset(partitions_def=clinics, group_name="clinics")
def attended_visits(context):
    """The appointments in data/bookings/KEY.csv that were kept."""
    with Path(f"data/bookings/{context.partition_key}.csv").open() as file:
        visits = [row for row in csv.DictReader(file) if row["attended"] == "yes"]
    context.log.info(f"Visits with the fees {[int(visit['fee']) for visit in visits]}")
    return visits


@dg.asset(partitions_def=clinics, group_name="clinics")
def clinic_fees(context, attended_visits):
    """What the insurer is billed for a clinic."""
    total = sum(int(visit["fee"]) for visit in attended_visits)
    context.log.info(f"Billed {total}")
    return dg.Output(total, metadata={"total": total})


defs = dg.Definitions(assets=[attended_visits, clinic_fees], executor=dg.in_process_executor)
