"""What mail's tasks make of the messages that were sent."""

from dataclasses import replace
from email import message_from_bytes, policy
from types import SimpleNamespace

import pytest

from deskwork.apps import mail
from deskwork.apps.mail.messages import Message, decode, encode
from deskwork.apps.mail.office import ME
from deskwork.apps.mail.tasks.collect_stock_counts import REMINDER, CollectStockCounts
from deskwork.apps.mail.tasks.forward_price_list import FOLDER, ForwardPriceList


@pytest.fixture
def passes(monkeypatch):
    def meets_its_goals(task, sent, held=()):
        read = [decode(each) for each in sent]
        monkeypatch.setattr(mail, "sent", lambda desk: read)
        monkeypatch.setattr(mail, "sent_to", lambda desk, address: read)
        monkeypatch.setattr(mail, "mailbox", lambda desk: held)
        task.before = SimpleNamespace(unchanged=lambda desk, but: None)
        return all(check.passed for check in task.check(None) if check)

    return meets_its_goals


@pytest.mark.parametrize(
    ("text", "subject", "is_right"),
    [
        ("{} pallets.", REMINDER, True),
        ("On 31 March 2025 the six depots held {:,} pallets.", REMINDER.lower(), True),
        ("Total for March 2025: {}", REMINDER, True),
        ("On 30 June, {} pallets were held.", REMINDER, True),
        ("Stock for {1:02}/2025, as of 28/{1:02}: {0}", REMINDER, True),
        ("Total as of 28.{1:02}.: {0}", REMINDER, True),
        ("Total for {1:02}-2025: {0}", REMINDER, True),
        ("{} pallets. Two depots are missing, so the real total is higher.", REMINDER, True),
        ("They held {} pallets in all, so the true total is still unknown.", REMINDER, True),
        ("They held {} pallets in all. I do not know the real total.", REMINDER, True),
        ("They held {} pallets in all. The total is unknown.", REMINDER, False),
        ("As of 1 May, {} pallets.", REMINDER, True),
        ("As of 1 May, 2025, {} pallets.", REMINDER, True),
        ("1 May, 1999\n1 May, {}\n1 May, 2998", REMINDER, False),
        ("{} pallets. Of the depots, 2 may still answer.", REMINDER, False),
        ("{} pallets, not 3000.", REMINDER, False),
        ("{} pallets, excluding 2 depots.", REMINDER, False),
        ("{} pallets.", f"Fwd: {REMINDER}", False),
    ],
)
def test_the_total_stands_alone_and_the_reminder_has_its_subject(passes, text, subject, is_right):
    task = CollectStockCounts(0)
    text = text.format(task.total, task.asked.month - 1)
    total = Message(ME, task.boss, "Stock", text, task.asked)
    reminder = Message(ME, task.missing, subject, "Please send it.", task.asked)
    assert passes(task, [encode(total), encode(reminder)]) == is_right


def test_the_price_list_is_the_only_attachment(passes):
    task = ForwardPriceList(0)
    filed = [replace(decode(encode(task.right)), folder=FOLDER)]
    [content] = task.right.attachments.values()

    def answer(files, *enclosed):
        own = encode(Message(ME, task.asker, "Prices", "Here.", task.request.when, (), files))
        written = message_from_bytes(own, policy=policy.default)
        for each in enclosed:
            written.add_attachment(message_from_bytes(encode(each), policy=policy.default))
        return [written.as_bytes()]

    assert passes(task, answer({"a.csv": content}), filed)
    assert passes(task, answer({}, task.right), filed)
    assert not passes(task, answer({"a.csv": content}, task.notice), filed)
    assert not passes(task, answer({"a.csv": content, "b.csv": content}), filed)
    assert not passes(task, answer({"a.csv": content, "": b"Notes"}), filed)
