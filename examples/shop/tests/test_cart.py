"""These tests run every line of the shop. Gaze shows what they would still miss."""

from contextlib import suppress

import pytest
from shop.cart import Cart
from shop.stock import OutOfStock, Stock


@pytest.fixture
def cart():
    return Cart(Stock({"tea": 5}))


def test_total_is_price_times_quantity(cart):
    cart.add("tea", 300, quantity=2)
    assert cart.total() == 600


def test_a_new_stock_has_what_it_was_given():
    stock = Stock({"tea": 5})
    assert stock.available("tea") == 5


def test_cannot_buy_more_than_the_stock(cart):
    with pytest.raises(OutOfStock):
        cart.add("tea", 300, quantity=6)


def test_a_quantity_of_zero_is_refused(cart):
    with pytest.raises(ValueError, match="cannot add 0"):
        cart.add("tea", 300, quantity=0)


def test_a_coupon_never_raises_the_price(cart):
    cart.add("tea", 300)
    cart.apply_coupon("WELCOME")
    assert cart.total() <= 300


def test_an_unknown_coupon_gives_no_discount(cart):
    cart.add("tea", 300)
    with suppress(Exception):
        cart.apply_coupon("FREE")
    assert cart.total() == 300
