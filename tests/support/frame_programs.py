"""The whole programs in tests/python/programs, in the notation of `python_cases`, and the files they read.

One whose title ends in `(not run)` needs a library or a service that the tests lack.
"""

from tests.support.python_cases import FOLDER, read_cases


def _some(*values):
    """The first value is always there, so that a program can count on it."""
    return lambda random: [values[0], *random.choices(values, k=11)]


def _keys(random):
    return random.sample(range(1, 15), 12)


def _days(random):
    return [
        f"202{random.randint(0, 3)}-0{random.randint(1, 9)}-{day}" for day in random.sample(range(10, 29), 12)
    ]


def _texts(pattern):
    return lambda random: [pattern.format(*random.sample(range(100), 2)) for _ in range(12)]


TABLES = {
    "orders.csv": {
        "order_id": _keys,
        "customer_id": _some(1, 2, 3, 4, 5),
        "product_id": _some(1, 2, 3, 4),
        "qty": _some(2, 0, 1, 3, 4, 7),
        "price": _some(9.5, 1.25, 4.0, 12.0, 25.5, 80.0),
        "status": _some("paid", "paid", "sent", "open"),
        "day": _days,
        "note": _some("a", "b", "rush order", "gift", None),
    },
    "customers.csv": {
        "customer_id": _keys,
        "name": _texts("Ann{} Lee{}"),
        "email": _texts("user{}@host{}.example"),
        "city": _some("Oslo", "Lima", "Pune", None),
        "age": _some(34, 12, 21, 45, 70, None),
        "signup": _days,
    },
    "products.csv": {
        "product_id": _keys,
        "name": _texts("pen{} {}"),
        "category": _some("desk", "toys", "food"),
        "cost": _some(6.5, 0.5, 3.0, 10.0),
    },
}
SCHEMA = {file: list(columns) for file, columns in TABLES.items()}
PROGRAMS = list(read_cases(FOLDER.with_name("programs")))


def runnable(*libraries):
    return [
        each for each in PROGRAMS if each.name.startswith(libraries) and not each.name.endswith("(not run)")
    ]
