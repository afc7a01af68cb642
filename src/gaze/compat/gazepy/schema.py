"""`gazepy schema`."""

import click


@click.command("schema")
def command() -> None:
    """Print the JSON Schema of what analyze and crap print, with or without a baseline."""
    # Imported here so that help and usage errors come at once.
    from gaze.cli.printing import print_json
    from gaze.compat.gazepy.shapes.schema import results_schema

    print_json(results_schema())
