"""The keys and types that a script written for gaze-py 0.9.3 relies on."""

from dataclasses import replace

from jsonschema import Draft7Validator, Draft202012Validator

NULL = type(None)
FIGURE, COUNT, WORD = (float, NULL), (int, NULL), (str, NULL)
TARGET = {"package": str, "function": str, "receiver": WORD, "signature": str, "location": str}
BARE_EFFECT = dict.fromkeys(["id", "type", "tier", "location", "description", "target"], str)


def effect(confidence_key):
    labelling = {"label": str, confidence_key: int, "signals": [{"source": str, "weight": int}]}
    return BARE_EFFECT | {"classification": labelling}


ROW = {
    "target": TARGET,
    "side_effects": [effect("confidence")],
    "metadata": {"gaze_version": str, "warnings": [str], "duration_ms": int, "timestamp": str},
    **dict.fromkeys(["line_coverage", "crap", "gaze_crap", "contract_coverage"], FIGURE),
    **dict.fromkeys(["contract_coverage_reason", "fix_strategy", "quadrant"], WORD),
    "effect_confidence_range": ([int], NULL),
}
SCORED = ROW | {"baseline_entry": dict}  # The one key that is ours.
ACTION = {"function": str, "file": str, "strategy": str, "crap": float}
SUMMARY = {
    "function_count": int,
    **dict.fromkeys(["crapload", "gaze_crapload"], COUNT),
    **dict.fromkeys(["avg_line_coverage", "avg_contract_coverage"], FIGURE),
    **dict.fromkeys(["quadrant_counts", "fix_strategy_counts"], (dict, NULL)),
    "recommended_actions": ([ACTION], NULL),
    **dict.fromkeys(["crap_threshold", "gaze_crap_threshold"], float),
}
DELTAS = ["baseline_crap", "crap_delta", "baseline_gaze_crap", "gaze_crap_delta"]
COMPARISON = {
    "results": [SCORED | dict.fromkeys(DELTAS, FIGURE) | {"status": str}],
    "new_functions": [SCORED | {"status": str}],
    "removed_functions": [ROW | {"status": str}],
    "comparison": {
        **dict.fromkeys(["regressions", "improvements", "unchanged"], int),
        **dict.fromkeys(["new_functions", "new_violations", "removed_functions"], int),
        **{"passed": bool, "epsilon": float, "new_function_threshold": float},
    },
    "summary": SUMMARY,
}
COVERAGE = {
    **{"percentage": FIGURE, "reason": WORD, "min_confidence": COUNT, "max_confidence": COUNT},
    **dict.fromkeys(["covered_count", "covered_effects", "total_contractual"], int),
    **dict.fromkeys(["over_specification_count", "unmapped_assertions"], int),
    **{"gaps": [effect("score")], "discarded_returns": [effect("score")]},
    **{"gap_hints": [str], "discarded_return_hints": [str]},
}
FRAGILITY = {"count": int, "ratio": float, "incidental_assertions": list, "suggestions": [str]}
REPORT = {
    **{"test_function": str, "test_location": str, "warnings": [str], "complexity": COUNT},
    **{"target_function": (TARGET, NULL), "contract_coverage": (COVERAGE, NULL)},
    **{"over_specification": FRAGILITY, "ambiguous_effects": list, "unmapped_assertions": list},
    **{"assertion_count": int, "assertion_detection_confidence": int},
    "assertions": [{"location": str, "kind": str, "depth": int, "referenced_names": [str]}],
}
QUALITY = {
    "quality_reports": [REPORT],
    "quality_summary": {
        **{"total_tests": int, "total_over_specifications": int},
        **{"average_contract_coverage": FIGURE, "worst_coverage_tests": [str]},
        "assertion_detection_confidence": int,
    },
}


def assert_shape(value, shape, where="$"):
    """A shape is a type, a dict of exactly these keys, a list of one shape, or (shape, NULL)."""
    if isinstance(shape, tuple):
        assert_shape(value, NULL if value is None else shape[0], where)
    elif isinstance(shape, dict):
        assert value.keys() == shape.keys(), where
        for key, inner in shape.items():
            assert_shape(value[key], inner, f"{where}.{key}")
    elif isinstance(shape, list):
        assert type(value) is list, where
        for item in value:
            assert_shape(item, shape[0], f"{where}[]")
    else:
        assert type(value) is shape, where


def test_every_document_has_the_shape_of_gaze_py_and_meets_the_schemas(shop):
    shop.write({"src/shop/gone.py": "def gone(n):\n    while n:\n        n -= print(n)\n"})
    analysis, scores = shop.gaze("analyze", "src", "-c"), shop.gaze("crap", "src", "--format=json")
    (shop.root / "src/shop/gone.py").unlink()
    shop.write({"before.json": scores.stdout, "src/shop/old.py": "def new(n):\n    return -n\n"})
    shop.write({"tests/test_gap.py": "from shop.old import new\ndef test_gap():\n    new(1)\n"})
    compared = shop.gaze("crap", "src", "--format=json", "--baseline=before.json")
    quality, documents = shop.gaze("quality", ".", "--format=json"), shop.gaze("docscan")

    assert_shape(analysis.json, {"results": [ROW], "summary": SUMMARY})
    assert_shape(scores.json, {"results": [SCORED], "summary": SUMMARY})
    assert_shape(compared.json, COMPARISON)
    assert_shape(quality.json, QUALITY)
    assert_shape(documents.json, [{"path": str, "content": str, "priority": int}])
    assert all(compared.json.values())
    assert compared.json["removed_functions"][0]["target"]["package"] == "shop/gone.py"
    coverages = {
        r["test_function"]: r["contract_coverage"] for r in quality.json["quality_reports"]
    }
    assert coverages["test_gap"]["gaps"]
    assert coverages["test_platform"] is None

    own = Draft7Validator(shop.gaze("schema").json)
    common = Draft202012Validator(replace(shop, program="gaze").gaze("schema").json)
    for result in (analysis, scores, compared):
        own.validate(result.json)
    for result in (analysis, scores, compared, quality, documents):
        common.validate(result.json)
    assert not own.is_valid(quality.json)
