"""JupyterLab, serving the folder ~/work."""

from deskwork.core.desk import Desk

FOLDER = "work"
PORT = 8888


def open_lab(desk: Desk, notebook: str = "") -> None:
    """Start the server, and open a notebook or else the launcher."""
    desk.serve("jupyter", ["jupyter-lab"], port=PORT, cwd=FOLDER)
    page = f"http://localhost:{PORT}/lab"
    if notebook:
        desk.open_page(f"{page}/tree/{notebook}", shows="| Idle")
    else:
        desk.open_page(page, shows="Markdown File")
