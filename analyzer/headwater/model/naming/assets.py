"""The keys of Dagster's assets, whose parts are joined with slashes."""

from collections import defaultdict
from collections.abc import Iterable


def assets_by_parameter(keys: Iterable[str]) -> dict[str, str]:
    """The asset that a parameter of each name loads: the one with that key, else the only one that ends so.

    >>> assets_by_parameter(["raw/orders", "raw/people", "mart/people", "raw/visits", "visits"])
    {'orders': 'raw/orders', 'visits': 'visits'}
    """
    by_end = defaultdict(set)
    for key in keys:
        by_end[key.rpartition("/")[2]].add(key)
    return {
        name: name if name in fitting else min(fitting)
        for name, fitting in by_end.items()
        if name in fitting or len(fitting) == 1
    }
