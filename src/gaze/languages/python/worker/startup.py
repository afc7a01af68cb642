"""Makes every Python process of a test run import the scratch copy, not the user's checkout."""

import builtins
import os
import sys

# Set by Gaze for the whole run.
ORIGIN, COPY = "_GAZE_ORIGIN", "_GAZE_COPY"
# Set during a traced run: the file to which other processes append the lines that they run.
TRACE = "_GAZE_TRACE"
# Set under a test command: the folder through which its failures are reported.
OBSERVE = "_GAZE_OBSERVE"
# Set while new assertions are tried: the seconds by which the clock is put forward.
LATER = "_GAZE_LATER"
# The built-in name of the memory in which functions leave their marks.
MARKS, MARK_SLOTS = "__gaze_entered__", 1 << 16


def prepare_process() -> None:
    # A marked function may be pickled and sent here.
    setattr(builtins, MARKS, bytearray(MARK_SLOTS))
    if ORIGIN in os.environ:
        _redirect_editable_installs(os.environ[ORIGIN], os.environ[COPY])
    if LATER in os.environ:
        from .clock import put_forward

        put_forward(float(os.environ[LATER]))
    if OBSERVE in os.environ:
        from .observer import observe

        observe()
    if TRACE in os.environ:
        from .tracing import trace_to_file

        trace_to_file(os.environ[TRACE], os.environ[COPY])
    _run_hidden_sitecustomize()


def _redirect_editable_installs(origin: str, copy: str) -> None:
    def moved(path: str) -> str:
        real = os.path.realpath(path) if path and "site-packages" not in path else ""
        is_inside = (real + "/").startswith(origin + "/") and not real.startswith(copy)
        is_interpreter = real.startswith(sys.base_prefix + "/lib")
        return copy + real[len(origin) :] if is_inside and not is_interpreter else path

    sys.path[:] = map(moved, sys.path)
    for name, module in sys.modules.items():
        # setuptools maps packages to folders in a generated module when a path would not do.
        if name.startswith("__editable__") and hasattr(module, "MAPPING"):
            module.MAPPING.update({key: moved(path) for key, path in module.MAPPING.items()})


def _run_hidden_sitecustomize() -> None:
    for folder in sys.path:
        theirs = os.path.join(folder, "sitecustomize.py")
        if os.path.exists(theirs) and not os.path.exists(os.path.join(folder, "_gaze_worker.py")):
            with open(theirs, "rb") as source:
                code = compile(source.read(), theirs, "exec")
            exec(code, {"__name__": "sitecustomize", "__file__": theirs})
            return
