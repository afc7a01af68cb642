"""Options that commands share, and how they become settings."""

import math
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from gaze.cli.destinations import record_destinations
from gaze.report.formats import FORMATS

Callback = TypeVar("Callback", bound=Callable[..., Any])

_SETTINGS = "gaze.settings"
_PLAIN_FORMATS = ("text", "json")


class TestRunningCommand(click.Command):
    """A command that hands whatever follows `--` to the test runner."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if "--" in args:
            cut = args.index("--")
            args, test_args = args[:cut], args[cut + 1 :]
            if test_args:
                given_settings(ctx)["run.test_args"] = test_args
        return super().parse_args(ctx, args)

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- PYTEST_ARGS]"]


class Number(click.FloatRange):
    """A range that also refuses NaN, which is neither below nor above any bound."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value!r} is not a finite number.", param, ctx)
        return number


def given_settings(ctx: click.Context) -> dict[str, object]:
    """The settings that the command line gave, by dotted key."""
    settings: dict[str, object] = ctx.meta.setdefault(_SETTINGS, {})
    return settings


def setting(key: str, *flags: str, **attributes: Any) -> Callable[[Callback], Callback]:
    """An option that overrides a setting. When it is not given, the settings files decide."""

    def record(ctx: click.Context, param: click.Parameter, value: object) -> None:
        if ctx.get_parameter_source(param.name or "") is not click.core.ParameterSource.DEFAULT:
            given_settings(ctx)[key] = list(value) if isinstance(value, tuple) else value

    return click.option(*flags, callback=record, expose_value=False, **attributes)


def absolute_path(text: str) -> str:
    """Links stay unresolved: a virtual environment's interpreter is a link out of it."""
    if not text:
        raise ValueError("the path is empty.")
    return str(Path(text).absolute())


def _interpreter(text: str) -> str:
    on_path = None if Path(text).exists() else shutil.which(text)
    return absolute_path(on_path or text)


def _server(text: str) -> str:
    # Imported here so that help comes at once.
    from gaze.engine.servers import from_here

    return from_here(text)


allow_server_option = setting(
    "run.allow_server",
    "--allow-server",
    metavar="HOST:PORT",
    type=_server,
    multiple=True,
    help="Let broken code reach this disposable server, or a socket's path. Repeatable.",
)


def _duration(text: str) -> float:
    from gaze.project.settings import seconds_of

    return seconds_of(text)


budget_option = click.option(
    "--budget",
    metavar="DURATION",
    type=_duration,
    help="Stop after this long, such as 90s or 5m. The riskiest go first; the next run goes on.",
)


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(f"{text!r} is not a regular expression: {error}.") from error
    return text


def option_group(*options: Callable[[Any], Any]) -> Callable[[Callback], Callback]:
    def decorate(callback: Callback) -> Callback:
        for option in reversed(options):
            callback = option(callback)
        return callback

    return decorate


def format_option_defaulting_to(
    default: str, formats: tuple[str, ...] = _PLAIN_FORMATS
) -> Callable[[Callback], Callback]:
    return click.option(
        "--format",
        "output_format",
        type=click.Choice(formats),
        default=default,
        help=f"The form of the report. Default: {default}.",
    )


format_option = option_group(format_option_defaulting_to("text"))

write_option = option_group(
    click.option(
        "--write",
        metavar="FORMAT=PATH",
        multiple=True,
        callback=record_destinations,
        expose_value=False,
        help="Also write the report to this file, in any form that --format has. Repeatable.",
    )
)


def report_options(
    *, verbose: str, top: str, verbose_flags: tuple[str, ...] = (), plain: bool = False
) -> Callable[[Callback], Callback]:
    """`verbose` and `top` are the help of those options. `plain` offers only text and JSON."""
    every_format = format_option_defaulting_to("text", tuple(FORMATS)), write_option
    return option_group(
        *([format_option] if plain else every_format),
        click.option("-v", "--verbose", *verbose_flags, "verbose", is_flag=True, help=verbose),
        click.option(
            "--top", metavar="N", type=click.IntRange(min=0), default=5, help=f"{top} Default: 5."
        ),
    )


config_option = option_group(
    click.option(
        "--config", metavar="FILE", type=absolute_path, help="Read the settings from this file."
    )
)


def function_option(*flags: str) -> Callable[[Callback], Callback]:
    return click.option(
        *flags,
        "functions",
        metavar="NAME",
        multiple=True,
        help="Only this function, such as parse or Cart.add. Repeatable.",
    )


unexported_option = option_group(
    click.option("--include-unexported", is_flag=True, help="Include private functions.")
)

exclude_option = option_group(
    setting(
        "paths.exclude",
        "-x",
        "--exclude",
        metavar="REGEX",
        type=_pattern,
        multiple=True,
        help="Leave out files whose path from the project root matches. Repeatable.",
    )
)

selection_options = option_group(
    function_option("-f", "--function"),
    exclude_option,
    click.option(
        "--diff",
        metavar="REF",
        help="Only what changed since this git commit or branch, uncommitted work included.",
    ),
    click.option(
        "--shard",
        metavar="I/N",
        help="Only part I of N, counted from 0. gaze merge joins the parts and applies the gates.",
    ),
    config_option,
)

python_option = option_group(
    setting(
        "run.python",
        "--python",
        metavar="PATH",
        type=_interpreter,
        help="The project's interpreter. Default: the active virtual environment, then the "
        "project's .venv, then Gaze's own.",
    )
)

