"""From a page's bytes to its passages."""

import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskwork.manuals.budget import fitted, tokens, written
from deskwork.manuals.document import Document, UnreadablePageError, kind_of
from deskwork.manuals.passage import Passage
from deskwork.manuals.reading import read_page
from deskwork.manuals.reading.content import parse_html
from deskwork.manuals.reading.rendering import render
from deskwork.manuals.reading.simplify import blocks_in
from deskwork.manuals.reading.splitting import PASSAGE


def read(name, content, form="text"):
    """The title, and each passage's headings and text, as a search would give them."""
    content = content if isinstance(content, bytes) else content.encode()
    title, sections = read_page(Document(name, kind_of(name), content))
    stored = (blocks_in(parse_html(render(section.blocks, "html"))) for section in sections)
    return title, [(s.headings, render(b, form)) for s, b in zip(sections, stored, strict=True)]


def text_of(name, content, form="text"):
    return "\n".join(text for _, text in read(name, content, form)[1])


SAME_PAGE = {
    "a.html": "<title>Oven | Acme</title><h1>Oven</h1><p>It bakes.</p><h2>Timer</h2>"
    "<h3>Setting it</h3><p>Hold the <b>bell</b> key.</p><pre>set  --min 5\n\n  # beep</pre>",
    "a.md": "# Oven\nIt bakes.\n## Timer\n### Setting it {#set}\nHold the [bell](b.md) key.\n"
    "```sh\nset  --min 5\n\n  # beep\n```",
    "a.mdx": "---\ntitle: 'Oven'\n---\nimport Tabs from '@theme/Tabs';\n\n# Oven\nIt bakes.\n"
    "## Timer\n### Setting it\n<Tabs values={[\n{a: '>'}]}>\n    <TabItem value='x'>\n"
    "    Hold the {/* hidden */}bell key.\n    ```sh\n    set  --min 5\n\n      # beep\n    ```\n"
    "    </TabItem>\n</Tabs>",
    "a.rst": ".. _oven:\n\n`Oven`:index:\n=============\nIt bakes.\n\n.. toctree::\n\n   other\n\n"
    "Timer\n-----\nSetting it\n~~~~~~~~~~\nHold the :ref:`bell <keys>` key.\n\n"
    ".. code-block:: sh\n   :linenos:\n\n   set  --min 5\n\n     # beep\n",
}


@pytest.mark.parametrize("name", SAME_PAGE)
def test_every_markup_gives_the_same_passages(name):
    code = "set  --min 5\n\n  # beep"
    assert read(name, SAME_PAGE[name]) == (
        "Oven",
        [
            ((), "Oven\n\nIt bakes."),
            (("Timer", "Setting it"), f"Setting it\n\nHold the bell key.\n\n{code}"),
        ],
    )


def test_plain_text_keeps_its_lines_and_its_signs():
    text = "Oven\n====\nUse <b> & *stars*\non two lines.\n\nTimer\n-----\n\n    a\n\n      b\n"
    assert read("a.txt", text) == (
        "Oven",
        [((), "Oven\n\nUse <b> & *stars*\non two lines."), (("Timer",), "Timer\n\na\n\n  b")],
    )
    assert read("notes/cleaning.txt", "Wipe it.")[0] == "cleaning"


def test_notes_stay_prose_and_code_stays_code():
    source = '!!! warning "Hot"\n\n    Use **gloves**.\n\n:::tip\nUse `<Tab>` or `{/* x */}`.\n:::'
    assert (
        text_of("a.mdx", source) == "warning Hot\n\nUse gloves.\n\ntip\n\nUse <Tab> or {/* x */}."
    )
    source = "Intro.\n\n.. seealso:: The grill,\n   too.\n\n.. py:function:: bake(n)\n\n   Bakes."
    assert text_of("a.rst", source).split() == (
        ["Intro.", "Seealso:", "The", "grill,", "too.", "Function:", "bake(n)", "Bakes."]
    )


