"""What it costs to follow two busy threads at 999 Hz with DWARF stacks, on a terminal of 80x24."""
import os
import re
import subprocess
import time
from pathlib import Path

from bench.explorer import Terminal, delay
from bench.measure import Bench, heading, row
from bench.recordings import WORKLOADS

WINDOW, HISTORY = 10, 12  # seconds


def watch(terminal: Terminal, seconds: float) -> int:
    """The bytes that come meanwhile."""
    end, sent = time.monotonic() + seconds, 0
    while (left := end - time.monotonic()) > 0:
        sent += len(terminal.read(left))
    return sent


def answer(terminal: Terminal, key: bytes, pattern: bytes) -> float:
    """The pause is no divisor of that between refreshes, so that some keys meet one."""
    watch(terminal, 0.137)
    terminal.seen, terminal.started = b"", time.monotonic()
    os.write(terminal.fd, key)
    return terminal.until(pattern)


def resident_megabytes(terminal: Terminal, seconds: int) -> float:
    """The most that is seen in that time, without mapped files."""
    most = 0
    for _ in range(4 * seconds):
        watch(terminal, 0.25)
        status = Path(f"/proc/{terminal.pid}/status").read_text()
        most = max(most, sum(map(int, re.findall(r"Rss(?:Anon|Shmem):\s+(\d+)", status))))
    return most / 1024


def following(bench: Bench) -> None:
    program = bench.recordings.folder / "busy"
    subprocess.run(["gcc", "-O2", "-g", "-pthread", "-o", program, WORKLOADS / "busy.c"], check=True)
    heading("Following two busy cores", "Measured", "Goal")
    terminal = Terminal([bench.tool, "top", f"--history={HISTORY}s", "--", str(program)], rows=24, columns=80)
    delay("First rows", terminal.until(rb"resolve"), 1)
    watch(terminal, HISTORY)
    ticks = terminal.cpu_ticks()
    sent = watch(terminal, 2 * WINDOW) / (2 * WINDOW)
    share = (terminal.cpu_ticks() - ticks) / os.sysconf("SC_CLK_TCK") / (2 * WINDOW)
    row("CPU, user and system", f"{share:.1%} of a core", "10%", holds=share < 0.1)
    row("Sent to the screen", f"{sent / 1000:.1f} kB a second", "5 kB", holds=sent < 5000)
    early = resident_megabytes(terminal, HISTORY)
    watch(terminal, 8 * HISTORY)
    late = resident_megabytes(terminal, HISTORY)
    row("Memory, and ten histories later", f"{early:.0f} MB, {late:.0f} MB", "flat",
        holds=late <= 1.1 * early)
    keys = [(b"4", rb"Top-down"), (b"1", rb"Children")] * 25
    delay(f"Change the view, the slowest of {len(keys)}", max(answer(terminal, *key) for key in keys), 0.05)
    terminal.close()
