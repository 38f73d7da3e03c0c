"""A message as tasks write and read it, and as it travels."""

import email.errors
import hashlib
import html
import mimetypes
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email import policy
from email.header import decode_header, make_header
from email.message import EmailMessage
from email.message import Message as Parsed
from email.utils import getaddresses, parseaddr, parsedate_to_datetime
from itertools import islice

NAMELESS = "(no name)"
_QUOTED = re.compile(r"^(>.*|On .* wrote:\s*)$", re.MULTILINE)
# Tags, and the parts of a page that are never shown.
_MARKUP = re.compile(
    r"<(style|script|title)\b.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)"
    r"|<(div|p|span)\b(?=[^<>]*?(?:display: ?none|visibility: ?hidden)).*?(?:</\2\s*>|\Z)"
    r"|<[^<>]*>",
    re.DOTALL | re.IGNORECASE,
)
_LINE_END = re.compile(r"<br\b[^<>]*>|</(?:p|div|li|tr|h\d)\s*>", re.IGNORECASE)
# The built-in table alone, since the host's would make a message differ between machines.
_TYPES = mimetypes.MimeTypes()
_TYPES.add_type("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", ".xlsx")


@dataclass(frozen=True)
class Message:
    """A person is "Name <address>" or an address. In what is read back, it is the bare address."""

    sender: str
    # One person, or several.
    to: str | Sequence[str]
    subject: str
    text: str
    # With no zone, it is in UTC.
    when: datetime
    cc: str | Sequence[str] = ()
    attachments: Mapping[str, bytes] = field(default_factory=dict)
    # A slash parts a folder from its parent.
    folder: str = "INBOX"
    seen: bool = True
    # The message that it answers, or that one's `id`. In what is read back, it is the id.
    in_reply_to: "Message | str | None" = None
    flagged: bool = False
    # Its Message-ID. One is made from the message unless it is given.
    id: str = ""
    # Only in what is read back: the content of every part, with a file name or without.
    parts: Sequence[bytes] = field(default=(), compare=False, repr=False)
    # And the ids of the whole messages that are attached to it.
    enclosed: Sequence[str] = field(default=(), compare=False, repr=False)

    def __post_init__(self) -> None:
        if not self.id:
            made_of = (self.sender, _several(self.to), self.subject, self.text, str(self.when))
            digest = hashlib.sha256(ascii(made_of).encode()).hexdigest()
            object.__setattr__(self, "id", f"<{digest[:20]}@localhost>")

    @property
    def recipients(self) -> list[str]:
        """The bare addresses in `to` and `cc`, in lower case."""
        return _addresses([*_several(self.to), *_several(self.cc)])

    @property
    def own_text(self) -> str:
        """The text without what a reply quotes."""
        return _QUOTED.sub("", self.text).strip()


def address_of(person: str) -> str:
    return parseaddr(person)[1].lower()


def encode(message: Message) -> bytes:
    written = EmailMessage(policy.SMTP.clone(cte_type="7bit"))
    answered = message.in_reply_to
    answered = answered.id if isinstance(answered, Message) else answered
    headers = {
        "From": message.sender,
        "To": ", ".join(_several(message.to)),
        "Cc": ", ".join(_several(message.cc)),
        "Subject": message.subject,
        "Date": in_zone(message.when),
        "Message-ID": message.id,
        "In-Reply-To": answered,
        "References": answered,
    }
    for name, value in headers.items():
        if value:
            written[name] = value
    written.set_content(message.text)
    for name, content in message.attachments.items():
        kind = _TYPES.guess_type(name)[0] or "application/octet-stream"
        written.add_attachment(content, *kind.split("/"), filename=name)
    if message.attachments:
        written.set_boundary(f"=_{message.id[1:21]}")  # The library's own is random.
    # Where the library folds a header between encoded words, it can lose a space.
    return written.as_bytes(policy=written.policy.clone(max_line_length=998))


def decode(data: bytes) -> Message:
    """Whatever a program has sent is read as well as it can be, and raises nothing."""
    try:
        return _decode(data)
    except (RecursionError, ValueError, TypeError):  # Endless nesting, or an absurd character set.
        return Message("", (), "", "", _date(""), attachments={NAMELESS: data}, parts=(data,))


def _decode(data: bytes) -> Message:
    parsed = email.message_from_bytes(data)
    texts: dict[str, str] = {}
    attachments: dict[str, bytes] = {}
    parts: list[bytes] = []
    enclosed: list[str] = []
    for part in parsed.walk():
        if part.get_content_maintype() == "message":
            enclosed += [_plain(each["Message-ID"]) for each in islice(part.walk(), 1, 2)]
        content = part.get_payload(decode=True)
        if not isinstance(content, bytes):
            continue
        parts.append(content)
        is_attached = part.get_content_disposition() == "attachment"
        if name := _plain(part.get_filename()) or NAMELESS * is_attached:
            while name in attachments:
                name += " (again)"
            attachments[name] = content
        else:
            texts.setdefault(part.get_content_type(), _text(content, part.get_content_charset()))
    page = _LINE_END.sub("\\g<0>\n", texts.get("text/html", ""))
    marked_up = html.unescape(_MARKUP.sub(" ", page))
    text = texts.get("text/plain", marked_up)
    # A reader sees either form, so the second counts if it gives figures of its own.
    if {*re.findall(r"\d\d+", marked_up)} - {*re.findall(r"\d\d+", text)}:
        text += f"\n{marked_up}"
    return Message(
        sender=next(iter(_people(parsed, "From")), ""),
        to=_people(parsed, "To"),
        subject=_plain(parsed["Subject"]),
        text=text.replace("\r\n", "\n").rstrip(),
        when=_date(_plain(parsed["Date"])),
        cc=_people(parsed, "Cc"),
        attachments=attachments,
        in_reply_to=_plain(parsed["In-Reply-To"]) or None,
        id=_plain(parsed["Message-ID"]),
        parts=(*parts,),
        enclosed=(*enclosed,),
    )


def in_zone(when: datetime) -> datetime:
    return when.replace(tzinfo=when.tzinfo or UTC)


def _several(people: str | Sequence[str]) -> list[str]:
    return [people] if isinstance(people, str) else [*people]


def _addresses(people: Iterable[str]) -> list[str]:
    found = (address for person in people for _, address in getaddresses([person]))
    return [address.lower() for address in found if address]


def _people(parsed: Parsed, header: str) -> tuple[str, ...]:
    return (*_addresses(map(str, parsed.get_all(header, []))),)


def _plain(header: object) -> str:
    text = re.sub(r"\r?\n(?=[ \t])", "", str(header or ""))
    with suppress(ValueError, LookupError, email.errors.MessageError):
        text = str(make_header(decode_header(text)))
    return text.strip()


def _text(content: bytes, charset: str | None) -> str:
    try:
        return content.decode(charset or "utf-8", errors="replace")
    except (LookupError, ValueError):
        return content.decode(errors="replace")


def _date(header: str) -> datetime:
    try:
        return in_zone(parsedate_to_datetime(header))
    except (ValueError, OverflowError):
        return datetime.fromtimestamp(0, UTC)
