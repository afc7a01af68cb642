"""`gaze init`."""

import click

_NAMES = {"opencode": "OpenCode", "claude": "Claude Code"}


@click.command("init")
@click.option(
    "--agent",
    type=click.Choice(list(_NAMES)),
    default="opencode",
    help="Write for this coding agent. Default: opencode.",
)
@click.option("--force", is_flag=True, help="Replace the files that you have edited, for good.")
def command(agent: str, force: bool) -> None:
    """Write the agents and the commands /gaze and /speckit.testreview at the project's root.

    Three of the files are yours to edit, and are kept. The other five are brought up to date; one
    that was edited is first copied to NAME.md.bak.

    Exit status: 0 done, 2 bad usage or the files cannot be written.
    """
    # Imported here so that help and usage errors come at once.
    from gaze.extras.assist.agent_files import agent_files
    from gaze.extras.assist.install import install
    from gaze.project.discovery import open_project
    from gaze.report import terminal

    root = open_project().root
    for outcome, what in install(root, agent_files(agent), force=force):
        terminal.write(f"{outcome:<10} {what}\n")
    place = terminal.printable(str(root))
    terminal.write(f"\nStart {_NAMES[agent]} in {place}, and try /gaze or /gaze fix.\n")
