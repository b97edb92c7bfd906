"""Stands in for perf's module Core where perf is not installed: names for tracepoint values."""
import collections
from typing import Any

_delimiters: dict[tuple[str, str], str] = {}
_flags: dict[tuple[str, str], dict[int, str]] = collections.defaultdict(dict)
_symbols: dict[tuple[str, str], dict[int, str]] = collections.defaultdict(dict)
_TRACE_FLAGS = {0: "NONE", 1: "IRQS_OFF", 2: "IRQS_NOSUPPORT", 4: "NEED_RESCHED", 8: "HARDIRQ",
                16: "SOFTIRQ"}


def autodict() -> dict[Any, Any]:
    """A dictionary whose missing entries are such dictionaries."""
    return collections.defaultdict(autodict)


def define_flag_field(event: str, field: str, delimiter: str) -> None:
    _delimiters[event, field] = delimiter


def define_flag_value(event: str, field: str, value: int, name: str) -> None:
    _flags[event, field][value] = name


def define_symbolic_value(event: str, field: str, value: int, name: str) -> None:
    _symbols[event, field][value] = name


def _set_bits(names: dict[int, str], value: int) -> list[str]:
    found = [] if value else [names.get(0, "")]
    for bits, name in sorted(names.items()):
        if bits and value & bits == bits:
            found.append(name)
            value &= ~bits
    return found


def flag_str(event: str, field: str, value: int) -> str:
    delimiter = _delimiters.get((event, field))
    return (f" {delimiter} " if delimiter else "").join(_set_bits(_flags[event, field], value))


def symbol_str(event: str, field: str, value: int) -> str:
    return _symbols[event, field].get(value, "")


def trace_flag_str(value: int) -> str:
    return " | ".join(_set_bits(_TRACE_FLAGS, value))


def taskState(state: int) -> str:
    return {0: "R", 1: "S", 2: "D", 64: "DEAD"}.get(state, "Unknown")


class EventHeaders:
    """A handler's common arguments, as one object."""

    def __init__(self, cpu: int, secs: int, nsecs: int, pid: int, comm: str, callchain: list[Any]):
        self.cpu, self.secs, self.nsecs = cpu, secs, nsecs
        self.pid, self.comm, self.callchain = pid, comm, callchain

    def ts(self) -> int:
        return self.secs * 1_000_000_000 + self.nsecs

    def ts_format(self) -> str:
        return f"{self.secs}.{self.nsecs // 1000:06}"
