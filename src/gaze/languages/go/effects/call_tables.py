"""What the standard library's functions and methods do, by import path."""

from gaze.languages.findings import CallRule
from gaze.model.taxonomy import EffectType as Type

ONLY_RACES = "without it a test can only race, hang or crash, which proves no assertion"
_LOGGING = "Print Printf Println Output"
_LEVELS = "Debug Info Warn Error DebugContext InfoContext WarnContext ErrorContext Log LogAttrs"
_SQL = "database/sql.DB database/sql.Tx database/sql.Conn database/sql.Stmt"
_ATOMICS = ("Bool", "Int32", "Int64", "Uint32", "Uint64", "Uintptr", "Pointer", "Value")
_ATOMIC_VERBS = ("Add", "Store", "Swap", "CompareAndSwap", "And", "Or")


def _calls(owners: str, names: str) -> list[str]:
    """Functions and methods alike: a method is listed under its type."""
    return [f"{owner}.{name}" for owner in owners.split() for name in names.split()]


RULES = {
    Type.WRITER_OUTPUT: CallRule(
        "writes to {}", "pass a bytes.Buffer, and assert on its content", has_payload=True
    ),
    Type.HTTP_RESPONSE_WRITE: CallRule(
        "writes the response {}",
        "serve it to an httptest.ResponseRecorder, and assert on the recorder's Body",
        has_payload=True,
    ),
    Type.STDOUT_WRITE: CallRule(
        "prints to stdout",
        "write an Example with an // Output: comment",
        _calls("fmt", "Print Printf Println"),
        has_payload=True,
    ),
    Type.STDERR_WRITE: CallRule(
        "prints to stderr",
        "swap os.Stderr for a pipe, and assert on it",
        ["print", "println"],
        has_payload=True,
    ),
    Type.FILE_SYSTEM_WRITE: CallRule(
        "writes a file with {}",
        "read the file back from t.TempDir(), and compare its content",
        [
            *_calls("os", "WriteFile Create CreateTemp Mkdir MkdirAll MkdirTemp CopyFS"),
            *_calls("os", "Rename Truncate Link Symlink OpenFile"),
            *_calls("io/ioutil", "WriteFile TempFile TempDir"),
        ],
    ),
    Type.FILE_SYSTEM_DELETE: CallRule(
        "deletes with {}",
        "assert that os.Stat no longer finds it",
        _calls("os", "Remove RemoveAll"),
    ),
    Type.FILE_SYSTEM_META: CallRule(
        "changes a file's metadata with {}",
        "assert on os.Stat",
        _calls("os os.File", "Chmod Chown Lchown Chtimes"),
    ),
    Type.DATABASE_WRITE: CallRule(
        "writes to a database with {}",
        "query the rows back, and compare each column",
        _calls(_SQL, "Exec ExecContext"),
    ),
    Type.DATABASE_TRANSACTION: CallRule(
        "controls a transaction with {}",
        "assert on what another connection sees",
        _calls(_SQL, "Begin BeginTx Commit Rollback"),
    ),
    Type.LOG_WRITE: CallRule(
        "logs with {}",
        "log to a buffer, if the log is a promise",
        [*_calls("log log.Logger", _LOGGING), *_calls("log/slog log/slog.Logger", _LEVELS)],
        has_payload=True,
    ),
    Type.CONTEXT_CANCELLATION: CallRule(
        "cancels a context with {}", "assert on the context's Err()"
    ),
    Type.ENV_VAR_MUTATION: CallRule(
        "changes the environment with {}",
        "assert on os.Getenv",
        _calls("os syscall", "Setenv Unsetenv Clearenv"),
    ),
    Type.PROCESS_EXIT: CallRule(
        "exits with {}",
        "run it in a subprocess, and assert on the status",
        [*_calls("log log.Logger", "Fatal Fatalf Fatalln"), *_calls("os syscall", "Exit")],
    ),
    Type.ATOMIC_OP: CallRule(
        "changes {} atomically",
        "assert on the value afterwards",
        [
            *_calls(" ".join(f"sync/atomic.{each}" for each in _ATOMICS), " ".join(_ATOMIC_VERBS)),
            *_calls("sync/atomic", " ".join(v + t for v in _ATOMIC_VERBS for t in _ATOMICS)),
        ],
    ),
    Type.REFLECTION_MUTATION: CallRule("sets {} by reflection", "assert on the value afterwards"),
    Type.MUTEX_OP: CallRule(
        "locks {}",
        "test it concurrently, with -race",
        _calls("sync.Mutex sync.RWMutex sync.Locker", "Lock Unlock RLock RUnlock TryLock"),
        no_probe_reason=ONLY_RACES,
    ),
    Type.WAIT_GROUP_OP: CallRule(
        "uses the wait group {}",
        "assert on the work done",
        _calls("sync.WaitGroup", "Add Done Wait Go"),
    ),
    Type.TIME_DEPENDENCY: CallRule(
        "depends on the clock through {}",
        "inject the clock",
        _calls("time", "Now Since Until Sleep After AfterFunc Tick NewTimer NewTicker"),
        no_probe_reason="the clock is an input, not an outcome",
    ),
    Type.RECOVER_BEHAVIOR: CallRule(
        "recovers from a panic",
        "make the guarded code panic, and assert on the outcome",
        ["recover"],
        no_probe_reason="without it a test can only crash, which proves no assertion",
    ),
    Type.CGO_CALL: CallRule(
        "calls {}",
        "assert on what the C function did",
        no_probe_reason="what C code does cannot be seen from Go",
    ),
    Type.FINALIZER_REGISTRATION: CallRule(
        "registers a finalizer",
        "call runtime.GC, and assert that it ran",
        _calls("runtime", "SetFinalizer AddCleanup"),
        no_probe_reason="Go does not promise that a finalizer runs",
    ),
    Type.SYNC_POOL_OP: CallRule(
        "uses the pool {}",
        "assert with testing.AllocsPerRun",
        _calls("sync.Pool", "Get Put"),
        no_probe_reason="a pool may drop anything anyway",
    ),
}
CALLS = {name: kind for kind, rule in RULES.items() for name in rule.calls}

