"""Each kind of pair is made by giving a real customer a second account."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

from deskwork.apps.hard.orders import orders_of
from deskwork.apps.hard.sources import Row, Sources, day_of
from deskwork.apps.hard.trading import CATALOGUE, DAY, Trade

CHANGED_ON = date(2025, 2, 20)
_SHARED_PHONES = ["+00 611234987", "+00 655501212"]


@dataclass(frozen=True)
class Kind:
    # It completes "the pairs with".
    name: str
    merges: bool
    # What the second account has, given the first. By default it shares only the country.
    second: Callable[[Row], Row]
    fits: Callable[[Row], object] = lambda first: True
    # How many days after the first it was made.
    gap: range = range(20, 36)
    has_orders: bool | None = None
    # Whether it was decided the other way at first, or has never been decided.
    has_changed: bool = False
    is_new: bool = False


def kinds(random: Random) -> list[Kind]:
    """In twos that differ in one respect, which decides."""
    lenient = random.sample(CATALOGUE["mail_domains"], 2)

    def named(first: Row, **more: object) -> Row:
        return {"name": first["name"], **more}

    def initial(first: Row, email: str) -> Row:
        return {"name": f"{first['name'][0]}. {first['name'].split()[1]}", "email": email}

    def undotted(first: Row) -> Row:
        return initial(first, first["email"].replace(".", "", 1))

    def tagged(first: Row) -> Row:
        return initial(
            first, first["email"].replace("@", f"+{random.choice(['shop', 'harbour'])}@")
        )

    def moved(first: Row) -> Row:
        local, domain = first["email"].split("@")
        other = random.choice([each for each in CATALOGUE["mail_domains"] if each != domain])
        return named(first, email=f"{local}@{other}")

    def phoning(first: Row) -> Row:
        digits = first["phone"][4:]
        return named(first, phone=f"00 {digits[:3]} {digits[3:6]} {digits[6:]}")

    def relative(first: Row) -> Row:
        given, family = first["name"].split()
        other = random.choice([n for n in CATALOGUE["first_names"].split() if n[0] != given[0]])
        return phoning(first) | {"name": f"{other} {family}"}

    def neighbour(first: Row) -> Row:
        return named(first, city=first["city"])

    def capitals(first: Row) -> Row:
        return initial(first, first["email"].title())

    def is_lenient(first: Row) -> bool:
        return first["email"].partition("@")[2] in lenient

    def has_consent(first: Row) -> bool:
        return bool(first["marketing_consent"])

    abroad, trade, verdict = random.random() < 0.5, random.random() < 0.5, random.random() < 0.5
    return [
        Kind("one address but for a dot, where dots do not count", True, undotted, is_lenient),
        Kind("one address but for a dot, elsewhere", False, undotted, lambda a: not is_lenient(a)),
        Kind("one name and phone", True, phoning),
        Kind(
            "a phone that many accounts have",
            False,
            lambda a: named(a, phone=random.choice(_SHARED_PHONES)),
        ),
        Kind("one name and city, made days apart", True, neighbour, gap=range(1, 4)),
        Kind("one name and city, made weeks apart", False, neighbour),
        Kind("a new provider, and an unused account", True, moved, has_orders=False),
        Kind("a new provider, and two used accounts", False, moved, has_orders=True),
        Kind(
            "a tagged address, and the same consent",
            True,
            lambda a: tagged(a) | {"marketing_consent": has_consent(a)},
        ),
        Kind(
            "a tagged address, and another consent",
            False,
            lambda a: tagged(a) | {"marketing_consent": not has_consent(a)},
        ),
        Kind("one address in other capitals", True, capitals),
        Kind("one phone and family", verdict, relative, has_changed=True),
        Kind(
            "accounts in two countries",
            abroad,
            lambda a: capitals(a) | {"country": "PL", "city": "Gdansk"},
            lambda a: a["country"] != "PL",
            is_new=True,
        ),
        Kind(
            "a business and a consumer",
            trade,
            lambda a: phoning(a) | {"segment": "business"},
            is_new=True,
        ),
    ]


@dataclass(frozen=True)
class Pair:
    kind: Kind
    accounts: tuple[int, int]
    # The account that stays, if they are merged.
    keep: int


def draw_pairs(
    sources: Sources, kind_list: list[Kind], count: int, random: Random
) -> Iterator[Pair]:
    """That many of each kind. An account with no orders never stays."""
    trade, keeps_newer = Trade(sources, random), random.random() < 0.5
    early = {
        o.customer["id"] for o in orders_of(sources) if o.counts and o.placed_on < date(2025, 1, 15)
    }
    firsts = [
        row
        for row in sources.rows("customers")
        if row["id"] in early
        and row["segment"] == "consumer"
        and date(2024, 9, 2) <= day_of(row["created_at"]) <= date(2024, 12, 5)
    ]
    random.shuffle(firsts)
    pairs: dict[Kind, list[Pair]] = {kind: [] for kind in kind_list}
    # In no order, or the new accounts' numbers would tell which pairs are alike.
    for kind in random.sample(kind_list * count, len(kind_list) * count):
        firsts.remove(first := next(filter(kind.fits, firsts)))
        made = first["created_at"] + random.choice(kind.gap) * DAY + timedelta(hours=9)
        cities = CATALOGUE["countries"][first["country"]][4]
        given = {"country": first["country"], "segment": "consumer"}
        given["city"] = random.choice([city for city in cities if city != first["city"]])
        given |= kind.second(first)
        given.setdefault("email", _other_address(given["name"], first, random))
        if given.get("phone") in _SHARED_PHONES:
            sources.change("customers", first["id"], phone=given["phone"])
        second = trade.customer(made, **given)
        has_orders = random.random() < 0.7 if kind.has_orders is None else kind.has_orders
        if has_orders:
            trade.ship(trade.order(second, made + timedelta(hours=1)), made + DAY)
        # Consent is not to be lost in a merge, so it comes before age.
        rank = {
            each["id"]: (is_used, each["marketing_consent"], (each is second) == keeps_newer)
            for each, is_used in ((first, True), (second, has_orders))
        }
        one, other = random.sample([*rank], 2)
        pairs[kind].append(Pair(kind, (one, other), max(rank, key=rank.__getitem__)))
    for kind in kind_list:
        yield from pairs[kind]


def _other_address(name: str, first: Row, random: Random) -> str:
    given, family = name.lower().split()
    return (
        f"{family}{given[0]}{random.randint(10, 9999)}@{random.choice(CATALOGUE['mail_domains'])}"
    )
