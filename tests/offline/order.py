"""The test form, with a button that sends it, and a reference solution."""

from pathlib import Path

from deskwork import Check, Find, Task, steps

PAGE = Path(__file__).parents[1] / "tasks" / "form.html"
SEND = Path(__file__).with_name("send.html")
PORT = 8000


class Order(Task):
    stage, interface, apps = "service", "gui", ()

    def page(self):
        return PAGE.read_text() + SEND.read_text()

    def prepare(self, desk):
        desk.write("site/index.html", self.page())
        server = f"exec python -m http.server {PORT} 2>../requests.log"
        desk.serve("site", ["sh", "-c", server], port=PORT, cwd="site")
        desk.open_page(f"http://localhost:{PORT}/", shows="Send")

    def goal(self):
        return "Order a Large one for Ada Byron."

    def steps(self):
        return [
            steps.write('Type {} into "Name".', "Ada Byron", Find("textbox", "Name")),
            steps.select('Select {} in "Size".', "Large", Find("combobox", "Size")),
            steps.click('Click "Send".', Find("button", "Send")),
            steps.wait_for("Wait for {}.", "Sent"),
        ]

    def check(self, desk):
        return [Check("the order came", "?Ada%20Byron,Large " in desk.read_text("requests.log"))]

    def mistakes(self):
        return []