MADE_TYPES = {
    **dict.fromkeys(("os.Create", "os.OpenFile", "os.CreateTemp", "io/ioutil.TempFile"), "os.File"),
    **dict.fromkeys(("log.New", "log.Default"), "log.Logger"),
    **dict.fromkeys(("log/slog.New", "log/slog.Default", "log/slog.With"), "log/slog.Logger"),
    "log/slog.Logger.With": "log/slog.Logger",
    "database/sql.Open": "database/sql.DB",
    **{
        f"{owner}.{method}": f"database/sql.{made}"
        for owner in (*_SQL.split(), "database/sql.Open", "database/sql.DB.Begin")
        for made, methods in (("Tx", "Begin BeginTx"), ("Stmt", "Prepare PrepareContext"))
        for method in methods.split()
    },
}

# These write to their first argument.
WRITING_FUNCTIONS = {
    *("fmt.Fprint", "fmt.Fprintf", "fmt.Fprintln", "io.WriteString", "io.Copy", "io.CopyN"),
    *("io.CopyBuffer", "encoding/binary.Write", "net/http.ServeFile", "net/http.ServeContent"),
}
WRITING_METHODS = {"Write", "WriteString", "WriteByte", "WriteRune", "WriteAt"}

# Those that write data, not text for people: the positions of the arguments that hold it.
DATA = {
    **dict.fromkeys(("WriteFile", "Setenv", "Chmod"), slice(1, 2)),
    **dict.fromkeys(("Exit", "Encode"), slice(0, 1)),
    "Exec": slice(1, None),
    "ExecContext": slice(2, None),
}

# The position of the argument that each changes.
CHANGING_FUNCTIONS = {
    **dict.fromkeys(("delete", "copy", "clear", "maps.Copy", "maps.DeleteFunc"), 0),
    **{f"sort.{name}": 0 for name in ("Sort", "Stable", "Slice", "SliceStable", "Ints", "Strings")},
    **{f"slices.{name}": 0 for name in ("Sort", "SortFunc", "SortStableFunc", "Reverse")},
    **{f"container/heap.{name}": 0 for name in ("Init", "Push", "Pop", "Remove", "Fix")},
    **dict.fromkeys(("encoding/json.Unmarshal", "encoding/xml.Unmarshal", "io.ReadFull"), 1),
}

# For methods whose code is not in the project, by the first word of the name.
CHANGING_VERBS = {
    *("add", "append", "clear", "del", "delete", "insert", "move", "pop", "purge", "push", "put"),
    *("remove", "reset", "set", "store", "truncate", "update"),
}
# And for those of a collaborator, which do something even where they return a result.
COMMANDING_VERBS = CHANGING_VERBS | {
    *("cancel", "charge", "commit", "create", "deliver", "dispatch", "emit", "enqueue", "exec"),
    *("execute", "notify", "post", "publish", "record", "refund", "register", "revoke", "save"),
    *("schedule", "send", "serve", "submit", "transfer", "upload", "upsert", "write"),
}
LOGGING_VERBS = {
    *("debug", "error", "info", "log", "print", "trace", "warn", "warning"),
    *("debugf", "errorf", "infof", "logf", "printf", "println", "tracef", "warnf", "warningf"),
}
