"""`docker`, for the programs that `astro` and Superset's compose file start."""

import shutil
from pathlib import Path

import containers
import superset
from containers import Container, named, print_logs, print_table
from programs import CannotError, FailedError

# Options that change nothing here.
IGNORED = {"-i", "-t", "-it", "-ti", "--interactive", "--tty"}


def main(arguments: list[str]) -> int | None:
    match arguments:
        case ["ps", *options] | ["container", "ls", *options] if {*options} <= {"-a", "--all"}:
            _list([c for c in containers.known() if options or c.is_running])
        case ["exec", *rest]:
            return _execute(rest)
        case ["cp", source, target]:
            _copy(source, target)
        case ["logs", name] | ["logs", "-f", name]:
            print_logs([named(name)], follow="-f" in arguments)
        case ["stop" | "start" | "restart" as verb, *names] if names:
            for container in map(named, names):
                if verb != "start":
                    container.stop()
                if verb != "stop" and not container.is_running:
                    container.start()
                    container.await_ready()
                print(container.name)
        case ["compose", *rest]:
            _compose(rest)
        case _:
            raise CannotError(
                f"`{' '.join(arguments)}` needs Docker. This stand-in has ps, exec, cp, logs, "
                "start, stop and restart, and compose for Superset"
            )
    return None


def _list(shown: list[Container]) -> None:
    rows = [(c.id, c.image, "Up" if c.is_running else "Exited", c.published, c.name) for c in shown]
    print_table([("CONTAINER ID", "IMAGE", "STATUS", "PORTS", "NAMES"), *rows])


def _execute(arguments: list[str]) -> int:
    while arguments and arguments[0].startswith("-"):
        if (option := arguments.pop(0)) not in IGNORED:
            raise CannotError(f"exec {option} is not supported here")
    if len(arguments) < 2:
        raise FailedError('"docker exec" requires at least 2 arguments.')
    if not (container := named(arguments[0])).is_running:
        raise FailedError(f"Error response from daemon: container {container.id} is not running")
    return container.run(arguments[1:])


def _copy(source: str, target: str) -> None:
    name, colon, inside = target.partition(":")
    if not colon or Path(source).is_dir():
        raise CannotError("cp can only copy one file into a container")
    if not Path(source).exists():
        raise FailedError(f"lstat {source}: no such file or directory")
    place = named(name).files / inside.lstrip("/")
    (place if inside.endswith("/") else place.parent).mkdir(parents=True, exist_ok=True)
    shutil.copy(source, place)


def _compose(arguments: list[str]) -> None:
    file = Path.cwd() / superset.COMPOSE_FILE.name
    if arguments[:1] in (["-f"], ["--file"]) and len(arguments) > 1:
        file, arguments = Path(arguments[1]).resolve(), arguments[2:]
    if not file.exists():
        raise FailedError(f"open {file}: no such file or directory")
    if file != superset.COMPOSE_FILE:
        raise CannotError(f"compose can run only {superset.COMPOSE_FILE}")
    own = containers.known(superset.PROJECT)
    match arguments:
        case ["up", "-d" | "--detach"]:
            superset.up()
        case ["up"]:
            superset.up()
            own = containers.known(superset.PROJECT)
            try:
                print_logs(own[::-1], follow=True)
            finally:
                for container in own:
                    container.stop()
        case ["logs"] | ["logs", "-f" | "--follow"]:
            print_logs(own[::-1], follow=len(arguments) > 1)
        case ["ps"]:
            _list([container for container in own if container.is_running])
        case ["down" | "stop"]:
            for container in own:
                container.remove()
        case _:
            raise CannotError(f"compose {' '.join(arguments)} is not supported here")
