"""Mage's server and scheduler, with no run started by the clock and no check for updates."""

import gc
import importlib
import json
from contextlib import suppress
from pathlib import Path

from mage_ai.settings.repo import set_repo_path

PROJECT = "/home/user/etl"
CODE_RUN = Path("/home/user/.mage/code-run")
FINISHED = Path("/home/user/.mage/blocks-finished")
SCRIPT = b"<script>%s</script>" % Path(__file__).with_name("names.js").read_bytes()

# Nearly all that a start allocates is kept, and Python would sift it over and over.
gc.disable()
set_repo_path(PROJECT)  # The imports below open the project's database.
server = importlib.import_module("mage_ai.server.server")
projects = importlib.import_module("mage_ai.api.resources.ProjectResource")
Trigger = importlib.import_module("mage_ai.orchestration.db.models.schedules").PipelineSchedule
Queue = importlib.import_module("mage_ai.orchestration.queue.process_queue").ProcessQueue
Executor = importlib.import_module(
    "mage_ai.data_preparation.executors.block_executor"
).BlockExecutor
# Each block runs in a fork of this process, and would otherwise import this anew.
importlib.import_module("mage_ai.io.postgres")
gc.freeze()
gc.enable()
is_due, clean_up = Trigger.should_schedule, Queue.clean_up_jobs
execute = Executor.execute


def is_due_once(trigger, **options):
    """So an episode does not depend on the day or the hour."""
    return trigger.schedule_interval == "@once" and is_due(trigger, **options)


def clean_up_and_resume(queue):
    """A block that is queued just as the idle workers end would otherwise wait for ever."""
    clean_up(queue)
    if not queue.queue.empty() and not queue.is_worker_pool_alive():
        queue.start_worker_pool()


def note_and_execute(executor, *arguments, **options):
    """Mage keeps no trace of the code that a block of a run had, nor of a run that is deleted."""
    with suppress(AttributeError, KeyError, OSError, TypeError):
        CODE_RUN.mkdir(exist_ok=True)
        path = Path(PROJECT, executor.block.file_path)
        noted = json.dumps([str(path), path.read_text()])
        (CODE_RUN / str(options["block_run_id"])).write_text(noted)
    result = execute(executor, *arguments, **options)
    with suppress(AttributeError, KeyError, OSError, TypeError):
        folder = FINISHED / executor.pipeline.uuid / executor.block.uuid
        folder.mkdir(parents=True, exist_ok=True)
        (folder / options["global_vars"]["ds"]).touch()
    return result


async def this_version():
    return projects.VERSION


def page_with_names(handler, *_, **__):
    handler.finish(handler.render_string("index.html").replace(b"</body>", SCRIPT + b"</body>"))


Executor.execute = note_and_execute
Trigger.should_schedule = is_due_once
Queue.clean_up_jobs = clean_up_and_resume
server.MainPageHandler.get = page_with_names
projects.get_latest_version = this_version
server.initialize_globals()
server.start_server(host="127.0.0.1", port="6789", project=PROJECT)
