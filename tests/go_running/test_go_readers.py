"""What Gaze reads of Go's output, arguments and comments, whatever is in them."""

import random

import pytest

from gaze.engine.outline import code_lines
from gaze.languages.go.directives import Directives
from gaze.languages.go.running.arguments import split_arguments
from gaze.languages.go.running.transcript import Output, Transcript
from gaze.languages.go.running.units import COMMENTS
from gaze.languages.go.source import Source, parse

STACK = (
    "goroutine 7 [running]:\npanic({{0x1}})\n\t/go/src/runtime/panic.go:783\n\t/a/a_test.go:{}\n"
)
FAILED = "--- FAIL: TestA (0.00s)\n"
# Line 5 is an assertion, line 9 is not, and the test is declared on line 1.
FAILURES = {
    "an assertion": (1, f"    a_test.go:5: wrong\n{FAILED}", "5", False),
    "a helper's assertion": (1, f"    kit.go:3: wrong\n{FAILED}", "1", False),
    "a panic": (2, f"{FAILED}panic: nil\n{STACK.format(9)}", None, False),
    "a panic in an assertion": (2, f"{FAILED}panic: nil\n{STACK.format(5)}", "5", True),
    "an exit": (1, "2026/01/01 fatal\n", None, False),
    "a recovered panic": (1, f"    suite.go:8: oops\n{STACK.format(9)}{FAILED}", None, False),
    "a logged stack": (1, f"{STACK.format(9)}    kit.go:3: wrong\n{FAILED}", "1", False),
    "a spec's panic": (1, f"  [PANICKED] in [It] - /a/a_test.go:9 @ 1\n{FAILED}", None, False),
    "a spec's assertion": (
        1,
        f"[PANICKED] in [It]\n\x1b[38m[FAILED]\x1b[0m two\n  In [It] at: /a/a_test.go:9\n{FAILED}",
        "9",
        False,
    ),
    "one subtest's assertion beside another's panic": (
        1,
        "=== RUN   TestA/x\n    kit.go:3: wrong\n=== RUN   TestA/y\n    suite.go:8: test panicked\n"
        f"{FAILED}    --- FAIL: TestA/x (0s)\n    --- FAIL: TestA/y (0s)\n",
        "1",
        False,
    ),
}


def failure(transcript, test):
    def locate(file, line, is_certain):
        return str(line) if file == "a_test.go" and (is_certain or line == 5) else None

    return transcript.failure(test, test, locate, "1")


@pytest.mark.parametrize("name", FAILURES)
def test_an_assertion_is_told_from_a_crash(name):
    status, output, *expected = FAILURES[name]
    transcript = Transcript(status, f"=== RUN   TestA\n{output}", "/scratch/")
    assert transcript.failing() == ["TestA"]
    trial = failure(transcript, "TestA")
    assert [trial.assertion, trial.by_crash] == expected


def test_each_turn_of_a_repeated_test_is_read_apart():
    failing = f"=== RUN   TestA\n    a_test.go:5: wrong\n{FAILED}"
    passing = "=== RUN   TestA\n--- PASS: TestA (0s)\n"
    turns = Transcript(1, failing + passing + failing, "/scratch/").turns_of("TestA")
    assert [turn.passed for turn in turns] == [set(), {"TestA"}, set()]
    assert [turn.status for turn in turns] == [1, 1, 1]
    assert [failure(turn, "TestA").assertion for turn in turns[::2]] == ["5", "5"]


def test_a_paused_test_is_parallel():
    transcript = Transcript(0, "=== RUN   TestA\n=== PAUSE TestA\n=== RUN   TestB\n", "/scratch/")
    assert (transcript.parallel, transcript.current) == ({"TestA"}, "TestB")


@pytest.mark.parametrize(("status", "is_contended"), [(1, True), (0, False)])
def test_a_port_that_was_taken_matters_only_if_the_run_failed(status, is_contended):
    transcript = Transcript(status, "bind: address already in use\n", "/scratch/")
    assert transcript.is_contended is is_contended
    assert (transcript.current, transcript.denied) == ("", None)


