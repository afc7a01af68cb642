"""Says why a suite fails with no edit made, and whether that is Gaze's own doing."""

from collections.abc import Collection
from pathlib import Path
from textwrap import indent

from gaze.engine.pool import Worker
from gaze.languages.python.running.client import NotDrivenError, Setup
from gaze.languages.python.running.messages import Failed, Reply
from gaze.model.errors import GazeError

_MOST_NAMED, _MOST_SHOWN = 5, 2
_NO_TESTS_COLLECTED = 5
NO_TESTS = "found no tests to run; write one, or check the filters and the arguments after --"


class NoPytestError(GazeError):
    pass


def passes_in_place(worker: Worker, setup: Setup, failed: Reply) -> bool:
    """Run the user's own command in their checkout, where it is kept from writing."""
    workspace = worker.workspace
    workspace.restore(workspace.pristine)
    scratch = str(workspace.temporary)
    variables = worker.environment() | {
        "HOME": str(Path.home()),
        "PWD": str(worker.pool.project.root),
        "PYTHONDONTWRITEBYTECODE": "1",
        "COVERAGE_FILE": f"{scratch}/coverage",
    }
    program = setup.program or ("-m", "pytest", "-rfE", "--tb=no", "-o", f"cache_dir={scratch}")
    sandbox = worker.sandbox(watched=False)
    argv = [str(setup.python), *program, *setup.arguments]
    status, _ = sandbox.run(argv, worker.pool.project.root, variables, 60 + 5 * failed.seconds)
    output = sandbox.log.read_text(errors="replace")
    sandbox.close()
    # It may fail for another reason: a limit on coverage, or a report that it cannot write.
    is_named = any(each.name in output for each in failed.failures)
    has_run = not setup.program and " passed" in output and bool(failed.failures)
    return status == 0 or (status is not None and has_run and not is_named)


def our_fault(reply: Reply, output: str) -> GazeError:
    shown = _described(reply.failures) if reply.failures else [output]
    return GazeError(
        "\n".join(
            [
                "the tests pass in the project's folder but fail under Gaze, so the fault is ours:",
                *shown,
                "What still differs: they run in a copy of the project at another path, with a "
                "TMPDIR of their own and more on PYTHONPATH, and their system calls are watched. "
                "Leave them out with --skip-failing.",
            ]
        )
    )


def explain(reply: Reply, output: str, setup: Setup) -> GazeError:
    if reply.failures:
        return GazeError(_failing_tests(reply.failures))
    if setup.program:
        return NotDrivenError("it runs no unittest suite in its own process")
    if reply.status == _NO_TESTS_COLLECTED:
        return GazeError(f"pytest {NO_TESTS}")
    if "No module named 'pytest'" in output:
        return NoPytestError(
            "the project's interpreter has no pytest; install it there, or name the right "
            "interpreter with --python"
        )
    ended = "hung" if reply.hung else f"ended with status {reply.status}"
    return GazeError(
        f"with no edit made, pytest {ended} during {reply.name}. Make `python -m pytest` pass, "
        f"or name the right interpreter with --python. It printed:\n{output}"
    )


def listed(names: Collection[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(sorted(names)[:_MOST_NAMED]) + more


def _described(failures: list[Failed]) -> list[str]:
    lines = []
    for number, failure in enumerate(failures[:_MOST_NAMED]):
        lines.append(f"  {failure.name}: {failure.message}".rstrip(": "))
        lines += [indent(failure.output, "      ")] * (
            bool(failure.output) and number < _MOST_SHOWN
        )
    return lines + [f"  and {len(failures) - _MOST_NAMED} more"] * (len(failures) > _MOST_NAMED)


def _failing_tests(failures: list[Failed]) -> str:
    if denied := {failure.denied for failure in failures if failure.denied}:
        remedy = (
            f"They were denied a write to {listed(denied)}. Tests may write only in their scratch "
            "copy, HOME and TMPDIR; allow more with --allow-write or the setting run.allow_write."
        )
    elif any(failure.exhausted for failure in failures):
        remedy = "They ran out of memory; raise the setting run.memory_limit_mb."
    elif any("ModuleNotFoundError" in failure.message for failure in failures):
        remedy = "Install what they import, or name the right interpreter with --python."
    else:
        remedy = "Mend them, or leave them out with --skip-failing."
    return "\n".join(["these tests fail with no edit made:", *_described(failures), remedy])
