"""Where PATH and `--tests` lie in the project."""

from pathlib import Path

from gaze.model.errors import GazeError
from gaze.model.project import Project
from gaze.output.compat.gazepy.effects import Origin


def origin_of(project: Project) -> Origin:
    """gaze-py names files from PATH, or from its folder if it is a file."""
    path = project.root.joinpath(*project.targets[:1])
    return Origin(project.root, path if path.is_dir() else path.parent)


def tests_setting(project: Project, tests: str | None) -> dict[str, object]:
    """`--tests` as one more argument for pytest, which runs at the root of a copy."""
    if tests is None:
        return {}
    path = Path(tests).resolve()
    if not tests or not path.exists():
        raise GazeError(f"--tests names {tests!r}, which does not exist; name a file or folder")
    if not path.is_relative_to(project.root):
        raise GazeError(f"--tests names {tests}, which is outside the project at {project.root}")
    relative = path.relative_to(project.root).as_posix()
    argument = f"./{relative}" if relative.startswith(("-", "@")) else relative
    return {"run.test_args": [*project.settings.run.test_args, argument]}
