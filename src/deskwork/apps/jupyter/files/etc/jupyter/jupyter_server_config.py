import os

c = get_config()  # noqa: F821  (Jupyter provides it)
c.ServerApp.terminals_enabled = "NO_TERMINAL" not in os.environ
