"""One worker's test processes, and the conversation with them."""

import contextlib
import os
import select
import site
import socket
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from gaze.engine.inputs import ALL_VARIABLES, Inputs
from gaze.engine.pool import Worker
from gaze.engine.sandbox import Sandbox
from gaze.languages.python.layout import Layout
from gaze.languages.python.running.messages import UNKNOWN_TEST, Failed, Reply, Request, Stage, Step
from gaze.languages.python.source import Source
from gaze.languages.python.worker import startup
from gaze.languages.python.worker.channel import Channel, Message
from gaze.model.code import Edit
from gaze.model.errors import GazeError
from gaze.model.outcome import Need

_BOOT = Path(startup.__file__).with_name("boot")
_CLEAN_UP_SECONDS = 10


class NotDrivenError(GazeError):
    """The test command must be run whole, for this reason."""


class Setup(Struct):
    """What every process that runs tests is told."""

    python: Path
    layout: Layout
    arguments: tuple[str, ...]
    assertions: Callable[[], Message]
    hide: Callable[[str], str]
    """Takes secrets out of a test's name."""
    source: Callable[[str], Source | None]
    dropped: frozenset[str]
    """Those of our own arrangements that break the tests: seeds, home, plain asserts, marks."""
    program: tuple[str, ...] = ()
    """The arguments of Python that run a unittest suite. None of them for pytest."""
    names: Sequence[str] = ()
    """The tests in the order that positions refer to."""
    positions: Mapping[str, int] = {}
    precompile: Sequence[str] = ()
    preload: Sequence[str] = ()
    variables: Mapping[str, str] = {}
    """These override any others in the environment."""

    def public_names(self, names: Iterable[str]) -> list[str]:
        """With no secret in them, and no two alike."""
        seen: Counter[str] = Counter()
        public = []
        for name in map(self.hide, names):
            seen[name] += 1
            public.append(f"{name} #{seen[name]}" if seen[name] > 1 else name)
        return public


class Greeting(Struct):
    """What the warm worker found when it had collected the tests."""

    names: list[str]
    obstacle: str | None
    is_plugin: bool
    cleans_up: bool
    """It has something on a server to remove before it ends."""


def environment(worker: Worker, setup: Setup) -> dict[str, str]:
    """The variables under which any Python imports the worker's copy of the project."""
    origin, copy = worker.pool.checkout, worker.workspace.root
    inherited = worker.environment()
    theirs = [
        str(Path(folder).absolute())
        for folder in inherited.get("PYTHONPATH", "").split(os.pathsep)
        if folder and not Path(folder, "_gaze_worker.py").exists()
    ]
    roots = [str(copy / folder) for folder in setup.layout.import_roots]
    if "home" in setup.dropped:
        inherited |= {name: text for name, text in os.environ.items() if name.endswith("HOME")}
    for outer in (startup.TRACE, startup.OBSERVE, "PYTEST_CURRENT_TEST"):
        inherited.pop(outer, None)
    # Tests call the project's own commands by name, as if its environment were active.
    folders, own = os.get_exec_path(inherited), str(setup.python.parent)
    return inherited | {
        "PATH": os.pathsep.join(folders if own in folders else [own, *folders]),
        "PYTHONPATH": os.pathsep.join([str(_BOOT), *roots, *theirs]),
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONHASHSEED": "0",
        # The home folder is private, but packages installed in the real one are still needed.
        "PYTHONUSERBASE": site.getuserbase(),
        startup.ORIGIN: str(origin),
        startup.COPY: str(copy),
        **setup.variables,
    }


def translated(inputs: Inputs, given: Iterable[Need]) -> frozenset[Need]:
    """From the worker's terms to the engine's."""
    needs = frozenset(given)
    names = [need for need in needs if isinstance(need, str)]
    paths = [name for name in names if name.startswith("/")]
    variables = [name for name in names if name.startswith("$") and name != ALL_VARIABLES]
    dropped = [*paths, *(variables if ALL_VARIABLES in needs else ())]
    return needs.difference(dropped) | inputs.consulted(paths) if dropped else needs


