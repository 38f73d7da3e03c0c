"""Which files a module imports, read from its source so that imports in functions count too."""

import ast
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from deskwork.core.syntax import parse_python
from deskwork.moved import present_path

PACKAGE = Path(__file__).resolve().parents[1]


class Import(NamedTuple):
    # The count of dots before the module's name.
    level: int
    module: str
    # What is taken from it. None if it is imported whole.
    name: str | None
    # Whether it stands under `if TYPE_CHECKING`.
    for_types: bool


class Module:
    def __init__(self, source: bytes) -> None:
        tree = parse(source)
        self.imports = [*_imports(tree.body, for_types=False)]
        # It finds its siblings by listing its folder, and so imports them all.
        self.lists_siblings = b"iter_modules(" in source
        # It imports on first use what it declares for the type checker, as `deskwork` does.
        self.is_lazy = any(getattr(node, "name", "") == "__getattr__" for node in tree.body)


_parsed = lru_cache(maxsize=2048)(Module)


def read_module(file: Path) -> Module:
    return _parsed(file.read_bytes())


def parse(source: bytes) -> ast.Module:
    try:
        return parse_python(source)
    except (SyntaxError, ValueError):  # Such as a template. Its bytes still count.
        return ast.Module([], [])


def files_of(wanted: Import, importer: Path) -> list[Path]:
    """The module's file, after that of each package above it. None of it is run."""
    dotted = ".".join(filter(None, [wanted.module, wanted.name]))
    if wanted.level:
        folder = importer.parents[min(wanted.level, len(importer.parents)) - 1]
        return _descend(folder, ["", *filter(None, dotted.split("."))])
    top, *rest = (present_path(dotted) or dotted).split(".")
    if top == PACKAGE.name:
        return _descend(PACKAGE, ["", *rest])
    try:
        spec = None if top in sys.stdlib_module_names else find_spec(top)
    except (ImportError, ValueError):
        return []
    if spec and spec.submodule_search_locations:
        folders = [Path(folder).resolve() for folder in spec.submodule_search_locations]
        return [file for folder in folders for file in _descend(folder, ["", *rest])]
    file = Path(spec.origin) if spec and spec.origin and spec.has_location else None
    return [file.resolve()] if file and file.is_file() else []


def library_of(file: Path) -> Path | None:
    """The installed package or module that a file belongs to. Deskwork is not taken for one."""
    for place, part in enumerate(file.parts[:-1]):
        if part in ("site-packages", "dist-packages") and not file.is_relative_to(PACKAGE):
            return Path(*file.parts[: place + 2])
    return None


def _descend(folder: Path, parts: list[str]) -> list[Path]:
    files = []
    for part in parts:
        if (package := folder / part / "__init__.py").is_file():
            files.append(package)
        elif part and (module := folder / f"{part}.py").is_file():
            return [*files, module]
        folder /= part
    return files


def _imports(nodes: Iterable[ast.AST], for_types: bool) -> Iterator[Import]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (Import(0, alias.name, None, for_types) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                name = None if alias.name == "*" else alias.name
                yield Import(node.level, node.module or "", name, for_types)
        elif isinstance(node, ast.If) and _is_type_checking(node.test):
            yield from _imports(node.body, for_types=True)
            yield from _imports(node.orelse, for_types)
        else:
            for block in ("body", "orelse", "handlers", "finalbody", "cases"):
                if inner := getattr(node, block, None):
                    yield from _imports(inner, for_types)


def _is_type_checking(test: ast.expr) -> bool:
    return "TYPE_CHECKING" in (getattr(test, "id", None), getattr(test, "attr", None))
