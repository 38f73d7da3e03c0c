"""A zip or tar archive. Pages are read straight from it, so that no name in it becomes a path."""

import lzma
import posixpath
import re
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, cast

from deskwork.core.errors import UsageError
from deskwork.manuals.document import Document, Skipped, kind_of
from deskwork.manuals.sources.files import EDITIONS, File, check_count, one_edition, pages, within

MAX_BYTES = 1 << 30

_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
    *(EOFError, NotImplementedError, UnicodeError),
)
_INNER = {f"{edition}.zip" for edition in EDITIONS}

_Sized = list[tuple[File, int]]


def is_one(path: Path) -> bool:
    """Any file that is not a page is tried as an archive."""
    return kind_of(path.name) is None


def read(path: Path, inside: str, scratch: Path) -> Iterator[Document | Skipped]:
    try:
        with _opened(path) as listed:
            files = one_edition([file for file, _ in listed])
            is_outer = len(files) == 1 and files[0].path.name in _INNER and not files[0].flaw
            if not is_outer or path.parent == scratch / "in":
                _check_size(sum(size for _, size in listed), path)
                yield from pages(within(files, inside))
                return
            # Of Spider2-V's archive of archives, only the one that is read counts to the limit.
            _check_size(dict(listed)[files[0]], path)
            inner = scratch / "in" / files[0].path.name
            inner.parent.mkdir()
            with files[0].open() as packed, inner.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
        yield from read(inner, inside, scratch)
    except _DAMAGE as error:
        cause = str(error).partition("\n")[0].rstrip(":")
        raise UsageError(f"{path.name} is not a sound zip or tar archive: {cause}.") from None


@contextmanager
def _opened(path: Path) -> Iterator[_Sized]:
    # A tar that ends with a zip would pass for a zip, so tar is asked first.
    if tarfile.is_tarfile(path):
        with tarfile.open(path) as tar:
            yield _tar_files(tar, path)
    else:
        with zipfile.ZipFile(path) as zipped:
            yield _zip_files(zipped, path)


def _zip_files(zipped: zipfile.ZipFile, path: Path) -> _Sized:
    check_count(len(zipped.infolist()), path.name)
    listed = []
    for member in zipped.infolist():
        name, flaw = _checked(member.filename, path), None
        if member.flag_bits & 1:
            flaw = "encrypted"
        elif stat.S_ISLNK(member.external_attr >> 16):
            with zipped.open(member) as link:
                _checked(str(name.parent / link.read(4096).decode()), path, link=name)
            flaw = "a link"
        if not member.is_dir():
            listed.append((File(name, partial(zipped.open, member), flaw), member.file_size))
    return listed


def _tar_files(tar: tarfile.TarFile, path: Path) -> _Sized:
    listed, size = [], 0
    for count, member in enumerate(tar, 1):
        # Checked as they come, since reaching the next header unpacks all that lies before it.
        check_count(count, path.name)
        _check_size(size := size + member.size, path)
        name = _checked(member.name, path)
        if is_link := member.issym() or member.islnk():
            beside = name.parent if member.issym() else PurePosixPath()
            _checked(str(beside / member.linkname), path, link=name)
        if not member.isdir():
            flaw = None if member.isfile() else "a link" if is_link else "not a plain file"
            listed.append((File(name, partial(_extract, tar, member), flaw), member.size))
    return listed


def _extract(tar: tarfile.TarFile, member: tarfile.TarInfo) -> IO[bytes]:
    return cast(IO[bytes], tar.extractfile(member))


def _checked(name: str, path: Path, link: PurePosixPath | None = None) -> PurePosixPath:
    plain = posixpath.normpath(name.replace("\\", "/"))
    if re.match(r"/|[A-Za-z]:/|\.\.(/|$)", plain):
        culprit = str(link or name)[:200]
        raise UsageError(f"{path.name} is refused: {culprit!r} in it leads outside its folder.")
    return PurePosixPath(plain)


def _check_size(size: int, path: Path) -> None:
    if size > MAX_BYTES:
        raise UsageError(
            f"{path.name} is refused: it unpacks to more than the limit of {MAX_BYTES >> 30} GB. "
            "If you trust it, unpack it and add the folder."
        )
