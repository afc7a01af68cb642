"""Spreads work on parsed files over the cores, in forks that inherit the trees."""

import gc
import os
import signal
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from typing import BinaryIO, TypeVar

import msgspec

from gaze.project.cores import usable_cores

T = TypeVar("T")

_BYTES_WORTH_A_FORK = 100_000


def spread(work: Callable[[str], T], sizes: Mapping[str, int], kind: type[T]) -> list[T]:
    """`work` for each file, in order. Its answers must not depend on what it was asked before."""
    # A fork would inherit other threads' locks. Those threads run tests, which fill the cores.
    may_fork = hasattr(os, "fork") and threading.active_count() == 1
    most = min(len(sizes), sum(sizes.values()) // _BYTES_WORTH_A_FORK) if may_fork else 1
    if most < 2:
        return list(map(work, sizes))
    _, *shares = _shares(sizes, min(most, usable_cores()))
    given = {file for share in shares for file in share}
    with ExitStack() as children:
        answers = []
        with suppress(OSError):
            for share in shares:
                answers.append((share, _forked(work, share, children)))
        found = {file: work(file) for file in sizes if file not in given}
        for share, answer in answers:
            with suppress(ValueError):
                decoded = msgspec.msgpack.decode(answer.read(), type=list[kind])  # type: ignore[valid-type]
                found.update(zip(share, decoded, strict=True))
    # What a child failed to do is done here, where an error can be reported.
    return [found[file] if file in found else work(file) for file in sizes]


def _shares(sizes: Mapping[str, int], count: int) -> list[list[str]]:
    shares: list[list[str]] = [[] for _ in range(count)]
    loads = [0] * count
    for file in sorted(sizes, key=sizes.__getitem__, reverse=True):
        lightest = loads.index(min(loads))
        shares[lightest].append(file)
        loads[lightest] += sizes[file]
    return shares


def _forked(work: Callable[[str], object], files: list[str], children: ExitStack) -> BinaryIO:
    reading, writing = os.pipe()
    answer = children.enter_context(os.fdopen(reading, "rb"))
    with os.fdopen(writing, "wb") as pipe:
        if not (child := os.fork()):
            try:
                answer.close()
                gc.freeze()  # Or a collection would copy every page that holds a tree.
                pipe.write(msgspec.msgpack.encode(list(map(work, files))))
                pipe.flush()
            finally:
                os._exit(0)
    children.callback(_end, child)
    return answer


def _end(child: int) -> None:
    with suppress(ChildProcessError):
        if not os.waitpid(child, os.WNOHANG)[0]:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
