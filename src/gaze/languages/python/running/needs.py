"""Works out from a clean run what each test depends on."""

import os
import re

from gaze.engine.inputs import UNSEEN, VOLATILE_VARIABLES, Inputs
from gaze.engine.outline import REST
from gaze.engine.pool import WorkerPool
from gaze.engine.suite import Needs
from gaze.languages.python.bodies import file_mark
from gaze.languages.python.running.clean_run import CleanRun
from gaze.languages.python.running.client import Setup
from gaze.model.outcome import Need
from gaze.project.digests import digest

# Python and the C library read these where no hook sees it.
DECISIVE_VARIABLES = (
    *("PYTHONPATH", "PYTHONWARNINGS", "PYTHONOPTIMIZE", "PYTHONDEVMODE", "PYTHONUTF8"),
    *("PYTEST_ADDOPTS", "PYTEST_PLUGINS", "PYTEST_DISABLE_PLUGIN_AUTOLOAD"),
    *("LANG", "LC_ALL", "LC_CTYPE", "TZ", "LD_LIBRARY_PATH", "LD_PRELOAD"),
)
# pytest looks for these without opening them.
_SETTINGS_FILES = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml")
_SHARED_SETTINGS_FILES = ("tox.ini", "setup.cfg", "pyproject.toml")
_IMPORT = re.compile(rb"^.*(?:import|pytest_plugins).*$", re.MULTILINE)


def settings_digest(pool: WorkerPool, setup: Setup) -> str:
    python = os.path.relpath(setup.python, pool.checkout)
    is_inside = not python.startswith("..")
    return digest(
        pool.circumstances(),
        python if is_inside else setup.python,
        setup.python.resolve(),
        setup.program,
    )


def needs_of(pool: WorkerPool, setup: Setup, inputs: Inputs, run: CleanRun) -> Needs:
    tests, outlines = run.forward.tests, inputs.outlines
    shared = {*run.shared, *_SETTINGS_FILES, *_SHARED_SETTINGS_FILES}
    shared.update(f"${name}" for name in (*DECISIVE_VARIABLES, *VOLATILE_VARIABLES))
    loaded = [file for file in outlines if file in run.shared]
    for file in set(loaded).difference(run.forward.marked):
        shared.update(mark for mark in outlines[file].units if mark != REST)
    own = {test: set(needs) for test, needs in run.forward_needs.items()}
    for test, needs in run.backward_needs.items():
        if test in own and test not in run.order_dependent:
            # What only the first of several tests runs, such as a shared fixture, serves them all.
            shared.update(need for need in own[test] ^ needs if _is_lasting(need))
        own.get(test, set()).update(needs)
    helpers = [file for file in loaded if file in set(setup.layout.tests)]
    shared.update(map(file_mark, _imported(pool, helpers)))
    for test in own:
        own[test].add(file_mark(tests[test][1] or ""))
    for test in own.keys() & {*run.forward.spawning, *run.forward.untraced}:
        own[test] |= UNSEEN
    for test in own.keys() & {*run.order_dependent, *run.forward.watchers}:
        own[test].update(*(own[other] for other in own if tests[other][1] == tests[test][1]))
    # A new conftest changes the tests, though nothing that they depended on has changed.
    scripts = [(f, outlines[f].units[REST].digest) for f in helpers if REST in outlines[f].units]
    return Needs(
        digest(settings_digest(pool, setup), sorted(scripts)),
        frozenset(shared),
        {tests[test][0]: frozenset(needs) for test, needs in own.items()},
    )


def _is_lasting(need: Need) -> bool:
    """Python itself asks for variables and files on first use, which leaves nothing of note."""
    return isinstance(need, int) or need in UNSEEN or need.startswith(("$", "="))


def _imported(pool: WorkerPool, files: list[str]) -> list[str]:
    """Those that another of them may import."""
    lines = (_IMPORT.findall((pool.project.root / file).read_bytes()) for file in files)
    words = set(re.findall(r"\w+", b" ".join(b" ".join(each) for each in lines).decode("latin-1")))
    return [file for file in files if file.rpartition("/")[2].removesuffix(".py") in words]
