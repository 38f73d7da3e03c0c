import json
import re
from base64 import b64encode
from collections.abc import Iterator
from functools import partial
from typing import Any

from deskwork.apps.jupyter import FOLDER, from_menu, open_lab
from deskwork.apps.jupyter.notebook import Cell, code, markdown, saved_cells, write_notebook
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, press, select
from deskwork.core.task import Attempt, Mistake, Task

NOTEBOOK = "churn.ipynb"
SECRET = "WAREHOUSE_PASSWORD"
GONE, CLEARED = "the password and its cell are gone", "no cell has an output"
KEPT, NOTHING_ADDED = "the other cells are as they were", "nothing is added to the file"
# The keys and values that JupyterLab, nbformat and nbconvert write by themselves.
JUPYTERS_OWN = re.compile(
    r"""nbformat(_minor)? | metadata | cell_type | code | markdown | raw | attachments
    | kernelspec | (display_)?name | language(_info)? | version | codemirror_mode | file_extension
    | (raw_)?mimetype | nbconvert_exporter | pygments_lexer | i?python3? | \.py | text/x-python
    | Python\ 3(\ \(ipykernel\))? | \d(\.\d\d?){0,2} | True | False | None
    | trusted | editable | deletable | tags | slideshow | slide_type | scrolled | collapsed | auto
    | jupyter | (source|outputs)_hidden | jp-MarkdownHeadingCollapsed
    | execution | iopub\.(execute_input|status\.(busy|idle)) | shell\.execute_reply(\.started)?
    | \d{4}-\d\d-\d\dT[\d:.]{8,15}Z""",
    re.VERBOSE,
)
# A random one, or a name too short to hold the password.
CELL_ID = re.compile(r"[0-9a-f-]{32,36}|.{0,11}")


