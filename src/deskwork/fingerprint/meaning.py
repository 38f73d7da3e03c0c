"""A digest of what a module says, which its comments, docstrings and layout do not change."""

import ast
import hashlib
from contextlib import suppress
from functools import lru_cache

from deskwork.core.syntax import parse_python


@lru_cache(maxsize=2048)
def meaning_of(source: bytes) -> str:
    with suppress(SyntaxError, ValueError, RecursionError):  # Then its bytes count.
        source = _written(parse_python(source)).encode()
    return hashlib.sha256(source).hexdigest()[:16]


def _written(node: object) -> str:
    """Not `ast.dump`, whose empty fields differ between versions of Python."""
    if isinstance(node, list):
        return f"[{','.join(_written(each) for each in node if not _is_docstring(each))}]"
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if isinstance(node, ast.Name):
        return node.id
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = [
        f"{name}={_written(value)}" for name in node._fields if (value := getattr(node, name))
    ]
    return f"{type(node).__name__}({','.join(fields)})"


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