class Client:
    def __init__(self, worker: Worker, setup: Setup) -> None:
        self._worker = worker
        self._setup = setup
        self._workspace = worker.workspace
        self._collected = worker.workspace.pristine
        self._sockets: dict[Stage, socket.socket] = {}
        self._sandboxes: dict[Stage, Sandbox] = {}
        self._briefed: set[Stage] = set()
        self._greeting: Greeting | None = None
        self._own_positions: list[int] | None = None
        self._contents: dict[str, bytes] = {}
        self._log = ""
        self.collection_seconds = 0.0
        self.trace_path = worker.workspace.folder / "trace"
        self._has_child = False
        self._asking = threading.Lock()
        self._is_leaving = False

    @property
    def can_guess(self) -> bool:
        return self._has_child and self._workspace.is_copy_intact

    def greeting(self) -> Greeting | None:
        """Start the warm worker if need be. None if pytest ended before it had collected."""
        if Stage.WARM not in self._sockets:
            self._start(Stage.WARM, Stage.EARLY)
            started = time.monotonic()
            message = self._receive(Stage.WARM)
            self.collection_seconds = time.monotonic() - started
            self._greeting = None if message is None else msgspec.convert(message, Greeting)
            self._own_positions = None
            self._collected = self._workspace.snapshot()
            if self._greeting and self._greeting.obstacle:
                self.let_clean_up()
        return self._greeting

    def ask(
        self, stage: Stage, request: Request, edit: Edit | None = None, unseen: Sequence[Edit] = ()
    ) -> Reply:
        """The `unseen` edits are only made on disk, each in a file of its own."""
        if self._has_child and not request.is_guess:
            self._send(Stage.WARM, {"dismiss": True})
            self._receive(Stage.WARM)
            self._has_child = False
        if stage is not Stage.BARE:
            self.greeting()
        elif stage not in self._sockets:
            self._start(stage)
        message = msgspec.structs.asdict(request) | {"goal": request.goal.value, "edit": None}
        if edit:
            message["edit"] = self._describe(edit)
            if stage not in self._briefed:
                self._briefed.add(stage)
                message["assertions"] = self._setup.assertions()
                message["preload"] = list(self._setup.preload)
                message["precompile"] = list(self._setup.precompile)
        positions = self._positions() if stage is Stage.WARM else None
        if positions and request.tests:
            message["tests"] = [positions[test] for test in request.tests]
        state = self._collected if stage is Stage.WARM else self._workspace.pristine
        edits = [edit] if edit else unseen
        with self._asking, self._workspace.prepared(None if request.is_guess else state, *edits):
            if self._is_leaving:
                raise GazeError("the run was stopped")
            self._send(stage, message)
            answer = self._receive(stage)
            if answer is None:
                self._log = self._sandboxes[stage].log_tail()
                self.stop()
                return Reply("died", "the worker", status=1)
        reply = msgspec.convert(answer, Reply)
        self._has_child = reply.stays
        if reply.ending == "not_driven":
            raise NotDrivenError(reply.name)
        if self._setup.names and (positions or stage is not Stage.WARM):
            self._renumber(reply, positions)
        if reply.record:
            names, files = zip(*reply.record.tests, strict=True) if reply.record.tests else ((), ())
            reply.record.tests = list(zip(self._setup.public_names(names), files, strict=True))
        return reply

    def _renumber(self, reply: Reply, positions: list[int] | None) -> None:
        """A fresh collection may be partial, or changed by the edit, so there names decide."""
        ours = {own: test for test, own in enumerate(positions or ())}

        def place(step: Reply | Failed | Step) -> int | None:
            if step.position is None or positions:
                return None if step.position is None else ours[step.position]
            return self._setup.positions.get(self._setup.hide(step.name), UNKNOWN_TEST)

        reply.position = place(reply)
        for failure in reply.failures:
            failure.position = place(failure)
        reply.steps = [step._replace(position=place(step)) for step in reply.steps]

    def _positions(self) -> list[int] | None:
        """Where this worker has each test, if it collected them in another order."""
        names = self._setup.names
        if self._own_positions is None and names and self._greeting:
            public = self._setup.public_names(self._greeting.names)
            own = {name: position for position, name in enumerate(public)}
            is_shuffled = list(own) != names and len(own) == len(names) and own.keys() == set(names)
            self._own_positions = [own[name] for name in names] if is_shuffled else []
        return self._own_positions

    def output(self, stage: Stage) -> str:
        """The end of what pytest printed in the last trial."""
        return self._sandboxes[stage].log_tail() if stage in self._sandboxes else self._log

    def interrupt(self) -> None:
        for sandbox in list(self._sandboxes.values()):
            sandbox.interrupt()

    def let_finish(self) -> None:
        """From another thread: let the tests that are under way take their data off a server."""
        self._is_leaving = True
        with contextlib.suppress(KeyboardInterrupt):
            if self._asking.acquire(timeout=_CLEAN_UP_SECONDS):
                self._asking.release()
            self.let_clean_up()

    def let_clean_up(self) -> None:
        """Ask the warm worker to end, and wait for it. Safe from any thread."""
        connection = self._sockets.get(Stage.WARM)
        if connection and self._greeting and (self._greeting.cleans_up or self._is_leaving):
            with contextlib.suppress(OSError, ValueError):
                connection.shutdown(socket.SHUT_WR)
                closing = select.poll()
                closing.register(connection, select.POLLHUP)
                closing.poll(1000 * _CLEAN_UP_SECONDS)

    def stop(self) -> None:
        self.let_clean_up()
        for connection in self._sockets.values():
            connection.close()
        for sandbox in self._sandboxes.values():
            sandbox.close()
        self._sockets.clear()
        self._sandboxes.clear()
        self._briefed.clear()
        self._has_child = False

    def _describe(self, edit: Edit) -> Message:
        if edit.file not in self._contents:
            self._contents[edit.file] = (self._worker.pool.project.root / edit.file).read_bytes()
        replaced = self._contents[edit.file][edit.start : edit.end]
        return {
            "file": edit.file,
            "start": edit.start,
            "length": len(edit.text),
            "replaced": replaced,
        }

    def _start(self, *stages: Stage) -> None:
        sandbox = self._worker.sandbox()
        self._workspace.restore(self._workspace.pristine)
        theirs = []
        for stage in stages:
            self._sockets[stage], other_end = socket.socketpair()
            self._sandboxes[stage] = sandbox
            theirs.append(other_end)
        command = [str(self._setup.python), "-m", "_gaze_worker.main"]
        variables = environment(self._worker, self._setup)
        sandbox.start(command, self._workspace.root, variables, channels=theirs)
        for other_end in theirs:
            other_end.close()
        dropped = self._setup.dropped
        # Rewriting assertions only improves their messages, and costs more than the tests.
        is_plain = Stage.WARM in stages and not self._setup.program and "asserts" not in dropped
        is_stored = self._worker.pool.store.is_kept
        config = {
            "sources": self._setup.layout.sources,
            "tests": self._setup.layout.tests,
            "is_seeded": "seeds" not in dropped,
            "is_stored": is_stored,
            "program": self._setup.program,
            "arguments": [*["--assert=plain"] * is_plain, *self._setup.arguments],
            "with_marks": is_stored and Stage.WARM in stages and "marks" not in dropped,
            "is_redirected": self._worker.pool.redirects_reads,
            "scratch": str(self._workspace.folder),
            "trace_path": str(self.trace_path),
        }
        self._send(stages[0], config)

    def _send(self, stage: Stage, message: Message) -> None:
        # A worker that has died is noticed when its answer does not come.
        with contextlib.suppress(ConnectionError):
            Channel(self._sockets[stage].fileno()).send(message)

    def _receive(self, stage: Stage) -> Message | None:
        try:
            return Channel(self._sockets[stage].fileno()).receive()
        except ConnectionError:
            return None
