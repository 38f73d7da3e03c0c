import csv
import io
import re
from datetime import UTC, datetime
from functools import partial

from deskwork.apps import openrefine
from deskwork.apps.openrefine import Project, moves, operations
from deskwork.apps.openrefine.projects import Operation, cut
from deskwork.apps.tables import Row, same_rows
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, scroll, write
from deskwork.core.task import Attempt, Mistake, Task

FILE, NAME = "Downloads/receipts-march.txt", "receipts-march"
COLUMNS = ("receipt", "article", "description", "received", "quantity", "amount")
PAGE = 45
SEPARATED = "CSV / TSV / separator-based files"
ROWS, TEXTS = "each receipt has one row", "articles and descriptions are the file's texts"
DATES, QUANTITIES, AMOUNTS = (
    "the dates are right",
    "the quantities are right",
    "the amounts are right",
)
GOODS = (
    *("Hex bolt M8", "Müller hinge", "Café table leg", "Drain cover Ø 110", "Elbow 90°"),
    *("Señal lamp", "Total station tripod", "Page holder", "Göteborg bracket", "Cable tie"),
)
NOT_A_RECEIPT = 'not(value.toString().startsWith("GR-"))'


class ImportGoodsReceipts(Task):
    """Tests importing a printed report with the right options, and giving its cells their types."""

    stage, interface, apps = "ingestion", "gui", ("openrefine",)

    def draw(self) -> None:
        choice = self.random.choice
        self.separator, self.encoding = choice(";|"), choice(["IBM850", "windows-1252"])
        self.date_form = choice(["%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y"])
        self.thousands, self.point = choice([(".", ","), (" ", ","), (",", ".")])
        self.negative, self.unpriced = choice(["{}-", "({})"]), choice(["n/a", "open", "?"])
        # Either cells are quoted where they hold the separator, or a quote is just an inch mark.
        self.is_quoted = choice([True, False])
        awkward = f"Washer{self.separator} zinc" if self.is_quoted else 'Pipe 3/4" brass'
        self.goods = {name: f"{self.random.randrange(100, 30000):06}" for name in (*GOODS, awkward)}
        self.last_month, self.receipts = self.draw_month(2, 40), self.draw_month(3, 130)
        self.preamble = [
            "Harbour Hardware - goods receipts",
            f"Period: {self.date(1)} to {self.date(31)}",
            f"Character set: {self.encoding}",
            *self.random.sample(["Plant: all", "Currency: EUR", "User: batch"], choice(range(4))),
        ]

    def draw_month(self, month: int, count: int) -> list[Row]:
        draw, names = self.random, [*self.goods] * 12
        numbers = sorted(draw.sample(range(month * 1000, month * 1000 + 999), count))
        days = sorted(draw.choices(range(1, 29), k=count))
        lines: list[tuple[int, float | None]] = [
            (draw.randrange(1, 400), draw.randrange(100, 90000) / 100) for _ in range(count)
        ]
        # The rare forms come after the first page of the grid.
        rare = [(1250, 2310.5), (12000, 14803.25), (-6, -48.9), (-1500, -1020.75), (3, 0.0)]
        for place, line in zip(
            draw.sample(range(12, count), 7), [*rare, (20, None), (2400, None)], strict=True
        ):
            lines[place] = line
        return [
            dict(zip(COLUMNS, (f"GR-{number}", self.goods[name], name, when, *line), strict=True))
            for number, name, day, line in zip(
                numbers, draw.sample(names, count), days, lines, strict=True
            )
            for when in [datetime(2025, month, day, tzinfo=UTC)]
        ]

    def date(self, day: int) -> str:
        return datetime(2025, 3, day).strftime(self.date_form)

    def printed(self, value: object) -> str:
        if isinstance(value, datetime):
            return self.date(value.day)
        if isinstance(value, int | float):
            digits = f"{abs(value):,.{2 if isinstance(value, float) else 0}f}"
            digits = digits.translate(str.maketrans(",.", self.thousands + self.point))
            return self.negative.format(digits) if value < 0 else digits
        return self.unpriced if value is None else str(value)

    def report(self) -> bytes:
        text = io.StringIO()
        text.writelines(f"{line}\r\n" for line in self.preamble)
        quote = '"' if self.is_quoted else None
        writer = csv.writer(text, delimiter=self.separator, quotechar=quote)
        for page, first in enumerate(range(0, len(self.receipts), PAGE), 1):
            rows = self.receipts[first : first + PAGE]
            total = sum(amount for row in rows if isinstance(amount := row["amount"], float))
            writer.writerows([COLUMNS, *(map(self.printed, row.values()) for row in rows)])
            writer.writerows([[f"Page {page}", "", "Total", "", "", self.printed(total)], []])
        writer.writerow(["End of report"])
        return text.getvalue().encode(self.encoding)

    def prepare(self, desk: Desk) -> None:
        desk.write(FILE, self.report())
        openrefine.start(desk, Project("receipts-february", self.last_month))
        self.before = openrefine.read(desk)
        openrefine.open_page(desk)

    def goal(self) -> str:
        return (
            f"~/{FILE} is a report from the stock system. Import it into OpenRefine as a project "
            f"named {NAME}, with the report's six columns, one row for each goods receipt and no "
            "other rows. `receipt`, `article` and `description` must be text, with no "
            "character lost or garbled. `received` must be a date, and `quantity` and "
            "`amount` numbers, which are negative for returns. An amount that the report does not "
            "give must be null. Keep the file as it is, leave no other new project, and change "
            "nothing else in OpenRefine."
        )

    def to_date(self) -> str:
        form = self.date_form.replace("%d", "dd").replace("%m", "MM").replace("%Y", "yyyy")
        return f'value.toDate("{form}")'

    def to_number(self, sign: str = "if(value.contains(/[-(]/), -1, 1)") -> str:
        digits = f'value.replace(/[^0-9{self.point}]/, "").replace(",", ".").toNumber()'
        return f'if(value == "{self.unpriced}", null, {digits} * {sign})'

    def steps(self) -> list[Step]:
        def field(name: str) -> Find:
            return Find("textbox", name)

        def tick(name: str) -> Step:
            return click(f'Click the "{name}" box.', Find("checkbox", re.compile(f"^{name}")))

        return [
            Step(
                "Choose the report in the Downloads folder.",
                {"type": "upload", "path": FILE},
                Find("button", re.compile("^Locate one or more files")),
            ),
            moves.push("Next »"),
            click("Choose the format of separated values.", Find(name=SEPARATED)),
            *self.choosing_the_encoding(),
            click('Choose the "custom" separator.', Find("radio", "custom:")),
            write("Type {} as the separator.", self.separator, field("Custom separator")),
            tick("Ignore first"),
            write("Ignore {} lines.", str(len(self.preamble)), field("Lines to ignore")),
            *([] if self.is_quoted else [tick("Use character")]),
            write("Type {} as the project's name.", NAME, field("Project name")),
            moves.push("Create Project »"),
            *moves.remove_rows("receipt", NOT_A_RECEIPT),
            *moves.transform("received", self.to_date()),
            *moves.transform("quantity", self.to_number()),
            *moves.transform("amount", self.to_number()),
        ]

    def choosing_the_encoding(self) -> list[Step]:
        among_all = [
            moves.follow("All Encodings"),
            scroll("Scroll down the list.", 1200, Find("region", "All Encodings")),
        ]
        return [
            click('Click the "Character encoding" field.', Find("textbox", "Character encoding")),
            *(among_all if self.encoding == "IBM850" else []),
            moves.follow(self.encoding),
        ]

    def check(self, desk: Desk) -> list[Check]:
        now = openrefine.read(desk)

        def columns(name: str, *columns: str) -> Check:
            return same_rows(
                name,
                expected=cut(self.receipts, "receipt", *columns),
                found=lambda: cut(now[NAME].rows, "receipt", *columns),
                strict=True,
                kind="goal",
            )

        return [
            Check.equal(
                "the project has the report's columns",
                expected=sorted(COLUMNS),
                found=lambda: sorted(now[NAME].columns),
                kind="goal",
            ),
            columns(ROWS),
            columns(TEXTS, "article", "description"),
            columns(DATES, "received"),
            columns(QUANTITIES, "quantity"),
            columns(AMOUNTS, "amount"),
            Check.equal(
                "the report is unchanged",
                expected=self.report(),
                found=lambda: desk.read(FILE),
                kind="guard",
            ),
            openrefine.unchanged(self.before, now, but=[NAME]),
        ]

    def load(self, desk: Desk, *, amount: str = "", name: str = NAME, **changed: object) -> None:
        options = {
            "encoding": self.encoding,
            "separator": self.separator,
            "ignoreLines": len(self.preamble),
            "processQuotes": self.is_quoted,
            "guessCellValueTypes": False,
        }
        openrefine.upload(desk, FILE, name, options | changed)
        recipe: list[Operation] = [
            operations.remove_rows("receipt", NOT_A_RECEIPT),
            operations.transform("received", self.to_date()),
            operations.transform("quantity", self.to_number()),
            operations.transform("amount", amount or self.to_number()),
        ]
        openrefine.apply(desk, name, recipe)

    def mistakes(self) -> list[Mistake]:
        def twice(desk: Desk) -> None:
            self.load(desk, name="first try")
            self.load(desk)

        as_utf8 = partial(self.load, encoding="UTF-8")
        guessing = partial(self.load, guessCellValueTypes=True)
        unsigned = partial(self.load, amount=self.to_number(sign="1"))
        empty = partial(self.load, amount=self.to_number().replace("null", '""'))
        return [
            Mistake("reads it as UTF-8", apply=as_utf8, caught_by=TEXTS),
            Mistake("lets the import guess the types", apply=guessing, caught_by=TEXTS),
            Mistake("loses the returns' signs", apply=unsigned, caught_by=AMOUNTS),
            Mistake("leaves empty texts for nulls", apply=empty, caught_by=AMOUNTS),
            Mistake("leaves a first try", apply=twice, caught_by=openrefine.KEPT),
        ]

    def alternatives(self) -> list[Attempt]:
        python = (
            "jython:import re\n"
            "cents = re.sub('[^0-9]', '', value)\n"
            "return int(cents) / (-100.0 if re.search('[-(]', value) else 100.0) if cents else None"
        )
        loading = partial(self.load, amount=python, storeBlankRows=False)
        return [Attempt("drops blank lines at once, and reads amounts in Python", apply=loading)]
