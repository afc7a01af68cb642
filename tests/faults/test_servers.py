"""Broken code stays away from a server until it is called disposable, and is then judged right."""

import http.server
import itertools
import threading

import pytest
from commands import CHECK, MUTATE
from scenarios import PAIR, PAIR_VERDICTS

NOTES = """
    def purge(run, user):
        if user == "admin":
            return run("DELETE FROM notes")
        return run(f"DELETE FROM notes WHERE owner = '{user}'")
"""
THROUGH_A_C_DRIVER = "psycopg.connect({0!r}, autocommit=True).execute"
THROUGH_A_CHILD = "lambda sql: subprocess.run([{1!r}, '-c', sql, {0!r}], check=True)"


@pytest.mark.parametrize(
    ("name", "client", "is_unix"),
    [
        ("check", THROUGH_A_C_DRIVER, False),
        ("mutate", THROUGH_A_CHILD, True),
    ],
)
def test_no_fault_reaches_a_database_that_was_there_before(
    make_project, postgres, name, client, is_unix
):
    postgres.sql("DROP TABLE IF EXISTS notes; CREATE TABLE notes AS SELECT 'alice' AS owner")
    url = f"host={postgres.folder} port={postgres.port} user=postgres" if is_unix else postgres.url
    run = client.format(url, str(postgres.programs / "psql"))
    tests = (
        "import notes, psycopg, subprocess\n"
        f"def test_purge():\n    assert notes.purge({run}, 'pytest')\n"
        "def test_elsewhere():\n    assert notes.purge(len, 'admin')\n"
    )
    project = make_project({"notes.py": NOTES, "test_notes.py": tests})
    result = project.gaze(name)
    address = postgres.socket if is_unix else postgres.address
    assert result.status == 2, str(result)
    assert f"{address}, from test_notes.py::test_purge\n" in result.stderr
    assert f"--allow-server {address}" in result.stderr
    assert postgres.sql("SELECT owner FROM notes") == "alice"

    if name == "check":
        project.check("--", "--deselect", "test_notes.py::test_purge")
        assert project.gaze("crap").status == 0, "a command that breaks nothing needs no leave"


def test_tests_that_share_a_table_get_the_verdicts_of_one_worker(make_project, postgres):
    postgres.sql("DROP TABLE IF EXISTS ledger; CREATE TABLE ledger (amount int)")
    tests = f"""
        import time, psycopg, shop

        def stored(amount):
            with psycopg.connect({postgres.url!r}, autocommit=True) as database:
                database.execute("TRUNCATE ledger")
                database.execute("INSERT INTO ledger VALUES (%s)", [amount])
                time.sleep(0.02)
                return database.execute("SELECT amount FROM ledger").fetchall()

        def test_asserted():
            assert stored(shop.asserted(1)) == [(2,)]

        def test_ignored():
            assert len(stored(shop.ignored(1))) == 1
    """
    project = make_project({"shop.py": PAIR, "test_shop.py": tests})
    report = MUTATE.run(project, "-j4", "--allow-server", postgres.address)
    assert MUTATE.verdicts(report) == PAIR_VERDICTS


@pytest.mark.thorough
def test_the_fault_that_spoils_the_data_is_named(make_project, postgres):
    postgres.sql("DROP TABLE IF EXISTS users; CREATE TABLE users (id int UNIQUE)")
    tests = f"""
        import psycopg, shop

        def test_round_trip():
            with psycopg.connect({postgres.url!r}, autocommit=True) as database:
                database.execute("INSERT INTO users VALUES (2)")
                database.execute("DELETE FROM users WHERE id = %s", [shop.asserted(1)])
    """
    project = make_project({"shop.py": PAIR, "test_shop.py": tests})
    result = MUTATE.run(project, "--allow-server", postgres.address, status=2)
    assert "after shop.py:2 was broken" in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize(("command", "down"), [(MUTATE, range(4, 7)), (CHECK, range(3, 4))])
def test_an_outage_catches_nothing(make_project, command, down):
    requests = itertools.count(1)

    class Service(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(503 if next(requests) in down else 200)
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Service) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"127.0.0.1:{server.server_port}"
        tests = f"""
            import http.client, shop

            def test_all():
                shop.asserted(1), shop.ignored(1)
                service = http.client.HTTPConnection({address!r})
                service.request("GET", "/")
                assert service.getresponse().status == 200
        """
        project = make_project({"shop.py": PAIR, "test_shop.py": tests})
        during = command.run(project, "--allow-server", address)
        assert next(requests) > down.stop
        after = command.run(project, "--allow-server", address)
        server.shutdown()
    assert not any("checked" in each.split() for each in command.verdicts(during).values())
    assert set(command.verdicts(after).values()) == {"unchecked"}
