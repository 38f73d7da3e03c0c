"""Telling code that only works the mouse and keyboard from code that does more."""

import ast
import builtins
import re
from pathlib import Path
from string import Template
from typing import Literal

from deskwork.core.syntax import parse_python

CodeKind = Literal["input", "more"]

_SCALING = Template(Path(__file__).with_name("scale_points.py.txt").read_text().strip())
_ANY_SCALING = re.compile(
    re.escape(_SCALING.substitute(across="NUMBER", down="NUMBER")).replace("NUMBER", r"[\d.]+")
)
_ALLOWED = {
    "pyautogui": {
        "click", "doubleClick", "drag", "dragRel", "dragTo", "FAILSAFE", "hotkey", "hscroll",
        "keyDown", "keyUp", "leftClick", "middleClick", "mouseDown", "mouseUp", "move", "moveRel",
        "moveTo", "PAUSE", "position", "press", "rightClick", "scroll", "size", "sleep",
        "tripleClick", "typewrite", "vscroll", "write", "hold",
    },
    "time": {"sleep"},
}  # fmt: skip
_FORBIDDEN_NAMES = vars(builtins).keys() - {
    "enumerate", "float", "int", "len", "max", "min", "print", "range", "round", "str", "zip",
}  # fmt: skip
_PLAIN = (
    ast.Module, ast.Expr, ast.Assign, ast.AugAssign, ast.For, ast.If, ast.With, ast.withitem,
    ast.Pass, ast.Import, ast.Call, ast.keyword, ast.Starred, ast.Constant, ast.Tuple, ast.List,
    ast.Subscript, ast.Slice, ast.BinOp, ast.UnaryOp, ast.Compare, ast.JoinedStr,
    ast.FormattedValue, ast.operator, ast.unaryop, ast.cmpop, ast.expr_context,
)  # fmt: skip


def scaling_code(across: float, down: float) -> str:
    """Code to put in front of an agent's, so that pyautogui takes points in other units."""
    return _SCALING.substitute(across=across, down=down)


def kind_of(code: str) -> CodeKind:
    """It is "input" only if that is plain from the text. The code is read, and never run."""
    try:
        tree = parse_python(_ANY_SCALING.sub("pass", code, count=1))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return "more"
    return "input" if all(map(_is_plain, ast.walk(tree))) else "more"


def _is_plain(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(value=ast.Name(id=module), attr=name):
            return name in _ALLOWED.get(module, ())
        case ast.Name(id=name):
            return name not in _FORBIDDEN_NAMES and not name.startswith("__")
        case ast.alias(name=module):
            return module in _ALLOWED
    return isinstance(node, _PLAIN)
