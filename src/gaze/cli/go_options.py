"""Options that scripts written for Gaze for Go pass. docs/moving.md lists the refused ones."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from gaze.cli.options import option_group

if TYPE_CHECKING:
    from gaze.model.project import Project

_NO_MAPPER = "--prove settles by running the tests what a model would guess"
NOT_OFFERED = {
    "--analyzer": "Python and Go are analysed with no external analyzer, so remove it",
    "--language": "Python and Go are found unaided; paths.languages in the settings chooses one",
    "--ai-mapper": _NO_MAPPER,
    "--ai-mapper-model": _NO_MAPPER,
    "--baseline-root": "write the baseline anew with --update-baseline",
    "--sections": "the report is always whole; gaze crap and gaze quality print a part",
    "--gaze-version": "the workflow installs the Gaze that wrote it; edit it to change that",
}


def not_offered(*flags: str) -> Callable[[Any], Any]:
    """Refuses each by name and with a remedy, in place of click's "No such option"."""

    def refuse(ctx: click.Context, param: click.Parameter, value: object) -> None:
        if value is not None:
            flag = param.opts[0]
            raise click.UsageError(
                f"{flag} of Gaze for Go is not offered: {NOT_OFFERED[flag]}.", ctx
            )

    return option_group(
        *(click.option(flag, hidden=True, expose_value=False, callback=refuse) for flag in flags)
    )


test_short_option = option_group(
    click.option("--test-short", is_flag=True, help="Pass -short to go test.")
)


def with_short_tests(project: "Project", coverprofile: str | None) -> "Project":
    from gaze.project.flags import with_flags

    if coverprofile:
        raise click.UsageError(
            "--test-short runs the tests and --coverprofile does not; remove one."
        )
    if not any(file.endswith("_test.go") for file in project.files):
        raise click.UsageError(
            "--test-short is for Go tests, and this project has none; remove it."
        )
    return with_flags(project, {"run.test_args": [*project.settings.run.test_args, "-short"]})
