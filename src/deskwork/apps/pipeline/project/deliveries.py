import subprocess
from pathlib import Path

import dagster as dg

INBOX = Path.home() / "inbox" / "deliveries.csv"


@dg.op
def copy_into_warehouse(context: dg.OpExecutionContext):
    copy = "copy deliveries from stdin (format csv, header)"
    ran = subprocess.run(
        ["psql", "--command", copy], input=INBOX.read_text(), capture_output=True, text=True
    )
    if ran.returncode:
        raise dg.Failure(ran.stderr.strip().splitlines()[-1])
    context.log.info(ran.stdout)


@dg.job(executor_def=dg.in_process_executor)
def load_deliveries():
    copy_into_warehouse()


defs = dg.Definitions(jobs=[load_deliveries])
