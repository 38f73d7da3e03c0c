"""What `mlflow server` starts when it is told to use gunicorn, without importing MLflow twice."""

import os
from pathlib import Path

FOLDER = "/home/user/.mlflow"
os.environ |= {
    "_MLFLOW_SERVER_FILE_STORE": f"sqlite:///{FOLDER}/mlflow.db",
    "_MLFLOW_SERVER_REGISTRY_STORE": f"sqlite:///{FOLDER}/mlflow.db",
    "_MLFLOW_SERVER_ARTIFACT_ROOT": "mlflow-artifacts:/",
    "_MLFLOW_SERVER_ARTIFACT_DESTINATION": f"{FOLDER}/artifacts",
    "_MLFLOW_SERVER_SERVE_ARTIFACTS": "true",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    "MLFLOW_ENABLE_AI_GATEWAY": "false",
    "MLFLOW_MODEL_CATALOG_URI": "",
}

# MLflow reads those settings on import.
from mlflow.exceptions import MlflowException  # noqa: E402
from mlflow.server import app, handlers  # noqa: E402
from mlflow.store.artifact import artifact_repository_registry, local_artifact_repo  # noqa: E402


def local_artifacts(uri, **options):
    """An experiment may name any folder for its artifacts, even that of the database."""
    repository = local_artifact_repo.LocalArtifactRepository(uri, **options)
    if not Path(repository.artifact_dir).resolve().is_relative_to(f"{FOLDER}/artifacts"):
        raise MlflowException.invalid_parameter_value(f"This server keeps no artifacts at {uri}.")
    return repository


for scheme in ("", "file"):
    artifact_repository_registry._artifact_repository_registry.register(scheme, local_artifacts)

SCRIPT = Path(__file__).with_name("page.js").read_text()
PAGE = Path(app.static_folder, "index.html").read_text()
app.view_functions["serve"] = lambda: PAGE.replace("<head>", f"<head><script>{SCRIPT}</script>")

# The first page's requests come all at once, and each would set up the stores for itself.
handlers.initialize_backend_stores()
