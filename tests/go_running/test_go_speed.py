"""What makes Go's runs quick changes no verdict."""

import shutil

import pytest
from go_projects import MODULE, assert_as_marked, expects, go_test, mutate, notes

pytestmark = pytest.mark.skipif(not shutil.which("go"), reason="needs Go")

TABLES = """
    package shop

    import "fmt"

    var first = table[len("")][len("")]

    type row [2]uint8

    var table = [...]*row{
        {1}, // want killed
        {'B' - 'A', 'a'},
    }

    var entries = []struct {
        size int
    }{{1}} // want survived

    var codes = map[int]string{1: "a"} // want killed

    var least = []uint8{1 - '\\x01'} // want error

    var sizes = []int{size{1}.plus(1)} // want survived

    type size struct{ n int }

    func (s size) plus(n int) int { return s.n + n }

    var shown = fmt.Sprint(colour(""))

    var bright = []int{1} // want killed

    type colour string

    func (colour) String() string { return fmt.Sprint(bright) }
"""


@pytest.mark.parametrize("runner", ["fast", "plain"])
def test_initial_values_are_judged_as_by_hand(make_project, runner):
    test = go_test(expects('first == 1 && codes[1] == "a" && shown != "[0]"'))
    project = make_project({**MODULE, "shop.go": TABLES, "shop_test.go": test}, bare=True)
    report = mutate(project, "--mutagens=numbers", f"--runner={runner}", "-j1")
    assert_as_marked(project, report)
    assert not notes(report, "slow-build")


def test_one_build_serves_a_long_table(make_project):
    row, codes = "1, " * 400, "".join(f'{n}: "{"a" * 99}", ' for n in range(1, 22))
    source = f"""
        package shop
        var table = [...]byte{{ {row[:63]} /* {row} */ }} // want survived
        var codes = map[int]string{{ {codes} }} // want survived
    """
    project = make_project({**MODULE, "shop.go": source, "shop_test.go": go_test("")}, bare=True)
    report = mutate(project, "--mutagens=numbers", "-j1")
    assert_as_marked(project, report)
    assert (len(report.json["mutants"]), notes(report, "slow-build")) == (42, [])
