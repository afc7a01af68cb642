"""What must be alike on two machines for Python's tests to give the same verdicts on both."""

import json
import os
import subprocess
from collections.abc import Iterable
from importlib.metadata import Distribution, distributions
from pathlib import Path

from gaze.engine.inputs import VOLATILE_VARIABLES
from gaze.engine.suite import Profile
from gaze.languages.python.running.needs import DECISIVE_VARIABLES
from gaze.project.digests import file_digest

_QUESTION = """
import json, platform, sys
words = platform.python_implementation(), platform.python_version(), sys.platform
print(json.dumps([" ".join([*words, platform.machine()]), sys.path]))
"""
# Whether an environment has these depends on the tool that made it.
_INSTALLERS = ("pip", "setuptools", "uv", "wheel")


def profile(
    python: Path, tests: list[str], variables: list[str], libraries: list[str], seconds: float
) -> Profile:
    decisive = {name for name in DECISIVE_VARIABLES if not name.endswith("PATH")}
    traits = {f"${name}": os.environ[name] for name in decisive if name in os.environ}
    traits |= _interpreter_traits(python, libraries)
    return Profile(traits, tests, sorted({*variables} - VOLATILE_VARIABLES - decisive), seconds)


def _interpreter_traits(python: Path, libraries: Iterable[str]) -> dict[str, str]:
    """`libraries` are the modules that the tests imported from outside the project."""
    answer = subprocess.run([python, "-c", _QUESTION], cwd="/", capture_output=True, check=True)
    version, path = json.loads(answer.stdout.splitlines()[-1])
    traits = {"Python": version}
    for package in distributions(path=[folder for folder in path if folder]):
        name = (package.metadata["Name"] or "").lower().replace("_", "-")
        if name and name not in _INSTALLERS and not _is_editable(package):
            traits.setdefault(f"the package {name}", package.version)
    # No version speaks for a module from an editable install or from PYTHONPATH.
    loose: dict[str, list[str]] = {}
    for library in libraries:
        if "-packages/" not in library and not library.endswith("/sitecustomize.py"):
            loose.setdefault(Path(library).name, []).append(file_digest(library) or "")
    for name, digests in loose.items():
        traits[f"the digest of the imported {name}"] = " ".join(sorted(d[:8] for d in digests))
    return traits


def _is_editable(package: Distribution) -> bool:
    origin = json.loads(package.read_text("direct_url.json") or "{}")
    return bool(origin.get("dir_info", {}).get("editable"))
