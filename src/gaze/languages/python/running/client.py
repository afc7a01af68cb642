"""One worker's pytest processes, and the conversation with them."""

import contextlib
import os
import site
import socket
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from gaze.engine.pool import Worker
from gaze.engine.sandbox import Sandbox
from gaze.languages.python.layout import Layout
from gaze.languages.python.running.messages import Failed, Reply, Request, Stage
from gaze.languages.python.worker import startup
from gaze.languages.python.worker.channel import Channel, Message
from gaze.model.code import Edit

_BOOT = Path(startup.__file__).with_name("boot")


class Setup(Struct):
    """What every pytest process is told."""

    python: Path
    layout: Layout
    arguments: tuple[str, ...]
    assertions: Callable[[], Message]
    names: Sequence[str] = ()
    """The tests in the order that positions refer to."""
    precompile: Sequence[str] = ()
    preload: Sequence[str] = ()
    inputs: Sequence[str] = ()


class Greeting(Struct):
    """What the warm worker found when it had collected the tests."""

    names: list[str]
    obstacle: str | None
    is_plugin: bool


def environment(worker: Worker, layout: Layout) -> dict[str, str]:
    """The variables under which any Python imports the worker's copy of the project."""
    origin, copy = worker.pool.checkout, worker.workspace.root
    inherited = worker.environment()
    theirs = [
        str(Path(folder).absolute())
        for folder in inherited.get("PYTHONPATH", "").split(os.pathsep)
        if folder and not Path(folder, "_gaze_worker.py").exists()
    ]
    roots = [str(copy / folder) for folder in layout.import_roots]
    for outer in (startup.TRACE, startup.OBSERVE, "PYTEST_CURRENT_TEST"):
        inherited.pop(outer, None)
    return inherited | {
        "PYTHONPATH": os.pathsep.join([str(_BOOT), *roots, *theirs]),
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONHASHSEED": "0",
        # The home folder is private, but packages installed in the real one are still needed.
        "PYTHONUSERBASE": site.getuserbase(),
        startup.ORIGIN: str(origin),
        startup.COPY: str(copy),
    }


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
        return self._greeting

    def ask(self, stage: Stage, request: Request, edit: Edit | None = None) -> Reply:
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
                message["foreseen"] = list(self._setup.inputs)
                message["precompile"] = list(self._setup.precompile)
        positions = self._positions() if stage is Stage.WARM else None
        if positions and request.tests:
            message["tests"] = [positions[test] for test in request.tests]
        state = self._collected if stage is Stage.WARM else self._workspace.pristine
        with self._workspace.prepared(state, edit):
            self._send(stage, message)
            answer = self._receive(stage)
            if answer is None:
                self._log = self._sandboxes[stage].log_tail()
                self.stop()
                return Reply("died", "the worker", status=1)
        reply = msgspec.convert(answer, Reply)
        if positions:
            steps: list[Reply | Failed] = [reply, *reply.failures]
            for step in steps:
                if step.position is not None:
                    step.position = positions.index(step.position)
        return reply

    def _positions(self) -> list[int] | None:
        """Where this worker has each test, if it collected them in another order."""
        names = self._setup.names
        if self._own_positions is None and names and self._greeting:
            own = {name: position for position, name in enumerate(self._greeting.names)}
            is_shuffled = list(own) != names and len(own) == len(names) and own.keys() == set(names)
            self._own_positions = [own[name] for name in names] if is_shuffled else []
        return self._own_positions

    def output(self, stage: Stage) -> str:
        """The end of what pytest printed in the last trial."""
        return self._sandboxes[stage].log_tail() if stage in self._sandboxes else self._log

    def interrupt(self) -> None:
        for sandbox in list(self._sandboxes.values()):
            sandbox.interrupt()

    def stop(self) -> None:
        for connection in self._sockets.values():
            connection.close()
        for sandbox in self._sandboxes.values():
            sandbox.close()
        self._sockets.clear()
        self._sandboxes.clear()
        self._briefed.clear()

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
        variables = environment(self._worker, self._setup.layout)
        sandbox.start(command, self._workspace.root, variables, channels=theirs)
        for other_end in theirs:
            other_end.close()
        config = {
            "sources": self._setup.layout.sources,
            # Rewriting assertions only improves their messages, and costs more than the tests.
            "arguments": ["--assert=plain", *self._setup.arguments],
            "with_marks": self._worker.pool.project.settings.run.cache and Stage.WARM in stages,
            "scratch": str(self._workspace.folder),
            "trace_path": str(self._workspace.folder / "trace"),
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
