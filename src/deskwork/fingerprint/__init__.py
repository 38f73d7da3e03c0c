"""What a piece of code is made of, so that proofs and resumed runs notice any change to it.

Code is its file, the files of its base classes, all that they import, and the data beside each.
"""

import hashlib
import inspect
import sysconfig
import tomllib
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from deskwork.fingerprint.data import data_at, named_data, package_data
from deskwork.fingerprint.imports import PACKAGE, Import, files_of, library_of, parse, read_module
from deskwork.fingerprint.meaning import meaning_of
from deskwork.provision.catalog import MANIFEST

# A digest for each thing that a part is made of, which is nearly always a file.
Part = dict[str, str]
# The parts, under names that a message can use, such as "the harness".
Fingerprint = dict[str, Part]

# Of a larger file, only the size and half so much of each end are read.
MAX_READ_BYTES = 32 << 20
VERSION_LENGTH = 8

_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib")).resolve()


class Fingerprinter:
    """It reads each file once, so make a new one to see later changes."""

    def __init__(self) -> None:
        self.module = cache(read_module)
        self.folder = cache(_folder)
        self.code = cache(self._code)
        self.package_of = cache(self._package_of)
        self.digest = cache(file_digest)
        self._meaning = cache(self._find_meaning)
        self._imported = cache(self._find_imported)
        self._data = cache(self._find_data)
        self._package_data = cache(package_data)
        self._files_of = cache(files_of)

    def part(self, files: Iterable[Path], near: Path = PACKAGE) -> Part:
        """Files are named from Deskwork's folder or from `near`, so that either may be moved."""
        found: Part = {}
        for file in sorted(set(files), key=str):
            name = _name(file, near)
            found[name] = found.get(name, "") + self.digest(file)
        return found

    def version(
        self, files: Iterable[Path], modules: Collection[Path] = (), near: Path = PACKAGE
    ) -> str:
        """A short digest, in which `modules` and those of packages count by what they say.

        Other files count by every byte, since an agent may read even their comments.
        """
        named = [(_name(file, near), self._meaning(file, file in modules)) for file in files]
        return digest_of(ascii(sorted(named)))[:VERSION_LENGTH]

    def _package_of(self, kind: type, *others: Path) -> frozenset[Path]:
        """A class, with all of its package in Deskwork and all of any others."""
        roots = class_files(kind)
        package = next(file.parent for file in roots if _is_in(file, PACKAGE))
        files = [file for folder in (package, *others) for file in self.folder(folder)]
        return self.code(*roots, *(file for file in files if file.suffix == ".py")).union(files)

    def _code(self, *roots: Path, within: Path = PACKAGE) -> frozenset[Path]:
        modules = self.modules(*roots, within=within)
        return frozenset(modules.union(*map(self._data, modules)))

    def _find_meaning(self, file: Path, is_module: bool) -> str:
        if is_module or (file.suffix == ".py" and file.with_name("__init__.py").exists()):
            return meaning_of(file.read_bytes())
        if file.name == MANIFEST:
            return digest_of(tomllib.loads(file.read_text("utf-8-sig")))
        return self.digest(file)

    def modules(self, *roots: Path, within: Path = PACKAGE) -> set[Path]:
        """The modules at `roots`, and all that they import.

        Of Deskwork, only what lies `within` is followed. An installed library is followed only
        if one of the roots is its own.
        """
        followed = {None, *map(library_of, roots)}
        modules, waiting = set(), [*roots]
        while waiting:
            file = waiting.pop()
            if file not in modules and (_is_in(file, within) or not _is_in(file, PACKAGE)):
                modules.add(file)
                waiting += [each for each, library in self._imported(file) if library in followed]
        return modules

    def _find_imported(self, file: Path) -> list[tuple[Path, Path | None]]:
        module = self.module(file)
        files = {*file.parent.glob("*.py")} if module.lists_siblings else set()
        # To import a module is to run the packages above it.
        files.update(_packages_above(file))
        for wanted in module.imports:
            if not wanted.for_types:
                files.update(self._resolve(wanted, file))
        return [(each, library_of(each)) for each in files if each.suffix == ".py"]

    def _resolve(self, wanted: Import, importer: Path) -> Iterator[Path]:
        files = self._files_of(wanted, importer if wanted.level else PACKAGE)
        yield from files
        if files and files[-1].name == "__init__.py" and not library_of(last := files[-1]):
            for lazy in self.module(last).imports if self.module(last).is_lazy else ():
                if lazy.for_types and wanted.name in (None, lazy.name):
                    yield from self._files_of(lazy, last)

    def _find_data(self, file: Path) -> list[Path]:
        packages = _packages_above(file)
        found = self._package_data(file.parent) if packages else []
        if _is_in(file, PACKAGE) or library_of(file):
            return found
        folders = {file.parent, *(top.parent.parent for top in packages[-1:])}
        tree = parse(file.read_bytes())
        return found + [each for folder in folders for each in named_data(file, tree, folder)]


def class_files(kind: type) -> list[Path]:
    """Where a class and its bases are written."""
    files = []
    for base in kind.__mro__:
        with suppress(TypeError, OSError):  # It has no file.
            files.append(Path(inspect.getfile(base)).resolve())
    return [
        file
        for file in files
        if file.suffix == ".py"
        and file.is_file()
        and (library_of(file) or not _is_in(file, _STANDARD_LIBRARY) or _is_in(file, PACKAGE))
    ]


def digest_of(facts: Mapping[str, object] | str) -> str:
    told = facts if isinstance(facts, str) else sorted(facts.items())
    return hashlib.sha256(ascii(told).encode()).hexdigest()[:16]


def file_digest(path: Path) -> str:
    size, end = path.stat().st_size, MAX_READ_BYTES // 2
    with path.open("rb") as file:
        digest = hashlib.sha256(f"{size} ".encode() + file.read(min(size, end)))
        file.seek(max(file.tell(), size - end))
        digest.update(file.read())
    return digest.hexdigest()[:16]


def _folder(folder: Path, but: str | None = None) -> frozenset[Path]:
    """A folder that is not there raises, where it could have passed for an empty one."""
    children = [child for child in folder.iterdir() if child.name != but]
    return frozenset(file for child in children for file in data_at(child))


def _packages_above(file: Path) -> list[Path]:
    found = []
    for folder in file.parents:
        if not (package := folder / "__init__.py").is_file():
            break
        found.append(package)
    return found


def _is_in(file: Path, folder: Path) -> bool:
    return str(file).startswith(f"{folder}/")  # `is_relative_to` is many times slower.


def _name(file: Path, near: Path) -> str:
    if _is_in(file, PACKAGE):
        return str(file).removeprefix(f"{PACKAGE.parent}/")
    name = str(file).removeprefix(f"{near}/") if _is_in(file, near) else file.name
    return name.encode(errors="backslashreplace").decode()
