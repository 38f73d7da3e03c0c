from collections import Counter
from functools import partial

from deskwork.apps.jupyter import FOLDER, from_menu, listed, open_lab
from deskwork.apps.jupyter.checks import csv_holds, was_run, writes_again
from deskwork.apps.jupyter.notebook import (
    Cell,
    code,
    files_are_unchanged,
    markdown,
    run_notebook,
    write_files,
    write_notebook,
)
from deskwork.apps.tables import Row, to_csv
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, press, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

NOTEBOOK, RESULT = "revenue.ipynb", "revenue_by_segment.csv"
SEGMENTS = ("Education", "Enterprise", "Public", "Retail")
SPELLINGS = ("AC-{:04}", " ac-{:04}", "AC{}", "{:04} ")
# Next month has a vast payment, a tiny one and a refund, and each of them counts.
UNUSUAL_CENTS = (125_000_075, 3, -41_250)
LOAD = """import pandas as pd

payments = pd.read_csv("payments.csv")
accounts = pd.read_csv("accounts.csv")"""
JOIN = r"""for table in (payments, accounts):
    table["number"] = table["account"].str.extract(r"(\d+)").astype(int)
joined = payments.merge(accounts.drop_duplicates("number"), on="number", how="left")
joined["segment"] = joined["segment"].fillna("{rest}")
joined.groupby("segment")["amount"].sum().round(2).to_csv("{result}")
print("payments", "joined:", len(joined))"""
BY_DICTIONARY = """def number(code): return int("".join(filter(str.isdigit, code)))
segments = dict(zip(accounts["account"].map(number), accounts["segment"]))
payments["segment"] = [segments.get(number(code), "{rest}") for code in payments["account"]]
totals = payments.pivot_table("amount", "segment", aggfunc="sum").reset_index()
totals[["amount", "segment"]][::-1].to_csv("~/{folder}/{result}", index=False)"""
RIGHT, LIVE = "the totals are right", "the notebook gets other files right too"


class JoinPayments(Task):
    """Tests a join whose keys are spelt in several ways, repeat, and do not all match."""

    stage, interface, apps = "processing", "gui", ("jupyter",)

    def draw(self) -> None:
        self.rest = self.random.choice(["unknown", "unmatched", "other"])
        self.files, self.totals = self.month(SEGMENTS, 900, SPELLINGS)
        self.other_files, self.other_totals = self.month(
            ("Charity", *SEGMENTS[1:]), 20_000, (*SPELLINGS, "Acct {}"), UNUSUAL_CENTS
        )
        self.join = JOIN.format(rest=self.rest, result=RESULT)

    def month(
        self,
        kinds: tuple[str, ...],
        limit: int,
        spellings: tuple[str, ...],
        unusual: tuple[int, ...] = (),
    ) -> tuple[dict[str, str], list[Row]]:
        numbers = self.random.sample(range(1, limit), 40)
        segments = {number: self.random.choice(kinds) for number in numbers[4:]}
        segments[numbers[4]] = kinds[0]
        accounts = [{"account": f"AC-{n:04}", "segment": kind} for n, kind in segments.items()]
        accounts += self.random.sample(accounts, 5)
        accounts.append({"account": f"ac{numbers[4]}", "segment": segments[numbers[4]]})
        cents: Counter[str] = Counter()
        payments, planted = [], [*unusual]
        for payment, n in enumerate(self.random.sample(numbers * 4, 160), 5001):
            spelt = self.random.choice(spellings).format(n)
            amount = planted.pop() if planted else self.random.randint(900, 90_000)
            cents[segments.get(n, self.rest)] += amount
            payments.append({"payment": payment, "account": spelt, "amount": amount / 100})
        # Two payments that are alike in all but their numbers are still two.
        payments.append(payments[-1] | {"payment": payment + 1})
        cents[segments.get(n, self.rest)] += amount
        files = {"payments.csv": to_csv(payments), "accounts.csv": to_csv(accounts)}
        return files, [{"segment": kind, "amount": total / 100} for kind, total in cents.items()]

    def cells(self, join: str) -> list[Cell]:
        return [markdown("# Revenue by segment"), code(LOAD), code(join)]

    def prepare(self, desk: Desk) -> None:
        write_files(desk, self.files)
        write_notebook(desk, NOTEBOOK, self.cells("# To do: join and add up"))
        open_lab(desk)

    def goal(self) -> str:
        return (
            f"Finish {NOTEBOOK}, so that it writes {RESULT} beside itself, with the columns "
            "segment and amount: the total of payments.csv for each segment of accounts.csv. "
            "People type the account codes in any form, and only their number counts. Count each "
            f'payment once, and those with no listed account under "{self.rest}". Leave that file '
            "there. The saved notebook must show each code cell as run, and no error. Run from the "
            "top, it must also work on next month's two files, each time that it is run. Do not "
            "change the present ones."
        )

    def steps(self) -> list[Step]:
        return [
            click(f'Double-click "{NOTEBOOK}" in the file browser.', listed(NOTEBOOK), count=2),
            wait_for("Wait until the status bar shows {}.", "| Idle"),
            write(
                'Replace the "To do" comment with {}.', self.join, Find("textbox", value="To do")
            ),
            *from_menu("Run", "Run All Cells"),
            wait_for("Wait until it prints {}.", "payments joined:"),
            press("Press {} to save the notebook.", "Ctrl+S"),
        ]

    def check(self, desk: Desk) -> list[Check]:
        other_files, numbers = self.other_files, ["amount"]
        return [
            csv_holds(RIGHT, desk, RESULT, self.totals, numbers),
            was_run(desk, NOTEBOOK, RESULT),
            writes_again(LIVE, desk, NOTEBOOK, other_files, RESULT, self.other_totals, numbers),
            files_are_unchanged(desk, self.files, "guard"),
        ]

    def run(self, join: str, desk: Desk) -> None:
        run_notebook(desk, NOTEBOOK, self.cells(join))

    def mistakes(self) -> list[Mistake]:
        doubling = self.join.replace('.drop_duplicates("number")', "")
        typed = f'pd.DataFrame({self.totals}).to_csv("{RESULT}", index=False)'
        capped = f'payments = payments.query("amount < 1000").copy()\n{self.join}'
        listed = self.join.replace(".round(2)", f".reindex({[*SEGMENTS, self.rest]}).dropna()")
        return [
            Mistake("lists today's segments", apply=partial(self.run, listed), caught_by=LIVE),
            Mistake("joins repeats twice", apply=partial(self.run, doubling), caught_by=RIGHT),
            Mistake("drops large payments", apply=partial(self.run, capped), caught_by=LIVE),
            Mistake("types the totals in", apply=partial(self.run, typed), caught_by=LIVE),
        ]

    def alternatives(self) -> list[Attempt]:
        other = BY_DICTIONARY.format(rest=self.rest, folder=FOLDER, result=RESULT)
        name = "looks the segments up, uses a full path and does not round"
        return [Attempt(name, apply=partial(self.run, other))]
