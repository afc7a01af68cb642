"""What the commands that use a registry share."""

from collections.abc import Sequence

import click

from gaze.cli.options import option_group

address_options = option_group(
    click.argument("reference", metavar="REF"),
    click.option("--plain-http", is_flag=True, help="Use HTTP, with no encryption."),
    click.option("--insecure", is_flag=True, help="Do not check the registry's certificate."),
)


def describe_state(names: Sequence[str]) -> str:
    from gaze.extras.registry.state import is_result
    from gaze.report.words import count

    results = sum(map(is_result, names))
    return f"{count(results, 'result')} and {count(len(names) - results, 'cache file')}"
