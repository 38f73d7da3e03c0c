"""What MLflow holds, read from its own files. The server need not be running."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from deskwork.apps.changes import changed_paths
from deskwork.apps.mlflow.facts import GONE, Tables, facts
from deskwork.apps.mlflow.server import script
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError

KEPT = "the rest of MLflow is unchanged"


@dataclass(frozen=True)
class State:
    tables: Tables
    # A digest of each file, by its path.
    artifacts: dict[str, str]

    @classmethod
    def read(cls, desk: Desk) -> "State":
        ran = desk.run(script("dump"), check=False)
        if ran.status:
            raise UnreadableError(f"MLflow cannot be read: {ran.stderr.strip()[-300:]}")
        return cls(**json.loads(ran.stdout))

    def aliases(self, model: str) -> dict[str, int]:
        return {
            r["alias"]: r["version"] for r in self._rows("registered_model_aliases", name=model)
        }

    def tagged(self, model: str, key: str) -> dict[int, str]:
        """That tag's value, by the number of each version that has it."""
        rows = self._rows("model_version_tags", name=model, key=key)
        return {row["version"]: row["value"] for row in rows}

    def versions(self, model: str) -> dict[int, str]:
        """The name of the run whose model each version is, or else the version's own source."""
        rows = self._rows("model_versions", name=model)
        return {r["version"]: self._origin(r) for r in rows if r["current_stage"] != GONE}

    def deleted_runs(self) -> set[str]:
        """Their ids."""
        return {row["run_uuid"] for row in self._rows("runs", lifecycle_stage="deleted")}

    def changes_since(self, before: "State", but: Sequence[str] = ()) -> list[str]:
        """The paths of the facts that differ, `but` at or below these globs."""
        old, new = (facts(each.tables, each.artifacts) for each in (before, self))
        return changed_paths(old, new, but)

    def kept_since(self, before: "State", but: Sequence[str]) -> Check:
        return Check.equal(KEPT, expected=[], found=self.changes_since(before, but), kind="guard")

    def _origin(self, version: dict[str, Any]) -> str:
        for logged in self.tables["logged_models"]:
            run_id, folder = logged["source_run_id"], logged["artifact_location"]
            addresses = [f"models:/{logged['model_id']}", f"runs:/{run_id}/{logged['name']}"]
            if version["source"].rstrip("/") in (*addresses, folder):
                for run in self._rows("runs", run_uuid=run_id):
                    if version["run_id"] in (run_id, "", None):
                        return str(run["name"])
        return f"the source {version['source']} of the run {version['run_id']}"

    def _rows(self, table: str, **values: object) -> list[dict[str, Any]]:
        return [row for row in self.tables[table] if values.items() <= row.items()]
