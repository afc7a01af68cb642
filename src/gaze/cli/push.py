"""`gaze push`."""

import click

from gaze.cli.registry import address_options, describe_state


@click.command("push")
@address_options
def command(reference: str, plain_http: bool, insecure: bool) -> None:
    """Upload the results and the cache in .gaze to REF, which is HOST/REPOSITORY:TAG.

    The baseline is never sent. The password comes from GAZE_REGISTRY_USERNAME and
    GAZE_REGISTRY_PASSWORD, or else from docker login.

    Exit status: 0 pushed, 2 not.
    """
    # Imported here so that help and usage errors come at once.
    from gaze.extras.registry.address import parse_address
    from gaze.extras.registry.state import push_state
    from gaze.project.discovery import project_root
    from gaze.report.terminal import write

    address = parse_address(reference, plain_http=plain_http, insecure=insecure)
    write(f"Pushed {describe_state(push_state(project_root(), address))} to {reference}\n")
