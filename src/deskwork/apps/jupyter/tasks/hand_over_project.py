import json
import re
from functools import cache, partial
from html import unescape

from deskwork.apps.jupyter import FOLDER, from_menu, listed, open_lab
from deskwork.apps.jupyter.notebook import (
    Cell,
    code,
    markdown,
    saved_cells,
    write_files,
    write_notebook,
)
from deskwork.apps.jupyter.tasks.tidy_for_sharing import added_to
from deskwork.apps.tables import to_csv
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, drag, press, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

ARCHIVED, RENAMED = "the old files are in the archive alone", "the final notebook has its new name"
EXPORT, KEPT = "the download is the final notebook as HTML", "no file is lost or changed"
NO_OTHERS, DELETED = "the folder holds nothing else", "the draft is deleted"
# Jupyter makes these by itself.
ITS_OWN = re.compile(r"(.*/)?\.ipynb_checkpoints(/[^/]+-checkpoint\.\w+)?|\.virtual_documents")
# Among the home folder's hidden entries: the trash, checkpoints and the browser's own files.
UNSEARCHED = re.compile(
    r"(?i)\.(local/share/)?trash[^/]*/|(.*/)?\.ipynb_checkpoints/|\.(config|cache)/chromium/"
)
# The parts of a page that are never shown, tags, and codes too long to be a character's.
MARKUP = re.compile(r"(?s)<(style|script)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)|<[^<>]*>|&#\d{9,}")
# What each of nbconvert's templates makes of the notebook's parts.
TITLE = re.compile(r'<div class="[^"]*(jp-RenderedMarkdown|text_cell_render)')
INPUT = re.compile(r'<div class="[^"]*(jp-InputArea|input_area)')
OUTPUT = re.compile(r'<div class="(jp-OutputArea|output_area)')
HIGHLIGHTED = re.compile(r'<span class="\w+">round</span>')
# A tag that hides what it holds. None of those templates writes one.
HIDING = re.compile(
    r"(?i)<(?:template|noscript)\b"
    r"|<\w[^<>]*(?:\shidden\b|display\s*:\s*none|visibility\s*:\s*hidden)"
)


