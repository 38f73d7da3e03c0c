"""The `astro` command line."""

import sys

import astro_airflow
import containers
from astro_project import Project
from containers import print_logs, print_table
from programs import CannotError, FailedError, start

# Options that change nothing here.
IGNORED = {"--no-browser", "-n", "--no-cache"}
USAGE = """This stand-in for the Astro CLI runs Airflow 2.9 with no Docker.

  astro dev init | start | restart | stop | kill | ps | logs | pytest | run AIRFLOW-ARGUMENTS
  astro run DAG
  astro config get KEY | set KEY VALUE"""


def main(arguments: list[str]) -> int | None:
    if arguments[:2] == ["dev", "run"]:
        return astro_airflow.webserver(Project.here()).run(["airflow", *arguments[2:]])
    match [argument for argument in arguments if argument not in IGNORED]:
        case [] | ["dev"] | [*_, "--help" | "-h"] | ["help"]:
            print(USAGE)
        case ["version"]:
            print("Astro CLI Version: 1.25.0 (a stand-in)")
        case ["dev", "init"]:
            Project.create()
        case ["config", "set", key, value]:
            Project.here().configure(key, value)
            print(f"Setting {key} to {value} successfully")
        case ["config", "get", key]:
            print(f"{key}: {Project.here().setting(key)}")
        case ["dev", "start" | "restart" as verb]:
            _start(Project.here(), verb == "restart", {"--no-browser", "-n"}.isdisjoint(arguments))
        case ["dev", "stop" | "kill" as verb]:
            astro_airflow.stop(Project.here(), forget=verb == "kill")
        case ["dev", "ps"]:
            own = containers.known(Project.here().name)
            rows = [(c.name, "running" if c.is_running else "exited", c.published) for c in own]
            print_table([("Name", "State", "Ports"), *rows])
        case ["dev", "logs"] | ["dev", "logs", "-f" | "--follow"]:
            print_logs(containers.known(Project.here().name), follow=len(arguments) > 2)
        case ["dev", "pytest", *files]:
            return astro_airflow.webserver(Project.here()).run(["pytest", *(files or ["tests"])])
        case ["run", dag]:
            return astro_airflow.webserver(Project.here()).run(["airflow", "dags", "test", dag])
        case _:
            raise CannotError(f"`{' '.join(arguments)}` is not supported here. Try --help")
    return None


def _start(project: Project, again: bool, with_browser: bool) -> None:
    if any(container.is_running for container in containers.known(project.name)):
        if not again:
            raise FailedError("Error: cannot start, project already running")
        astro_airflow.stop(project, forget=False)
    print("Airflow is starting up...", flush=True)
    address = f"http://localhost:{astro_airflow.start(project)}"
    print(f"Project is running.\n\nAirflow Webserver: {address}")
    print("The default Airflow UI credentials are: admin:admin")
    if with_browser and sys.stdout.isatty():
        start(["google-chrome", address])
