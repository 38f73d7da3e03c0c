"""The address rule, risky words and secrets, as pure functions. No name is really looked up."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskwork import Box, Element, Policy, UsageError
from deskwork.core.actions import Click, Goto, Press
from deskwork.envs.safety.addresses import Site, is_private, refusal_to_load, refusal_to_visit
from deskwork.envs.safety.risk import ActionTarget, risk_of
from deskwork.envs.safety.secrets import Secrets

SITES = [Site.starting_at("https://www.shop.example/cart"), Site.named("localhost:8000")]


def resolve(host):
    return ["10.0.0.7"] if host.startswith("inside.") else ["93.184.215.14"]


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://shop.example/", True),
        ("http://PAY.Shop.Example.:8443/x", True),
        ("http://localhost:8000/", True),
        ("about:blank", True),
        ("https://badshop.example/", False),
        ("https://shop.example.evil.example/", False),
        ("https://shop.example@evil.example/", False),
        ("https://evil.example\\@shop.example/", False),
        ("https://evil.example/?https://shop.example", False),
        ("https://inside.shop.example/", False),
        ("http://localhost:9000/", False),
        ("http://127.0.0.1:8000/", False),
        ("file:///etc/passwd", False),
        ("view-source:https://shop.example/", False),
        ("data:text/html,hello", False),
        ("chrome://settings", False),
        ("http://[", False),
    ],
)
def test_visits(url, allowed):
    assert (refusal_to_visit(url, SITES, resolve) is None) == allowed


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://cdn.example/app.js", True),
        ("http://localhost:8000/api", True),
        ("http://192.168.1.1/", False),
        ("https://inside.evil.example/", False),
        ("file:///etc/passwd", False),
        ("http://a..localhost:9000/", False),
        ("data:text/html,hello", True),
    ],
)
def test_what_a_public_page_may_load(url, allowed):
    assert (refusal_to_load(url, SITES, resolve) is None) == allowed


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "0x7f.1", "2130706433", "0.0.0.0", "10.1.2.3", "172.16.0.1", "169.254.1.1"),
        *("100.64.0.1", "::1", "::ffff:10.0.0.1", "fd00::1", "fe80::1", "intranet", "a.localhost"),
    ],
)
def test_private_hosts(host):
    assert is_private(host)


@given(st.lists(st.sampled_from([*"/\\@:.[]#?%", "http://", "shop.example", "evil", "é", "8000"])))
def test_any_address_gets_an_answer(pieces):
    url = "".join(pieces)
    assert refusal_to_visit(url, SITES, resolve) or "shop.example" in url


def button(name, **context):
    element = Element(1, "button", name, Box(0, 0, 9, 9), context=context)
    return ActionTarget("https://shop.example", is_button=True, element=element)


@pytest.mark.parametrize(
    ("name", "risk"),
    [
        ("Place your order", "pay"),
        ("BUY NOW", "pay"),
        ("deleteRow", "delete"),
        ("Cancel my subscription", "delete"),
        ("Löschen", "delete"),
        ("🗑", "delete"),
        ("Send message", "send"),
        ("Log in", "sign in"),
        ("Yes, do it", "confirmation"),
        ("", "no label"),
        ("Payload size", None),
        ("Sort order", None),
        ("Deleted items", None),
        ("Cancel", None),
        ("OK", None),
    ],
)
def test_risky_words(name, risk):
    found = risk_of(Click(element=1), [button(name)])
    assert risk in found if risk else found is None


def test_risk_from_context_keys_and_addresses():
    assert "confirmation" in risk_of(Click(element=1), [button("OK", dialog="Sure?")])
    assert "delete" in risk_of(Press(keys="Delete"), [button("Row 3")])
    assert risk_of(Press(keys="Delete"), [ActionTarget("", kind="line")]) is None
    assert "send" in risk_of(Press(keys="ctrl+enter"), [ActionTarget("", kind="box")])
    assert "delete" in risk_of(Goto(url="https://shop.example/item?do=delete"), [])
    assert risk_of(Goto(url="https://shop.example/post/7"), []) is None


@given(
    st.text('abc &"é/%', min_size=3, max_size=14).filter(lambda v: len(v.strip()) > 2),
    st.text("xyz{} ", max_size=5),
)
def test_a_hidden_text_never_holds_the_secret(value, around):
    secrets = Secrets({"KEY": value})
    assert secrets.filled_in("{{secret:KEY}}") == value
    hidden = secrets.hidden(around + value + around)
    assert value not in hidden
    assert "{{secret:KEY}}" in hidden


def test_a_secret_is_hidden_when_encoded_or_cut_short():
    hidden = Secrets({"KEY": "p@ss word&more-and-more", "B": "secret"}).hidden
    assert hidden("?q=p%40ss+word%26more-and-more&x=1") == "?q={{secret:KEY}}&x=1"
    assert hidden("P@SS WORD&MO…") == "{{secret:KEY}}…"
    assert (
        Secrets({"KEY": "Password123!"}).hidden("Password: Password123!")
        == "Password: {{secret:KEY}}"
    )
    assert hidden(hidden("a secret")) == "a {{secret:B}}"


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"approve": "risk"}, "Nearest: risky"),
        ({"allow_hosts": ["a b"]}, "not a host"),
        ({"allow_hosts": ["*"]}, "not a host"),
        ({"secrets": ["DESKWORK_UNSET"]}, "export DESKWORK_UNSET"),
        (
            {"secrets": ["KEY=hunter2"]},
            "^A secret is given by the name of an environment variable.$",
        ),
    ],
)
def test_a_bad_policy_is_refused(options, said):
    with pytest.raises(UsageError, match=said):
        Policy(**options)