def test_a_placeholder_in_angle_brackets_is_kept():
    source = "Drop <object> as <your-name>,<br>then <b>wait</b>."
    assert text_of("a.md", source) == "Drop <object> as <your-name>,\nthen wait."


def test_a_page_cannot_include_a_file(tmp_path):
    (private := tmp_path / "private.txt").write_text("hunter2")
    uses = ["include:: {}", "raw:: html\n   :file: {}", "csv-table::\n   :file: {}"]
    source = "Intro.\n\n" + "\n\n".join(f".. {use.format(private)}" for use in uses)
    assert text_of("a.rst", source) == "Intro."


LINKS = "".join(f'<li><a href="{n}.html">JUNK {n}</a></li>' for n in range(5))
CONTENT = """<h1>Oven<a href="#oven">&para;</a></h1><p>It bakes <a href="b.html">bread</a>.</p>
<div class="section" id="the-menu"><h2>The menu</h2><p>Press <span class="menu">Menu</span>.</p>
<div class="note"><h3>Note</h3><p>It is hot.</p></div><p>Then wait.</p></div>"""


@pytest.mark.parametrize(
    "layout",
    [
        f"<p>JUNK</p><main><nav>JUNK</nav><article>{CONTENT}</article></main><p>JUNK</p>",
        f"<header>JUNK</header><aside>JUNK</aside>{CONTENT}<footer><p>JUNK</p></footer>",
        f'<div class="navheader">JUNK</div><div class="has-sidebar">{CONTENT}</div>',
        f"<table><tr><td><ul>{LINKS}</ul></td><td>{CONTENT}</td></tr></table>",
        f'<div role="navigation">JUNK</div><script>JUNK</script>{CONTENT}<p id="x"><!-- JUNK -->',
        f'{CONTENT}<div class="footer"><p>{"JUNK " * 30}</p></div>',
        f'{CONTENT}<div id="footer">JUNK</div><div class="cookie-banner">JUNK</div>',
    ],
)
def test_navigation_goes_and_content_stays(layout):
    assert read("a.html", layout)[1] == [
        ((), "Oven\n\nIt bakes bread."),
        (("The menu",), "The menu\n\nPress Menu.\n\nNote\n\nIt is hot.\n\nThen wait."),
    ]


def test_the_three_formats():
    source = """<p>Run <code>a &lt; b</code> <em>now</em>, 2*3:</p><ol start="3"><li>One<ul><li>Two
    </ul></ol><pre class="language-sql">SELECT '```'</pre><table style="x"><tr><th>Key<th>Use
    <tr><td rowspan="2">a|b<td onclick="x()">or<tr><td>else</table>"""
    assert text_of("a.html", source) == (
        "Run a < b now, 2*3:\n\n3. One\n   - Two\n\nSELECT '```'\n\nKey | Use\na|b | or\n | else"
    )
    assert text_of("a.html", source, "markdown") == (
        "Run `a < b` *now*, 2\\*3:\n\n3. One\n\n   - Two\n\n````sql\nSELECT '```'\n````\n\n"
        "| Key | Use |\n| --- | --- |\n| a\\|b | or |\n|  | else |"
    )
    assert text_of("a.html", source, "html") == (
        '<p>Run <code>a &lt; b</code> <i>now</i>, 2*3:</p>\n<ol start="3"><li><p>One</p><ul><li>Two'
        "</li></ul></li></ol>\n<pre class=\"language-sql\">SELECT '```'</pre>\n<table><tr><th>Key"
        '</th><th>Use</th></tr><tr><td rowspan="2">a|b</td><td>or</td></tr><tr><td>else</td></tr>'
        "</table>"
    )


