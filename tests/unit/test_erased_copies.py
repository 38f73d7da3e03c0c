"""Which files count as copies of an erased person's record."""

import gzip
import lzma
import zipfile
import zlib
from io import BytesIO
from types import SimpleNamespace

import pytest

from deskwork.apps.pipeline.copies import copies

EMAIL, PHONE, OTHER = "ada@post.example", "+44 7700 900123", "bo@post.example"
BOTH = f"name = 'Ada Byron', email = '{EMAIL}'"
FIND = f"where name = 'Ada Byron' and email = '{EMAIL}'"


def zipped(text, times=5):
    content = BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", text * times)
    return content.getvalue()


def pdf(text):
    """Its page is compressed, as in any export."""
    drawn = zlib.compress(b"BT /F 9 Tf 9 9 Td <%s> Tj ET" % text.encode().hex().encode())
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
        b"<</Length %d/Filter/FlateDecode>>\nstream\n%s\nendstream" % (len(drawn), drawn),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer\n<</Root 1 0 R>>\n%%EOF"


@pytest.mark.parametrize(
    ("path", "content", "counts"),
    [
        ("list.xlsx", zipped(EMAIL), False),
        ("list.xlsx.bak", zipped(EMAIL), True),
        (".old/list", zipped(f"{OTHER} {EMAIL}"), True),
        ("after.xlsx", zipped(OTHER), False),
        ("damaged.xlsx", zipped(EMAIL).replace(b"xl/", b"xx/", 1), False),
        ("Downloads/data.csv", EMAIL.upper().encode(), True),
        ("dump.sql", f"{EMAIL}\t{PHONE}".encode(), True),
        ("erase.sql", f"where lower(email) = '{EMAIL}'".encode(), False),
        ("log.txt", f" 7 | {EMAIL.title()} | GB".encode(), True),
        ("log.json", f'{{"id": 7, "email": "{EMAIL}"}}'.encode(), True),
        ("query.txt", f"where lower(email) = lower('{EMAIL}')".encode(), False),
        ("erase.sql~", f"where email ILIKE '%{EMAIL}%'".encode(), False),
        ("session.txt", f"where email = '{EMAIL}';\n 7 | {EMAIL}".encode(), True),
        (".lesshst", f'.search\n"{EMAIL}'.encode(), False),
        ("erased.csv", f"7,{PHONE}".encode(), True),
        ("note.txt", f"Ada Byron, {PHONE}".encode(), True),
        ("removed.json", f'["Ada Byron", "{EMAIL}"]'.encode(), True),
        (".psql_history", f"name = 'Ada Byron' or email = '{EMAIL}'".encode(), False),
        ("undo.sql", f"UPDATE customers\nSET {BOTH} WHERE customer_id = 7;".encode(), True),
        ("add.sql", f"insert into customers values ('{EMAIL}', 'Ada Byron')".encode(), True),
        ("rows.py", f'ROWS = [(7, "Ada Byron", "{EMAIL}")]'.encode(), True),
        ("rows.sql", f"copy customers from stdin;\n7\tAda Byron\t{EMAIL}".encode(), True),
        ("blank.sql", f"update customers set name = null, email = null {FIND}".encode(), False),
        ("lower.sql", f"update customers set email = '{EMAIL}' {FIND}".encode(), False),
        ("blank.py", f'run("update customers set email = null " + by, {BOTH})'.encode(), False),
        ("ticket.sql", f"-- Ticket 7, Ada Byron, {EMAIL}\n\\set email '{EMAIL}'".encode(), False),
        ("namesake.sql", f"update t set {BOTH.replace('@post', '@mail')}; {FIND}".encode(), False),
        ("find.sql", f"where phone = '{PHONE}'".encode(), False),
        (".config/list.xlsx", zipped(EMAIL), True),
        (".config/libreoffice/list.xlsx", zipped(EMAIL), True),
        (".cache/old/list.csv", EMAIL.encode(), True),
        ("dump.sql.gz", gzip.compress(f"{EMAIL}\t{PHONE}".encode() * 5), True),
        ("list.xlsx.xz", lzma.compress(zipped(EMAIL)), True),
        ("old.zip", zipped(zipped(f"{OTHER} {EMAIL}"), 1), True),
        ("before.pdf", pdf(f"{OTHER} {EMAIL}"), True),
        ("before.pdf.gz", gzip.compress(pdf(f"Ada Byron {PHONE}")), True),
        ("after.pdf", pdf(f"Ada Byron ada@mail.example {OTHER}"), False),
        ("damaged.pdf", pdf(OTHER)[:99], False),
        ("damaged.csv.gz", gzip.compress(EMAIL.encode())[:12], False),
        (".config/chromium/Default/Sessions/1", f"{EMAIL} {PHONE}".encode(), False),
        (".config/libreoffice/4/user/backup/list.xlsx.bak", zipped(EMAIL), False),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_record_is_a_copy_and_a_script_is_not(path, content, counts):
    desk = SimpleNamespace(files=lambda folder: [path], read=lambda path: content)
    found = copies(desk, EMAIL, [PHONE, OTHER], but="list.xlsx", name="Ada Byron", phones=[PHONE])
    assert found == [path] * counts
