"""`gaze schema`."""

import click


@click.command("schema")
@click.argument("name", required=False, metavar="[COMMAND]")
def command(name: str | None) -> None:
    """Print the JSON Schema of a command's output, such as check or quality.

    With no COMMAND, print one schema that the JSON of every command meets.
    """
    # Imported here so that help and usage errors come at once.
    from gaze.cli.printing import print_json
    from gaze.compat.schema import json_schema

    print_json(json_schema(name))