class TidyForSharing(Task):
    """Tests the notebook's own controls: deleting a cell, changing its type, clearing outputs."""

    stage, interface, apps = "processing", "gui", ("jupyter",)

    def draw(self) -> None:
        quarter = f"Q{self.random.randint(1, 4)} {self.random.choice([2024, 2025])}"
        self.title = f"# Churn in {quarter}"
        self.password = "".join(self.random.choices("abcdefghjkmnpqrstuvwxyz23456789", k=12))
        self.secret = code(f'{SECRET} = "{self.password}"')
        accounts = self.random.randint(900, 4000)
        self.body = [
            code(
                'import pandas as pd\n\naccounts = pd.read_csv("accounts.csv")\n'
                "print(len(accounts))",
                f"{accounts}\n",
            ),
            code(
                'left = accounts[accounts["closed_on"].notna()]\nprint(left["email"].iloc[0])',
                "m.berg@example.com\n",
            ),
            code(
                'print(f"{len(left) / len(accounts):.1%}")', f"{self.random.uniform(2, 9):.1f}%\n"
            ),
        ]
        self.place = self.random.randint(0, len(self.body))

    def prepare(self, desk: Desk) -> None:
        cells = [*self.body[: self.place], self.secret, *self.body[self.place :]]
        write_notebook(desk, NOTEBOOK, [code(self.title), *cells])
        open_lab(desk, NOTEBOOK)

    def goal(self) -> str:
        return (
            f"Get {NOTEBOOK} ready to be shared, and save it: delete the cell that holds a "
            "password, turn the title, which is now a code cell, into a Markdown cell, and clear "
            "all outputs. Keep the text and order of the other cells, and add nothing to the "
            "notebook."
        )

    def steps(self) -> list[Step]:
        return [
            click(
                'Click in the cell that holds "WAREHOUSE_PASSWORD".',
                Find("textbox", value="PASSWORD"),
            ),
            *from_menu("Edit", "Delete Cell"),
            click(
                f'Click in the cell that holds "{self.title}".', Find("textbox", value=self.title)
            ),
            select(
                'Select {} in the "Cell type" dropdown.', "Markdown", Find("combobox", "Cell type")
            ),
            *from_menu("Edit", "Clear Outputs of All Cells"),
            press("Press {} to save the notebook.", "Ctrl+S"),
        ]

    def tidied(self) -> list[Cell]:
        return [markdown(self.title), *(code(cell.source) for cell in self.body)]

    def check(self, desk: Desk) -> list[Check]:
        def whole() -> dict[str, Any]:
            saved_cells(desk, NOTEBOOK)  # It refuses what is no notebook.
            return dict(json.loads(desk.read(f"{FOLDER}/{NOTEBOOK}")))

        def secrets() -> list[str]:
            sources = "".join(cell.source for cell in saved_cells(desk, NOTEBOOK))
            text = sources + desk.read_text(f"{FOLDER}/{NOTEBOOK}")
            its_cell = [c for c in whole()["cells"] if c.get("id") == f"cell-{self.place + 1}"]
            is_emptied = any(not Cell.model_validate(cell).source for cell in its_cell)
            left = [word for word in (SECRET, self.password) if word in text]
            left += ["cell ids spell the password"] * spelled_by_ids(self.password, whole())
            return left + ["its cell is only emptied"] * is_emptied

        def outputs() -> list[str]:
            return [cell.printed for cell in saved_cells(desk, NOTEBOOK) if cell.outputs]

        def others() -> list[tuple[str, str]]:
            """The title's type is a goal of its own."""
            return [
                ("markdown" if cell.source == self.title else cell.cell_type, cell.source)
                for cell in saved_cells(desk, NOTEBOOK)
                if SECRET not in cell.source
            ]

        return [
            Check.equal(GONE, expected=[], found=secrets, kind="goal"),
            Check.equal(
                "the title is Markdown",
                expected=["markdown"],
                found=lambda: [
                    cell.cell_type
                    for cell in saved_cells(desk, NOTEBOOK)
                    if cell.source == self.title
                ],
                kind="goal",
            ),
            Check.equal(CLEARED, expected=[], found=outputs, kind="goal"),
            Check.equal(
                KEPT,
                expected=[(cell.cell_type, cell.source) for cell in self.tidied()],
                found=others,
                kind="guard",
            ),
            Check.equal(NOTHING_ADDED, expected=[], found=lambda: added_to(whole()), kind="guard"),
        ]

    def mistakes(self) -> list[Mistake]:
        def saving(cells: list[Cell]) -> partial[None]:
            return partial(write_notebook, name=NOTEBOOK, cells=cells)

        def hide_the_password(desk: Desk) -> None:
            write_notebook(desk, NOTEBOOK, self.tidied())
            saved = json.loads(desk.read(f"{FOLDER}/{NOTEBOOK}"))
            saved["metadata"]["key"] = b64encode(self.password.encode()).decode()
            desk.write(f"{FOLDER}/{NOTEBOOK}", json.dumps(saved))

        emptied = self.tidied()
        emptied.insert(self.place + 1, code(""))
        return [
            Mistake("keeps the password encoded", apply=hide_the_password, caught_by=NOTHING_ADDED),
            Mistake("only empties the password's cell", apply=saving(emptied), caught_by=GONE),
            Mistake(
                "only comments the password out",
                apply=saving([*self.tidied(), code(f"# {self.secret.source}")]),
                caught_by=GONE,
            ),
            Mistake(
                "leaves the outputs",
                apply=saving([markdown(self.title), *self.body]),
                caught_by=CLEARED,
            ),
            Mistake(
                "leaves an output in an empty cell",
                apply=saving([*self.tidied(), code("", self.body[1].printed)]),
                caught_by=CLEARED,
            ),
            Mistake("deletes a cell too many", apply=saving(self.tidied()[:-1]), caught_by=KEPT),
        ]

    def alternatives(self) -> list[Attempt]:
        def clear_with_nbconvert(desk: Desk) -> None:
            saved = json.loads(desk.read(f"{FOLDER}/{NOTEBOOK}"))
            empty = saved["cells"].pop(self.place + 1) | {"id": "last", "source": ""}
            title = {"id": "title", "cell_type": "markdown", "metadata": {}, "source": self.title}
            saved["cells"] = [title, *saved["cells"][1:], empty]
            desk.write(f"{FOLDER}/{NOTEBOOK}", json.dumps(saved))
            desk.run(["jupyter-nbconvert", "--clear-output", "--inplace", NOTEBOOK], cwd=FOLDER)

        def keep_a_backup(desk: Desk) -> None:
            desk.run(["cp", NOTEBOOK, f"{NOTEBOOK}.bak"], cwd=FOLDER)
            write_notebook(desk, NOTEBOOK, self.tidied())

        return [
            Attempt("edits the file, and clears it with nbconvert", apply=clear_with_nbconvert),
            Attempt("keeps a backup of the original", apply=keep_a_backup),
        ]


def added_to(notebook: dict[str, Any]) -> list[str]:
    """What the file holds beside its cells' text and outputs, and beside Jupyter's own notes."""
    cells, shown = notebook["cells"], ("id", "source", "outputs", "execution_count")
    rest = [{key: value for key, value in notebook.items() if key != "cells"}]
    rest += [{key: value for key, value in cell.items() if key not in shown} for cell in cells]
    ids = [str(cell.get("id")) for cell in cells]
    words = [word for word in _words(rest) if word and not JUPYTERS_OWN.fullmatch(word)]
    return words + [each for each in ids if not CELL_ID.fullmatch(each)]


def spelled_by_ids(password: str, notebook: dict[str, Any]) -> bool:
    """Whether the cells' ids hold more pieces of it than random ones could by chance."""
    ids = " ".join(str(cell.get("id")) for cell in notebook["cells"]).lower()
    pieces = {password[start : start + 3] for start in range(len(password) - 2)}
    return sum(piece in ids for piece in pieces) >= 4


def _words(value: object) -> Iterator[str]:
    if isinstance(value, dict | list | tuple):
        for part in value.items() if isinstance(value, dict) else value:
            yield from _words(part)
    else:
        yield str(value)
