"""Splitting a run, and joining it again."""

import hashlib

import pytest

JSON = "--format=json"


def save(project, name, *arguments):
    result = project.gaze(*arguments, JSON)
    assert result.status == 0, str(result)
    project.write({name: result.stdout.encode()})
    return result


@pytest.mark.parametrize(
    ("command", "gate", "count"),
    [
        pytest.param("mutate", "--threshold-total=99", 2, marks=pytest.mark.thorough),
        ("check", "--min-contract-coverage=99", 4),
    ],
)
def test_merged_shards_equal_one_run(shop, command, gate, count):
    for index in range(count):
        shard = save(shop, f"out/{index}.json", command, gate, "--shard", f"{index}/{count}")
        assert shard.json["gates"] == []
        assert "gates-deferred" in shard.stderr
    whole = shop.gaze(command, gate, JSON, "--no-cache")
    for paths in ([], ["out"], [".gaze/results"]):
        merged = shop.gaze("merge", gate, JSON, *paths)
        assert (merged.status, merged.stdout) == (1, whole.stdout)
    assert len(list(shop.root.glob(".gaze/results/*-shard-*"))) == count


def test_a_shard_holds_the_ids_that_hash_to_it(shop):
    ids = [m["id"] for m in shop.gaze("mutate", JSON, "--shard=1/3").json["mutants"]]
    hashes = [hashlib.sha256(each.encode()).digest() for each in ids]
    assert {int.from_bytes(each[:4], "big") % 3 for each in hashes} == {1}


@pytest.mark.thorough
def test_only_the_shards_of_one_run_are_merged(shop):
    save(shop, "first.json", "mutate", "--shard=0/2")
    save(shop, "second.json", "mutate", "--shard=1/2")
    save(shop, "whole.json", "mutate")
    save(shop, "count.json", "mutate", "--shard=1/3")
    save(shop, "kind.json", "check", "--shard=1/2")
    save(shop, "selection.json", "mutate", "--shard=1/2", "-f", "add")
    shop.write({"test_more.py": ""})
    save(shop, "sources.json", "mutate", "--shard=1/2")
    (shop.root / "test_more.py").unlink()
    for others, message in {
        "": "missing 1 of 2 shards: 1/2",
        "first.json second.json": "given twice",
        "whole.json": "not a shard",
        "count.json": "the other among 3",
        "kind.json": "one is from gaze check",
        "selection.json": "selections or settings differ",
        "sources.json": "sources or tests differ",
        "second.json --max-crapload=0": "does not apply",
    }.items():
        result = shop.gaze("merge", "first.json", *others.split())
        assert (result.status, result.stdout) == (2, "")
        assert message in result.stderr


@pytest.mark.parametrize("paths", [[], ["out"]], ids=["stored", "saved"])
def test_shards_older_than_the_tests_are_refused(shop, make_project, paths):
    for index in range(2):
        save(shop, f"out/{index}.json", "check", "--static", f"--shard={index}/2")
    assert shop.gaze("merge", *paths).status == 0
    shop.write({"test_shop.py": "def test_nothing():\n    pass\n"})
    result = shop.gaze("merge", *paths)
    assert (result.status, result.stdout) == (2, "")
    assert "changed since the shards ran" in result.stderr
    without_checkout = make_project({"pyproject.toml": ""}, "job")
    assert without_checkout.gaze("merge", shop.root / "out").status == 0
