"""The JSON Schema that `gazepy schema` prints."""

from typing import Any

import msgspec

from gaze.compat.gazepy.shapes.results import ResultsDocument


def results_schema() -> dict[str, Any]:
    """Draft 7 with nothing behind a reference, for scripts that walk gaze-py's `properties`."""
    (root,), definitions = msgspec.json.schema_components([ResultsDocument], ref_template="{name}")

    def inlined(node: Any) -> Any:
        if isinstance(node, list):
            return [inlined(each) for each in node]
        if not isinstance(node, dict):
            return node
        whole = {**definitions.get(node.get("$ref", ""), {}), **node}
        if "prefixItems" in whole:
            whole["items"] = whole.pop("prefixItems")  # How draft 7 spells a tuple.
        return {key: inlined(value) for key, value in whole.items() if key != "$ref"}

    draft = "http://json-schema.org/draft-07/schema#"
    return {"$schema": draft, **inlined(root), "title": "AnalysisResult"}
