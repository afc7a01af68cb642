"""`gaze pull`."""

import click

from gaze.cli.registry import address_options, describe_state


@click.command("pull")
@address_options
def command(reference: str, plain_http: bool, insecure: bool) -> None:
    """Download into .gaze what gaze push sent to REF, so that the next run starts warm.

    REF is HOST/REPOSITORY:TAG, or HOST/REPOSITORY@DIGEST. The baseline is never touched. The
    password comes from GAZE_REGISTRY_USERNAME and GAZE_REGISTRY_PASSWORD, or else from docker
    login.

    Exit status: 0 pulled, 2 not, and nothing was changed.
    """
    # Imported here so that help and usage errors come at once.
    from gaze.extras.registry.address import parse_address
    from gaze.extras.registry.state import pull_state
    from gaze.project.discovery import project_root
    from gaze.report.terminal import write

    address = parse_address(reference, plain_http=plain_http, insecure=insecure)
    write(f"Pulled {describe_state(pull_state(project_root(), address))} from {reference}\n")
