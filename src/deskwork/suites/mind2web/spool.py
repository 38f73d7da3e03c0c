"""Keeping steps on disk until their episode starts, so that a data set never sits in memory."""

import tempfile
import threading
import weakref
import zlib
from typing import NamedTuple

from deskwork.host.paths import cache_home
from deskwork.suites.mind2web.records import Record


class Place(NamedTuple):
    offset: int
    text_size: int
    picture_size: int


class Spool:
    """A file with no name, so nothing is left behind however the program ends.

    Neither JSON nor Parquet can be entered at one task without reading much that comes before it.
    """

    def __init__(self) -> None:
        # Not in the system's temporary folder, which is often held in memory.
        cache_home().mkdir(parents=True, exist_ok=True)
        self._file = tempfile.TemporaryFile(dir=cache_home())  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        self._size = 0

    def add(self, record: Record) -> Place:
        text = zlib.compress(record.model_dump_json().encode(), level=1)
        with self._lock:
            place = Place(self._size, len(text), len(record.screenshot))
            self._file.seek(self._size)
            self._size += self._file.write(text + record.screenshot)
        return place

    def read(self, place: Place) -> Record:
        with self._lock:
            self._file.seek(place.offset)
            text, picture = self._file.read(place.text_size), self._file.read(place.picture_size)
        record = Record.model_validate_json(zlib.decompress(text))
        record.screenshot = picture
        return record
