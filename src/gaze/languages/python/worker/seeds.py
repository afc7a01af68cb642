"""Gives each test the same random numbers in every run, whichever tests ran before it."""

import random
import sys
import zlib

_seed, _state = random.seed, random.getstate


class Seeds:
    def __init__(self) -> None:
        _seed(0)
        self._untouched = _state()
        self._is_ours: bool | None = None

    def begin_test(self, name: str) -> None:
        if self._is_ours is None:
            # A project that seeds at import has chosen its numbers.
            self._is_ours = _state() == self._untouched
        if self._is_ours:
            number = zlib.crc32(name.encode(errors="replace"))
            _seed(number)
            if seed_numpy := getattr(sys.modules.get("numpy.random"), "seed", None):
                seed_numpy(number)
