"""What sort of object a value is, as far as its constructor, annotation or name tells."""

import ast
from enum import Enum, auto

from gaze.languages.python.outline import Namespace


class Kind(Enum):
    LIST = auto()
    DICT = auto()
    CONTAINER = auto()
    FILE = auto()
    PATH = auto()
    LOGGER = auto()
    LOCK = auto()
    EVENT = auto()
    QUEUE = auto()
    SOCKET = auto()
    DATABASE = auto()
    THREAD = auto()
    EXECUTOR = auto()
    TASK = auto()
    POOL = auto()
    RESPONSE = auto()
    HTTP_CLIENT = auto()
    NATIVE_LIBRARY = auto()


def qualified(module: str, names: str) -> list[str]:
    """`qualified("os", "remove rmdir")` is `["os.remove", "os.rmdir"]`."""
    return [f"{module}.{name}" for name in names.split()]


RESPONSE_MAKERS = frozenset(
    [
        *qualified("flask", "Response make_response jsonify"),
        *qualified("django.http", "HttpResponse JsonResponse"),
        *qualified("aiohttp.web", "Response json_response"),
        *qualified("fastapi.responses", "Response JSONResponse PlainTextResponse HTMLResponse"),
        *qualified("starlette.responses", "Response JSONResponse PlainTextResponse HTMLResponse"),
        *("fastapi.Response", "rest_framework.response.Response", "werkzeug.wrappers.Response"),
    ]
)
PAGE_MAKERS = frozenset(
    [
        *qualified("flask", "render_template render_template_string"),
        *("django.shortcuts.render", "django.template.loader.render_to_string"),
    ]
)
REDIRECTS = frozenset(
    [
        *("flask.redirect", "werkzeug.utils.redirect", "django.shortcuts.redirect"),
        *qualified("django.http", "HttpResponseRedirect HttpResponsePermanentRedirect"),
        *("fastapi.responses.RedirectResponse", "starlette.responses.RedirectResponse"),
    ]
)

_LOCKS = "Lock RLock Condition Semaphore BoundedSemaphore"
_MAKERS = {
    Kind.LIST: [
        *qualified("builtins", "list sorted bytearray"),
        *qualified("typing", "List MutableSequence"),
        "collections.abc.MutableSequence",
    ],
    Kind.DICT: [
        "builtins.dict",
        *qualified("typing", "Dict MutableMapping DefaultDict OrderedDict"),
        *qualified("collections", "defaultdict OrderedDict Counter ChainMap abc.MutableMapping"),
    ],
    Kind.CONTAINER: [
        "builtins.set",
        *qualified("typing", "Set MutableSet Deque"),
        *qualified("collections", "deque abc.MutableSet"),
    ],
    Kind.FILE: [
        *(f"{module}.open" for module in ("builtins", "io", "codecs", "gzip", "bz2", "lzma")),
        *("os.fdopen", "tempfile.NamedTemporaryFile"),
    ],
    Kind.PATH: qualified("pathlib", "Path PosixPath WindowsPath Path.home Path.cwd"),
    Kind.LOGGER: [
        *qualified("logging", "getLogger Logger LoggerAdapter"),
        "structlog.get_logger",
    ],
    Kind.LOCK: [
        name for module in ("threading", "asyncio", "multiprocessing")
        for name in qualified(module, _LOCKS)
    ],
    Kind.EVENT: ["threading.Event", "asyncio.Event", "multiprocessing.Event"],
    Kind.QUEUE: [
        *qualified("queue", "Queue SimpleQueue LifoQueue PriorityQueue"),
        *qualified("asyncio", "Queue LifoQueue PriorityQueue"),
        *qualified("multiprocessing", "Queue SimpleQueue JoinableQueue"),
    ],
    Kind.SOCKET: [
        *qualified("socket", "socket create_connection"),
        "multiprocessing.connection.Connection",
    ],
    Kind.DATABASE: [
        *qualified("sqlite3", "connect Connection Cursor"),
        *(f"{module}.connect" for module in ("psycopg", "psycopg2", "pymysql", "asyncpg")),
        *qualified("sqlalchemy", "Connection orm.Session ext.asyncio.AsyncSession"),
    ],
    Kind.THREAD: ["threading.Thread", "threading.Timer", "multiprocessing.Process"],
    Kind.EXECUTOR: [
        *qualified("concurrent.futures", "Executor ThreadPoolExecutor ProcessPoolExecutor"),
        *("multiprocessing.Pool", "asyncio.TaskGroup"),
    ],
    Kind.TASK: [
        *qualified("asyncio", "Task Future create_task ensure_future"),
        "concurrent.futures.Future",
    ],
    Kind.RESPONSE: [
        *qualified("http.server", "BaseHTTPRequestHandler SimpleHTTPRequestHandler"),
        *(*RESPONSE_MAKERS, *REDIRECTS, "django.shortcuts.render"),
        *("aiohttp.web.StreamResponse", "tornado.web.RequestHandler"),
    ],
    Kind.HTTP_CLIENT: [
        *qualified("requests", "Session session"),
        *qualified("httpx", "Client AsyncClient"),
        "aiohttp.ClientSession",
    ],
    Kind.NATIVE_LIBRARY: qualified("ctypes", "CDLL PyDLL WinDLL cdll.LoadLibrary"),
}  # fmt: skip
KIND_OF_MAKER = {maker: kind for kind, makers in _MAKERS.items() for maker in makers}