run_options = option_group(
    python_option,
    setting(
        "run.jobs",
        "-j",
        "--jobs",
        metavar="N",
        type=click.IntRange(min=1),
        help="Workers to run at once. Default: one for each core, and more while the tests wait.",
    ),
    setting(
        "run.scheduler",
        "--scheduler",
        metavar="ADDRESS",
        help="Judge the edits on this Dask cluster, such as tls://host:8786.",
    ),
    setting(
        "run.runner",
        "--runner",
        type=click.Choice(["fast", "plain"]),
        help="plain edits a copy and starts the tests afresh each time. Default: fast.",
    ),
    setting(
        "run.test_command",
        "--test-command",
        metavar="COMMAND",
        help="Run the tests with this command, such as 'python -m unittest', and not pytest.",
    ),
    setting(
        "run.timeout_factor",
        "--timeout-factor",
        metavar="N",
        type=Number(1, 1000),
        help="Wait N times as long before calling a test hung. Default: 1.",
    ),
    setting(
        "run.cache",
        "--no-cache",
        "cache",
        flag_value=False,
        default=True,
        help="Neither reuse nor store verdicts.",
    ),
    setting(
        "run.skip_failing",
        "--skip-failing",
        is_flag=True,
        help="Leave out tests that already fail, instead of stopping.",
    ),
    setting(
        "run.allow_write",
        "--allow-write",
        metavar="PATH",
        type=absolute_path,
        multiple=True,
        help="Let the tests write here as well as in their scratch space. Repeatable.",
    ),
    allow_server_option,
)

contract_coverage_gate = option_group(
    setting(
        "gates.min_contract_coverage",
        "--min-contract-coverage",
        metavar="PERCENT",
        type=Number(0, 100),
        help="Fail if the project's contract coverage is lower.",
    )
)


def over_specification_gate(meaning_of_zero: str) -> Callable[[Callback], Callback]:
    return setting(
        "gates.max_over_specification",
        "--max-over-specification",
        metavar="N",
        type=click.IntRange(min=0),
        help=f"Fail if more assertions check only incidental effects. {meaning_of_zero}",
    )


def load_gates(meaning_of_zero: str) -> Callable[[Callback], Callback]:
    return option_group(
        *(
            setting(
                f"gates.max_{load}",
                f"--max-{load.replace('_', '-')}",
                metavar="N",
                type=click.IntRange(min=0),
                help=f"Fail if more functions reach the {score} threshold. {meaning_of_zero}",
            )
            for load, score in (("crapload", "CRAP"), ("gaze_crapload", "GazeCRAP"))
        )
    )


gate_options = option_group(
    contract_coverage_gate, load_gates("0 allows none."), over_specification_gate("0 allows none.")
)

baseline_file_option = option_group(
    setting(
        "baseline.file",
        "--baseline",
        metavar="FILE",
        type=absolute_path,
        help="Fail on a regression from this file. Default: .gaze/baseline.json, if it exists.",
    )
)

baseline_options = option_group(
    baseline_file_option,
    setting(
        "baseline.epsilon",
        "--epsilon",
        metavar="SCORE",
        type=Number(min=0),
        help="A score may rise this far above the baseline. Default: 0.5.",
    ),
    setting(
        "baseline.new_function_threshold",
        "--new-threshold",
        metavar="SCORE",
        type=Number(min=0, min_open=True),
        help="A new function with a higher CRAP is a regression. Default: 30.",
    ),
    click.option(
        "--update-baseline", is_flag=True, help="Write the baseline instead of comparing with it."
    ),
    click.option(
        "--gate-on-change",
        metavar="REF",
        help="Fail only on regressions in functions edited since this git ref, or in those staged "
        "if REF is 'staged'.",
    ),
)

mutation_gate_options = option_group(
    setting(
        "gates.threshold_total",
        "--threshold-total",
        metavar="PERCENT",
        type=Number(0, 100),
        help="Fail if the mutation score is lower.",
    ),
    setting(
        "gates.threshold_file",
        "--threshold-file",
        metavar="PERCENT",
        type=Number(0, 100),
        help="Fail if the mutation score of any file is lower.",
    ),
    setting(
        "gates.threshold_max_survivors",
        "--threshold-max-survivors",
        metavar="N",
        type=click.IntRange(min=0),
        help="Fail if more mutants survive or are not covered. 0 allows none.",
    ),
)

label_options = option_group(
    setting(
        "classification.thresholds.contractual",
        "--contractual-threshold",
        metavar="N",
        type=click.IntRange(0, 100),
        help="An effect is contractual from this confidence. Default: 80.",
    ),
    setting(
        "classification.thresholds.incidental",
        "--incidental-threshold",
        metavar="N",
        type=click.IntRange(0, 100),
        help="An effect is incidental below this confidence. Default: 50.",
    ),
)

score_threshold_options = option_group(
    setting(
        "scoring.crap_threshold",
        "--crap-threshold",
        metavar="SCORE",
        type=Number(min=0, min_open=True),
        help="CRAP is high from this score. Default: 15.",
    ),
    setting(
        "scoring.gaze_crap_threshold",
        "--gaze-crap-threshold",
        metavar="SCORE",
        type=Number(min=0, min_open=True),
        help="GazeCRAP is high from this score. Default: 15.",
    ),
)

threshold_options = option_group(score_threshold_options, label_options)
