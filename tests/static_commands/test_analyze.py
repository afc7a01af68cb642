import hashlib

import pytest


def results(project, *arguments):
    document = project.gaze("analyze", "--format=json", *arguments).json
    return {each["target"]["function"]: each for each in document["results"]}


def test_an_effect_has_the_id_that_gaze_for_go_gives_it(shop):
    (effect,) = results(shop)["ignored"]["side_effects"]
    digest = hashlib.sha256(b"shop:ignored:ReturnValue:shop.py:10:5").hexdigest()
    assert (effect["id"], effect["location"]) == (f"se-{digest[:8]}", "shop.py:10:5")
    assert "classification" not in effect


def test_two_effects_of_one_statement_have_their_own_ids(shop):
    shop.write({"box.py": "class Box:\n    def clear(self):\n        self.a = self.b = 0\n"})
    assert len({effect["id"] for effect in results(shop)["clear"]["side_effects"]}) == 2


@pytest.mark.parametrize(
    ("flag", "label"),
    [
        ("--classify", "contractual"),
        ("-v", "contractual"),
        ("--contractual-threshold=100", "ambiguous"),
    ],
)
def test_labels_come_on_request_and_their_reasoning_with_verbose(shop, flag, label):
    found = results(shop, flag)["ignored"]["side_effects"][0]["classification"]
    assert found["label"] == label
    assert ("reasoning" in found["signals"][0]) == (flag == "-v")


def test_private_functions_are_listed_when_asked_for_or_named(shop):
    assert "_next" not in results(shop)
    assert "_next" in results(shop, "--include-unexported")
    assert list(results(shop, "-f", "_next")) == ["_next"]


def test_many_packages_are_analysed_at_once(make_project):
    project = make_project({f"{p}/__init__.py": f"def {p}():\n    return 1\n" for p in "abc"})
    assert list(results(project, "./a/...", "c")) == ["a", "c"]


def test_docscan_ranks_the_documents_and_leaves_out_the_excluded(shop):
    shop.write(dict.fromkeys(["CHANGELOG.md", "docs/use.md", "pkg/notes.md"], "text"))
    found = [
        (each["path"], each["priority"]) for each in shop.gaze("docscan", "pkg").json["documents"]
    ]
    assert found == [("pkg/notes.md", 1), ("README.md", 2), ("docs/use.md", 3)]
