import os
import shlex

import pytest

from gaze.model.settings import Run, Settings
from gaze.project.secrets import hide_secrets


@pytest.fixture
def hider(monkeypatch):
    def make(arguments="", command=None, **variables):
        monkeypatch.setattr(os, "environ", variables)
        run = Run(test_args=tuple(shlex.split(arguments)), test_command=command)
        return hide_secrets(Settings(run=run))

    return make


@pytest.mark.parametrize(
    "line",
    [
        "--db-url=postgres://app:{}@db/x",
        "--cache redis://:{}@db",
        "--dsn 'host=db password={} user=app'",
        "--url 'https://db/x?user=app&token={}&page=2'",
        "-args -dsn 'app:{}@tcp(db:3306)/x'",
        "--db-password {} -x",
        "--apiToken={}",
        "-ldflags '-X main.secret={}'",
        "PW={} make test",
        "sh -c 'PGPASSWORD={} make test'",
    ],
)
@pytest.mark.parametrize("secret", ["Xk29fjq1", "swordfish", "test", "pw"])
def test_a_secret_in_a_command_is_hidden_and_the_rest_stays(hider, line, secret):
    given, expected = line.format(secret), line.format("***")
    assert hider(given)(given) == expected
    assert hider(command=given)(given) == expected


@pytest.mark.parametrize(
    ("secret", "shown"),
    [
        ("swordfish", "swordfish"),
        ("p\N{LATIN SMALL LETTER A WITH DIAERESIS}ss\\w0rd", r"p\xe4ss\\w0rd"),  # pytest's id
        ("open sesame 1", "open_sesame_1"),  # Go's
        ("a/b@c:d!", "a%2Fb%40c%3Ad%21"),
        ("it's-mine", "it'\"'\"'s-mine"),
    ],
)
def test_a_secret_from_the_environment_is_hidden_however_it_is_spelt(hider, secret, shown):
    hide = hider(DB_PASSWORD=secret)
    assert hide(f"test_a.py::test_login[{shown}-1]") == "test_a.py::test_login[***-1]"
    assert hide(f"TestLogin/{shown}") == "TestLogin/***"


def test_a_password_taken_out_of_a_url_is_hidden(hider):
    hide = hider(DATABASE_URL="postgres://app:s3%40cr/et@db/x")
    assert hide("test_a[s3@cr/et]") == "test_a[***]"


def test_a_url_of_unknown_origin_loses_its_password(hider):
    assert hider()("test_a[amqp://app:Xk29fjq1@mq]") == "test_a[amqp://app:***@mq]"


def test_the_ends_of_a_shortened_secret_are_hidden(hider):
    hide = hider(STRIPE_KEY="sk_4eC39HqLyjWDarjtT1zdp7dc")
    assert hide("assert 'sk_4eC39HqLy...jtT1zdp7dc' == ''") == "assert '***...***' == ''"


@pytest.mark.parametrize(
    "text",
    [
        "tests/test_postgres.py::test_backend[postgres]",
        "tests/shop/test_shop.py::test_sort[name-test]",
        "shop.py:12",
        "test_parse[http://user:pass@example.org]",
        "test_parse[http://example.org:8080/a@b]",
        "test_query[token=abc-key=len]",
        "-k password --no-auth tests -p no:randomly --max-tokens 100000",
        "DEBUG=1 TOKEN=$CI_TOKEN make test",
    ],
)
def test_ordinary_names_and_arguments_stay(hider, text):
    hide = hider(
        "-k password --no-auth tests -p no:randomly --max-tokens 100000",
        "DEBUG=1 TOKEN=$CI_TOKEN make test",
        PGPASSWORD="postgres",
        CI_TOKEN="test",
        DB_PASS="shop",
        SORT_KEY="name",
        PWD="tests",
    )
    assert hide(text) == text


def test_no_secret_is_printed_or_stored(make_project):
    project = make_project(
        {
            "shop.py": """
                import os

                def address(tries):
                    while tries < 1:
                        tries += 1
                    return os.environ["DATABASE_URL"]
                """,
            "conftest.py": "def pytest_addoption(parser):\n    parser.addoption('--db-url')\n",
            "test_shop.py": """
                import os, pytest, shop

                @pytest.mark.parametrize("token", [os.environ["API_TOKEN"]])
                def test_address(token):
                    assert shop.address(0)
                    assert "FAIL" not in os.environ, token
                """,
            "run.txt": "import shop\nassert shop.address(0)\n",
        }
    )
    (project.root / ".gaze").mkdir()
    env = {
        "DATABASE_URL": "postgres://app:SEKRET1@db/x",
        "API_TOKEN": "SEKRET2",
        "GITHUB_STEP_SUMMARY": str(project.root / ".gaze/summary.md"),
    }
    url, command = "--db-url=postgres://app:SEKRET3@db/x", "PASSWORD=SEKRET4 python run.txt"
    results = [
        project.gaze("check", "-vj1", "--write=html=.gaze/a.html", "--", url, env=env),
        project.gaze("mutate", "-vj1", "--mutagens=assignment", "--", url, env=env),
        project.gaze("mutate", "-vj1", "--mutagens=returns", "--test-command", command, env=env),
        project.gaze("check", "-j1", env=env | {"FAIL": "1"}),
        project.gaze("mutate", "-j1", "--test-command", f"{command} && false", env=env),
        project.gaze("check", url, env=env),
    ]
    assert [result.status for result in results] == [0, 0, 0, 2, 2, 2]
    assert not [str(each) for each in results if "SEKRET" in each.stdout + each.stderr]
    files = [path for path in (project.root / ".gaze").rglob("*") if path.is_file()]
    assert not [path for path in files if b"SEKRET" in path.read_bytes()]