def test_noise_between_the_events_changes_no_result():
    dice = random.Random(0)
    noise = [
        "text",
        "\n",
        "\0\xff",
        "panic: none\n",
        "    --- FAIL: TestChild (0s)\n",
        "=== ",
        "PASS\n",
    ]
    for _ in range(300):
        results = {
            f"Test{n}": dice.choice(["PASS", "FAIL", "SKIP"]) for n in range(dice.randint(1, 5))
        }
        printed = "".join(
            f"=== RUN   {test}\n{''.join(dice.choices(noise, k=3))}.--- {result}: {test} (0s)\n"
            for test, result in results.items()
        )
        failed = [test for test, result in results.items() if result == "FAIL"]
        transcript = Transcript(int(bool(failed)), printed, "/scratch/")
        assert (list(transcript.started), transcript.failing()) == (list(results), failed)
        assert transcript.passed == results.keys() - failed


def test_any_output_can_be_read_and_a_failing_run_always_has_a_culprit():
    dice = random.Random(1)
    lines = [line for _, text, *_ in FAILURES.values() for line in text.splitlines(keepends=True)]
    lines += [
        "=== PAUSE TestA\n",
        "--- PASS: TestA (",
        "--- FAIL: /x (",
        f" a_test.go:{'9' * 5000}: ",
    ]
    for _ in range(1500):
        pieces = (line[: dice.choice([None, None, 9])] for line in dice.choices(lines, k=8))
        transcript = Transcript(dice.choice([1, 2, -9, None]), "".join(pieces), "/scratch/")
        assert transcript.culprits()
        for test in transcript.culprits():
            assert failure(transcript, test).has_failed
            assert transcript.printed_by(test)


def test_endless_output_keeps_the_names_of_the_tests():
    output = Output()
    for piece in [
        b"=== RUN   TestA\n--- PASS: TestA (0s)\n=== RUN   TestB\n",
        *[b"x" * 2**20] * 30,
    ]:
        output.take(piece)
    transcript = Transcript(None, output.text(), "/scratch/")
    assert (transcript.passed, transcript.culprits()) == ({"TestA"}, ["TestB"])
    assert len(output.text()) < 10 * 2**20


def test_any_comments_can_be_read_and_no_line_moves():
    dice = random.Random(2)
    words = [
        "//",
        "/*",
        "*/",
        "gaze:",
        "gooze:",
        "ignore",
        "contract",
        "-start",
        "-end",
        "\n",
        "\r\n",
    ]
    words += [
        '"',
        "`",
        "'",
        "\\",
        "[",
        ",",
        " ",
        "é",
        "package a\n",
        "func f() {",
        "}",
        "//go:embed ",
    ]
    for _ in range(1500):
        raw = "".join(dice.choices(words, k=25)).encode()
        Directives(Source("a.go", raw, parse(raw))).ignores(1, 1)
        assert len(code_lines(raw, COMMENTS)) == len(raw.splitlines())


@pytest.mark.parametrize(
    ("comment", "is_code"),
    [
        ("// Remark.", False),
        ("/* Remark. */", False),
        ("//go:embed a", True),
        ("// Output:\n// a", True),
        ('// #include <a.h>\nimport "C"', True),
        ('_ = "// a"', True),
    ],
)
def test_only_a_comment_that_means_nothing_can_change_freely(comment, is_code):
    before, after = (text.encode() for text in (comment, comment.replace("a", "b")))
    assert (code_lines(before, COMMENTS) != code_lines(after, COMMENTS)) == is_code


def test_arguments_are_sorted_as_go_test_sorts_them():
    words = "-tags x -race ./a/... -run=A -count 3 -db url -v -timeout 1m30s -args -run B"
    arguments = split_arguments("-short '-ldflags=-X a=b' -unknown", words.split())
    assert arguments.build == ["-tags=x", "-race"]
    assert arguments.test == {"short": "true", "run": "A", "timeout": "1m30s"}
    assert (arguments.custom, arguments.timeout_seconds) == (["-db", "url", "-run", "B"], 90)
    assert [arguments.selects(each, "m") for each in ("a", "a/b", "ab")] == [True, True, False]
