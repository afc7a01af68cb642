"""Which library calls have which effect, and how each such effect is described and probed."""

from typing import NamedTuple

from gaze.languages.python.effects.kinds import Kind, qualified
from gaze.model.taxonomy import EffectType as Type


class Rule(NamedTuple):
    """`{}` in the description and the hint stands for the target."""

    description: str
    hint: str
    has_payload: bool = False
    """The first argument is the data that it delivers, so a probe may alter it."""
    result_is_unimportant: bool = False
    """It may be skipped even where its result is passed on."""
    no_probe_reason: str | None = None


_RACE = "only a race would show the difference, and a test run cannot provoke one reliably"
_FATAL = "it ends or corrupts the process, so no assertion could run afterwards"

RULES = {
    Type.ERROR_SIGNAL: Rule("warns with {}", "expect it with pytest.warns({})", False, True),
    Type.FILE_SYSTEM_WRITE: Rule("writes to {}", "assert that {} exists, and on what it holds"),
    Type.FILE_SYSTEM_DELETE: Rule("deletes {}", "assert that {} no longer exists", False, True),
    Type.FILE_SYSTEM_META: Rule(
        "changes the metadata of {}", "assert on os.stat() of {}", result_is_unimportant=True
    ),
    Type.DATABASE_WRITE: Rule("writes to the database {}", "query the rows and assert on them"),
    Type.DATABASE_TRANSACTION: Rule(
        "controls a transaction on {}",
        "assert on what a second connection sees",
        result_is_unimportant=True,
    ),
    Type.HTTP_RESPONSE_WRITE: Rule(
        "writes the response {}", "assert on the response's status and headers", has_payload=True
    ),
    Type.CHANNEL_SEND: Rule("sends to {}", "receive from {} and assert on it", has_payload=True),
    Type.CHANNEL_CLOSE: Rule("closes {}", "assert that {} is closed", result_is_unimportant=True),
    Type.GOROUTINE_SPAWN: Rule(
        "starts concurrent work with {}", "wait for the work and assert on its outcome"
    ),
    Type.PANIC: Rule(
        "aborts with {}",
        "run it in a subprocess and assert on the exit status",
        no_probe_reason=_FATAL,
    ),
    Type.CALLBACK_INVOCATION: Rule(
        "calls {}", "pass a recording function as {} and assert on its calls", has_payload=True
    ),
    Type.LOG_WRITE: Rule("logs to {}", "assert on caplog.records", result_is_unimportant=True),
    Type.CONTEXT_CANCELLATION: Rule("cancels {}", "assert that {} is cancelled"),
    Type.METAPROGRAMMING_MUTATION: Rule(
        "runs generated code with {}", "assert on what the code defines"
    ),
    Type.RESOURCE_MANAGEMENT: Rule(
        "closes {}", "assert that {} is closed", result_is_unimportant=True
    ),
    Type.IMPORT_SIDE_EFFECT: Rule("imports code with {}", "assert on what the import registers"),
    Type.GLOBAL_MUTATION: Rule(
        "changes process-wide state with {}", "assert on the state that {} sets"
    ),
    Type.ENV_VAR_MUTATION: Rule("changes the environment with {}", "assert on the variable"),
    Type.MUTEX_OP: Rule(
        "locks {}", "pass a recording lock and assert that it was held", no_probe_reason=_RACE
    ),
    Type.WAIT_GROUP_OP: Rule(
        "waits for concurrent work with {}",
        "assert that the work is complete on return",
        no_probe_reason=_RACE,
    ),
    Type.ATOMIC_OP: Rule("signals through {}", "assert on {}.is_set()"),
    Type.TIME_DEPENDENCY: Rule(
        "depends on the clock through {}",
        "freeze the clock and assert on the outcome",
        no_probe_reason="the clock is an input: what the function makes of it is probed instead",
    ),
    Type.PROCESS_EXIT: Rule(
        "exits with {}",
        "expect pytest.raises(SystemExit) and assert on its code",
        has_payload=True,
        result_is_unimportant=True,
    ),
    Type.RECOVER_BEHAVIOR: Rule(
        "swallows exceptions with {}",
        "make the guarded code fail, and assert on the outcome",
        no_probe_reason="without it a test can only crash, which proves no assertion",
    ),
    Type.UNSAFE_MUTATION: Rule("writes raw memory with {}", "assert on the buffer's content"),
    Type.CGO_CALL: Rule("calls the native function {}", "assert on what the native call does"),
    Type.FINALIZER_REGISTRATION: Rule(
        "registers a finalizer with {}", "trigger the finalizer and assert on the clean-up"
    ),
    Type.SYNC_POOL_OP: Rule("borrows from or returns to {}", "assert on what {} holds afterwards"),
}

COPIERS = frozenset(
    [
        *qualified("shutil", "copy copy2 copyfile copytree move"),
        *qualified("os", "rename renames replace link symlink"),
    ]
)
"""They write to their second argument."""

