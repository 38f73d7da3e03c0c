"""The services of Superset's compose file."""

from pathlib import Path

import containers
from containers import Container, environment

PROJECT = "superset"
COMPOSE_FILE = Path.home() / "projects/superset/docker-compose-image-tag.yml"
STATE = Path.home() / ".local/share/superset"


def up() -> None:
    """Return once Superset answers."""
    env = environment(
        "/opt/spider2v-superset",
        PGDATA=f"{STATE}/postgres",
        PGHOST="127.0.0.2",
        PGPASSWORD="superset",
        SUPERSET_HOME=f"{STATE}/home",
        SUPERSET_CONFIG_PATH="/etc/superset/superset_config.py",
        FLASK_APP="superset.app:create_app()",
    )
    # Preloaded, its port opens only when it can answer.
    server = ["gunicorn", "--bind=127.0.0.1:8088", "--threads=6", "--timeout=0", "--preload"]
    services = [
        Container("superset_db", "postgres", PROJECT, ["postgres"], env, "/tmp"),
        Container(
            "superset_app",
            "apache/superset:3.1.1",
            PROJECT,
            [*server, env["FLASK_APP"]],
            env,
            "/tmp",
            (8088, 8088),
        ),
    ]
    running = {container.name for container in containers.known(PROJECT) if container.is_running}
    for service in services:
        if service.name not in running:
            print(f"Container {service.name} starting", flush=True)
            service.start()
            service.await_ready()
    # Scripts poll the log for this line. The steps themselves were done at install.
    with services[-1].log.open("a") as log:
        print("Init Step 4/4 [Complete]: Superset is at http://localhost:8088", file=log)
