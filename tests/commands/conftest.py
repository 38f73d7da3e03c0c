from offline.conftest import command  # noqa: F401  (a fixture)
