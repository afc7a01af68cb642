"""The words of a report: effect types, labels, verdicts and statuses."""

from enum import StrEnum
from typing import Self


class EffectType(StrEnum):
    """A kind of observable effect. Tier 0 is the likeliest to be a promise, tier 4 the least."""

    tier: int

    def __new__(cls, value: str, tier: int = 0) -> Self:
        member = str.__new__(cls, value)
        member._value_ = value
        member.tier = tier
        return member

    RETURN_VALUE = "ReturnValue", 0
    ERROR_RETURN = "ErrorReturn", 0
    SENTINEL_ERROR = "SentinelError", 0
    RECEIVER_MUTATION = "ReceiverMutation", 0
    POINTER_ARG_MUTATION = "PointerArgMutation", 0
    ERROR_SIGNAL = "ErrorSignal", 0

    SLICE_MUTATION = "SliceMutation", 1
    MAP_MUTATION = "MapMutation", 1
    GLOBAL_MUTATION = "GlobalMutation", 1
    WRITER_OUTPUT = "WriterOutput", 1
    HTTP_RESPONSE_WRITE = "HTTPResponseWrite", 1
    CHANNEL_SEND = "ChannelSend", 1
    CHANNEL_CLOSE = "ChannelClose", 1
    DEFERRED_RETURN_MUTATION = "DeferredReturnMutation", 1
    GENERATOR_YIELD = "GeneratorYield", 1
    CONTAINER_MUTATION = "ContainerMutation", 1
    STREAM_OUTPUT = "StreamOutput", 1

    FILE_SYSTEM_WRITE = "FileSystemWrite", 2
    FILE_SYSTEM_DELETE = "FileSystemDelete", 2
    FILE_SYSTEM_META = "FileSystemMeta", 2
    DATABASE_WRITE = "DatabaseWrite", 2
    DATABASE_TRANSACTION = "DatabaseTransaction", 2
    GOROUTINE_SPAWN = "GoroutineSpawn", 2
    PANIC = "Panic", 2
    CALLBACK_INVOCATION = "CallbackInvocation", 2
    LOG_WRITE = "LogWrite", 2
    CONTEXT_CANCELLATION = "ContextCancellation", 2
    ASYNC_GENERATOR_YIELD = "AsyncGeneratorYield", 2
    METAPROGRAMMING_MUTATION = "MetaprogrammingMutation", 2
    DESCRIPTOR_EFFECT = "DescriptorEffect", 2
    RESOURCE_MANAGEMENT = "ResourceManagement", 2
    IMPORT_SIDE_EFFECT = "ImportSideEffect", 2
    MONKEY_PATCH = "MonkeyPatch", 2

    STDOUT_WRITE = "StdoutWrite", 3
    STDERR_WRITE = "StderrWrite", 3
    ENV_VAR_MUTATION = "EnvVarMutation", 3
    MUTEX_OP = "MutexOp", 3
    WAIT_GROUP_OP = "WaitGroupOp", 3
    ATOMIC_OP = "AtomicOp", 3
    TIME_DEPENDENCY = "TimeDependency", 3
    PROCESS_EXIT = "ProcessExit", 3
    RECOVER_BEHAVIOR = "RecoverBehavior", 3

    REFLECTION_MUTATION = "ReflectionMutation", 4
    UNSAFE_MUTATION = "UnsafeMutation", 4
    CGO_CALL = "CgoCall", 4
    FINALIZER_REGISTRATION = "FinalizerRegistration", 4
    SYNC_POOL_OP = "SyncPoolOp", 4
    CLOSURE_CAPTURE_MUTATION = "ClosureCaptureMutation", 4


class Label(StrEnum):
    CONTRACTUAL = "contractual"
    INCIDENTAL = "incidental"
    AMBIGUOUS = "ambiguous"


class Verdict(StrEnum):
    """What the tests make of a broken effect, best first."""

    CHECKED = "checked"
    PARTIAL = "partial"
    """Of a site or an effect: some of its parts are checked."""
    SHALLOW = "shallow"
    CRASH_ONLY = "crash_only"
    UNCHECKED = "unchecked"
    NOT_RUN = "not_run"
    UNKNOWN = "unknown"


class Evidence(StrEnum):
    PROVED = "proved"
    INFERRED = "inferred"


class Status(StrEnum):
    """What the tests make of a mutant."""

    KILLED = "killed"
    SURVIVED = "survived"
    NOT_COVERED = "not_covered"
    TIMEOUT = "timeout"
    ERROR = "error"


class Quadrant(StrEnum):
    SAFE = "Q1_Safe"
    COMPLEX_BUT_TESTED = "Q2_ComplexButTested"
    SIMPLE_BUT_UNDERSPECIFIED = "Q3_SimpleButUnderspecified"
    DANGEROUS = "Q4_Dangerous"


class Strategy(StrEnum):
    """How to lower a function's risk, cheapest first."""

    ADD_TESTS = "add_tests"
    ADD_ASSERTIONS = "add_assertions"
    DECOMPOSE_AND_TEST = "decompose_and_test"
    DECOMPOSE = "decompose"
