import pytest
from manuals.shelving import Site

from deskwork.host.paths import cache_home


@pytest.fixture(autouse=True)
def warehouse(tmp_path, monkeypatch):
    """An empty warehouse, in a cache that still has the installed applications."""
    (home := tmp_path / "cache").mkdir()
    (apps := cache_home() / "apps").mkdir(parents=True, exist_ok=True)
    (home / "apps").symlink_to(apps)
    monkeypatch.setenv("DESKWORK_HOME", str(home))
    return home / "manuals"


@pytest.fixture
def site():
    with Site() as site:
        yield site
