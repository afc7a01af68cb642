"""Shell completion: click's, and file names where click has nothing to offer."""

import re

import click
from click.shell_completion import CompletionItem, get_completion_class

from gaze.model.errors import GazeError


def complete(program: click.Group, variable: str, instruction: str) -> str:
    """The script for `SHELL_source`, or the answer to the `SHELL_complete` that it sends."""
    name, _, action = instruction.partition("_")
    kind = get_completion_class(name)
    if kind is None or action not in ("source", "complete"):
        raise GazeError(
            f"{variable} is {instruction!r}; set it to bash_source, zsh_source or fish_source"
        )
    shell = kind(program, {}, str(program.name), variable)
    if action == "source":
        return shell.source()
    words, incomplete = shell.get_completion_args()
    # Bash makes three words of --format=json.
    items = shell.get_completions([word for word in words if word != "="], incomplete)
    # zsh and fish keep it as one, and replace all of it.
    if flag := re.match(r"--[\w-]+=", incomplete):
        items = [CompletionItem(flag[0] + item.value.removeprefix(flag[0])) for item in items]
    if not items and not incomplete.startswith("-"):
        items = [CompletionItem(incomplete, type="file")]
    return "\n".join(shell.format_completion(item) for item in items)
