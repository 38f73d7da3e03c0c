"""Where Deskwork keeps what it installs."""

import os
from pathlib import Path

import platformdirs


def cache_home() -> Path:
    """The cache folder, which `DESKWORK_HOME` moves."""
    chosen = os.environ.get("DESKWORK_HOME")
    return (
        Path(chosen).expanduser().resolve() if chosen else platformdirs.user_cache_path("deskwork")
    )
