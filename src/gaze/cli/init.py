"""`gaze init`."""

import click

from gaze.cli import go_options

_NAMES = {"opencode": "OpenCode", "claude": "Claude Code"}


@click.command("init")
@click.option(
    "--agent",
    type=click.Choice(list(_NAMES)),
    default="opencode",
    help="Write for this coding agent. Default: opencode.",
)
@click.option("--force", is_flag=True, help="Replace the files that you have edited, for good.")
@click.option("--ci", is_flag=True, help="Also write a GitHub Actions workflow, yours to edit.")
@go_options.not_offered("--gaze-version")
def command(agent: str, force: bool, ci: bool) -> None:
    """Write the agents and the commands /gaze and /speckit.testreview at the project's root.

    Three of the files are yours to edit, and are kept. The other five are brought up to date; one
    that was edited is first copied to NAME.md.bak.

    Exit status: 0 done, 2 bad usage or the files cannot be written.
    """
    # Imported here so that help and usage errors come at once.
    from gaze.extras.assist.agent_files import agent_files
    from gaze.extras.assist.install import install
    from gaze.extras.assist.workflow import VARIABLE, own_requirement, workflow_file
    from gaze.project.discovery import open_project, repository_top
    from gaze.report import terminal

    root = open_project().root
    top, files = repository_top(root) if ci else root, agent_files(agent)
    if ci:
        folder = root.relative_to(top)
        files = [f._replace(paths=tuple((folder / p).as_posix() for p in f.paths)) for f in files]
        files.append(workflow_file(top, root, own_requirement()))
    for outcome, what in install(top, files, force=force):
        terminal.write(f"{outcome:<10} {terminal.printable(what)}\n")
    place = terminal.printable(str(root))
    terminal.write(f"\nStart {_NAMES[agent]} in {place}, and try /gaze or /gaze fix.\n")
    if ci and not own_requirement():
        terminal.write(
            "This Gaze was installed from a local path, so tell the workflow where to get it:\n"
            f"  gh variable set {VARIABLE} --body git+URL@REVISION\n"
        )