def test_long_sections_are_split_but_never_code_or_a_table():
    code = "\n\n".join(f"line {n}" for n in range(900))
    rows = "\n".join(f"| row {n} | x |" for n in range(900))
    prose = "\n\n".join(f"Paragraph {n} says a few words." for n in range(200))
    steps = "\n".join(f"1. Step {n} of a long list." for n in range(1, 200))
    source = f"# T\n## S\n{prose}\n```\n{code}\n```\n{prose}\n\n|a|b|\n|-|-|\n{rows}\n\n{steps}"
    headings, texts = zip(*read("a.md", source)[1], strict=True)
    assert set(headings) == {("S",)}
    listing, table = (text for text in texts if len(text) > 1.5 * PASSAGE)
    assert code in listing and "row 0 | x" in table and "row 899 | x" in table
    assert "199. Step 199 of" in texts[-1]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.txt", "Crème brûlée à €5".encode("cp1252"), "Crème brûlée à €5"),
        ("a.md", "Crème".encode("utf-16"), "Crème"),
        ("a.txt", "Привет, мир".encode("koi8-r"), "Привет, мир"),
        ("a.html", '<meta charset="iso-8859-2">Są tu'.encode("iso-8859-2"), "Są tu"),
        ("a.md", "\ufeff# T\r\nCrème\r\n".encode(), "T\n\nCrème"),
        ("a.html", '<meta charset="shift_jis">日本語'.encode("shift_jis"), "日本語"),
        ("a.html", '<?xml version="1.0" encoding="latin-1"?><p>Crème'.encode(), "Crème"),
        ("a.html", b"<p><b>Never closed<div></table></i> \x1b[31mred", "Never closed\n\nred"),
    ],
)
def test_odd_pages_that_can_be_read(name, content, words):
    assert text_of(name, content) == words


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.md", b" \n", "empty"),
        ("a.html", b"\x89PNG\r\n\x1a\n\0\0", "binary"),
        ("a.html", "<meta charset=utf-8><p>Crème brûlée".encode() + b"\x92", "UTF-8 mixed with"),
        ("a.html", b"<div>" * 5000 + b"lost", "broken HTML"),
        ("a.html", b"<!-- nothing", "broken HTML"),
        ("a.html", f"<h1>Contents</h1><ul>{LINKS}</ul>", "no text besides navigation"),
    ],
    ids=range(6),
)
def test_pages_that_cannot(name, content, reason):
    with pytest.raises(UnreadablePageError, match=reason):
        read(name, content)


TAGS = ["p", "pre", "table", "tr", "td", "ul", "ol", "li", "h1", "h4", "b", "code", "main", "Tabs"]
SIGNS = ["\n", "\n\n", "    ", "# ", "```", "---", "====", "|", "* ", ":::", "!!! ", "{", "`", "<"]
SIGNS += [".. x::", ":r:`", "<br>", "<td colspan=0>", "&#0;", "\0", "\u2003", "word", "é", "\\"]
SOUP = st.lists(st.sampled_from([*SIGNS, *(f"<{s}{t}>" for t in TAGS for s in ("", "/"))]))


@settings(max_examples=300)
@given(
    st.sampled_from(["a.html", "a.md", "a.mdx", "a.rst", "a.txt"]), SOUP.map("".join) | st.binary()
)
def test_any_page_is_read_or_skipped(name, content):
    with suppress(UnreadablePageError):
        assert text_of(name, content).strip()
        assert text_of(name, content, "markdown").strip()


@given(st.lists(st.tuples(st.sampled_from(TAGS[:-2]), st.integers(1, 400)), min_size=1, max_size=9))
def test_no_word_is_lost_or_repeated(parts):
    numbers = iter(range(10_000))
    runs = [(tag, " ".join(f"w{next(numbers)}" for _ in range(count))) for tag, count in parts]
    source = "".join(f"<{tag}>{run}</{tag}> " for tag, run in runs if tag[0] != "h") + "<p>w0"
    assert re.findall(r"w\d+", text_of("a.html", source)) == re.findall(r"w\d+", source)


@given(
    st.lists(st.tuples(st.text(max_size=9), st.integers(1, 500)), max_size=6), st.integers(300, 900)
)
def test_passages_never_pass_their_budget(parts, budget):
    passages = [Passage("a.md", "T", text * times, excerpt=text * 9) for text, times in parts]
    shown = list(fitted(passages, budget))
    assert tokens("\n\n".join(map(written, shown))) <= budget
    assert bool(shown) == bool(passages)
