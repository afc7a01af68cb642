"""Settings that are given for one run alone."""

from collections.abc import Mapping

from msgspec import structs

from gaze.model.project import Project
from gaze.project.settings import override


def with_flags(project: Project, flags: Mapping[str, object]) -> Project:
    """`flags` are by dotted key, such as `{"run.jobs": 2}`. None stands for one not given."""
    given = {key for key, value in flags.items() if value is not None}
    return structs.replace(
        project, settings=override(project.settings, flags), overridden=project.overridden | given
    )
