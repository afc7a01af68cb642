"""Whether a worker would judge edits as the client's machine does."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from gaze.engine.pool import WorkerPool
from gaze.engine.suite import Suite
from gaze.languages.detection import source_files
from gaze.project.digests import digest, file_digest

_MOST_NAMED = 5
_WORD = re.compile(rb"[\"'`](\w+)[\"'`]")
# These tell machines and terminals apart, and where they matter the clean run differs.
_OF_THE_MACHINE = re.compile(
    r"(PYTHON)?PATH|HOME|HOSTNAME|USER|LOGNAME|SHELL|(COLOR)?TERM|COLUMNS|LINES|TMP(DIR)?|TEMP"
    r"|VIRTUAL_ENV|(_?GAZE|CONDA|DASK|SSH|XDG)_\w+"
)


class Environment(Struct):
    traits: dict[str, str]
    variables: dict[str, str]
    """Digests, because a value may be a secret."""
    tests: Counter[str]
    lines: dict[str, frozenset[int]]
    """Those that the clean run executed. Empty for a file that this run does not measure."""
    seconds: float


def environment_of(pool: WorkerPool, suite: Suite) -> Environment:
    profile, project = suite.profile(), pool.project
    traits = {"confinement": "on" if pool.confined else "off", **profile.traits}
    for path, entry in pool.contents.entries.items():
        is_outside = entry.link.startswith("/") and path != ".git"
        if is_outside and (content := file_digest(entry.link)):
            traits[f"the digest of {path}, which is linked and not sent,"] = content[:8]
    lines = {
        file: ran if project.is_target(file) and not project.is_excluded(file) else frozenset()
        for file, ran in suite.executed_lines().items()
        if ran and file in pool.contents.entries
    }
    variables = _variables(pool, profile.variables)
    return Environment(traits, variables, Counter(profile.tests), lines, profile.seconds)


def _variables(pool: WorkerPool, read: Iterable[str]) -> dict[str, str]:
    """Only those that the project's code names: to copy the environment is to read them all."""
    files = source_files(file for file in pool.project.files if file in pool.contents.entries)
    paths = [path for file in files if (path := Path(pool.contents.content(file))).is_file()]
    named = {word.decode() for path in paths for word in _WORD.findall(path.read_bytes())}
    return {
        name: digest(os.environ[name])
        for name in named.intersection(read, os.environ)
        if not _OF_THE_MACHINE.fullmatch(name)
    }


def differences(here: Environment, there: Environment) -> str:
    """In words; empty if there are none. Causes come before their effects on the clean run."""
    found = [*_in_environment(here, there), *_in_clean_run(here, there)]
    more = f"; and {len(found) - _MOST_NAMED} more" if len(found) > _MOST_NAMED else ""
    return "; ".join(found[:_MOST_NAMED]) + more


def _in_environment(here: Environment, there: Environment) -> Iterator[str]:
    for name in sorted(here.traits.keys() | there.traits.keys()):
        ours, theirs = (side.traits.get(name) or "absent" for side in (here, there))
        if ours != theirs:
            yield f"{name} is {theirs} there and {ours} here"
    for name in sorted(here.variables.keys() | there.variables.keys()):
        if here.variables.get(name) != there.variables.get(name):
            yield f"${name}, which the tests read, is not the same there"


def _in_clean_run(here: Environment, there: Environment) -> Iterator[str]:
    for side, one, other in (("here", here, there), ("there", there, here)):
        yield from (f"{test} runs only {side}" for test in sorted(one.tests - other.tests))
        for file, ran in sorted(one.lines.items()):
            if file not in other.lines:
                yield f"the tests run {file} from the scratch copy only {side}"
            elif extra := ran - other.lines[file]:
                yield f"the tests run {file}:{min(extra)} only {side}"
