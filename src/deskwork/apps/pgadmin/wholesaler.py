"""Made-up data of a wholesaler of bicycle parts, for the tables in project/wholesaler.sql."""

from datetime import date, timedelta
from itertools import product
from random import Random
from typing import Any

Rows = list[dict[str, Any]]

CITIES = ("Århus", "Besançon", "Ghent", "Graz", "Malmö", "Münster", "Porto", "Utrecht")
OWNERS = ("Andersen", "Brandt", "Costa", "Dubois", "Eriksson", "Fischer", "Jansen", "Novak")
SHOPS = ("Bikes", "Cycles", "Velo")
PARTS = {
    "brakes": ("Brake pad", "Brake rotor", "Brake lever"),
    "drivetrain": ("Chain", "Cassette", "Crankset"),
    "lights": ("Front light", "Rear light", "Dynamo"),
    "wheels": ("Rim", "Hub", "Tyre"),
}
STATUSES = {"delivered": 12, "shipped": 3, "cancelled": 2, "returned": 2}


def tables(random: Random, orders: int = 300) -> dict[str, Rows]:
    """The rows of each table, in an order in which they can be loaded."""
    shops = random.sample(list(product(OWNERS, SHOPS)), 16)
    customers: Rows = [
        {
            "customer_id": number,
            "name": f"{owner} {shop}",
            "city": random.choice(CITIES),
            "email": f"orders@{owner}-{shop}.example".lower() if random.random() < 0.85 else None,
            "credit_limit": random.randrange(2000, 9000, 500),
        }
        for number, (owner, shop) in enumerate(shops, 101)
    ]
    parts = [(category, name) for category, names in PARTS.items() for name in names]
    products: Rows = [
        {
            "sku": f"{category[:2].upper()}-{number}",
            "name": f"{name}, {grade}",
            "category": category,
            "price": price(random),
        }
        for number, ((category, name), grade) in enumerate(product(parts, ("city", "race")), 410)
    ]
    sales: Rows = [
        {
            "order_id": number,
            "customer_id": random.choice(customers)["customer_id"],
            "sku": random.choice(products)["sku"],
            "quantity": random.randint(1, 40),
            "discount_percent": random.choice([None, None, 5, 10, 15]),
            "status": random.choices(list(STATUSES), list(STATUSES.values()))[0],
            "ordered_on": day(random),
        }
        for number in range(50_001, 50_001 + orders)
    ]
    return {"customers": customers, "products": products, "orders": sales}


def price(random: Random) -> float:
    return random.randrange(395, 12_000, 5) / 100


def day(random: Random) -> str:
    """A day in the first half of 2025."""
    return str(date(2025, 1, 1) + timedelta(random.randrange(181)))
