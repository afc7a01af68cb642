"""Runs jobs on a Dask cluster, from a thread that holds the connection."""

import asyncio
import contextlib
import logging
import queue
import threading
import warnings
from collections.abc import Coroutine, Iterator, Sequence
from concurrent.futures import Future
from typing import Any, Self, TypeVar

import dask.config
from dask.utils import parse_timedelta
from distributed import Client

from gaze.engine.confirmation import Results, Task
from gaze.engine.pool import WorkerPool
from gaze.engine.suite import Suite
from gaze.extras.cluster.dispatcher import Dispatcher, Round
from gaze.extras.cluster.environment import environment_of
from gaze.extras.cluster.messages import pack
from gaze.extras.cluster.packed_project import wrap
from gaze.model.errors import Diagnostic, GazeError

T = TypeVar("T")

_CLOSING_SECONDS = 3
# Dask gives two of its own a level, so they do not follow their parent.
_LOGGERS = ("distributed", "distributed.client", "distributed.gc", "tornado")


class ClusterExecutor:
    """When its `with` block is left, or this process dies, the workers drop everything of ours."""

    def __init__(self, pool: WorkerPool, address: str) -> None:
        self._pool = pool
        self._address = address
        self._loop = asyncio.new_event_loop()
        # Dask drops futures as it closes, and asyncio would print each whenever it is collected.
        self._loop.set_exception_handler(lambda *_: None)
        self._client: Any = None
        self._has_sent_project = False

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            stack.enter_context(_quiet())
            thread = threading.Thread(target=self._loop.run_forever, daemon=True)
            thread.start()
            stack.callback(self._loop.close)
            stack.callback(thread.join)
            stack.callback(self._loop.call_soon_threadsafe, self._loop.stop)
            stack.callback(lambda: self._start(self._close()).result())
            self._dispatcher = self._start(self._connect()).result()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _start(self, coroutine: Coroutine[None, None, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop)

    async def _connect(self) -> Dispatcher:
        patience = parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
        try:
            self._client = Client(  # type: ignore[no-untyped-call]
                self._address, asynchronous=True, set_as_default=False, name="gaze"
            )
            await asyncio.wait_for(self._client, 2 * patience)
        except Exception as error:
            cause = error.__cause__ or error
            raise GazeError(
                f"cannot reach a Dask scheduler at {self._address} ({str(cause) or 'no answer'}); "
                "check the address, that `dask scheduler` runs there, and Dask's TLS settings"
            ) from error
        return Dispatcher(self._client, patience)

    async def _close(self) -> None:
        if self._client is not None:
            # Whatever is wrong with the cluster, it must not hide how the run ended.
            with contextlib.suppress(Exception):
                await asyncio.wait_for(self._client.close(), _CLOSING_SECONDS)
        if others := asyncio.all_tasks() - {asyncio.current_task()}:
            for task in others:
                task.cancel()
            await asyncio.wait(others, timeout=_CLOSING_SECONDS)

    def run(self, language: str, suite: Suite, tasks: Sequence[Task]) -> Iterator[Results]:
        if not self._has_sent_project:
            self._loop.call_soon_threadsafe(self._dispatcher.share, pack(wrap(self._pool)))
            self._has_sent_project = True
        results: queue.SimpleQueue[Results | None] = queue.SimpleQueue()
        work = Round(language, environment_of(self._pool, suite), tasks, results.put)
        running = self._start(self._dispatcher.run(work, self._pool.most_jobs))
        running.add_done_callback(lambda _: results.put(None))
        yield from iter(results.get, None)
        running.result()
        self._pool.diagnostics += (
            Diagnostic("worker-refused", f"The worker {address} was not used: {reason}")
            for address, reason in self._dispatcher.refusals.items()
        )


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs a traceback for each failure that we handle, and finds any project too large."""
    levels = {logger: logger.level for logger in map(logging.getLogger, _LOGGERS)}
    for logger in levels:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
