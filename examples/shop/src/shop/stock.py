"""What is on the shelves."""


class OutOfStock(Exception):
    pass


class Stock:
    def __init__(self, counts: dict[str, int]) -> None:
        self.counts = dict(counts)

    def available(self, item: str) -> int:
        """Return how many of an item are left."""
        return self.counts.get(item, 0)

    def take(self, item: str, quantity: int) -> None:
        """Remove items from the shelf. Raises OutOfStock if there are too few."""
        if quantity > self.available(item):
            raise OutOfStock(item)
        self.counts[item] -= quantity
