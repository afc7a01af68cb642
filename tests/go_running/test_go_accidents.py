"""Broken Go code harms no server, and no accident passes for a catch."""

import itertools
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from go_projects import MODULE, expects, go_test, mutate, notes, returning_true, statuses

pytestmark = pytest.mark.skipif(not shutil.which("go"), reason="needs Go")

NAMES = [f"F{number}" for number in range(12)]
CALLS = "; ".join(f"{name}()" for name in NAMES)


def shop(make_project, tests, *names):
    files = {"shop.go": "package shop\n" + returning_true(*names), "shop_test.go": tests}
    return make_project({**MODULE, **files}, bare=True)


def test_the_tests_that_use_a_server_are_named_and_it_is_spared(make_project, postgres):
    postgres.sql("DROP TABLE IF EXISTS kept; CREATE TABLE kept AS SELECT 1 AS n")
    psql = f'exec.Command("{postgres.programs}/psql", "{postgres.url}", "-c", statement).Run()'
    tests = go_test(
        imports=["fmt", "net", "os/exec"],
        Child='statement := fmt.Sprint("DELETE FROM kept WHERE NOT ", Keeps())\n'
        + expects(f"{psql} == nil"),
        Dials=f'_, err := net.Dial("tcp", "{postgres.address}"); ' + expects("err == nil"),
        Own='own, _ := net.Listen("tcp", "127.0.0.1:0"); net.Dial("tcp", own.Addr().String())\n'
        + expects("Asserted()"),
    )
    project = shop(make_project, tests, "Keeps", "Asserted")
    refusal = mutate(project, "--mutagens=boolean", status=2).stderr
    assert f"{postgres.address}, from shop_test.go::TestChild, shop_test.go::TestDials\n" in refusal
    assert postgres.sql("SELECT count(*) FROM kept") == "1"
    report = mutate(project, "--mutagens=boolean", "-j2", "--allow-server", postgres.address)
    assert statuses(report) == {"Keeps": "survived", "Asserted": "killed"}
    assert notes(report, "one-worker")


def test_an_outage_catches_nothing(make_project):
    requests = itertools.count()

    class Service(BaseHTTPRequestHandler):
        def handle(self):
            self.wfile.write(b"0" if 4 <= next(requests) < 12 else b"1")

    with HTTPServer(("127.0.0.1", 0), Service) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        address = f"127.0.0.1:{server.server_port}"
        asks = f'{CALLS}; link, _ := net.Dial("tcp", "{address}"); answer, _ := io.ReadAll(link)\n'
        tests = go_test(asks + expects('string(answer) == "1"'), imports=["io", "net"])
        try:
            project = shop(make_project, tests, *NAMES)
            report = mutate(project, "--mutagens=boolean", "--allow-server", address)
        finally:
            server.shutdown()
    assert next(requests) > 12
    assert "killed" not in statuses(report).values()
    undecided = [each for each in report.json["mutants"] if each["status"] != "survived"]
    assert all("shop_test.go::Test0" in each["reason"] for each in undecided)


def test_a_test_that_fails_one_time_in_ten_is_named_and_catches_nothing(make_project, tmp_path):
    counter = tmp_path / "runs"
    counter.write_text("")
    counts = f'runs, _ := os.ReadFile("{counter}"); os.WriteFile("{counter}", append(runs, 0), 0)\n'
    tests = go_test(
        imports=["os"],
        Flaky=f"{CALLS}; {counts}" + expects("len(runs)%10 != 9"),
        Steady=expects("F0()"),
    )
    project = shop(make_project, tests, *NAMES)
    report = mutate(project, "--mutagens=boolean", "-j1", "--allow-write", counter)
    assert [name for name, status in statuses(report).items() if status == "killed"] == ["F0"]
    assert [note.split()[0] for note in notes(report, "unsteady-test")] == [
        "shop_test.go::TestFlaky"
    ]


def test_random_numbers_are_the_same_in_every_run(make_project):
    def tests(names, package, draw):
        bodies = {name: expects(f"{name}() || {draw} == 0") for name in names}
        return go_test(imports=[package], **bodies)

    project = shop(make_project, tests(NAMES[:6], "math/rand", "rand.Intn(2)"), *NAMES)
    project.write({"v2_test.go": tests(NAMES[6:], "math/rand/v2", "rand.IntN(2)*rand.N(2)")})
    first, second = (mutate(project, "--mutagens=boolean", "--no-cache", j) for j in ("-j1", "-j2"))
    assert statuses(first) == statuses(second)
    assert set(statuses(first).values()) == {"killed", "survived"}
    assert first.json["diagnostics"] == []
