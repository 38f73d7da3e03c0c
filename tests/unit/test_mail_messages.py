"""Writing and reading mail messages."""

from datetime import UTC, datetime
from email.message import EmailMessage
from random import Random

from deskwork.apps.mail.messages import Message, decode, encode

WORDS = ["März", "total:", "=?x?", "From", ".", "日本", "a" * 90, "12,50", '"so"']


def drawn(random):
    def words():
        return " ".join(random.choices(WORDS, k=random.randint(1, 12)))

    return Message(
        '"Duarte, Inês" <Ines@example.com>',
        ["a@example.com", "Bo <b@example.com>"],
        words(),
        f"{words()}\n\n{words()}",
        datetime(2025, 3, 4, 9, tzinfo=UTC),
        attachments={f"é {n}.csv": random.randbytes(n * 70) for n in range(random.randrange(3))},
    )


def test_a_message_is_read_as_it_was_written():
    random = Random(0)
    for _ in range(100):
        message = drawn(random)
        read = decode(encode(message))
        assert encode(message) == encode(message)
        assert (read.sender, read.to) == ("ines@example.com", ("a@example.com", "b@example.com"))
        for part in ("subject", "text", "when", "attachments", "id"):
            assert getattr(read, part) == getattr(message, part)


def test_a_damaged_message_is_still_read():
    random = Random(0)
    for _ in range(500):
        data = bytearray(encode(drawn(random)))
        for _ in range(12):
            data[random.randrange(min(len(data), 600))] = random.choice(b'\xff\0\n"<(;=?: 9')
        assert isinstance(decode(bytes(data)).own_text, str)


def test_a_message_in_html_alone_has_its_words():
    assert decode(b"Content-Type: text/html\n\n<p>R&amp;D</p>").text.split() == ["R&D"]
    lines = decode(b"Content-Type: text/html\n\n<p>a 1</p>b <b>2</b><br/>c 3").text.splitlines()
    assert [line.split() for line in lines] == [["a", "1"], ["b", "2"], ["c", "3"]]


def test_what_an_elements_style_hides_is_not_read():
    page = b'<p style="overflow:hidden">a</p><div style="display: none"><b>42</b></div>b'
    assert decode(b"Content-Type: text/html\n\n" + page).text.split() == ["a", "b"]


def test_a_message_that_cannot_be_parsed_is_one_file():
    nested = b"Content-Type: message/rfc822\n\n" * 2000
    for data in (nested, b"Content-Disposition: attachment; filename*=idna''%ff\n\nx"):
        assert [*decode(data).attachments.values()] == [data]


def test_an_html_form_with_other_figures_is_read_too():
    def text(page):
        message = EmailMessage()
        message.set_content("4149 pallets")
        message.add_alternative(page, subtype="html")
        return decode(message.as_bytes()).text.split()

    assert text("<p style='width: 80px'>4149 pallets</p>") == ["4149", "pallets"]
    assert text("<p>3398 pallets</p>") == ["4149", "pallets", "3398", "pallets"]