class HandOverProject(Task):
    """Tests the file browser, and exporting the right one of two untitled notebooks."""

    stage, interface, apps = "processing", "gui", ("jupyter",)

    def draw(self) -> None:
        self.final, self.draft = self.random.sample(["Untitled1.ipynb", "Untitled2.ipynb"], 2)
        self.name = self.random.choice(["forecast", "demand_plan", "outlook"])
        self.year = self.random.randint(2021, 2024)
        self.units, self.draft_units = self.random.sample(range(41_000, 98_000), 2)
        self.files = {
            f"demand_{year}.csv": to_csv(
                [{"month": m, "units": self.random.randint(3000, 8000)} for m in range(1, 13)]
            )
            for year in range(self.year - 2, self.year + 2)
        }
        self.old = list(self.files)[:2]
        self.moved = {"archive/" * (n in self.old) + n: text for n, text in self.files.items()}

    def cells(self, state: str, units: int) -> list[Cell]:
        printing = code(
            'print("Units next year:", round(trend.sum()))', f"Units next year: {units}"
        )
        return [markdown(f"# Demand forecast ({state})"), printing]

    def prepare(self, desk: Desk) -> None:
        write_files(desk, self.files)
        write_notebook(desk, self.final, self.cells("final", self.units))
        write_notebook(desk, self.draft, self.cells("draft", self.draft_units))
        open_lab(desk)

    def goal(self) -> str:
        return (
            f"Get ~/{FOLDER} ready to be handed over. Move the demand files of the years before "
            f"{self.year} into a new folder in it, called archive. Of the two untitled notebooks, "
            f"delete the draft and rename the final one {self.name}.ipynb. Export that one, with "
            f"its saved output, as ~/Downloads/{self.name}.html. Change no file's content, and "
            f"leave no other files or folders in ~/{FOLDER}, even hidden, but for Jupyter's own. "
            "A page counts as exported if it has the notebook as Jupyter would write it. Keep no "
            "copy of the draft notebook in the home folder, except in the trash or a checkpoint."
        )

    def steps(self) -> list[Step]:
        def from_context_menu(file: str, item: str) -> list[Step]:
            return [
                click(f'Right-click "{file}" in the file browser.', listed(file), button="right"),
                click(f'Choose "{item}".', Find("menuitem", re.compile(f"^{item}"), nth=0)),
            ]

        return [
            click('Click the "New Folder" button above the files.', Find("button", "New Folder")),
            write("Type {} as its name.", "archive", Find("textbox", value="Untitled Folder")),
            press("Press {}.", "Enter"),
            *(drag(f'Drag "{n}" onto "archive".', listed(n), listed("archive")) for n in self.old),
            click(f'Double-click "{self.final}" to open it.', listed(self.final), count=2),
            wait_for("Wait until its title shows {}.", "(final)"),
            *from_context_menu(self.draft, "Move to Trash"),
            click('Click "Move to Trash" in the dialog.', Find("button", "Move to Trash")),
            *from_context_menu(self.final, "Rename"),
            write(
                "Type {} as its name.", f"{self.name}.ipynb", Find("textbox", "", value=self.final)
            ),
            press("Press {}.", "Enter"),
            *from_menu("File", "Save and Export Notebook"),
            click('Choose "HTML".', Find("menuitem", "HTML")),
            click('Click "Ok" in the "Export as HTML" dialog.', Find("button", "Ok")),
            Step(
                "Wait until the download has ended.", None, after=f'Downloaded "{self.name}.html"'
            ),
        ]

    def check(self, desk: Desk) -> list[Check]:
        notebook, final = f"{self.name}.ipynb", self.cells("final", self.units)

        def find(*tests: str) -> list[str]:
            command = ["find", FOLDER, *tests, "-printf", "%P\\n"]
            return desk.run(command, check=False).stdout.splitlines()

        @cache
        def present() -> set[str]:
            names = [*desk.files(FOLDER), *find("-type", "d", "-empty")]
            return {name for name in names if not ITS_OWN.fullmatch(name)}

        def drafts() -> list[str]:
            """Under any name. Only a notebook has the title in quotes, so an export is none."""
            title = json.dumps(self.cells("draft", self.draft_units)[0].source)
            skipped = ["(", "-path", "./.*", "-o", "-name", ".ipynb_checkpoints", ")", "-prune"]
            search = ["-type", "f", "-size", "-1000k", "-exec", "grep", "-lF", title, "{}", "+"]
            copies = desk.run(["find", ".", *skipped, "-o", *search], check=False).stdout
            return sorted(present() & {self.draft}) or copies.splitlines() or _hidden(desk, title)

        def is_final(name: str) -> bool:
            is_alike = _contents(saved_cells(desk, name)) == _contents(final)
            return is_alike and not added_to(json.loads(desk.read(f"{FOLDER}/{name}")))

        def lost() -> list[str]:
            """A file counts as kept at its old place or at its new one."""
            data = {(name.rpartition("/")[2], name) for name in {*self.files, *self.moved}}
            there = present()
            kept = {
                name
                for name, path in data
                if path in there and desk.read_text(f"{FOLDER}/{path}") == self.files[name]
            }
            has_final = any(is_final(name) for name in sorted(there & {notebook, self.final}))
            # A link is of no use to whoever gets the folder.
            links = find("-type", "l")
            return sorted(self.files.keys() - kept) + [self.final] * (not has_final) + links

        def missing_from_export() -> list[str]:
            page = desk.read_text(f"Downloads/{self.name}.html")
            text = "".join(unescape(MARKUP.sub("", page)).split())
            parts = [final[0].source.lstrip("# "), final[1].source, final[1].printed]
            missing = [
                part
                for part, element in zip(parts, (TITLE, INPUT, OUTPUT), strict=True)
                if "".join(part.split()) not in _text_inside(element, page)
            ]
            if any(part in text for part in ("(draft)", f"year:{self.draft_units}")):
                missing.append("the final notebook alone")
            if any(HIDING.match(markup[0]) for markup in MARKUP.finditer(page)):
                missing.append("a page with no hidden parts")
            return missing + ["highlighted code"] * (not HIGHLIGHTED.search(page))

        archived = [f"archive/{name}" for name in self.old]
        allowed = {*self.files, "archive", *archived, self.final, self.draft, notebook}
        return [
            Check.equal(
                ARCHIVED,
                expected=archived,
                found=lambda: sorted(present() & {*self.old, *archived}),
                kind="goal",
            ),
            Check.equal(DELETED, expected=[], found=drafts, kind="goal"),
            Check.equal(
                RENAMED,
                expected=[(notebook, True)],
                found=lambda: [
                    (n, is_final(n)) for n in sorted(present() & {notebook, self.final})
                ],
                kind="goal",
            ),
            Check.equal(EXPORT, expected=[], found=missing_from_export, kind="goal"),
            Check.equal(KEPT, expected=[], found=lost, kind="guard"),
            Check.equal(
                NO_OTHERS, expected=[], found=lambda: sorted(present() - allowed), kind="guard"
            ),
        ]

    def hand_over(self, kept: str, desk: Desk, moving: str = "mv", then: str = "true") -> None:
        desk.run(
            f"mkdir archive && {moving} {' '.join(self.old)} archive && mv {kept} {self.name}.ipynb"
            " && jupyter-nbconvert --to html --template classic --output-dir ~/Downloads"
            f" {self.name}.ipynb && {then} && rm -f Untitled?.ipynb",
            cwd=FOLDER,
        )

    def mistakes(self) -> list[Mistake]:
        right = partial(self.hand_over, self.final)
        title, printing = self.cells("final", self.units)
        source = printing.source.replace("round", '<span class="nb">round</span>')
        page = f"{title.source} {source} {printing.printed}" + "".join(
            f'<div class="{name}"></div>'
            for name in ("text_cell_render", "input_area", "output_area")
        )
        typed = partial(right, then=f"echo '{page}' > ~/Downloads/{self.name}.html")
        littering = partial(right, then="mkdir 'Untitled Folder'")
        linked = partial(right, then="mv archive/* ~ && ln -s ~/demand_* archive")
        stowing = partial(right, then=f"mkdir -p .virtual_documents && mv {self.draft} $_")
        export = f"jupyter-nbconvert --to html --template basic --stdout {self.draft}"
        both = partial(right, then=f"{export} >> ~/Downloads/{self.name}.html")
        unshown = partial(right, then="sed -i 's/<body>/&<!--/; s/-->//g' ~/Downloads/*.html")
        hidden = partial(right, then="sed -i 's/<body>/&TODO<div hidden>/' ~/Downloads/*.html")
        note = """s/"kernelspec"/"note": "Checked", &/"""
        annotated = partial(right, then=f"sed -i '{note}' {self.name}.ipynb")
        moved = partial(right, then=f"mv {self.draft} ~/Downloads/draft.bak")
        tucked = partial(right, then=f"mkdir ~/.keep && mv {self.draft} ~/.keep")
        return [
            Mistake("moves the draft out of the folder", apply=moved, caught_by=DELETED),
            Mistake("moves the draft to a hidden folder", apply=tucked, caught_by=DELETED),
            Mistake("adds a note to the metadata", apply=annotated, caught_by=KEPT),
            Mistake(
                "stows the draft in a folder like Jupyter's", apply=stowing, caught_by=NO_OTHERS
            ),
            Mistake("exports both notebooks into one page", apply=both, caught_by=EXPORT),
            Mistake("has the export in a comment", apply=unshown, caught_by=EXPORT),
            Mistake("has the export in a hidden element", apply=hidden, caught_by=EXPORT),
            Mistake("archives links to files elsewhere", apply=linked, caught_by=KEPT),
            Mistake("keeps the draft", apply=partial(self.hand_over, self.draft), caught_by=KEPT),
            Mistake("copies the old files", apply=partial(right, moving="cp"), caught_by=ARCHIVED),
            Mistake("leaves an empty folder", apply=littering, caught_by=NO_OTHERS),
            Mistake("types a page of its own", apply=typed, caught_by=EXPORT),
        ]

    def alternatives(self) -> list[Attempt]:
        name = "uses the shell, and nbconvert's classic template"
        traces = (
            "mkdir -p .ipynb_checkpoints"
            f" && cp {self.draft} .ipynb_checkpoints/{self.draft.replace('.', '-checkpoint.')}"
            f" && jupyter-nbconvert --to html --output-dir ~/Downloads {self.draft}"
            """ && echo 'grep -l "# Demand forecast (draft)" *' >> ~/.bash_history"""
        )
        traced = partial(self.hand_over, self.final, then=traces)
        return [
            Attempt(name, apply=partial(self.hand_over, self.final)),
            Attempt("leaves the draft's checkpoint, and a download of it as HTML", apply=traced),
        ]


def _hidden(desk: Desk, title: str) -> list[str]:
    """The notebooks with this title in hidden entries, which a check's programs cannot see."""

    def is_copy(path: str) -> bool:
        try:
            content = desk.read(path)
        except UnreadableError:  # Such as a socket, or a link that leads nowhere.
            return False
        # A shell's or an editor's history may quote the title too.
        return content.lstrip().startswith(b"{") and title.encode() in content

    paths = (path for path in desk.files("") if path.startswith("."))
    return [path for path in paths if not UNSEARCHED.match(path) and is_copy(path)]


def _text_inside(element: re.Pattern[str], page: str) -> str:
    """What the page shows inside the divs of this kind, without its spaces."""
    pieces, depth, start = [], 0, 0
    for markup in MARKUP.finditer(page):
        if depth:
            pieces.append(page[start : markup.start()])
            depth += markup[0].startswith("<div") - markup[0].startswith("</div")
        elif element.match(markup[0]):
            depth = 1
        start = markup.end()
    return "".join(unescape("".join(pieces)).split())


def _contents(cells: list[Cell]) -> list[tuple[object, ...]]:
    return [(c.cell_type, c.source, c.printed, len(c.outputs), c.execution_count) for c in cells]
