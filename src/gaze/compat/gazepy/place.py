"""What `gazepy` looks at in a project: its language, PATH, `--tests` and the baseline."""

from pathlib import Path

from gaze.compat.gazepy.shapes.effects import Origin
from gaze.measure.baseline import DEFAULT_FILE
from gaze.model.errors import GazeError
from gaze.model.project import Project

ONLY_PYTHON: dict[str, object] = {"paths.languages": ["python"]}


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


def baseline_setting(project: Project) -> dict[str, object]:
    """gaze-py looks under PATH. To overlook a baseline left there would turn its gate off."""
    under_path = origin_of(project).folder / DEFAULT_FILE
    if project.settings.baseline.file or (project.root / DEFAULT_FILE).exists():
        return {}
    return {"baseline.file": str(under_path)} if under_path.exists() else {}
