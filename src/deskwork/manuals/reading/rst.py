"""reStructuredText as HTML. Sphinx's directives and roles give their words and nothing more."""

import re
from collections.abc import Sequence
from typing import Any

from docutils import nodes
from docutils.core import publish_parts
from docutils.parsers.rst import Directive, directives, roles

from deskwork.manuals.document import UnreadablePageError

_SETTINGS = {
    # A page must not read this machine's files, nor settings from the current folder.
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "_disable_config": True,
    "report_level": 5,
    "halt_level": 5,
    "traceback": True,
    "doctitle_xform": False,
    "initial_header_level": 1,
    "embed_stylesheet": False,
    "syntax_highlight": "none",
}
# docutils does these well by itself.
_STANDARD = {"table", "list-table", "csv-table", "replace", "unicode"}
_CODE = {"code", "code-block", "sourcecode", "parsed-literal", "doctest", "testcode", "math"}
_SILENT = {"toctree", "contents", "index", "include", "literalinclude", "raw", "meta", "highlight"}
_SILENT |= {"currentmodule", "module", "tabularcolumns", "role", "default-role", "class", "sectnum"}
_CODE_ROLES = {"code", "literal", "file", "samp", "command", "envvar", "option", "kbd"}
# A role may stand before its text or after it.
_ROLE = re.compile(r"(?<!\w):([\w:.+-]{1,40}):(?!\w)")
_OPTION = re.compile(r":[\w-]+:( |$)")


class _AnyDirective(Directive):
    has_content = True

    def run(self) -> Sequence[nodes.Node]:
        name, content = self.name.lower(), self.content
        # With no arguments declared, what follows the "::" is the first line of the content.
        argument = self.block_text.split("\n")[0].partition("::")[2].strip()
        start = int(bool(argument))
        while start < len(content) and _OPTION.match(content[start]):
            start += 1
        if name == "image":  # The real one may open the file that it names.
            return [nodes.inline("", " ")]
        if name in _SILENT and not (name == "class" and content[start:]):
            return []
        if name in _CODE:
            code = "\n".join(content[start:]) or argument
            return [nodes.literal_block(code, code, classes=[f"language-{argument or 'none'}"])]
        label = name.rpartition(":")[2].capitalize() + ":"
        box = nodes.container("", nodes.paragraph("", "", nodes.strong(label, label)))
        lines = content[: int(bool(argument))] + content[start:]
        self.state.nested_parse(lines, self.content_offset, box)
        return [box]


def _any_role(name: str, raw: str, text: str, *_: Any, **__: Any) -> tuple[list[Any], list[Any]]:
    words = re.sub(r"(?s)(?<=\S)\s+<[^<>]*>$", "", nodes.unescape(text)).lstrip("~")
    kind = nodes.literal if name.lower() in _CODE_ROLES else nodes.inline
    return [kind(raw, words)], []


def rst_to_html(text: str) -> str:
    for name in {"image", "figure", *re.findall(r"\.\. +([\w:.+-]+?) ?::", text)}:
        if name.lower() not in _STANDARD:
            directives.register_directive(name.lower(), _AnyDirective)
    for name in {*_ROLE.findall(text)}:
        roles.register_local_role(name.lower(), _any_role)
    try:
        parts = publish_parts(text, writer="html5", settings_overrides=_SETTINGS)
    except Exception:  # On odd input, docutils raises errors of many kinds.
        raise UnreadablePageError("broken reStructuredText") from None
    return f"<body>{parts['body']}</body>"
