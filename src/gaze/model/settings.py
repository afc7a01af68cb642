"""The keys of `.gaze.yaml` and `[tool.gaze]`. Their docstrings go into docs/settings.md."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

Percent = Annotated[float, Meta(ge=0, le=100)]
Count = Annotated[int, Meta(ge=0)]
Positive = Annotated[float, Meta(gt=0)]


class Section(Struct, forbid_unknown_fields=True, frozen=True):
    pass


class Thresholds(Section, frozen=True):
    contractual: Annotated[int, Meta(ge=0, le=100)] = 80
    incidental: Annotated[int, Meta(ge=0, le=100)] = 50


class DocScan(Section, frozen=True):
    include: tuple[str, ...] = ()
    """Globs of the Markdown files to read for promises; with none, all."""
    exclude: tuple[str, ...] = (
        "vendor/**",
        "node_modules/**",
        ".git/**",
        "testdata/**",
        "CHANGELOG.md",
        "CONTRIBUTING.md",
        "CODE_OF_CONDUCT.md",
        "LICENSE",
        "LICENSE.md",
    )
    """Globs of those to leave unread."""
    timeout: Positive | str = 30
    """The time allowed for that reading."""


class ClassificationSettings(Section, frozen=True):
    thresholds: Thresholds = field(default_factory=Thresholds)
    doc_scan: DocScan = field(default_factory=DocScan)


class Scoring(Section, frozen=True):
    crap_threshold: Positive = 15
    gaze_crap_threshold: Positive = 15


class Paths(Section, frozen=True):
    sources: tuple[str, ...] = ()
    """Files and folders to measure, in place of those that discovery finds."""
    exclude: tuple[str, ...] = ()
    """Regular expressions, searched in each path from the project root."""
    not_copied: tuple[str, ...] = ()
    """Regular expressions for what no test needs, to keep it out of the copy and the cache."""
    languages: tuple[Literal["python", "go"], ...] = ("python", "go")
    """The languages to measure."""


class Gates(Section, frozen=True):
    min_contract_coverage: Percent | None = None
    max_crapload: Count | None = None
    max_gaze_crapload: Count | None = None
    max_over_specification: Count | None = None
    threshold_total: Percent | None = None
    threshold_file: Percent | None = None
    threshold_max_survivors: Count | None = None


class BaselineSettings(Section, frozen=True):
    file: str | None = None
    """From the project root. With none, `.gaze/baseline.json` is used if it exists."""
    epsilon: Annotated[float, Meta(ge=0, le=1e9)] = 0.5
    new_function_threshold: Annotated[float, Meta(gt=0, le=1e9)] = 30
    new_function_gaze_crap_threshold: Positive | None = None
    """The highest GazeCRAP that a new function may have."""


class Mutate(Section, frozen=True):
    mutagens: tuple[str, ...] = ()
    """The operators to use; with none, all."""
    ignore_calls: tuple[str, ...] = ()
    """Patterns such as `metrics.*`, for the calls that are to have no mutants."""


class Run(Section, frozen=True):
    python: str | None = None
    jobs: Annotated[int, Meta(ge=1)] | None = None
    scheduler: str | None = None
    """The address of a Dask scheduler, whose workers then judge the edits."""
    runner: Literal["fast", "plain"] = "fast"
    test_args: tuple[str, ...] = ()
    """Arguments for the test runner, as after `--`."""
    test_command: str | None = None
    mutation_timeout: Positive | str | None = None
    timeout_factor: Annotated[float, Meta(ge=1, le=1000)] = 1
    cache: bool = True
    """Reuse and store verdicts."""
    own_package_only: bool = False
    """Judge Go code only by the tests of its own package."""
    skip_failing: bool = False
    allow_write: tuple[str, ...] = ()
    allow_server: tuple[str, ...] = ()
    """Servers whose data is disposable, each as HOST:PORT or the path of a socket."""
    memory_limit_mb: Annotated[int, Meta(ge=64)] = 4096
    """The memory that a test process may use."""


class Ai(Section, frozen=True):
    provider: Literal["claude", "gemini", "opencode", "ollama", "vertex"] | None = None
    """Who writes the narrative, as with `--ai`."""
    model: str | None = None
    endpoint: str | None = None
    """The address of Ollama, in place of `OLLAMA_HOST` or its usual one."""
    project: str | None = None
    """The Google Cloud project, for Vertex."""
    region: str | None = None
    """Its region."""
    timeout: Positive | str | None = None


class Settings(Section, frozen=True):
    paths: Paths = field(default_factory=Paths)
    run: Run = field(default_factory=Run)
    mutate: Mutate = field(default_factory=Mutate)
    gates: Gates = field(default_factory=Gates)
    baseline: BaselineSettings = field(default_factory=BaselineSettings)
    scoring: Scoring = field(default_factory=Scoring)
    classification: ClassificationSettings = field(default_factory=ClassificationSettings)
    ai: Ai = field(default_factory=Ai)
