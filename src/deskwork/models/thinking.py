"""Parting what a model thought from what it answered, where both come as one text."""

import re
from collections.abc import Iterator

_NAME = (
    r"(?:\w{1,20}:)?"
    r"(?:think(?:ing|_\w{1,60})?|thoughts?|reasoning|reflection|scratchpad|analysis|(?:inner_)?monologue)"
)
_OPENINGS = (
    rf"<\|?{_NAME}(?: [^<>\n]{{0,200}})?\|?>",
    r"\[THINK\]",  # Mistral
    r"◁think▷",  # Kimi
    r"<\|(?:begin_of_thought|start_thinking)\|>",
    r"<\|channel\|>analysis<\|message\|>",  # gpt-oss
    r"<\|channel>thought",  # Gemma
)
_CLOSINGS = (
    rf"<\|?/{_NAME} ?\|?>",
    r"\[/THINK\]",
    r"◁/think▷",
    r"<\|(?:end_of_thought|end_thinking)\|>",
    r"(?:<\|end\|>\s?)?(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>",
    r"assistantfinal",  # The same, from a server that leaves special tokens out.
    r"<channel\|>",
)
_OPENING = "|".join(_OPENINGS)
_TAG = re.compile(f"(?P<opening>{_OPENING})|{'|'.join(_CLOSINGS)}", re.IGNORECASE)
# A tag in one of these is text to be typed: a string of JSON or of a call, a span of code, a value.
_QUOTED = re.compile(
    r"""(?:": ?|\w[=(])(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')(?=\s*[,})])"""
    r"|(?<![`\w])`[^`\n]+`(?![`\w])"
    rf"|^[*_ ]*VALUE[*_ ]*:[^<\n]*(?:{_OPENING}).*",
    re.MULTILINE,
)
_FENCE = re.compile(r"`{3,}")


def split_thinking(text: str) -> tuple[str, str]:
    """The thinking and the answer. Thinking that is never closed runs to the end.

    Some servers put the opening tag into the prompt, so all before a lone closing tag is thinking.
    """
    thoughts: list[str] = []
    answer: list[str] = []
    depth = end = 0
    for tag in _tags(text):
        (thoughts if depth else answer).append(text[end : tag.start()])
        end = tag.end()
        if tag["opening"]:
            depth += 1
        elif depth:
            depth -= 1
        else:
            thoughts, answer = thoughts + answer, []
    if not end:
        return "", text
    (thoughts if depth else answer).append(text[end:])
    return "\n\n".join(filter(None, map(str.strip, thoughts))), "\n".join(answer).strip()


def _tags(text: str) -> Iterator[re.Match[str]]:
    """The tags that are neither quoted nor in a fenced block."""
    if not _TAG.search(text):
        return
    plain = _QUOTED.sub(lambda quoted: " " * len(quoted[0]), text)
    # Thinking may leave a fence open, so a tag is in a block only if the fences pair up around it.
    fences_after, fences_before, end = len(_FENCE.findall(plain)), 0, 0
    for tag in _TAG.finditer(plain):
        passed, end = len(_FENCE.findall(plain, end, tag.start())), tag.end()
        fences_before, fences_after = fences_before + passed, fences_after - passed
        if not (fences_before % 2 and fences_after % 2):
            fences_before = 0
            yield tag
