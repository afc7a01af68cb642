"""The process that serves one client's run on a worker's machine. It ends when its input closes."""

import contextlib
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Sequence
from concurrent.futures import wait
from multiprocessing.connection import Connection
from pathlib import Path

from msgspec import structs

from gaze.engine.confirmation import ConfirmingWorker, Results, Task
from gaze.engine.pool import WorkerPool, own_code
from gaze.engine.scratch import scratch_folder
from gaze.engine.suite import Suite
from gaze.extras.cluster.environment import Environment, environment_of
from gaze.extras.cluster.messages import pack, unpack
from gaze.extras.cluster.packed_project import PackedProject, unwrap
from gaze.languages.detection import languages_of
from gaze.model.code import Edit
from gaze.model.errors import GazeError


class Host:
    """A request names one of the public methods. Only `judge` is called for several at once."""

    def __init__(self, cleanups: contextlib.ExitStack) -> None:
        self._cleanups = cleanups
        self._suites: dict[str, Suite] = {}
        self._workers: queue.LifoQueue[int] = queue.LifoQueue()
        self._unpacking = threading.Lock()
        self._is_ending = False

    def load(self, jobs: int, packed: PackedProject) -> None:
        with self._unpacking:
            if self._is_ending:
                return
            folder = self._cleanups.enter_context(scratch_folder())
            project = unwrap(packed, folder / "sent", jobs)
            project = structs.replace(project, checkout=Path(packed.checkout))
            self._pool = self._cleanups.enter_context(WorkerPool(project))

    def run_clean(self, language: str, seconds: float) -> Environment:
        found = {each.name: each for each in languages_of(self._pool.project)}
        if language not in found:
            raise GazeError(f"it finds no {language} sources to measure")
        running = self._pool.submit(found[language].run_suite, self._pool)
        if not wait([running], seconds).done:
            raise GazeError(f"with no edit made, its tests did not end in {seconds:.0f} s")
        self._suites[language] = running.result()
        self._pool.admit_servers(self._suites[language].servers)
        return environment_of(self._pool, self._suites[language])

    def expect(self, language: str, edits: Sequence[Edit]) -> None:
        self._suites[language].expect(edits)
        self._workers = queue.LifoQueue()
        for worker in reversed(range(self._pool.jobs)):
            self._workers.put(worker)

    def judge(self, language: str, tasks: Sequence[Task]) -> list[Results]:
        number, suite = self._workers.get(), self._suites[language]

        def work() -> list[Results]:
            return list(ConfirmingWorker(self._pool, suite, number).run([tasks]))

        try:
            # On the pool's threads, for which it waits before it removes their files.
            return self._pool.submit(work).result()
        finally:
            self._workers.put(number)

    def _answer(self, connection: Connection) -> bytes:
        request = connection.recv_bytes()
        if not request:
            return own_code().encode()
        method, arguments, has_attachment = unpack(request)
        attached = unpack(connection.recv_bytes()) if has_attachment else ()
        try:
            return pack(None, getattr(self, method)(*arguments, *attached))
        except (GazeError, OSError) as error:
            return pack(str(error), None)
        except Exception:
            return pack(traceback.format_exc(), None)

    def serve(self, connection: Connection) -> None:
        with connection, contextlib.suppress(EOFError, OSError):
            while True:
                answer = self._answer(connection)
                # A test that was ended from here has not failed.
                if self._is_ending:
                    return
                connection.send_bytes(answer)

    def end(self) -> None:
        with self._unpacking:
            self._is_ending = True


def _main(descriptors: Sequence[str]) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.ExitStack() as cleanups:
        host = Host(cleanups)
        for descriptor in descriptors:
            connection = Connection(int(descriptor))
            threading.Thread(target=host.serve, args=(connection,), daemon=True).start()
        with contextlib.suppress(KeyboardInterrupt):
            sys.stdin.buffer.read()
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        host.end()


if __name__ == "__main__":
    _main(sys.argv[1:])
