import os
from types import SimpleNamespace

import pytest
import tenacity
from models.server import Provider

from deskwork.models import remote
from deskwork.models.endpoint import PROVIDERS, TIMEOUT_VARIABLE

CLOUD_VARIABLES = ("AWS_", "AZURE_", "GOOGLE_", "OPENAI_")


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    """The developer's own keys and addresses stay out of the tests."""
    monkeypatch.delenv(TIMEOUT_VARIABLE, raising=False)
    for provider in PROVIDERS.values():
        for variable in (provider.url_variable, *provider.key_variables):
            monkeypatch.delenv(variable, raising=False)
    for variable in [name for name in os.environ if name.startswith(CLOUD_VARIABLES)]:
        monkeypatch.delenv(variable)
    # The clouds' SDKs would look for credentials in files, and then ask the machine's network.
    for variable in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(variable, os.devnull)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", os.devnull)
    monkeypatch.setenv("NO_GCE_CHECK", "true")
    # A port may be handed out twice.
    monkeypatch.setattr(remote, "_reached", set())


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The waits between attempts, on a clock that only they move."""
    slept = []
    clock = SimpleNamespace(sleep=slept.append, monotonic=lambda: sum(slept))
    monkeypatch.setattr(tenacity, "time", clock)
    monkeypatch.setattr(tenacity.nap, "time", clock)
    return slept


@pytest.fixture
def server():
    server = Provider()
    yield server
    server.close()
