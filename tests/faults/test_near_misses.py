"""One module under two names: weak tests leave a gap in each function, and firm ones in none."""

from pathlib import Path

import pytest
from support import TinyProject, write_files

FOLDER = Path(__file__).parent / "near_misses"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("near_misses")
    files = {path.stem: path.read_bytes() for path in FOLDER.glob("test_*")}
    files |= dict.fromkeys(("weak.py", "firm.py"), (FOLDER / "shop.py.txt").read_bytes())
    write_files(root, files)
    return TinyProject(root, tmp_path_factory.mktemp("scratch"))


@pytest.fixture(scope="module")
def proved(project):
    return project.check().json


def functions(report, file):
    return {
        each["name"]: each
        for each in report["functions"]
        if each["file"] == file and each["effects"]
    }


def parts(function):
    sites = (site for effect in function["effects"] for site in effect["sites"])
    return [part for site in sites for part in site["parts"]]


def test_every_weak_test_leaves_a_gap(proved):
    coverage = {name: f["contract_coverage"] for name, f in functions(proved, "weak.py").items()}
    assert {name: share for name, share in coverage.items() if share != 0} == dict.fromkeys(
        ("pair", "invoice", "summary", "export"), 50
    )


def test_no_firm_test_leaves_a_gap(proved):
    found = functions(proved, "firm.py")
    assert [name for name in found if found[name]["contract_coverage"] != 100] == ["address"]


@pytest.mark.parametrize(
    ("function", "part", "verdict", "missed"),
    [
        ("count", "result", "shallow", "one higher"),
        ("at_most", "result", "shallow", "one lower"),
        ("label", "result", "shallow", "with a character in the middle changed"),
        ("names", "result", "shallow", "with one element changed"),
        ("pair", "result[1]", "unchecked", "one higher"),
        ("invoice", "tax", "unchecked", "one higher"),
        ("summary", "most", "unchecked", "one higher"),
        ("withdraw", "KeyError", "shallow", "replaced by a sibling class"),
        ("show", "stdout", "shallow", "with other text"),
        ("notify", "urgent", "shallow", "negated"),
        ("Cart.close", "self.is_open", "shallow", "left as it was"),
        ("Cart.add", "self._put()", "shallow", "with other arguments"),
    ],
)
def test_a_gap_says_what_slipped_through(proved, function, part, verdict, missed):
    found = {each["name"]: each for each in parts(functions(proved, "weak.py")[function])}
    assert (found[part]["verdict"], found[part]["missed"]) == (verdict, missed)


def test_an_effect_of_a_callee_is_carried_to_its_caller(proved):
    (effect,) = functions(proved, "weak.py")["Cart.add"]["effects"]
    assert (effect["target"], effect["via"]) == ("self.items", "Cart._put")


def test_the_test_to_extend_calls_the_function_itself_and_gets_a_result(proved):
    (effect,) = functions(proved, "weak.py")["half"]["effects"]
    assert effect["test_to_extend"] == "test_weak.py::test_division"


def test_observed_values_are_not_stored(project, proved):
    stored = (path for path in (project.root / ".gaze").rglob("*") if path.is_file())
    assert not any(b"INV-0003" in path.read_bytes() for path in stored)


def test_inference_tells_weak_from_firm_by_the_form_of_an_assertion(project):
    report = project.check("--static").json
    weak, firm = (
        {name: each["contract_coverage"] for name, each in functions(report, file).items()}
        for file in ("weak.py", "firm.py")
    )
    halved = {"pair", "invoice", "summary", "export"}
    # Only running them shows that these are weak.
    firm_in_form = {"head", "doubled", "forbid", "frozen", "Cart.close"}
    assert {name for name, share in weak.items() if share == 50} == halved
    assert {name for name, share in weak.items() if share == 100} == firm_in_form
    assert {name for name, share in firm.items() if share != 100} == {"address", "nothing_found"}
