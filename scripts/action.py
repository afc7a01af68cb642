"""The steps of action.yml. Its inputs come in variables, so that no shell reads them."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gaze.report.ci.markup import code_block
from gaze.report.ci.summary import append_step_summary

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


def fix() -> int:
    """Adds to the summary. It is advice, so it never fails the job."""
    patch, report = FOLDER / "fixes.patch", FOLDER / _REPORTS["json"]
    patch.touch()
    functions = list(_with_gaps(json.loads(report.read_bytes()))) if report.exists() else []
    if not functions:
        return 0
    arguments = _that_fix_takes(words("ARGUMENTS"))
    finished = gaze("fix", *functions, *arguments, stdout=subprocess.PIPE)
    if finished.returncode:
        print("::warning title=Gaze::No fixes were proved; this step's log says why.")
    elif finished.stdout:
        patch.write_bytes(finished.stdout)
        diff = code_block(finished.stdout.decode(errors="replace"), "diff")
        advice = "Each assertion passes, and fails when its effect is broken. Read it: it pins what"
        advice += " the code does now. Apply the diff with `patch -p1`, or run `gaze fix --apply`."
        for note in append_step_summary(f"### Proved fixes\n\n{advice}\n\n{diff}"):
            print(note.message)
    return 0


def _with_gaps(report: dict[str, Any]) -> Iterator[str]:
    """The functions whose gaps count for the change. A test that it touches may run many more."""
    gaps = {each["id"] for each in (report["change"] or {}).get("effects", ()) if each["now"] < 100}
    for function in report["functions"]:
        if any(effect["id"] in gaps for effect in function["effects"]):
            yield f"--function={function['file']}:{function['name']}"


def _that_fix_takes(arguments: list[str]) -> list[str]:
    """Without the gates, and whatever else only gaze check has."""
    from gaze.cli.check import command as checking
    from gaze.cli.fix import command as fixing

    shared = {flag for option in fixing.params for flag in option.opts}
    has_value = {
        flag: not getattr(option, "is_flag", False)
        for option in checking.params
        for flag in option.opts
        if flag.startswith("-") and (flag not in shared or flag == "--format")
    }
    kept, remaining = [], iter(arguments)
    for word in remaining:
        flag, equals, _ = word.partition("=")
        if word == "--":
            kept += [word, *remaining]
        elif flag not in has_value:
            kept.append(word)
        elif has_value[flag] and not equals:
            next(remaining, None)
    return kept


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
    sys.exit({"check": check, "fix": fix}[sys.argv[1]]())
