"""Timing a program, and printing figures against their goals."""
import os
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from bench.recordings import Recordings


@dataclass
class Bench:
    tool: str
    perfs: list[str]
    recordings: Recordings


@dataclass
class Cost:
    seconds: float
    megabytes: float
    user_seconds: float = 0


def once(command: list[str], stdin: IO[bytes] | None = None) -> Cost:
    start = time.monotonic()
    child = subprocess.Popen(command, stdin=stdin or subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                             stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = status
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    return Cost(time.monotonic() - start, usage.ru_maxrss / 1024, usage.ru_utime)


def typical(command: list[str], runs: int = 5) -> Cost:
    """The median time and the peak memory, after a run that warms the page cache."""
    costs = [once(command) for _ in range(runs + 1)][1:]
    return Cost(statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs),
                statistics.median(cost.user_seconds for cost in costs))


def megabytes(path: Path) -> float:
    return path.stat().st_size / (1 << 20)


def heading(*columns: str) -> None:
    print("\n| " + " | ".join([*columns, "Holds"]) + " |\n" + "|---" * (len(columns) + 1) + "|")


def row(*cells: str, holds: bool | None = None) -> None:
    verdict = "" if holds is None else "yes" if holds else "NO"
    print("| " + " | ".join([*cells, verdict]) + " |", flush=True)
