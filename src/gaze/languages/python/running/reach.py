"""Which tests could see an edit, and in what order to try them."""

import re
from collections import Counter
from functools import cache
from pathlib import PurePosixPath

from msgspec import Struct

from gaze.languages.python.running.messages import Record

_BEST_GUESSES = 8


class Scope(Struct, frozen=True):
    steady: frozenset[int]
    """The tests that reach the lines whatever ran before them."""
    reaching: frozenset[int]
    at_import: bool
    sufficient: frozenset[int] | None
    """If these tests pass, in the suite's order, every test would. None for the whole suite."""

    @property
    def is_reached(self) -> bool:
        return self.at_import or bool(self.reaching)


class Reach:
    def __init__(
        self, forward: Record, backward: Record | None, order_dependent: frozenset[int]
    ) -> None:
        """The `order_dependent` tests failed backwards, and so may need an earlier one."""
        order_dependent = order_dependent.union(forward.watchers)
        self.names = [name for name, _ in forward.tests]
        self.positions = {name: position for position, name in enumerate(self.names)}
        self.files = [file or "" for _, file in forward.tests]
        self.untraced = frozenset(forward.untraced)
        self.end_matters = forward.end_matters
        self._all = frozenset(range(len(self.names)))
        self._forward = forward
        self._backward = backward
        self._order_dependent = order_dependent
        files = {self.files[test] for test in order_dependent}
        self._with_dependents = frozenset(t for t, file in enumerate(self.files) if file in files)
        self._functions = [name.partition("[")[0] for name in self.names]
        self._lowered = [function.lower() for function in self._functions]
        self._sizes: Counter[int] = Counter()
        for groups in forward.reach.values():
            for lines, tests in groups:
                for test in tests:
                    self._sizes[test] += len(lines)
        # Most lines are reached by the same tests as many others.
        self._shared = cache(frozenset[int])
        self.scope = cache(self._scope)
        self.ranked = cache(self._ranked)

    def _scope(self, file: str, first_line: int, last_line: int) -> Scope:
        lines = range(first_line, last_line + 1)
        forward = _tests_running(self._forward, file, lines)
        backward = _tests_running(self._backward, file, lines) if self._backward else forward
        at_import = not self._forward.at_import.get(file, frozenset()).isdisjoint(lines)
        reaching = forward | backward
        steady = ((forward & backward) | self.untraced) - self._order_dependent
        leaves_state = forward - self._order_dependent != backward - self._order_dependent
        sufficient: frozenset[int] | None = steady
        if self._forward.is_blind and not reaching:
            at_import = True
        needs_all = self._backward is None or self._forward.end_matters
        if at_import or leaves_state or (reaching and needs_all):
            sufficient = None
        elif reaching and self._order_dependent and min(reaching) <= max(self._order_dependent):
            sufficient = steady | reaching | self._with_dependents
        shared = self._shared
        return Scope(shared(steady), shared(reaching), at_import, sufficient and shared(sufficient))

    def remaining(self, scope: Scope, done: frozenset[str]) -> Scope:
        """Without the tests that need not run, but for those that the others may depend on."""
        needed = self.needed(scope)
        left = frozenset(test for test in needed if self.names[test] not in done)
        left |= needed & self._with_dependents
        is_alone = all(self.names[test] in done for test in needed & self._order_dependent)
        if left == needed or not is_alone or self.end_matters:
            return scope
        return Scope(scope.steady & left, scope.reaching, scope.at_import, left)

    def needed(self, scope: Scope) -> frozenset[int]:
        return self._all if scope.sufficient is None else scope.sufficient

    def _ranked(self, tests: frozenset[int], file: str, function: str) -> tuple[int, ...]:
        """A test named after the code, which runs little else, is the likeliest to check it."""
        words = [word.strip("_").lower() for word in re.split(r"[.#]", function)][::-1][:2]
        module = PurePosixPath(file).stem.strip("_").lower()

        def unlikeliness(test: int) -> tuple[object, ...]:
            name = self._lowered[test]
            named = [bool(word) and word in name for word in (*words, module)]
            return (*(not found for found in named), self._sizes[test], test)

        # Each test function gets a turn before any gets a second set of parameters.
        leaders: dict[str, int] = {}
        for test in sorted(tests, key=unlikeliness):
            leaders.setdefault(self._functions[test], test)
        first = list(leaders.values())
        # Beyond the best guesses, the suite's own order sets up each shared fixture only once.
        return (*first[:_BEST_GUESSES], *sorted(first[_BEST_GUESSES:]), *sorted(tests - {*first}))

    def tests_of_file(self, file: str) -> frozenset[int]:
        groups = self._forward.reach.get(file, ())
        return frozenset(test for _, tests in groups for test in tests)


def _tests_running(record: Record, file: str, lines: range) -> frozenset[int]:
    groups = record.reach.get(file, ())
    return frozenset().union(*(tests for ran, tests in groups if not ran.isdisjoint(lines)))
