"""The `gaze` command. Until a subcommand is chosen it imports only click."""

import gc
import importlib
import os
import signal
import sys
from collections.abc import Mapping, Sequence
from types import FrameType
from typing import Any, NoReturn

import click
from click.shell_completion import CompletionItem

from gaze import __version__
from gaze.model.exit_status import ExitStatus

_ALLOCATIONS_PER_COLLECTION = 50_000
_YOUNG_COLLECTIONS_PER_OLDER = 200
# Each is `command` in the module of its name. The help stands here so that listing is quick.
_COMMANDS = {
    "check": "Prove which effects the tests check, and rank the gaps.",
    "fix": "Write the assertions that close the gaps, and prove them.",
    "mutate": "Change the code in small ways, and show what no test notices.",
    "view": "Browse or print stored results.",
    "lsp": "Show gaps in an editor, as a language server.",
    "merge": "Join the shards of a run, and apply the gates.",
    "analyze": "List each function's effects, and run nothing.",
    "quality": "Trace assertions to effects, and run nothing.",
    "crap": "Score each function's risk, and compare with the baseline.",
    "self-check": "Run crap on the whole project.",
    "report": "Summarise the project's health, with a model's narrative if you like.",
    "init": "Write the files that teach a coding agent to use Gaze.",
    "push": "Upload the stored results and the cache to an OCI registry.",
    "pull": "Download results and a cache from an OCI registry.",
    "docscan": "Print the Markdown that classification reads.",
    "schema": "Print the JSON Schema of the reports.",
}


class LazyGroup(click.Group):
    """`summaries` names the commands; each is `command` in the module of its name in `package`."""

    def __init__(self, *, package: str, summaries: Mapping[str, str], **attributes: Any) -> None:
        super().__init__(context_settings={"help_option_names": ["-h", "--help"]}, **attributes)
        self._package, self._summaries = package, summaries

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._summaries)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._summaries:
            return None
        module = importlib.import_module(f"{self._package}.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(self._summaries.items()))

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        """As click's, which would import every command to learn its help."""
        commands = [
            CompletionItem(name, help=summary)
            for name, summary in self._summaries.items()
            if name.startswith(incomplete)
        ]
        return commands + click.Command.shell_complete(self, ctx, incomplete)


@click.group("gaze", cls=LazyGroup, package="gaze.cli", summaries=_COMMANDS)
@click.version_option(__version__, message="gaze %(version)s")
def cli() -> None:
    """Find the promises of your functions that no test would miss, and prove it."""


def main(args: Sequence[str] | None = None, program: click.Group = cli) -> NoReturn:
    # SIGINT is left to Python, which raises KeyboardInterrupt unless the caller had it ignored.
    signal.signal(signal.SIGTERM, _interrupt)
    # Syntax trees hold no cycles, and scanning them for some took a sixth of a static run.
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION, _YOUNG_COLLECTIONS_PER_OLDER)
    status = run(sys.argv[1:] if args is None else args, program)
    gc.freeze()  # Spares the collection at exit.
    sys.exit(status)


def run(args: Sequence[str], program: click.Group = cli) -> int:
    """Run a command line and return its exit status. Only a failed gate gives 1."""
    # `cli.main` is bypassed: it exits 1 on a closed pipe, and takes any EOFError for Ctrl-C.
    try:
        if instruction := os.environ.get(variable := f"_{program.name}_COMPLETE".upper()):
            from gaze.cli.completion import complete

            click.echo(complete(program, variable, instruction))
            return ExitStatus.PASSED
        with program.make_context(program.name, list(args)) as context:
            program.invoke(context)
    except click.exceptions.Exit as done:
        return done.exit_code
    except KeyboardInterrupt:
        _say("gaze: interrupted\n")
        return ExitStatus.INTERRUPTED
    except Exception as error:
        from gaze.model.settings import Settings
        from gaze.project.secrets import hide_secrets

        _say(hide_secrets(Settings(), *args)(_explain(error)))
        return ExitStatus.NOT_MEASURED
    return ExitStatus.PASSED


def _interrupt(signal_number: int, frame: FrameType | None) -> NoReturn:
    raise KeyboardInterrupt


def _explain(error: Exception) -> str:
    import traceback

    from gaze.model.errors import GazeError
    from gaze.report.diagnostics import render_error

    if isinstance(error, click.exceptions.NoArgsIsHelpError):
        return error.format_message() + "\n"
    if isinstance(error, click.UsageError):
        command = error.ctx.command_path if error.ctx else "gaze"
        return render_error(f"{error.format_message()}\nSee '{command} --help'.")
    if isinstance(error, GazeError | OSError | click.ClickException):
        return render_error(str(error))
    if isinstance(error, MemoryError):
        return render_error("out of memory; allow more, or measure the project in parts, by path")
    details = "".join(traceback.format_exception(error))
    return render_error(f"this is a bug in Gaze {__version__}; please report it.\n{details}")


def _say(text: str) -> None:
    from gaze.report.terminal import write

    write(text, err=True)
