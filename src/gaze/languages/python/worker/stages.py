"""The three points in a run of the tests from which trials are forked.

- bare: before the framework is imported. This is the plain runner.
- early: the framework and its plugins are loaded, but nothing of the project.
- warm: every test is collected, and none has run.
"""

import gc
import os
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, NoReturn

from . import failures, hazards, speed
from .channel import SESSION, Channel, Message
from .children import Inheritance
from .compiler import Compiler
from .databases import Databases
from .files import Files, module_files
from .inputs import Inputs
from .loops import LoopWatch
from .marks import Marks
from .recording import Recorder
from .seeds import Seeds
from .server import Prepare, Server, Trial, fork
from .swap import Swapper, Swaps
from .waits import Waits

_FRAMES_SHOWN = 5


class Worker:
    def __init__(self, channels: list[Channel]) -> None:
        self._channels = channels
        self.config: Message = channels[0].receive() or sys.exit()
        self.files = Files(self.config)
        self.assertions: dict[str, Any] = {}
        self.trial: Trial | None = None
        self.databases: Databases | None = None
        self._log = os.dup(1)
        self._inputs = Inputs(self.files)
        self._inheritance = Inheritance(self._inputs.note_process)
        self._seeds: Seeds | None = None
        self._recorder: Recorder | None = None
        self._compiler = Compiler(self.files, self.config["with_marks"])
        self._marks = Marks() if self.config["with_marks"] else None
        self._swapper: Swapper | None = None
        self._swaps: Swaps = []
        self._open_before: set[int] = set()
        self._loops: LoopWatch | None = None
        self._waits: Waits | None = None
        self._import_needs: list[int | str] = []
        self._result: Message = {}
        self._is_excused = False
        self.is_bare = len(channels) == 1
        self.end_matters = self.forks_each_test = False

    def _take_needs(self) -> list[int | str]:
        names = [*self._inputs.names]
        self._inputs.names.clear()
        return [*names, *(self._marks.take() if self._marks else ())]

    def _serve(self, gaze: Channel, prepare: Prepare, spared: int = 0) -> Trial:
        return Server(gaze, self._log, prepare, self._take_needs, spared).serve() or self._leave()

    def _leave(self) -> NoReturn:
        if self.databases:
            self.tidy(self.databases.drop)
        os._exit(0)

    def before_framework(self) -> None:
        if self.config["is_seeded"]:
            self._seeds = Seeds()
        if self.config["is_stored"]:
            self._inputs.follow_lookups()
        if self.is_bare:
            self._begin_fresh(self._serve(self._channels[0], self._prepare_fresh))

    def before_project(self) -> None:
        if self.trial:
            return
        warm, early = self._channels
        self._open_before = set(hazards.descriptors())
        self._compiler.take_over_imports()
        pid = fork()
        if not pid:
            os.close(early.descriptor)
            self._result["is_plugin"] = any(map(self.files.source, module_files()))
            self._start_recording()
            return
        os.close(warm.descriptor)
        gc.freeze()
        self._begin_fresh(self._serve(early, self._prepare_early, spared=pid))

    def _start_recording(self) -> None:
        self._recorder = Recorder(self.files, self._inheritance, self.config["trace_path"])
        self._recorder.tracer.start()

    def _begin_fresh(self, trial: Trial) -> None:
        self.trial = trial
        os.chdir(self.files.root)
        trial.begin("collection")
        if trial.request["record"]:
            self._start_recording()
        self._start_watching(trial)

    def _start_watching(self, trial: Trial) -> None:
        os.register_at_fork(before=self._inputs.note_process)
        if trial.request["edit"] and not self.is_bare:
            self._loops = LoopWatch(on_endless=lambda: trial.finish(ending="loop"))
            if trial.request["skip_waits"]:
                self._waits = Waits(give_up=lambda ending: trial.finish(ending=ending))

    @contextmanager
    def watching(self, name: str, position: int) -> Iterator[None]:
        """Around each test."""
        assert self.trial
        if self._seeds:
            self._seeds.begin_test(name)
        if self._loops:
            self._loops.begin_test()
        is_traced = name not in self.trial.request["untraced"]
        with self._recorder.test(position, is_traced) if self._recorder else nullcontext():
            yield
        if self._loops:
            self._loops.end_test()
        if self._waits:
            self._waits.end_test()

    @property
    def is_silent(self) -> bool:
        return not (self.is_bare and (self.end_matters or self._explains))

    @property
    def step_name(self) -> str:
        """For a failure outside any test. Only one at the end takes the whole suite to confirm."""
        return SESSION if "ran" in self._result else "start-up"

    @property
    def _explains(self) -> bool:
        return bool(self.trial and self.trial.request["explain"])

    def describe(self, error: BaseException | None) -> Message:
        failure = failures.describe(error, self.files, self.assertions)
        if not self._explains:
            return failure
        frames = traceback.extract_tb(error.__traceback__ if error else None)
        own = traceback.format_list([each for each in frames if self.files.relative(each.filename)])
        output = "".join(own[-_FRAMES_SHOWN:]).replace(f"{self.files.root}/", "")
        output += "".join(traceback.format_exception_only(error)) if error else ""
        return failure | {"message": failures.summary(error), "output": output[-4000:].rstrip()}

    def passed_through_project(self, error: BaseException) -> bool:
        frames = traceback.walk_tb(error.__traceback__)
        return any(self.files.relative(frame.f_code.co_filename) for frame, _ in frames)

    def end_if_uncollected(self, errors: Sequence[tuple[str, BaseException | None]]) -> None:
        if not self.trial:
            return
        counted = [each for each in errors if each[0] not in self.trial.request["skip"]]
        self._is_excused = len(counted) < len(errors)
        for name, error in counted:
            failure = self.describe(error)
            self.trial.report(kind="failure", name=name, position=None, repeated=True, **failure)
        if counted:
            self.trial.finish(status=1)

    def refuse(self, reason: str) -> None:
        """This program cannot be driven."""
        if self.trial:
            self.trial.finish(ending="not_driven", name=reason)

    def await_next_edit(self, tear_down: Callable[[], None]) -> bool:
        """Undo the edit and put the next in its place. False if it cannot be undone."""
        if not (self.trial and self._swapper and self._swaps):
            return False
        self._exchange_code()
        if not self.trial.stay():
            self.tidy(tear_down)
            os._exit(0)
        self._swaps = self._swapper.received(self.trial.request["swaps"])
        self._exchange_code()
        return True

    def tidy(self, tear_down: Callable[[], None]) -> None:
        """The verdict is in, but a fixture may have something outside to clean up."""
        with suppress(BaseException):
            tear_down()

    @property
    def can_undo_edit(self) -> bool:
        return bool(self._swaps)

    @contextmanager
    def edit_undone(self) -> Iterator[None]:
        self._exchange_code()
        yield
        self._exchange_code()

    def _exchange_code(self) -> None:
        replaced = [(function, function.__code__) for function, _ in self._swaps]
        for function, code in self._swaps:
            function.__code__ = code
        self._swaps = replaced

    def _learn(self, request: Message) -> Message | None:
        """Take in what a request brings, and return its edit with the file's content."""
        self.assertions = request.pop("assertions", self.assertions)
        if not self.is_bare and "preload" in request:
            speed.preload(request.pop("preload"))
            gc.freeze()
        edit: Message | None = request["edit"]
        if edit:
            with open(f"{self.files.root}/{edit['file']}", "rb") as file:
                content = edit["content"] = file.read()
            end = edit["start"] + edit["length"]
            edit["original"] = content[: edit["start"]] + edit["replaced"] + content[end:]
            edit["line"] = len(content[: edit["start"] + 1].splitlines())
        return edit

    def _prepare_fresh(self, request: Message) -> Message | None:
        edit = self._learn(request)
        try:
            if edit:
                self._compiler.compile_edited(edit["file"], edit["content"])
        except (SyntaxError, ValueError) as error:
            return {"ending": "invalid", "name": str(error)}
        return None

    def _prepare_early(self, request: Message) -> Message | None:
        for file in request.pop("precompile", ()):
            if file != request["edit"]["file"]:
                self._compiler.precompile(file)
        return self._prepare_fresh(request)

    def after_collection(self, tests: list[tuple[str, str | None]]) -> Trial:
        if self._recorder:
            self._recorder.end_import()
        if not self.trial:
            self.trial = self._serve_warm(tests)
            os.chdir(self.files.root)
            if self.databases:
                self.databases.renew()
            self._exchange_code()
            self._start_watching(self.trial)
        if self._recorder and self.trial.request["record"]:
            self._recorder.begin_tests(self.trial.request["reverse"], self.forks_each_test)
            if self.config["is_stored"]:
                self._inputs.follow_tests()
        else:
            self._recorder = None
        return self.trial

    def _serve_warm(self, tests: list[tuple[str, str | None]]) -> Trial:
        self._import_needs = self._take_needs()
        obstacle = hazards.obstacle_to_forking(self._open_before)
        # Kept, because freeing it in each child would copy every page that it is on.
        swapper = self._swapper = Swapper(self.files, self._compiler.marked)
        gc.freeze()
        names = [name for name, _ in tests]
        cleans_up = bool(self.databases and self.databases.copied)
        greeting = {"names": names, "obstacle": obstacle, "cleans_up": cleans_up}
        self._channels[0].send(greeting | self._result)
        if obstacle:
            # Nothing will be forked from here, and what it holds may be in the way.
            self._leave()

        def prepare(request: Message) -> Message | None:
            edit = self._learn(request)
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    swaps = swapper.swaps(edit) if edit else []
            except (SyntaxError, ValueError) as error:
                return {"ending": "invalid", "name": str(error)}
            self._swaps = swaps or []
            if request["is_guess"]:
                request["swaps"] = [(id(function), code) for function, code in self._swaps]
            return {"ending": "needs_import"} if swaps is None else None

        return self._serve(self._channels[0], prepare)

    def after_tests(
        self, tests: list[tuple[str, str | None]], ran: int, function: Callable[[int], object]
    ) -> None:
        assert self.trial
        self._result = {"ran": ran}
        if self._recorder:
            self._result["record"] = self._recorder.result(self._compiler.marked)
            self._result["record"] |= {
                "tests": tests,
                "import_needs": self._import_needs,
                "watchers": self._recorder.watchers(map(function, range(len(tests)))),
                "end_matters": self.end_matters,
            }
        # A program drops its test database at its end, and may run another suite.
        if self.is_bare or (self.config["program"] and not self._swapper):
            self.trial.begin("the end of the session")
        else:
            self.trial.finish(status=0, **self._result)

    def after_framework(self, status: int) -> None:
        sys.stdout.flush()
        sys.stderr.flush()
        if self.trial:
            if status and not (self.trial.has_failed or self._is_excused or self._explains):
                self.trial.report(
                    kind="failure", name=self.step_name, position=None, repeated=not self._result
                )
            self.trial.finish(status=0 if self._is_excused else status, **self._result)
        os._exit(status)
