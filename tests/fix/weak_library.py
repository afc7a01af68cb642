"""One small project with a weak test of each kind."""

SOURCE = '''
    import enum
    import os
    import random
    import time
    from collections import OrderedDict
    from datetime import date
    from pathlib import Path


    class Size(enum.Enum):
        SMALL = 1
        LARGE = 2


    class Empty(LookupError):
        pass


    def double(n):
        """Return twice the number."""
        return n * 2


    def third(n):
        """Return a third."""
        return n / 3


    def size_of(n):
        """Return the size."""
        return Size.LARGE


    def initials(name):
        """Return the initials."""
        return [word[0] for word in name.split()]


    def square(n):
        """Return the square."""
        return n * n


    def first(items):
        """Raises Empty if there are none."""
        if not items:
            raise Empty("no items")


    def refuse():
        """Raises KeyError."""
        raise KeyError("no")


    def greet(name):
        """Prints a greeting."""
        print(f"Hello, {name}")


    def notify(callback, n):
        """Calls the callback with the next number."""
        callback(n + 1, kind="next")


    def save(path: Path):
        """Writes the file."""
        path.write_text("saved")


    def shout(text):
        """Return it in capitals."""
        return text.upper()


    def negate(n):
        """Return the negative."""
        return -n


    class Point:
        def __init__(self, x):
            self.x = x


    def origin():
        """Return a point."""
        return Point(7)


    class Counter:
        _count = 0

        def add(self, n):
            """Adds to the count."""
            self._count += n

        def total(self):
            return self._count


    class Queue:
        def __init__(self):
            self._items = OrderedDict()

        def put(self, item):
            """Adds an item."""
            self._items[item] = item

        @property
        def next(self):
            return self._items.popitem()[1]


    def age():
        """Return the years since the first release."""
        return date.today().year - 1991


    def stamp():
        """Return the day."""
        return f"day {int(time.time()) // 86400}"


    def roll():
        """Return a number."""
        return random.randrange(10**9)


    def region():
        """Return the region."""
        return os.environ["SHOP_REGION"][::-1]


    def token():
        """Return the header."""
        return "Bearer " + os.environ.get("SHOP" + "_TOKEN")


    def here():
        """Return the folder."""
        return os.getcwd()


    def colours():
        """Return the colours."""
        return " ".join({"red", "green"})


    def untested():
        """Return one."""
        return 1
'''

TESTS = """
    from contextlib import suppress
    from unittest.mock import Mock

    import lib
    import pytest
    from lib import Counter, double


    def test_double():
        assert double(4) is not None  # A comment stays.


    def test_third():
        lib.third(1)


    def test_size():
        size = lib.size_of(3)
        assert size


    def test_initials():
        assert isinstance(lib.initials("Ada King"), list)


    @pytest.mark.parametrize("n", [2, 3])
    def test_square(n):
        assert lib.square(n) > 0


    def test_first():
        with pytest.raises(Exception):
            lib.first([])


    def test_refuse():
        with suppress(Exception):
            lib.refuse()


    def test_greet():
        lib.greet("Ada")


    def test_notify():
        callback = Mock()
        lib.notify(callback, 1)
        callback.assert_called_once()


    def test_save(tmp_path):
        path = tmp_path / "out.txt"
        lib.save(path)


    def test_origin():
        lib.origin()


    def test_counter():
        counter = Counter()
        counter.add(5)


    def test_queue():
        queue = lib.Queue()
        queue.put("a")


    def test_what_must_not_be_pinned():
        lib.age()
        lib.stamp()
        lib.roll()
        lib.region()
        lib.token()
        lib.here()
        lib.colours()
"""

CASES = (
    b"import unittest\r\n\r\nfrom lib import negate, shout\r\n\r\n\r\n"
    b"class Cases(unittest.TestCase):\r\n"
    b"\tdef test_negate(self):\r\n\t\tself.assertEqual(-1, negate(1))\r\n\r\n"
    b"\tdef test_shout(self):\r\n\t\tloud = shout('a b')"
)

FILES = {"lib.py": SOURCE, "tests/test_lib.py": TESTS, "tests/test_cases.py": CASES}
ENVIRONMENT = {"SHOP_REGION": "north", "SHOP_TOKEN": "s3cr3t-t0k3n"}
