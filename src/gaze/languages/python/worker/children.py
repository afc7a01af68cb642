"""Keeps the edit in force for a Python that a test starts with an environment of its own."""

import functools
import os
import subprocess
import sys
from collections.abc import Callable
from typing import Any

from .startup import COPY, ORIGIN, TRACE


class Inheritance:
    def __init__(self, note_process: Callable[[], None]) -> None:
        self.variables = {name: os.environ[name] for name in (ORIGIN, COPY)}
        self._path = os.environ["PYTHONPATH"]
        start = subprocess.Popen.__init__

        @functools.wraps(start)
        def start_with_copy(popen: Any, *args: Any, **options: Any) -> None:
            note_process()
            if _starts_python(args[0] if args else options.get("args")):
                options["env"] = self._completed(options.get("env"))
            start(popen, *args, **options)

        subprocess.Popen.__init__ = start_with_copy  # type: ignore[method-assign,assignment]

    def trace_to(self, path: str) -> None:
        os.environ[TRACE] = self.variables[TRACE] = path

    def _completed(self, given: Any) -> dict[str, str]:
        pairs = (os.environ if given is None else given).items()
        env = {os.fsdecode(name): os.fsdecode(text) for name, text in pairs}
        theirs = env.get("PYTHONPATH", "")
        if self._path not in theirs:
            env["PYTHONPATH"] = os.pathsep.join(filter(None, (theirs, self._path)))
        return self.variables | env


def _starts_python(command: object) -> bool:
    if isinstance(command, list | tuple) and command:
        program = os.fsdecode(command[0])
        # A console script lies beside the interpreter.
        is_script = os.path.dirname(program) == os.path.dirname(sys.executable) != "/usr/bin"
        return is_script or os.path.basename(program).startswith("python")
    return isinstance(command, str) and sys.executable in command
