"""What the standard library and its like do with the values that they are handed."""

_DECODERS = ("Unmarshal", "Decode", "UnmarshalStrict")
_MEDIA_READ = {
    "files": "os.ReadFile os.Open os.Stat os.Lstat os.ReadDir os.Readlink ioutil.ReadFile "
    "ioutil.ReadDir filepath.Glob",
    "environment": "os.Getenv os.LookupEnv os.Environ",
    "panic": "recover",
}
_MEDIUM_BY_READER = {
    name: medium for medium, names in _MEDIA_READ.items() for name in names.split()
}
_FILLS_FIRST = (
    *("copy", "delete", "clear", "close", "fmt.Fprint", "io.Copy", "io.WriteString"),
    *("sort.", "slices.Sort", "slices.Reverse", "atomic.", "maps.Copy"),
)


def decodes(name: str) -> bool:
    return name.rpartition(".")[2] in _DECODERS


def medium_read_by(name: str) -> str | None:
    return "database" if ".Query" in name else _MEDIUM_BY_READER.get(name)


def changes_first_argument(name: str) -> bool:
    return name.startswith(_FILLS_FIRST) and ".Load" not in name


def fills_pointers(name: str) -> bool:
    return name.endswith((".As", "Scan", "scanf"))


def methods_called_by(name: str) -> tuple[str, ...]:
    """The methods of an argument that a library function calls through an interface."""
    package, _, function = name.rpartition(".")
    if package in ("sort", "heap"):
        return "Len", "Less", "Swap", "Push", "Pop"
    if decodes(name):
        return "UnmarshalJSON", "UnmarshalText", "UnmarshalYAML"
    if function.startswith(("Marshal", "Encode")):
        return "MarshalJSON", "MarshalText", "MarshalYAML"
    if package == "errors":
        return "Is", "As", "Unwrap"
    if package == "fmt":
        return "String", "Error", "Write"
    if package in ("io", "ioutil", "bufio"):
        return "Read", "Write"
    return ("ServeHTTP",) if package in ("http", "httptest") else ()
