"""The options that the `gooze` commands share. Each overrides a key of gooze.yaml."""

import click

from gaze.cli.options import Number, option_group, setting, write_option
from gaze.report.formats import FORMATS

global_options = option_group(
    setting(
        "output",
        "-o",
        "--output",
        metavar="FOLDER",
        help="Where the reports are kept. Default: .gooze-reports.",
    ),
    setting("no_cache", "--no-cache", is_flag=True, help="Neither reuse nor store verdicts."),
    setting(
        "paths.exclude",
        "-x",
        "--exclude",
        metavar="REGEX",
        multiple=True,
        help="Do not mutate files whose path matches. Repeatable.",
    ),
    setting("log.verbose", "-v", "--verbose", is_flag=True, help="Show and log every mutant."),
    setting("log.filename", "--log-output", metavar="FILE", help="The log. Default: .gooze.log."),
)

_thresholds = option_group(
    *(
        setting(
            f"threshold.{key}",
            f"--threshold-{key.replace('_', '-')}",
            metavar=metavar,
            type=kind,
            help=f"Fail if {failure}. 0 turns the gate off.",
        )
        for key, metavar, kind, failure in (
            ("total", "PERCENT", Number(0, 100), "the mutation score is lower"),
            ("file", "PERCENT", Number(0, 100), "the score of any file is lower"),
            (
                "max_survivors",
                "N",
                click.IntRange(min=0),
                "more mutants survive or are not covered",
            ),
        )
    )
)

# Every command that applies the gates also prints the report.
gate_options = option_group(
    _thresholds,
    setting(
        "report.format",
        "--format",
        type=click.Choice(FORMATS),
        help="The form of the report. Default: text.",
    ),
    write_option,
)
