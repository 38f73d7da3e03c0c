"""A program that takes a PDF on its input, and prints each wanted page's lines as JSON.

A PDF is untrusted, so it is parsed here, where it can use up only a limited time and memory.
Boxes are in fractions of the page, from its top left corner.
"""

import io
import json
import resource
import sys
from collections.abc import Iterator

from pdfminer.high_level import extract_pages
from pdfminer.layout import LAParams, LTContainer, LTItem, LTTextLine

MAX_BYTES = 2**31


def lines_in(item: LTItem) -> Iterator[LTTextLine]:
    if isinstance(item, LTTextLine):
        yield item
    elif isinstance(item, LTContainer):
        for child in item:
            yield from lines_in(child)


def main() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, MAX_BYTES))
    numbers = sorted(map(int, sys.argv[1:]))
    file = io.BytesIO(sys.stdin.buffer.read())
    layout = LAParams(all_texts=True, boxes_flow=None)
    for number, page in zip(
        numbers, extract_pages(file, "", numbers, laparams=layout), strict=False
    ):
        width, height = page.width or 1, page.height or 1
        lines = [
            (words, (at.x0 / width, 1 - at.y1 / height, at.x1 / width, 1 - at.y0 / height))
            for at in lines_in(page)
            if (words := at.get_text().strip().encode(errors="replace").decode())
        ]
        print(json.dumps([number, lines]), flush=True)


if __name__ == "__main__":
    main()
