"""A page with one of each kind of control, served inside the sandbox."""

from pathlib import Path

from deskwork import Check, Task

PORT = 8000
URL = f"http://localhost:{PORT}/"


class Form(Task):
    stage, interface, apps = "service", "gui", ()

    def prepare(self, desk):
        page = Path(__file__).with_suffix(".html").read_text()
        desk.write("site/index.html", page.replace("SEED", f"Desk number {self.seed}"))
        desk.write("site/state.json", "{}")
        desk.write("letter.txt", "Dear all")
        desk.serve("site", ["python", "-m", "http.server", str(PORT)], port=PORT, cwd="site")
        desk.open_page(URL, shows="Desk number")

    def goal(self):
        return "Look around."

    def steps(self):
        return []

    def check(self, desk):
        return [Check("the site answers", desk.http(PORT, "/state.json") == {})]

    def mistakes(self):
        return []
