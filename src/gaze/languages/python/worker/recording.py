"""What a clean run learns: which tests reach which lines."""

import functools
import gc
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from .channel import Message
from .children import Inheritance
from .files import Files, outside_libraries
from .leftovers import module_state, names_in
from .tracing import LineTracer, read_trace, trace_to_file

Lines = dict[str, set[int]]


class Recorder:
    def __init__(self, files: Files, inheritance: Inheritance, trace_path: str) -> None:
        self.tracer = LineTracer(list(files.sources))
        self.at_import: Lines = {}
        self._files = files
        self._inheritance = inheritance
        self._trace_path = trace_path
        self._trace_read = 0
        self._executed: Lines = {}
        self._reach: dict[str, dict[frozenset[int], list[int]]] = {}
        self._untraced: list[int] = []
        self._spawning: list[int] = []
        self._caches: list[Any] = []

    def end_import(self) -> None:
        self.tracer.stop()
        for file, lines in self._by_source(self.tracer.take()).items():
            self.at_import.setdefault(file, set()).update(lines)
            self._executed.setdefault(file, set()).update(lines)

    def begin_tests(self, with_cold_caches: bool, forks_each_test: bool) -> None:
        self._forks_each_test = forks_each_test
        self._state = module_state(self._files)
        self._inheritance.trace_to(self._trace_path)
        os.register_at_fork(
            after_in_child=lambda: trace_to_file(self._trace_path, self._files.root)
        )
        if with_cold_caches:
            self._caches = _caches(self._files)

    @contextmanager
    def test(self, position: int, is_traced: bool) -> Iterator[None]:
        self.tracer.start(is_traced)
        yield
        if not self.tracer.stop() and is_traced:
            self._untraced.append(position)
        reached = self._by_source(self.tracer.take())
        elsewhere = self._by_source(self._lines_of_other_processes())
        # As in coverage.py, the processes that a test starts do not count towards line coverage.
        for file, lines in (
            *reached.items(),
            *(elsewhere.items() if self._forks_each_test else ()),
        ):
            self._executed.setdefault(file, set()).update(lines)
        if elsewhere:
            self._spawning.append(position)
            for file, lines in elsewhere.items():
                reached.setdefault(file, set()).update(lines)
        for file, lines in reached.items():
            self._reach.setdefault(file, {}).setdefault(frozenset(lines), []).append(position)
        for cache in self._caches:
            cache.cache_clear()

    def _lines_of_other_processes(self) -> Lines:
        if not os.access(self._trace_path, os.R_OK):
            return {}
        with open(self._trace_path, "rb") as trace:
            trace.seek(self._trace_read)
            content = trace.read().rpartition(b"\0")
        self._trace_read += len(content[0] + content[1])
        return read_trace(content[0] + content[1])

    def _by_source(self, traced: Mapping[str, Iterable[int]]) -> Lines:
        lines: Lines = {}
        for filename, numbers in traced.items():
            if file := self._files.source(filename):
                lines.setdefault(file, set()).update(numbers)
        return lines

    def watchers(self, functions: Iterable[object]) -> list[int]:
        """The tests that name a variable of the project which the run has changed."""
        now = module_state(self._files)
        changed = {key[1] for key, before in self._state.items() if now.get(key) != before}
        codes = (getattr(each, "__code__", None) for each in functions) if changed else ()
        return [test for test, code in enumerate(codes) if code and changed & names_in(code)]

    def result(self, marked: set[str]) -> Message:
        return {
            "at_import": self.at_import,
            "executed": self._executed,
            "reach": {file: list(groups.items()) for file, groups in self._reach.items()},
            "untraced": self._untraced,
            "spawning": self._spawning,
            "marked": sorted(marked),
            "bypassed": sorted(self._files.bypassed),
            "libraries": outside_libraries(self._files),
            "modules": list(sys.modules),
        }


def _caches(files: Files) -> list[Any]:
    """The project's `functools` caches. A hit hides the lines whose result the test then checks."""
    kind = type(functools.cache(len))
    gc.unfreeze()
    caches = [thing for thing in gc.get_objects() if type(thing) is kind]
    gc.freeze()
    codes = (
        (cache, getattr(getattr(cache, "__wrapped__", None), "__code__", None)) for cache in caches
    )
    return [cache for cache, code in codes if code and files.relative(code.co_filename)]
