"""Which library calls have which effect, and how each such effect is described and probed."""

from gaze.languages.findings import CallRule
from gaze.languages.python.effects.kinds import Kind, qualified
from gaze.model.taxonomy import EffectType as Type

_RACE = "only a race would show the difference, and a test run cannot provoke one reliably"
_FATAL = "it ends or corrupts the process, so no assertion could run afterwards"

COPIERS = frozenset(
    [
        *qualified("shutil", "copy copy2 copyfile copytree move"),
        *qualified("os", "rename renames replace link symlink"),
    ]
)
"""They write to their second argument."""

_HTTP_COMMANDS = "post put patch delete"
_LOG_LEVELS = "debug info warning warn error exception critical log"


def method_name(kind: Kind | None, method: str) -> str:
    """None stands for any object, and suits a name that is hardly used for anything else."""
    return f"<{kind.name if kind else 'any'}>.{method}"


def _methods(kind: Kind | None, names: str) -> list[str]:
    return [method_name(kind, name) for name in names.split()]


RULES = {
    Type.ERROR_SIGNAL: CallRule(
        "warns with {}",
        "expect it with pytest.warns({}), naming its exact class",
        ["warnings.warn"],
        result_is_unimportant=True,
    ),
    Type.FILE_SYSTEM_WRITE: CallRule(
        "writes to {}",
        "assert that {} exists, and on what it holds",
        [
            *COPIERS,
            *qualified("os", "mkdir makedirs write truncate mkfifo"),
            *_methods(None, "write_text write_bytes symlink_to hardlink_to"),
            *_methods(Kind.PATH, "touch mkdir rename"),
            *_methods(Kind.FILE, "truncate"),
        ],
    ),
    Type.FILE_SYSTEM_DELETE: CallRule(
        "deletes {}",
        "assert that {} no longer exists",
        [
            *qualified("os", "remove unlink rmdir removedirs"),
            "shutil.rmtree",
            *_methods(Kind.PATH, "unlink rmdir"),
        ],
        result_is_unimportant=True,
    ),
    Type.FILE_SYSTEM_META: CallRule(
        "changes the metadata of {}",
        "assert on os.stat() of {}",
        [
            *qualified("os", "chmod chown lchown utime"),
            "shutil.chown",
            *_methods(Kind.PATH, "chmod lchmod"),
        ],
        result_is_unimportant=True,
    ),
    Type.DATABASE_WRITE: CallRule(
        "writes to the database {}",
        "query the rows, and compare each column that it writes with ==",
        _methods(Kind.DATABASE, "execute executemany executescript add_all delete merge"),
    ),
    Type.DATABASE_TRANSACTION: CallRule(
        "controls a transaction on {}",
        "assert on what a second connection sees",
        _methods(Kind.DATABASE, "commit rollback begin"),
        result_is_unimportant=True,
    ),
    Type.HTTP_RESPONSE_WRITE: CallRule(
        "writes the response {}",
        "assert on the response's status, headers and text",
        [
            "flask.flash",
            *qualified("django.contrib.messages", "info success warning error"),
            *_methods(None, "send_response send_header end_headers send_error"),
            *_methods(Kind.RESPONSE, "set_cookie delete_cookie set_status set_header"),
        ],
        has_payload=True,
    ),
    Type.CHANNEL_SEND: CallRule(
        "sends to {}",
        "receive or record what goes to {}, and compare it with ==",
        [
            *qualified("requests", _HTTP_COMMANDS),
            *qualified("httpx", _HTTP_COMMANDS),
            *_methods(Kind.HTTP_CLIENT, _HTTP_COMMANDS),
            # A session that is named as a database's may be that of an HTTP client.
            *_methods(Kind.DATABASE, "post patch"),
            *_methods(None, "put_nowait sendall sendto"),
            *_methods(Kind.QUEUE, "put"),
            *_methods(Kind.SOCKET, "send send_bytes"),
        ],
        has_payload=True,
    ),
    Type.CHANNEL_CLOSE: CallRule(
        "closes {}",
        "assert that {} is closed",
        [*_methods(Kind.QUEUE, "close shutdown"), *_methods(Kind.SOCKET, "close shutdown")],
        result_is_unimportant=True,
    ),
    Type.GOROUTINE_SPAWN: CallRule(
        "starts concurrent work with {}",
        "wait for the work and assert on its outcome",
        [
            *qualified("asyncio", "create_task ensure_future create_subprocess_exec"),
            *qualified("subprocess", "Popen run call check_call check_output"),
            *qualified("os", "fork system"),
            "_thread.start_new_thread",
            *_methods(Kind.THREAD, "start"),
            *_methods(Kind.EXECUTOR, "submit map apply_async create_task"),
        ],
    ),
    Type.PANIC: CallRule(
        "aborts with {}",
        "run it in a subprocess and assert on the exit status",
        [*qualified("os", "abort _exit"), "signal.raise_signal"],
        no_probe_reason=_FATAL,
    ),
    Type.LOG_WRITE: CallRule(
        "logs to {}",
        "assert that a telling piece of the message is in caplog.text",
        [*qualified("logging", _LOG_LEVELS), "syslog.syslog", *_methods(Kind.LOGGER, _LOG_LEVELS)],
        result_is_unimportant=True,
    ),
    Type.CONTEXT_CANCELLATION: CallRule(
        "cancels {}",
        "assert that {} is cancelled",
        [*_methods(Kind.TASK, "cancel"), *_methods(Kind.THREAD, "cancel terminate kill")],
    ),
    Type.METAPROGRAMMING_MUTATION: CallRule(
        "runs generated code with {}", "assert on what the code defines", ["builtins.exec"]
    ),
    Type.RESOURCE_MANAGEMENT: CallRule(
        "closes {}",
        "assert that {} is closed",
        _methods(None, "close aclose"),
        result_is_unimportant=True,
    ),
    Type.IMPORT_SIDE_EFFECT: CallRule(
        "imports code with {}",
        "assert on what the import registers",
        [
            *qualified("importlib", "import_module reload"),
            "builtins.__import__",
        ],
    ),
    Type.GLOBAL_MUTATION: CallRule(
        "changes process-wide state with {}",
        "assert on the state that {} sets",
        [
            *qualified("os", "chdir umask"),
            *qualified("warnings", "simplefilter filterwarnings"),
            *("random.seed", "locale.setlocale", "signal.signal", "sys.setrecursionlimit"),
            "logging.basicConfig",
        ],
    ),
    Type.ENV_VAR_MUTATION: CallRule(
        "changes the environment with {}",
        "assert on the variable",
        qualified("os", "putenv unsetenv"),
    ),
    Type.MUTEX_OP: CallRule(
        "locks {}",
        "pass a recording lock and assert that it was held",
        _methods(Kind.LOCK, "acquire release notify notify_all"),
        no_probe_reason=_RACE,
    ),
    Type.WAIT_GROUP_OP: CallRule(
        "waits for concurrent work with {}",
        "assert that the work is complete on return",
        [
            *qualified("asyncio", "gather wait"),
            "concurrent.futures.wait",
            *_methods(Kind.THREAD, "join"),
            *_methods(Kind.QUEUE, "join task_done"),
        ],
        no_probe_reason=_RACE,
    ),
    Type.ATOMIC_OP: CallRule(
        "signals through {}", "assert on {}.is_set()", _methods(Kind.EVENT, "set clear")
    ),
    Type.TIME_DEPENDENCY: CallRule(
        "depends on the clock through {}",
        "freeze the clock and assert on the outcome",
        [
            *qualified("time", "time time_ns monotonic monotonic_ns perf_counter sleep"),
            *qualified("datetime", "datetime.now datetime.utcnow datetime.today date.today"),
            "asyncio.sleep",
        ],
        no_probe_reason="the clock is an input: what the function makes of it is probed instead",
    ),
    Type.PROCESS_EXIT: CallRule(
        "exits with {}",
        "expect pytest.raises(SystemExit) and compare its code with ==",
        ["sys.exit", *qualified("builtins", "exit quit")],
        has_payload=True,
        result_is_unimportant=True,
    ),
    Type.RECOVER_BEHAVIOR: CallRule(
        "swallows exceptions with {}",
        "make the guarded code fail, and assert on the outcome",
        ["contextlib.suppress"],
        no_probe_reason="without it a test can only crash, which proves no assertion",
    ),
    Type.UNSAFE_MUTATION: CallRule(
        "writes raw memory with {}",
        "assert on the buffer's content",
        qualified("ctypes", "memmove memset"),
    ),
    Type.CGO_CALL: CallRule("calls the native function {}", "assert on what the native call does"),
    Type.FINALIZER_REGISTRATION: CallRule(
        "registers a finalizer with {}",
        "trigger the finalizer and assert on the clean-up",
        ["weakref.finalize", "atexit.register"],
    ),
    Type.SYNC_POOL_OP: CallRule(
        "borrows from or returns to {}",
        "assert on what {} holds afterwards",
        _methods(Kind.POOL, "acquire release getconn putconn"),
    ),
}
CALLS = {name: kind for kind, rule in RULES.items() for name in rule.calls}
