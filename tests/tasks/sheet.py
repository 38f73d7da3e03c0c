"""Calc on a small CSV file, for tests of native windows."""

from deskwork import Check, Task
from deskwork.apps.calc import open_workbook

ROWS = [["city", "month", "visits"], *([f"Town {n}", f"M{n % 12}", str(n * 7)] for n in range(200))]


class Sheet(Task):
    stage, interface, apps = "processing", "gui", ("calc",)

    def prepare(self, desk):
        desk.write("visits.csv", "".join(",".join(row) + "\n" for row in ROWS))
        open_workbook(desk, "visits.csv")

    def goal(self):
        return "Look around."

    def steps(self):
        return []

    def check(self, desk):
        return [Check("the file is there", bool(desk.read("visits.csv")))]

    def mistakes(self):
        return []
