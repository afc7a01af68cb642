"""`gaze fix` on one Go project, whose tests run everything and check almost nothing."""

import itertools
import subprocess

import pytest
from support import TinyProject

from gaze.fix.edits import Draft, Proposal
from gaze.fix.go.imports import importing
from gaze.fix.go.observations import Seen
from gaze.fix.go.wording import Claim, Style, assertion
from gaze.languages.go.source import Source, parse

SHOP = """
    package shop

    import (
        "errors"
        "net/http"
        "os"
        "time"
    )

    var ErrEmpty = errors.New("empty")

    type Receipt struct{ Net, Tax int }

    type Mailer interface{ Send(to string) }

    type Cart struct{ items []string }

    func (c *Cart) Add(item string) { c.items = append(c.items, item) }

    func (c *Cart) Items() []string { return c.items }

    func (c *Cart) Clear() int {
        count := len(c.items)
        c.items = nil
        return count
    }

    func Total(cents int) int { return cents + 50 }

    func Double(n int) int { return 2 * n }

    func Bill(net int) (Receipt, error) {
        if net == 0 {
            return Receipt{}, ErrEmpty
        }
        return Receipt{Net: net, Tax: net / 5}, nil
    }

    func Grade(points int) string {
        if points > 50 {
            return "pass"
        }
        return "fail"
    }

    func Fill(prices map[string]int) { prices["tea"] = 3 }

    func Notify(m Mailer, name string) { m.Send(name + "@example.com") }

    func Serve(w http.ResponseWriter) {
        w.Header().Set("X-Shop", "open")
        w.WriteHeader(http.StatusCreated)
        w.Write([]byte("welcome"))
    }

    func Weekday() int { return int(time.Now().Weekday()) }

    func Region() string { return "in " + os.Getenv("SHOP_REGION") }

    func Folder() string {
        folder, _ := os.Getwd()
        return folder
    }
"""
TESTS = """
    package shop

    import (
        "net/http"
        "net/http/httptest"
        "testing"
    )

    type fakeMailer struct{ sent []string }

    func (f *fakeMailer) Send(to string) { f.sent = append(f.sent, to) }

    func TestAdd(t *testing.T) {
        cart := &Cart{}
        cart.Add("tea")
    }

    func TestTotal(t *testing.T) {
        if Total(100) <= 0 {
            t.Fatal("free")
        }
    }

    func TestDouble(t *testing.T) {
        for _, tc := range []struct{ n, want int }{{1, 2}, {4, 8}} {
            Double(tc.n) // Only runs it.
        }
    }

    func TestBill(t *testing.T) {
        _, err := Bill(100)
        if err != nil {
            t.Error(err)
        }
        if _, err := Bill(0); err == nil {
            t.Error("no error")
        }
    }

    func TestGrade(t *testing.T) {
        for _, points := range []int{10, 90} {
            _ = Grade(points)
        }
    }

    func TestFill(t *testing.T) {
        prices := map[string]int{}
        Fill(prices)
    }

    func TestNotify(t *testing.T) {
        mailer := &fakeMailer{}
        Notify(mailer, "ann")
    }

    func TestServe(t *testing.T) {
        rec := httptest.NewRecorder()
        var w http.ResponseWriter = rec
        Serve(w)
    }

    func TestSurroundings(t *testing.T) {
        Weekday()
        Region()
        Folder()
    }
"""
ENVIRONMENT = {"SHOP_REGION": "northwest"}


def with_tabs(code):
    return code.replace("    ", "\t")


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    project = TinyProject(tmp_path_factory.mktemp("shop"), tmp_path_factory.mktemp("scratch"))
    module = "module example.com/shop\n\ngo 1.12\n"
    project.write({"go.mod": module, "shop.go": with_tabs(SHOP), "shop_test.go": with_tabs(TESTS)})
    result = project.gaze("fix", "--apply", "--format=json", env=ENVIRONMENT)
    assert result.status == 0, str(result)
    return project, result.json, (project.root / "shop_test.go").read_text()