_LOG_LEVELS = "debug info warning warn error exception critical log"
_FUNCTIONS_BY_TYPE = {
    Type.ERROR_SIGNAL: ["warnings.warn"],
    Type.FILE_SYSTEM_WRITE: [*COPIERS, *qualified("os", "mkdir makedirs write truncate mkfifo")],
    Type.FILE_SYSTEM_DELETE: [*qualified("os", "remove unlink rmdir removedirs"), "shutil.rmtree"],
    Type.FILE_SYSTEM_META: [*qualified("os", "chmod chown lchown utime"), "shutil.chown"],
    Type.GOROUTINE_SPAWN: [
        *qualified("asyncio", "create_task ensure_future create_subprocess_exec"),
        *qualified("subprocess", "Popen run call check_call check_output"),
        *qualified("os", "fork system"),
        "_thread.start_new_thread",
    ],
    Type.PANIC: [*qualified("os", "abort _exit"), "signal.raise_signal"],
    Type.LOG_WRITE: [*qualified("logging", _LOG_LEVELS), "syslog.syslog"],
    Type.METAPROGRAMMING_MUTATION: ["builtins.exec"],
    Type.IMPORT_SIDE_EFFECT: [
        *qualified("importlib", "import_module reload"),
        "builtins.__import__",
    ],
    Type.GLOBAL_MUTATION: [
        *qualified("os", "chdir umask"),
        *qualified("warnings", "simplefilter filterwarnings"),
        *("random.seed", "locale.setlocale", "signal.signal", "sys.setrecursionlimit"),
        "logging.basicConfig",
    ],
    Type.ENV_VAR_MUTATION: qualified("os", "putenv unsetenv"),
    Type.WAIT_GROUP_OP: [*qualified("asyncio", "gather wait"), "concurrent.futures.wait"],
    Type.TIME_DEPENDENCY: [
        *qualified("time", "time time_ns monotonic monotonic_ns perf_counter sleep"),
        *qualified("datetime", "datetime.now datetime.utcnow datetime.today date.today"),
        "asyncio.sleep",
    ],
    Type.PROCESS_EXIT: ["sys.exit", *qualified("builtins", "exit quit")],
    Type.RECOVER_BEHAVIOR: ["contextlib.suppress"],
    Type.UNSAFE_MUTATION: qualified("ctypes", "memmove memset"),
    Type.FINALIZER_REGISTRATION: ["weakref.finalize", "atexit.register"],
}
FUNCTIONS = {name: kind for kind, names in _FUNCTIONS_BY_TYPE.items() for name in names}

# A kind of None stands for any object: these names are hardly used for anything else.
_METHODS_BY_TYPE: list[tuple[Type, Kind | None, str]] = [
    (Type.FILE_SYSTEM_WRITE, None, "write_text write_bytes symlink_to hardlink_to"),
    (Type.FILE_SYSTEM_WRITE, Kind.PATH, "touch mkdir rename"),
    (Type.FILE_SYSTEM_WRITE, Kind.FILE, "truncate"),
    (Type.FILE_SYSTEM_DELETE, Kind.PATH, "unlink rmdir"),
    (Type.FILE_SYSTEM_META, Kind.PATH, "chmod lchmod"),
    (Type.DATABASE_WRITE, Kind.DATABASE, "execute executemany executescript add_all"),
    (Type.DATABASE_TRANSACTION, Kind.DATABASE, "commit rollback begin"),
    (Type.HTTP_RESPONSE_WRITE, None, "send_response send_header end_headers send_error"),
    (Type.HTTP_RESPONSE_WRITE, Kind.RESPONSE, "set_cookie delete_cookie set_status set_header"),
    (Type.CHANNEL_SEND, None, "put_nowait sendall sendto"),
    (Type.CHANNEL_SEND, Kind.QUEUE, "put"),
    (Type.CHANNEL_SEND, Kind.SOCKET, "send send_bytes"),
    (Type.CHANNEL_CLOSE, Kind.QUEUE, "close shutdown"),
    (Type.CHANNEL_CLOSE, Kind.SOCKET, "close shutdown"),
    (Type.GOROUTINE_SPAWN, Kind.THREAD, "start"),
    (Type.GOROUTINE_SPAWN, Kind.EXECUTOR, "submit map apply_async create_task"),
    (Type.LOG_WRITE, Kind.LOGGER, _LOG_LEVELS),
    (Type.CONTEXT_CANCELLATION, Kind.TASK, "cancel"),
    (Type.CONTEXT_CANCELLATION, Kind.THREAD, "cancel terminate kill"),
    (Type.RESOURCE_MANAGEMENT, None, "close aclose"),
    (Type.MUTEX_OP, Kind.LOCK, "acquire release notify notify_all"),
    (Type.WAIT_GROUP_OP, Kind.THREAD, "join"),
    (Type.WAIT_GROUP_OP, Kind.QUEUE, "join task_done"),
    (Type.ATOMIC_OP, Kind.EVENT, "set clear"),
    (Type.SYNC_POOL_OP, Kind.POOL, "acquire release getconn putconn"),
]
METHODS = {(kind, name): each for each, kind, names in _METHODS_BY_TYPE for name in names.split()}
