import pytest

BOTH = pytest.mark.parametrize("mode", [(), ("--static",)], ids=["proved", "inferred"])


@BOTH
def test_an_assertion_on_a_log_alone_is_fragile(shop, mode):
    report = shop.check(*mode, "--max-over-specification=0", status=1)
    found = report.json["over_specification"]
    assert (found["count"], found["ratio"]) == (1, 0.5)
    (fragile,) = found["assertions"]
    assert fragile["assertion"] == "test_shop.py:11"
    assert fragile["evidence"] == ("inferred" if mode else "proved")
    assert fragile["effects"] == [report.effect("total", "LogWrite")["id"]]
    assert "log message" in fragile["why_fragile"]
    assert "total returns a value" in fragile["suggestion"]


@BOTH
def test_a_promise_of_a_function_that_was_left_out_clears_an_assertion(shop, mode):
    tests = """
        from shop import ignored, note

        def test_both(caplog):
            caplog.set_level("INFO")
            note()
            assert (ignored(1), caplog.messages) == (3, ["noted"])
    """
    shop.write({"test_shop.py": tests})
    report = shop.check(*mode, "--function=note", "--max-over-specification=0")
    assert report.json["over_specification"]["count"] == 0


@BOTH
@pytest.mark.thorough
def test_merged_shards_agree_with_the_whole(shop, mode):
    for shard in ("0/2", "1/2"):
        shop.check(*mode, "--shard", shard)
    merged = shop.gaze("merge", "--format=json", "--max-over-specification=0")
    assert merged.status == 1
    assert merged.json["over_specification"] == shop.check(*mode).json["over_specification"]


@pytest.mark.thorough
def test_a_dear_proof_waits_until_it_is_asked_for(shop):
    stores = "".join(f"        self.field{n} = 1\n" for n in range(51))
    test = "from box import Box\ndef test_box():\n    assert sum(vars(Box()).values()) == 51\n"
    shop.write({"box.py": f"class Box:\n    def __init__(self):\n{stores}", "test_box.py": test})
    unasked = shop.check("-f", "total").json["over_specification"]
    assert unasked["count"] is None
    assert "--max-over-specification" in unasked["reason"]
    asked = shop.check("-f", "total", "--max-over-specification=1")
    assert asked.json["over_specification"]["count"] == 1
