"""The steps of action.yml. Its inputs come in variables, so that no shell reads them."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

FOLDER = Path(os.environ["FOLDER"])
BASE = os.environ["BASE"]
_REPORTS = {"json": "report.json", "sarif": "report.sarif", "markdown": "report.md"}


def check() -> int:
    options = ["--format=github", *(f"--write={k}={FOLDER / name}" for k, name in _REPORTS.items())]
    if BASE:
        options.append(f"--against={BASE}")
        if minimum := os.environ["MINIMUM"]:
            options.append(f"--min-change-coverage={minimum}")
    return gaze("check", *options, *words("ARGUMENTS")).returncode


def gaze(*arguments: str, stdout: int | None = None) -> "subprocess.CompletedProcess[bytes]":
    command = [str(FOLDER / "venv/bin/gaze"), *arguments]
    return subprocess.run(command, env=_with_the_jobs_python(), stdout=stdout, check=False)


def words(variable: str) -> list[str]:
    try:
        return shlex.split(os.environ[variable])
    except ValueError as error:
        sys.exit(f"::error title=Gaze::Cannot read the arguments: {error}. Mend their quotes.")


def _with_the_jobs_python() -> dict[str, str]:
    """Gaze would fall back on its own interpreter, which has none of the project's packages."""
    variables = dict(os.environ)
    python = shutil.which("python") or shutil.which("python3")
    is_chosen = variables.get("VIRTUAL_ENV") or variables.get("CONDA_PREFIX")
    if python and not (is_chosen or Path(".venv").is_dir()):
        prefix = subprocess.check_output([python, "-I", "-c", "import sys; print(sys.prefix)"])
        variables["VIRTUAL_ENV"] = os.fsdecode(prefix).strip()
    return variables


if __name__ == "__main__":
    sys.exit({"check": check}[sys.argv[1]]())
