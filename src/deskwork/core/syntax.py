"""Parsing Python from several threads."""

import ast
import threading

# Some releases of Python 3.11 share a counter among threads here, and raise `SystemError`.
_one_at_a_time = threading.Lock()


def parse_python(source: str | bytes) -> ast.Module:
    with _one_at_a_time:
        return ast.parse(source)