_LAST_WORDS = {
    Kind.LOGGER: "log logger",
    Kind.LOCK: "lock mutex semaphore",
    Kind.QUEUE: "queue",
    Kind.SOCKET: "sock socket",
    Kind.DATABASE: "db database conn connection cursor session",
    Kind.THREAD: "thread",
    Kind.EXECUTOR: "executor",
    Kind.TASK: "task future",
    Kind.POOL: "pool",
    Kind.RESPONSE: "response resp",
    Kind.PATH: "path dir directory",
}
_KIND_OF_WORD = {word: kind for kind, words in _LAST_WORDS.items() for word in words.split()}
_WRAPPERS = frozenset(qualified("typing", "Optional Annotated Final ClassVar"))
_LITERALS: dict[type[ast.AST], Kind] = {
    ast.List: Kind.LIST,
    ast.ListComp: Kind.LIST,
    ast.Dict: Kind.DICT,
    ast.DictComp: Kind.DICT,
    ast.Set: Kind.CONTAINER,
    ast.SetComp: Kind.CONTAINER,
}


def kind_of_name(name: str) -> Kind | None:
    """A guess, which only matters when a method typical of that kind is called."""
    return _KIND_OF_WORD.get(name.rpartition("_")[2].lower())


def kind_of_new(node: ast.expr | None, space: Namespace) -> Kind | None:
    """The kind of a literal or of a constructor's result."""
    if isinstance(node, ast.Call):
        return KIND_OF_MAKER.get(space.resolve(node.func) or "")
    return _LITERALS.get(type(node)) if node else None


def kind_of_annotation(node: ast.expr | None, space: Namespace) -> Kind | None:
    match node:
        case None:
            return None
        case ast.Constant(value=str(text)):
            try:
                return kind_of_annotation(ast.parse(text, mode="eval").body, space)
            except (SyntaxError, ValueError):
                return None
        case ast.BinOp(left=left, right=right):
            options = [each for each in (left, right) if getattr(each, "value", "") is not None]
            kinds = {kind_of_annotation(each, space) for each in options}
            return kinds.pop() if len(kinds) == 1 else None
        case ast.Tuple(elts=[first, *_]):
            return kind_of_annotation(first, space)
        case ast.Subscript(value=generic, slice=inner):
            is_wrapper = space.resolve(generic) in _WRAPPERS
            return kind_of_annotation(inner if is_wrapper else generic, space)
    return KIND_OF_MAKER.get(space.resolve(node) or "")


def kinds_assigned(space: Namespace, receiver: str | None = None) -> dict[str, Kind]:
    """The kinds given to the names of `space`, or to the attributes of `receiver` in it."""
    kinds = {}
    for statement in space.statements:
        if isinstance(statement, ast.Assign):
            targets, annotation = statement.targets, None
        elif isinstance(statement, ast.AnnAssign):
            targets, annotation = [statement.target], statement.annotation
        else:
            continue
        value = statement.value
        if isinstance(value, ast.Name) and not annotation:
            parameter = getattr(space, "parameters", {}).get(value.id)
            annotation = parameter.annotation if parameter else None
        if kind := kind_of_new(value, space) or kind_of_annotation(annotation, space):
            for target in targets:
                match target:
                    case ast.Name(id=name) if receiver is None:
                        kinds[name] = kind
                    case ast.Attribute(value=ast.Name(id=base), attr=name) if base == receiver:
                        kinds[name] = kind
    return kinds
