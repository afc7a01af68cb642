"""Stores the clean run, so that a run with nothing changed starts no tests at all."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct

from gaze.engine.fingerprints import digest, file_digest
from gaze.engine.pool import WorkerPool
from gaze.engine.suite import Profile
from gaze.languages.python.running.clean_run import CleanRun
from gaze.languages.python.running.client import Setup
from gaze.languages.python.running.messages import Record
from gaze.project.state import write_atomically

_FILE = "python-clean-run.msgpack"
# The shell changes these between any two commands.
_VOLATILE = frozenset({"_", "OLDPWD", "PWD", "SHLVL", "PYTEST_CURRENT_TEST", "PYTHONHASHSEED"})
_ALWAYS_READ = ("PYTHONPATH", "PYTHONWARNINGS", "PYTHONOPTIMIZE", "PYTHONDEVMODE", "PYTHONUTF8")
_ALSO_READ = ("PYTEST_ADDOPTS", "PYTEST_PLUGINS", "PYTEST_DISABLE_PLUGIN_AUTOLOAD")
_READ_BY_LIBC = ("LANG", "LC_ALL", "LC_CTYPE", "TZ")


class _Stored(Struct):
    files: str
    circumstances: str
    run: CleanRun


def circumstances(pool: WorkerPool, setup: Setup, record: Record) -> str:
    """A digest of what the tests depend on outside the project's files."""
    variables = [name[1:] for name in record.inputs if name.startswith("$")]
    return surroundings(pool, setup, variables, record.libraries, record.search_path)


def surroundings(
    pool: WorkerPool,
    setup: Setup,
    variables: Iterable[str],
    libraries: Iterable[str],
    path: Iterable[str],
) -> str:
    names = {*variables, *_ALWAYS_READ, *_ALSO_READ, *_READ_BY_LIBC} - _VOLATILE
    return digest(
        pool.circumstances(),
        setup.layout.sources,
        file_digest(str(setup.python)),
        os.path.realpath(setup.python),
        [(name, os.environ.get(name)) for name in sorted(names)],
        [file_digest(library) for library in libraries],
        [_installed(folder) for folder in path],
    )


def profile(
    setup: Setup, tests: list[str], variables: list[str], libraries: list[str], seconds: float
) -> Profile:
    from gaze.languages.python.running.traits import interpreter_traits

    decisive = {*_ALWAYS_READ, *_ALSO_READ, *_READ_BY_LIBC} - {"PYTHONPATH"}
    traits = {f"${name}": os.environ[name] for name in decisive if name in os.environ}
    traits |= interpreter_traits(setup.python, libraries)
    return Profile(traits, tests, sorted({*variables} - _VOLATILE - decisive), seconds)


def _installed(folder: str) -> list[str]:
    return sorted(each.name for each in Path(folder).glob("*.*-info"))


def recall(pool: WorkerPool, setup: Setup) -> CleanRun | None:
    path = pool.cache_file(_FILE)
    if path:
        with contextlib.suppress(FileNotFoundError, ValueError):
            stored = msgspec.msgpack.decode(path.read_bytes(), type=_Stored)
            if (stored.files, stored.circumstances) == _situation(pool, setup, stored.run):
                return stored.run
    return None


def remember(pool: WorkerPool, setup: Setup, run: CleanRun) -> None:
    path = pool.cache_file(_FILE)
    # A test that was left out for failing may have failed by chance.
    if path and not run.request.skip:
        write_atomically(path, msgspec.msgpack.encode(_Stored(*_situation(pool, setup, run), run)))


def _situation(pool: WorkerPool, setup: Setup, run: CleanRun) -> tuple[str, str]:
    files = digest(sorted(pool.digests.items()), str(setup.python))
    return files, circumstances(pool, setup, run.forward)
