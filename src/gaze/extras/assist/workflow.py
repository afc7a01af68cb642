"""A GitHub Actions workflow that puts `gaze report` in each job's summary."""

import json
from importlib.metadata import distribution
from pathlib import Path

import yaml

from gaze import __version__
from gaze.extras.assist.agent_files import AgentFile

VARIABLE = "GAZE_REQUIREMENT"
# The name that Gaze for Go gives its own, so that --force replaces that one.
_PATH = ".github/workflows/gaze-ai-report.yml"
_DISTRIBUTION = "gaze-contracts"
_HEAD = """\
# Written by gaze init --ci, and yours to edit. The job fails only on a gate that you set, in
# .gaze.yaml or with a flag such as --min-contract-coverage 80.
"""


def own_requirement() -> str | None:
    """How to install this very Gaze elsewhere. None if it came from a folder or a file."""
    recorded = distribution(_DISTRIBUTION).read_text("direct_url.json")
    if recorded is None:
        return f"{_DISTRIBUTION}=={__version__}"
    origin = json.loads(recorded)
    if "vcs_info" not in origin or origin["url"].startswith("file:"):
        return None
    return f"{origin['vcs_info']['vcs']}+{origin['url']}@{origin['vcs_info']['commit_id']}"


def workflow_file(top: Path, root: Path, requirement: str | None) -> AgentFile:
    """For the project at `root` of the repository at `top`."""
    folder = root.relative_to(top)
    steps: list[object] = [
        {"uses": "actions/checkout@v5"},
        {"uses": "actions/setup-python@v6", "with": {"python-version": "3.13"}},
    ]
    go_file = next((name for name in ("go.work", "go.mod") if (root / name).is_file()), None)
    if go_file:
        version = {"go-version-file": (folder / go_file).as_posix()}
        steps.append({"uses": "actions/setup-go@v6", "with": version})
    if (needs := _python_needs(root)) or not go_file:
        install = " ".join(["pip install pytest", *needs])
        steps.append({"name": "Install what the tests need", "run": install})
    steps += [
        {
            "name": "Install Gaze",
            "run": f'pip install "${{{VARIABLE}:?set this variable of the repository}}"',
            "env": {VARIABLE: requirement or f"${{{{ vars.{VARIABLE} }}}}"},
        },
        {"run": "gaze report --prove"},
    ]
    place = {"defaults": {"run": {"working-directory": folder.as_posix()}}} if folder.name else {}
    workflow = {
        "name": "Gaze",
        "on": ["pull_request", "workflow_dispatch"],
        "permissions": {"contents": "read"},
        "jobs": {"gaze": {"runs-on": "ubuntu-latest", **place, "steps": steps}},
    }
    return AgentFile((_PATH,), _HEAD + yaml.safe_dump(workflow, sort_keys=False, width=1000), True)


def _python_needs(root: Path) -> list[str]:
    lists = ("requirements.txt", "requirements-dev.txt", "requirements-test.txt")
    needs = [f"-r {name}" for name in lists if (root / name).is_file()]
    settings = root / "pyproject.toml"
    is_package = settings.is_file() and b"[build-system]" in settings.read_bytes()
    return [*needs, "-e ."] if is_package or (root / "setup.py").is_file() else needs
