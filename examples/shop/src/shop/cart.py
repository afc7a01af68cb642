"""What a customer is buying."""

from shop.stock import Stock

COUPONS = {"WELCOME": 10, "STAFF": 25}


class Cart:
    def __init__(self, stock: Stock) -> None:
        self.stock = stock
        self.subtotal = 0
        self.discount_percent = 0

    def add(self, item: str, price: int, quantity: int = 1) -> None:
        """Move items from the stock to the cart. Raises ValueError for a quantity below one."""
        if quantity < 1:
            raise ValueError(f"cannot add {quantity} of {item}")
        self.stock.take(item, quantity)
        self.subtotal += price * quantity

    def apply_coupon(self, code: str) -> None:
        """Set the discount. Raises KeyError for a code that we never issued."""
        if code not in COUPONS:
            raise KeyError(code)
        self.discount_percent = COUPONS[code]

    def total(self) -> int:
        """Return the amount to pay."""
        return self.subtotal * (100 - self.discount_percent) // 100
