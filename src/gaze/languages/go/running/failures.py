"""Says why the tests fail, or do not build, with no edit made."""

import re
from collections.abc import Sequence

from gaze.languages.go.running import seeds
from gaze.languages.go.running.launcher import Launcher, Run
from gaze.languages.go.running.packages import WHOLE, TestedPackage
from gaze.model.errors import GazeError
from gaze.model.outcome import Ending, Trial

_MOST_SHOWN_CHARACTERS = 3000
_MOST_SHOWN_TESTS = 5


def shortened(output: str, most: int = _MOST_SHOWN_CHARACTERS) -> str:
    """Its first and last lines."""
    if len(output := output.strip("\n")) <= most:
        return output
    head, tail = output[: most // 2], output[-most // 2 :]
    return "\n".join([head.rpartition("\n")[0] or head, "...", tail.partition("\n")[2] or tail])


def not_building(error: Exception, other_remedy: str = "") -> GazeError:
    return GazeError(
        "the Go code or its tests do not build with no edit made; make `go test ./...` "
        f"pass{other_remedy}. Go said:\n{shortened(str(error))}"
    )


def not_compiling_trial(step: str, complaint: object) -> Trial:
    lines = str(complaint).strip()
    found = re.search(r"\.go:\d+(?::\d+)?: (.*)", lines)
    message = seeds.without_source(found[1] if found else lines.rpartition("\n")[2])
    return Trial(step, Ending.INVALID, reason=f"it does not compile: {message}")


def explain_failure(
    launcher: Launcher, package: TestedPackage, run: Run, tests: Sequence[str]
) -> GazeError:
    transcript, names = run.transcript, ", ".join(map(package.name_of, tests))
    shown = tests[:_MOST_SHOWN_TESTS]
    texts = dict.fromkeys(transcript.printed_by(test) for test in shown)
    printed = "\n".join(shortened(text, _MOST_SHOWN_CHARACTERS // len(texts)) for text in texts)
    if transcript.hung:
        problem = f"these tests hang with no edit made, and were stopped after {run.seconds:.0f} s"
        remedy = "Mend them, leave them out with `-- -skip NAME`, or set a limit with `-- -timeout`"
    elif transcript.denied:
        problem = "these tests fail with no edit made, as they may write only in their scratch copy"
        remedy = f"For {transcript.denied}, use --allow-write or run.allow_write"
    elif launcher.passes_in_place(package):
        problem = "these tests pass in the project's folder, and fail in Gaze's copy of it"
        remedy = (
            "The copy has another path, an empty HOME and its own TMPDIR, and lacks whatever is in "
            "paths.not_copied. Have the tests find their files from the working directory or "
            "from a variable, or leave them out with --skip-failing"
        )
    elif WHOLE in tests:
        problem = "a package fails outside its tests with no edit made"
        remedy = "Mend it, or name the other packages after --"
    else:
        problem = "these tests fail with no edit made"
        remedy = "Mend them, or leave them out with --skip-failing or `-- -skip NAME`"
    return GazeError(f"{problem}: {names}. {remedy}. They printed:\n{printed}")
