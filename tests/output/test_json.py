import json
import re

import msgspec
from findings import BEST_FIRST, UNCHECKED, effect, function, report

from gaze.model.errors import Diagnostic
from gaze.model.report import CheckReport
from gaze.report.json import render_json

FULL = report(
    function(effect(*BEST_FIRST), name="größe😀\x9b\x7f"),
    diagnostics=(Diagnostic("note", "text", "a.py", 1),),
    max_crapload=0,
)


def test_the_promised_fields_are_there():
    text = render_json(report(function(effect(UNCHECKED))))
    document = json.loads(text)
    (row,) = document["functions"]
    (found,) = row["effects"]
    assert text.startswith('{\n  "schema_version": 1,\n') and text.endswith("}\n")
    assert {
        "language": "python",
        "file": "src/shop.py",
        "name": "Cart.add",
        "line": 7,
        "complexity": 4,
        "line_coverage": 70.0,
        "contract_coverage": 0.0,
        "crap": 4.43,
        "gaze_crap": 20.0,
        "quadrant": "Q3_SimpleButUnderspecified",
        "fix_strategy": "add_assertions",
    }.items() <= row.items()
    assert (found["type"], found["label"]) == ("ReceiverMutation", "contractual")
    assert (found["verdict"], found["evidence"], found["checked_by"]) == ("unchecked", "proved", [])
    assert {"line": 13, "verdict": "unchecked"}.items() <= found["sites"][0].items()
    assert {"crapload": 0, "gaze_crapload": 1}.items() <= document["summary"].items()
    assert document["diagnostics"] == []


def test_a_report_is_ascii_and_decodes_to_itself():
    text = render_json(FULL)
    assert re.fullmatch("[ -~\n]*", text)
    assert msgspec.json.decode(text, type=CheckReport) == FULL


def test_a_file_name_that_is_not_utf8_is_spelled_out():
    text = render_json(report(function(effect(UNCHECKED), file="caf\udce9.py")))
    assert msgspec.json.decode(text, type=CheckReport).functions[0].file == r"caf\udce9.py"
