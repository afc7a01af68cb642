"""`gaze lsp`."""

import signal

import click


@click.command("lsp")
def command() -> None:
    """Show gaps in an editor, as a language server on standard input and output.

    It reads the results of gaze check. It runs a project's tests only after you have allowed
    that for the project, by a code action in the editor.
    """
    # A thread waits on the input, and would outlast an exception. A run ends when we do.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    # Imported here so that help comes at once.
    from gaze.lsp.server import serve

    serve()
