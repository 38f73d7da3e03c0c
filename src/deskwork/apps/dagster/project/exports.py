"""Scheduled exports for the finance team."""

import dagster as dg

# Each entry is a schedule's name, its job, its cron line, and whether it starts switched on.
PLAN = "$plan"


def export_job(name):
    @dg.op(name=f"write_{name}")
    def write(context):
        context.log.info(f"Wrote {name}")

    @dg.job(name=name, executor_def=dg.in_process_executor)
    def export():
        write()

    return export


entries = [entry.split(",") for entry in PLAN.split(";")]
jobs = {job: export_job(job) for job in sorted({entry[1] for entry in entries})}

defs = dg.Definitions(
    jobs=list(jobs.values()),
    schedules=[
        dg.ScheduleDefinition(
            name=name,
            job=jobs[job],
            cron_schedule=cron,
            default_status=dg.DefaultScheduleStatus[status],
        )
        for name, job, cron, status in entries
    ],
)
