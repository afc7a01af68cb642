"""Run probed code, to see that each probe breaks its own effect and no other."""

import copy
import datetime
import decimal
import enum
import pathlib
from collections import OrderedDict, deque, namedtuple
from dataclasses import dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

CART = b"""
class Cart:
    def __init__(self):
        self.items = [1, 2]
        self.__count = 0
    def take(self):
        self.__count += 1
        return self.items.pop()
    def swap(self):
        self.left = self.right = 5
"""


@pytest.fixture
def probed(analysed, runtime):
    """The namespace of the module under each probe of one effect."""

    def run(raw, name, target):
        (function,) = (each for each in analysed(raw).functions if each.name == name)
        (effect,) = (each for each in function.effects if each.target == target)
        modules = []
        breaks = effect.sites[0].parts[0].breaks
        for probe in (*breaks.near_misses, *breaks.blunt):
            modules.append({})
            exec(probe.edit.apply(raw), modules[-1])
        return modules

    return run


def take(module):
    cart = module["Cart"]()
    return cart.take(), cart.items, cart._Cart__count


def test_a_result_probe_leaves_the_changes(probed):
    outcomes = [take(module) for module in probed(CART, "Cart.take", "result")]
    assert outcomes[:3] == [(3, [1], 1), (1, [1], 1), (None, [1], 1)]


def test_a_skipped_pop_still_gives_its_value(probed):
    assert [take(module) for module in probed(CART, "Cart.take", "self.items")] == [(2, [1, 2], 1)]


def test_an_augmented_store_is_altered_then_skipped(probed):
    source = CART.replace(b"+= 1", b"+= 5")
    outcomes = [take(module) for module in probed(source, "Cart.take", "self.__count")[:3]]
    assert outcomes == [(2, [1], 6), (2, [1], 4), (2, [1], 0)]


def test_only_one_target_of_a_chained_assignment_is_broken(probed):
    for module in probed(CART, "Cart.swap", "self.left"):
        cart = module["Cart"]()
        cart.swap()
        assert (getattr(cart, "left", None) != 5, cart.right) == (True, 5)


@pytest.mark.parametrize("statement", ["raise", "raise KeyError", "raise KeyError(1) from None"])
def test_an_exception_changes_class_then_disappears(probed, statement):
    raw = f"def f():\n try: {{}}[1]\n except KeyError: {statement}\n".encode()
    swapped, skipped = probed(raw, "f", "KeyError")
    with pytest.raises(LookupError) as caught:
        swapped["f"]()
    assert not isinstance(caught.value, KeyError)
    assert skipped["f"]() is None


def test_delegated_items_are_altered_but_not_the_delegate_s_result(probed):
    raw = b"def g():\n yield 1\n return 7\ndef f(out):\n out.append((yield from g()))\n"
    results = []
    assert list(probed(raw, "f", "items")[0]["f"](results)) == [2]
    assert results == [7]


def test_a_call_that_is_handed_only_the_receiver_is_skipped(probed):
    raw = CART + b"class Trolley(Cart):\n    def push(self):\n        Cart.swap(self)\n"
    trolley = probed(raw, "Trolley.push", "self.left")[0]["Trolley"]()
    trolley.push()
    assert not hasattr(trolley, "left")


def test_a_diverted_open_creates_no_file(probed, tmp_path):
    (module,) = probed(b"def f(name):\n open(name, 'x').close()\n", "f", "name")
    module["f"](tmp_path / "new")
    assert list(tmp_path.iterdir()) == []


class Colour(enum.Enum):
    RED = 1
    BLUE = 2


@dataclass(frozen=True, slots=True)
class Record:
    field: object


WAYS = ["higher", "lower", "middle"]
Pair = namedtuple("Pair", "left right")
SCALARS = st.one_of(
    st.booleans(),
    st.integers(),
    st.floats(allow_nan=False),
    st.text(),
    st.binary(),
    st.decimals(allow_nan=False),
    st.fractions(),
    st.dates(max_value=datetime.date(9000, 1, 1)),
    st.sampled_from([*Colour, pathlib.PurePosixPath("a/b"), decimal.Decimal("1.5"), range(3)]),
)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.one_of(
        st.lists(inner, max_size=3),
        st.lists(inner, max_size=3).map(tuple),
        st.lists(inner, max_size=3).map(deque),
        st.sets(st.booleans() | st.integers(), max_size=3),
        st.dictionaries(st.text(max_size=2), inner | st.none(), max_size=3),
        st.dictionaries(st.text(max_size=2), inner, max_size=3).map(OrderedDict),
        st.builds(Pair, inner, inner),
        st.builds(Record, inner | st.none()),
    ),
    max_leaves=8,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(value=VALUES)
def test_a_near_miss_differs_keeps_the_type_and_leaves_the_original(runtime, value):
    before = copy.deepcopy(value)
    for how in ("higher", "lower"):
        other = runtime.alter(value, how)
        assert type(other) is type(value)
        assert (other == before) == runtime.misses.is_void(value)
    assert runtime.alter(value, "blunt") != before
    assert value == before


@settings(derandomize=True, database=None, deadline=None)
@given(value=st.text(min_size=1) | st.binary(min_size=1), how=st.sampled_from(WAYS))
def test_wrong_text_is_as_long_and_differs_in_one_place(runtime, value, how):
    other = runtime.alter(value, how)
    assert sum(old != new for old, new in zip(value, other, strict=True)) == 1


def test_iterators_and_functions_are_altered_when_used(runtime):
    items = iter([1, 2])
    assert next(runtime.alter(items, "higher")) == 2
    assert list(items) == [2]
    assert runtime.alter(lambda text: text, "higher")("a") == "b"


def test_an_object_without_equality_keeps_its_state_and_gives_wrong_answers(runtime):
    class Tally:
        count = 0

        def add(self):
            self.count += 1
            return self

    tally = Tally()
    other = runtime.alter(tally, "higher")
    assert isinstance(other, Tally)
    assert (other.add().add().count, tally.count) == (3, 2)


def test_other_text_is_still_a_format(runtime):
    assert runtime.alter("%s has %d", "text") % ("Ann", 2) == "Ann ibt 2"


def test_a_subclass_pops_from_a_copy_through_its_base(runtime):
    class Table(dict):
        def pop(self, key):
            return runtime.on_copy(super().pop, False)(key)

    table = Table(a=1)
    assert (table.pop("a"), table) == (1, {"a": 1})
