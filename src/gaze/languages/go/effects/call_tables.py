"""What the standard library's functions and methods do, by import path."""

from typing import NamedTuple

from gaze.model.taxonomy import EffectType as Type


class Family(NamedTuple):
    description: str
    hint: str
    no_probe_reason: str | None = None


_ONLY_RACES = "without it a test can only race, hang or crash, which proves no assertion"
FAMILIES = {
    Type.WRITER_OUTPUT: Family("writes to {}", "pass a bytes.Buffer, and assert on its content"),
    Type.HTTP_RESPONSE_WRITE: Family(
        "writes the response {}", "pass an httptest.ResponseRecorder, and assert on it"
    ),
    Type.STDOUT_WRITE: Family("prints to stdout", "write an Example with an // Output: comment"),
    Type.STDERR_WRITE: Family("prints to stderr", "swap os.Stderr for a pipe, and assert on it"),
    Type.FILE_SYSTEM_WRITE: Family("writes a file with {}", "read the file back from t.TempDir()"),
    Type.FILE_SYSTEM_DELETE: Family("deletes with {}", "assert that os.Stat no longer finds it"),
    Type.FILE_SYSTEM_META: Family("changes a file's metadata with {}", "assert on os.Stat"),
    Type.DATABASE_WRITE: Family("writes to a database with {}", "query the rows back"),
    Type.DATABASE_TRANSACTION: Family(
        "controls a transaction with {}", "assert on what another connection sees"
    ),
    Type.LOG_WRITE: Family("logs with {}", "log to a buffer, if the log is a promise"),
    Type.CONTEXT_CANCELLATION: Family("cancels a context with {}", "assert on the context's Err()"),
    Type.CALLBACK_INVOCATION: Family("calls {}", "pass a function that records its calls"),
    Type.ENV_VAR_MUTATION: Family("changes the environment with {}", "assert on os.Getenv"),
    Type.PROCESS_EXIT: Family("exits with {}", "run it in a subprocess, and assert on the status"),
    Type.ATOMIC_OP: Family("changes {} atomically", "assert on the value afterwards"),
    Type.REFLECTION_MUTATION: Family("sets {} by reflection", "assert on the value afterwards"),
    Type.MUTEX_OP: Family("locks {}", "test it concurrently, with -race", _ONLY_RACES),
    Type.WAIT_GROUP_OP: Family("uses the wait group {}", "assert on the work done", _ONLY_RACES),
    Type.TIME_DEPENDENCY: Family(
        "depends on the clock through {}",
        "inject the clock",
        "the clock is an input, not an outcome",
    ),
    Type.RECOVER_BEHAVIOR: Family(
        "recovers from a panic",
        "make the guarded code panic, and assert on the outcome",
        "without it a test can only crash, which proves no assertion",
    ),
    Type.CGO_CALL: Family(
        "calls {}", "assert on what the C function did", "what C code does cannot be seen from Go"
    ),
    Type.FINALIZER_REGISTRATION: Family(
        "registers a finalizer",
        "call runtime.GC, and assert that it ran",
        "Go does not promise that a finalizer runs",
    ),
    Type.SYNC_POOL_OP: Family(
        "uses the pool {}", "assert with testing.AllocsPerRun", "a pool may drop anything anyway"
    ),
}


def _table(*rows: tuple[Type, str, str]) -> dict[str, Type]:
    return {
        f"{owner}.{name}": kind
        for kind, owners, names in rows
        for owner in owners.split()
        for name in names.split()
    }


_LOGGING = "Print Printf Println Output"
_LEVELS = "Debug Info Warn Error DebugContext InfoContext WarnContext ErrorContext Log LogAttrs"
_SQL = "database/sql.DB database/sql.Tx database/sql.Conn database/sql.Stmt"
_ATOMICS = ("Bool", "Int32", "Int64", "Uint32", "Uint64", "Uintptr", "Pointer", "Value")
_ATOMIC_VERBS = ("Add", "Store", "Swap", "CompareAndSwap", "And", "Or")

# Functions and methods alike: a method is listed under its type.
CALLS = _table(
    (Type.STDOUT_WRITE, "fmt", "Print Printf Println"),
    (Type.FILE_SYSTEM_WRITE, "os", "WriteFile Create CreateTemp Mkdir MkdirAll MkdirTemp CopyFS"),
    (Type.FILE_SYSTEM_WRITE, "os", "Rename Truncate Link Symlink OpenFile"),
    (Type.FILE_SYSTEM_WRITE, "io/ioutil", "WriteFile TempFile TempDir"),
    (Type.FILE_SYSTEM_DELETE, "os", "Remove RemoveAll"),
    (Type.FILE_SYSTEM_META, "os os.File", "Chmod Chown Lchown Chtimes"),
    (Type.DATABASE_WRITE, _SQL, "Exec ExecContext"),
    (Type.DATABASE_TRANSACTION, _SQL, "Begin BeginTx Commit Rollback"),
    (Type.LOG_WRITE, "log log.Logger", _LOGGING),
    (Type.LOG_WRITE, "log/slog log/slog.Logger", _LEVELS),
    (Type.PROCESS_EXIT, "log log.Logger", "Fatal Fatalf Fatalln"),
    (Type.PROCESS_EXIT, "os syscall", "Exit"),
    (Type.ENV_VAR_MUTATION, "os syscall", "Setenv Unsetenv Clearenv"),
    (Type.MUTEX_OP, "sync.Mutex sync.RWMutex sync.Locker", "Lock Unlock RLock RUnlock TryLock"),
    (Type.WAIT_GROUP_OP, "sync.WaitGroup", "Add Done Wait Go"),
    (Type.SYNC_POOL_OP, "sync.Pool", "Get Put"),
    (Type.TIME_DEPENDENCY, "time", "Now Since Until Sleep After AfterFunc Tick NewTimer NewTicker"),
    (Type.FINALIZER_REGISTRATION, "runtime", "SetFinalizer AddCleanup"),
    (Type.ATOMIC_OP, " ".join(f"sync/atomic.{each}" for each in _ATOMICS), " ".join(_ATOMIC_VERBS)),
    (Type.ATOMIC_OP, "sync/atomic", " ".join(v + t for v in _ATOMIC_VERBS for t in _ATOMICS)),
) | {
    "recover": Type.RECOVER_BEHAVIOR,
    "print": Type.STDERR_WRITE,
    "println": Type.STDERR_WRITE,
}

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
    *("io.CopyBuffer", "encoding/binary.Write", "net/http.Error", "net/http.Redirect"),
    *("net/http.NotFound", "net/http.SetCookie", "net/http.ServeFile", "net/http.ServeContent"),
}
WRITING_METHODS = {"Write", "WriteString", "WriteByte", "WriteRune", "WriteHeader", "WriteAt"}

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
