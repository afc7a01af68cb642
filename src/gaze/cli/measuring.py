"""From a command line to a measurement. Commands import it late, so that help comes at once."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import click
from msgspec import structs

from gaze.cli.destinations import destinations, own_output
from gaze.cli.options import given_settings
from gaze.measure import measure
from gaze.measure.measurement import Interrupted, Measurement
from gaze.model.errors import Diagnostic
from gaze.model.plan import Plan
from gaze.model.project import Project
from gaze.project.discovery import open_project
from gaze.project.flags import with_flags


def project_of(
    paths: Sequence[str], config: str | None = None, extra: Mapping[str, object] | None = None
) -> Project:
    """With the settings that the running command's flags gave, over any `extra` ones."""
    project = open_project(paths, Path(config) if config else None)
    project = with_flags(project, {**(extra or {}), **given_settings(click.get_current_context())})
    return with_flags(project, own_output(project)) if destinations() else project


def measure_with_progress(project: Project, plan: Plan) -> Measurement:
    if not plan.runs_tests:
        return measure(project, plan)
    from gaze.report.progress import terminal_progress

    with terminal_progress() as progress:
        return measure(project, plan, progress)


def measure_or_show_part(project: Project, plan: Plan, show: Callable[[Any], None]) -> Measurement:
    """On Ctrl-C, what is proved so far is shown before the run ends."""
    try:
        return measure_with_progress(project, plan)
    except Interrupted as stop:
        show(stop.so_far.report)
        raise


def zero_turns_off(project: Project) -> Project:
    """Scripts for Gaze for Go and gaze-py give a flag 0 for no limit. A setting's 0 is strict."""
    gates = project.settings.gates
    flagged = (key.removeprefix("gates.") for key in project.overridden if key.startswith("gates."))
    names = [name for name in flagged if getattr(gates, name) == 0]
    notes = [
        Diagnostic(
            "gate-off",
            f"a limit of 0 turns --{name.replace('_', '-')} off here; "
            f"gaze check applies it, and so does gates.{name} in the settings",
        )
        for name in names
    ]
    gates = structs.replace(gates, **dict.fromkeys(names))
    return structs.replace(
        project,
        settings=structs.replace(project.settings, gates=gates),
        diagnostics=(*project.diagnostics, *notes),
    )
