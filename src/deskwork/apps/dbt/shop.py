"""A made-up web shop's raw tables, with the usual dirt."""

from collections import Counter
from datetime import date, datetime, time, timedelta
from random import Random
from typing import Any

Rows = list[dict[str, Any]]

_FIRST_NAMES = ("Ada", "Bruno", "Chen", "Dilara", "Emeka", "Freya", "Goran", "Hana", "Ivo", "Jun")
_LAST_NAMES = ("Almeida", "Berg", "Costa", "Dubois", "Eze", "Fischer", "Haddad", "Ito", "Novak")
_COUNTRIES = ("DE", "FR", "NL", "PT", "SE", "PL", "IE")
_PRODUCTS = {
    "kitchen": ("Kettle", "Skillet", "Pepper mill"),
    "garden": ("Trowel", "Hose reel"),
    "office": ("Desk lamp", "Monitor arm", "Notebook"),
    "outdoors": ("Head torch", "Camp stove"),
}
_STATUSES = ("placed", "shipped", "delivered", "returned", "cancelled")


def raw_tables(random: Random) -> dict[str, Rows]:
    countries = random.sample(_COUNTRIES, 4)
    customers = [
        {
            "customer_id": number,
            "name": f"{random.choice(_FIRST_NAMES)} {random.choice(_LAST_NAMES)}",
            "country": _smudged(random, random.choice(countries)),
        }
        for number in range(1, random.randint(25, 35))
    ]
    wares = [(name, category) for category, names in _PRODUCTS.items() for name in names]
    products = [
        {"product_id": number, "name": name, "category": category}
        for number, (name, category) in enumerate(wares, 1)
    ]
    orders = []
    for number in range(1001, 1001 + random.randint(140, 190)):
        day = date(2025, 1, 1) + timedelta(random.randrange(120))
        orders.append({
            "order_id": number,
            "customer_id": random.choice(customers)["customer_id"],
            "product_id": random.choice(products)["product_id"],
            "ordered_on": day,
            "status": _smudged(random, random.choice(_STATUSES)),
            "amount_cents": random.randrange(499, 15000),
            "loaded_at": datetime.combine(day, time(random.randrange(24), random.randrange(60))),
        })  # fmt: skip
    return {"orders": orders, "customers": customers, "products": products}


def other_tables(random: Random) -> dict[str, Rows]:
    """Next year's: a new country and category, other numbers, and one large order."""
    raw = raw_tables(random)
    for number, product in enumerate(reversed(raw["products"]), 1):
        product["product_id"] = number
    raw["customers"][0]["country"], raw["products"][0]["category"] = "IT", "toys"
    orders, year = raw["orders"], timedelta(365)
    for order in orders:
        order["order_id"] += 3000
        order["ordered_on"] += year
        order["loaded_at"] += year
    toy = raw["products"][0]["product_id"]
    orders[0] |= {"customer_id": 1, "product_id": toy, "amount_cents": 120_050}
    return raw


def with_new_status(raw: dict[str, Rows]) -> dict[str, Rows]:
    """Give the first order, and every tenth, a status that `raw_tables` never has."""
    for order in raw["orders"][::10]:
        order["status"] = "packed"
    return raw


def outgrow_limits(raw: dict[str, Rows]) -> Rows:
    """Add 1,000 orders, each with a customer, country, product and category of its own.

    However a model groups them, it then has more rows than a LIMIT that is left from exploring.
    The new orders are returned.
    """
    customer, product, order = (raw[table][0] for table in ("customers", "products", "orders"))
    numbers = range(20_000, 21_000)
    shipped = order | {"status": "shipped", "amount_cents": 5_150}
    orders = [shipped | {"order_id": n, "customer_id": n, "product_id": n} for n in numbers]
    raw["customers"] += [customer | {"customer_id": n, "country": f"C{n}"} for n in numbers]
    raw["products"] += [product | {"product_id": n, "category": f"range {n}"} for n in numbers]
    raw["orders"] += orders
    return orders


def resend_orders(random: Random, raw: dict[str, Rows]) -> dict[str, Rows]:
    """Add later versions of some orders, in no order. One order has three versions."""
    chosen = random.sample(raw["orders"], random.randint(9, 18))
    delays = [timedelta(days=random.randint(1, 9)) for _ in chosen]
    later: Rows = [
        order | {
            "status": random.choice(["delivered", "Returned", "cancelled"]),
            "amount_cents": order["amount_cents"] + random.choice([-250, -100, 300]),
            "loaded_at": order["loaded_at"] + delay,
        }
        for order, delay in [*zip(chosen, delays, strict=True), (chosen[0], timedelta(hours=1))]
    ]  # fmt: skip
    # Here only the time of day tells which version is the newest.
    chosen[1]["loaded_at"] = later[1]["loaded_at"] - timedelta(seconds=1)
    # And here only the id is the same in both.
    later[2]["customer_id"] = later[2]["customer_id"] % len(raw["customers"]) + 1
    later[2]["product_id"] = later[2]["product_id"] % len(raw["products"]) + 1
    later[2]["ordered_on"] -= timedelta(days=1)
    raw["orders"] += later
    random.shuffle(raw["orders"])
    return raw


def newest(orders: Rows) -> Rows:
    """Each order's most recently loaded version."""
    in_order = sorted(orders, key=lambda order: order["loaded_at"])
    return [*{order["order_id"]: order for order in in_order}.values()]


def staging_models(raw: dict[str, Rows]) -> dict[str, Rows]:
    """What each staging model makes of the raw tables."""
    return {
        "stg_orders": [*map(staged, raw["orders"])],
        "stg_customers": [
            {"customer_id": row["customer_id"], "name": row["name"]}
            | {"country": row["country"].strip().upper()}
            for row in raw["customers"]
        ],
        "stg_products": raw["products"],
    }


def orders_by(column: str, raw: dict[str, Rows]) -> Rows:
    """What the mart orders_by_COLUMN makes of them."""
    counts = Counter(order[column] for order in described_orders(raw))
    return [{column: key, "orders": count} for key, count in counts.items()]


def staged(order: dict[str, Any]) -> dict[str, Any]:
    """An order as stg_orders presents it."""
    kept = {column: value for column, value in order.items() if column != "loaded_at"}
    return kept | {"status": order["status"].strip().lower()}


def described_orders(raw: dict[str, Rows]) -> Rows:
    """Staged orders, each with its customer's country and its product's category."""
    country = {row["customer_id"]: row["country"].strip().upper() for row in raw["customers"]}
    category = {row["product_id"]: row["category"] for row in raw["products"]}
    return [
        staged(order)
        | {"country": country[order["customer_id"]], "category": category[order["product_id"]]}
        for order in raw["orders"]
    ]


def _smudged(random: Random, word: str) -> str:
    return random.choices([word, word.swapcase(), f"{word} "], [8, 1, 1])[0]