@pytest.mark.parametrize(
    "line",
    [
        'if got, want := cart.Items(), []string{"tea"}; !reflect.DeepEqual(got, want) {',
        "got := Total(100)",
        't.Fatalf("Total(100) = %v, want 150", got)',
        "if got := Double(tc.n); got != tc.want { // Only runs it.",
        't.Errorf("Double(%v) = %v, want %v", tc.n, got, tc.want)',
        "receipt, err := Bill(100)",
        "if want := (Receipt{Net: 100, Tax: 20}); !reflect.DeepEqual(receipt, want) {",
        'if got := Grade(90); got != "pass" {',
        'if got, want := mailer.sent, []string{"ann@example.com"}; !reflect.DeepEqual(got, want) {',
        'if want := map[string]int{"tea": 3}; !reflect.DeepEqual(prices, want) {',
        "if rec.Code != http.StatusCreated {",
        'if got := rec.Header().Get("X-Shop"); got != "open" {',
        'if got, want := rec.Body.String(), "welcome"; got != want {',
    ],
)
def test_it_writes_the_assertion(fixed, line):
    assert line in fixed[2]


def test_an_error_is_narrowed_to_its_sentinel(fixed):
    assert 'Bill(0); !errors.Is(err, ErrEmpty) {\n\t\tt.Error("no error")' in fixed[2]


def test_a_weak_check_stays(fixed):
    assert 'if got <= 0 {\n\t\tt.Fatal("free")' in fixed[2]


def test_a_method_that_changes_state_is_not_called_to_look(fixed):
    assert "Clear" not in fixed[2]


def test_the_clock_the_environment_and_paths_are_left(fixed):
    left = {each["function"] for each in fixed[1]["left"] if each["is_reached"]}
    assert left == {"Weekday", "Region", "Folder"}
    assert fixed[2].endswith("\tWeekday()\n\tRegion()\n\tFolder()\n}\n")


def test_the_tests_pass_vet_and_gofmt(fixed):
    def run(*words):
        done = subprocess.run(words, cwd=fixed[0].root, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run("go", "test", "-shuffle=on", "-count=10")
    assert run(f"{run('go', 'env', 'GOROOT').strip()}/bin/gofmt", "-l", ".") == ""


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_imports_are_in_order_whichever_assertions_are_taken(ending):
    raw = f'package a{ending}{ending}import "testing"{ending}'.encode()
    source = Source("a_test.go", raw, parse(raw))
    for names in itertools.permutations(["errors", "strings", "time"], 2):
        edits = (tuple(importing(source, f"{name}.X", ending)) for name in names)
        draft = Draft({source.file: raw}, [Proposal(source.file, each) for each in edits])
        listed = "".join(f'\t"{name}"\n' for name in sorted([*names, "testing"]))
        expected = f"package a\n\nimport (\n{listed})\n"
        assert draft.files[source.file].decode() == expected.replace("\n", ending)


@pytest.mark.parametrize(
    ("value", "seen", "line"),
    [
        ("n", Seen("number", "uint64", "3"), "require.Equal(t, uint64(3), n)"),
        ("len(all)", Seen("number", "int", "2"), "require.Len(t, all, 2)"),
        ("ok", Seen("bool", "bool", "false"), "require.False(t, ok)"),
        ("rate", Seen("float", "float64", "0.25"), "require.InDelta(t, 0.25, rate, 1e-7)"),
        ("err", Seen("error", "error", "nil"), "require.NoError(t, err)"),
        ("err", Seen("error", "error", "ErrEmpty"), "require.ErrorIs(t, err, ErrEmpty)"),
        ("err.Error()", Seen("message", "string", '"no"'), 'require.EqualError(t, err, "no")'),
    ],
)
def test_testify_is_used_as_its_users_do(value, seen, line):
    style = Style("t", "Errorf", "require", has_error_is=True, has_http=False)
    assert assertion(Claim(value, seen, value), style) == [line]
