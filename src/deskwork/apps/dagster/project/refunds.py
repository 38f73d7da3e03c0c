"""The refund report for the support team."""

import csv
import io
from pathlib import Path

import dagster as dg


class ReportConfig(dg.Config):
    region: str = "all"
    min_amount: int = 0
    dry_run: bool = True


@dg.op
def write_report(context, config: ReportConfig):
    with Path("data/refunds.csv").open() as file:
        refunds = csv.DictReader(file)
        rows = [
            row
            for row in refunds
            if config.region in ("all", row["region"]) and int(row["amount"]) >= config.min_amount
        ]
        context.log.info(f"{len(rows)} refunds match")
        if not config.dry_run:
            report = io.StringIO()
            writer = csv.DictWriter(report, refunds.fieldnames)
            writer.writeheader()
            writer.writerows(rows)
            Path("data/report.csv").write_text(report.getvalue())
            context.log.debug(f"Wrote to report.csv:\n{report.getvalue()}")


@dg.op
def drop_old_refunds():
    Path("data/refunds.csv").write_text("refund_id,region,amount\n")


@dg.job(executor_def=dg.in_process_executor)
def refund_report():
    """Writes data/report.csv, unless it is a dry run."""
    write_report()


@dg.job(executor_def=dg.in_process_executor)
def refund_purge():
    """Empties the refunds table at the end of the year."""
    drop_old_refunds()


defs = dg.Definitions(jobs=[refund_report, refund_purge])
