"""Adding and searching at 5,000 passages and at ten times that.

    .venv/bin/python benchmarks/manuals_scale.py

The pages are two thirds of PostgreSQL's manual, once and in ten copies with different titles.
The passages get random vectors in place of the model's, so the times to add leave embedding out.
The real model embeds each query. Every measure is taken in a process of its own.
"""

import multiprocessing
import os
import resource
import statistics
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np
from manuals import QUESTIONS

from deskwork.manuals import adding, shelf
from deskwork.manuals.searching import search
from deskwork.manuals.sources.downloads import debian_package
from deskwork.models.embedding import DEFAULT

WIDTH = 384


class RandomVectors:
    name = DEFAULT

    def embed(self, texts):
        vectors = np.random.default_rng().normal(size=(len(texts), WIDTH))
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def timed(work, *arguments):
    """Seconds of the processor, and by the clock."""
    processor, clock = time.process_time(), time.perf_counter()
    work(*arguments)
    return time.process_time() - processor, time.perf_counter() - clock


def peak():
    return f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB"


def add(folder):
    with mock.patch.object(adding, "embedder", RandomVectors):
        processor, clock = timed(adding.add, folder.name, str(folder))
    manual = shelf.describe(folder.name)
    size = f"{manual['passages']:,} passages in {manual['bytes'] >> 20} MB"
    return f"{processor:.1f} s of processor, {clock:.1f} s by the clock, {peak()}; {size}"


def ask(folder):
    first, _ = timed(search, [folder.name], "warm up")
    times = [timed(search, [folder.name], question) for question in QUESTIONS["postgres"]]
    spans = [
        f"{name} median {statistics.median(each) * 1000:.0f} ms, worst {max(each) * 1000:.0f} ms"
        for name, each in zip(("processor", "clock"), zip(*times, strict=True), strict=True)
    ]
    return f"{'; '.join(spans)}; {peak()}; the first took {first:.1f} s of processor"


def show(label, measure, folder):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(f"{folder.name:>9}, {label}: {pool.apply(measure, [folder])}", flush=True)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DESKWORK_HOME"] = scratch
        pages = sorted(debian_package("postgresql-doc-15", Path(scratch)).rglob("*.html"))
        pages = [page for number, page in enumerate(pages) if number % 3]
        for name, copies in {"once": 1, "ten-times": 10}.items():
            (folder := Path(scratch, name)).mkdir()
            for copy in range(copies):
                for page in pages:
                    content = page.read_bytes().replace(b"<title>", b"<title>%d " % copy)
                    (folder / f"{copy}-{page.name}").write_bytes(content)
            show("add", add, folder)
            (folder / f"0-{pages[0].name}").write_text("<p>One page has changed.")
            show("add again", add, folder)
            show("search", ask, folder)


if __name__ == "__main__":
    main()
