"""Stands in for perf's module Util where perf is not installed: times, system calls and errors."""
import errno
import importlib
from typing import Any

NSECS_PER_SEC = 1_000_000_000
FUTEX_WAIT, FUTEX_WAKE, FUTEX_PRIVATE_FLAG, FUTEX_CLOCK_REALTIME = 0, 1, 128, 256
FUTEX_CMD_MASK = ~FUTEX_PRIVATE_FLAG & ~FUTEX_CLOCK_REALTIME


def avg(total: float, count: float) -> float:
    return total / count


def nsecs(seconds: int, nanoseconds: int) -> int:
    return seconds * NSECS_PER_SEC + nanoseconds


def nsecs_secs(time: int) -> int:
    return time // NSECS_PER_SEC


def nsecs_nsecs(time: int) -> int:
    return time % NSECS_PER_SEC


def nsecs_str(time: int) -> str:
    return f"{nsecs_secs(time):5}.{nsecs_nsecs(time):09}"


def add_stats(table: dict[Any, tuple[float, float, float, int]], key: Any, value: float) -> None:
    """Keeps the least, the greatest, the mean and the number of the values under KEY."""
    least, greatest, mean, count = table.get(key, (value, value, 0, 0))
    table[key] = min(least, value), max(greatest, value), mean + (value - mean) / (count + 1), count + 1


def clear_term() -> None:
    print("\033[H\033[2J")


def _audit() -> Any:
    try:
        return importlib.import_module("audit")
    except ImportError:
        return None


_AUDIT = _audit()


def syscall_name(number: int) -> str:
    """This machine's name for it, if the module audit is installed; otherwise the number."""
    return str(_AUDIT and _AUDIT.audit_syscall_to_name(number, _AUDIT.audit_detect_machine()) or number)


def strerror(number: int) -> str:
    return errno.errorcode.get(abs(number), f"Unknown {number} errno")
