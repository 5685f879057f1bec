"""Names a few of many things."""

from collections.abc import Collection
from itertools import islice


def listing(names: Collection[str], most: int = 3) -> str:
    """Such as `a, b, c and 4 more`."""
    return ", ".join(islice(names, most)) + f" and {len(names) - most} more" * (len(names) > most)
