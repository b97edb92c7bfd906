"""The explorer's delays and traffic, seen from the far side of a pseudo-terminal of 200x50."""
import fcntl
import os
import pty
import re
import select
import signal
import statistics
import struct
import termios
import time
from pathlib import Path

from bench.measure import Bench, heading, once, row

DOWN, ESCAPE, ENTER, ERASE_LINE = b"\x1bOB", b"\x1b", b"\r", b"\x15"
ROWS = rb"\d\.\d+%.*\d\.\d+%.*node"
# The key that is timed, and those that prepare for it and undo it.
ACTIONS = [
    ("Sort by another column", b"", b">", b"<"),
    ("Change the sort keys", b"S" + ERASE_LINE + b"comm,sym", ENTER, b"S" + ERASE_LINE + b"sym,dso" + ENTER),
    ("Filter by name", b"/", b"j", ESCAPE),
    ("Zoom to an object", b"", b"d", ESCAPE),
    ("Zoom to a thread", b"", b"t", ESCAPE),
    ("Choose a time range", b"T", b"\x1bOD", ESCAPE),
    ("Unfold callers", b"", b"+", b"+"),
    ("Annotate", b"", b"2", b"1"),
    ("Script", b"", b"3", b"1"),
    ("Tree", b"", b"4", b"1"),
    ("Calls", b"", b"5", b"1"),
    ("Flame", b"", b"6", b"1"),
    ("Health", b"", b"7", b"1"),
]
SLOWER_ACTIONS = [
    ("Sort by time and function", b"S" + ERASE_LINE + b"time,sym", ENTER,
     b"S" + ERASE_LINE + b"sym,dso" + ENTER),
    ("Search the samples in vain", b"3/no such text", ENTER, ESCAPE + b"1"),
]


class Terminal:
    def __init__(self, command: list[str], rows: int = 50, columns: int = 200) -> None:
        self.started = time.monotonic()
        self.pid, self.fd = pty.fork()
        if not self.pid:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
            os.execvpe(command[0], command, {**os.environ, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8"})
        self.seen = b""

    def read(self, patience: float) -> bytes:
        return os.read(self.fd, 1 << 16) if select.select([self.fd], [], [], patience)[0] else b""

    def until(self, pattern: bytes) -> float:
        """Seconds from the start until the output holds PATTERN."""
        while not re.search(pattern, self.seen, re.S):
            if not (more := self.read(600)):
                raise SystemExit(f"the screen never showed {pattern!r}")
            self.seen = self.seen[-20000:] + more
        return time.monotonic() - self.started

    def cpu_ticks(self) -> int:
        return sum(map(int, Path(f"/proc/{self.pid}/stat").read_text().split()[13:15]))

    def press(self, keys: bytes, quiet: float = 0.4) -> tuple[float, int]:
        """Seconds until the last byte before the program falls idle, and the bytes sent."""
        start = last = time.monotonic()
        sent = 0
        os.write(self.fd, keys)
        while True:
            ticks = self.cpu_ticks()
            if more := self.read(quiet):
                last, sent = time.monotonic(), sent + len(more)
            elif self.cpu_ticks() == ticks:
                return last - start, sent

    def close(self) -> None:
        os.kill(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)
        os.close(self.fd)


def delay(name: str, seconds: float, goal: float) -> None:
    row(name, f"{seconds * 1000:.0f} ms", f"{goal * 1000:.0f} ms", holds=seconds <= goal)


def large_recording(bench: Bench) -> None:
    words = bench.recordings.words("deep-5M", "report")
    once([bench.tool, *words, "--stats"])  # warms the page cache
    heading("Explorer on deep-5M", "Measured", "Goal")
    terminal = Terminal([bench.tool, *words])
    delay("First frame", terminal.until(rb"perfdrill|Report"), 0.05)
    delay("First rows, marked partial", terminal.until(ROWS), 0.5)
    row("All rows", f"{time.monotonic() - terminal.started + terminal.press(b'', 1)[0]:.1f} s", "")
    delay("Move one row, the slowest of 20", max(terminal.press(DOWN, 0.1)[0] for _ in range(20)), 0.016)
    terminal.press(b"\x1bOH")
    for name, before, key, after in ACTIONS:
        terminal.press(before)
        delay(name, terminal.press(key)[0], 0.1)
        terminal.press(after)
    for name, before, key, after in SLOWER_ACTIONS:
        terminal.press(before)
        delay(name, terminal.press(key)[0], 0.5)
        terminal.press(after)
    row("200 keys held down", f"{terminal.press(DOWN * 200)[1]} bytes", "")
    ticks = terminal.cpu_ticks()
    sent = len(terminal.read(3))
    used = terminal.cpu_ticks() - ticks
    row("Idle for 3 s", f"{sent} bytes, {used} ticks of CPU", "none", holds=not sent and not used)
    terminal.close()


def beside_perf(bench: Bench) -> None:
    def observe(program: str) -> tuple[float, float]:
        terminal = Terminal([program, *bench.recordings.words("deep", "report --no-inline")])
        seconds = terminal.until(ROWS)
        if program == bench.tool:
            seconds += terminal.press(b"")[0]
        terminal.press(b"")
        sent = statistics.mean(terminal.press(DOWN, 0.2)[1] for _ in range(10))
        terminal.close()
        return seconds, sent

    ours = observe(bench.tool)
    theirs = [observe(perf) for perf in bench.perfs]
    seconds, sent = (min(figures) for figures in zip(*theirs))
    heading("Explorer on deep", "perfdrill", "perf", "Goal")
    row("All rows", f"{ours[0]:.2f} s", f"{seconds:.1f} s ({seconds / ours[0]:.0f}x)", "30x",
        holds=seconds >= 30 * ours[0])
    row("Move one row", f"{ours[1]:.0f} bytes", f"{sent:.0f} bytes", "no more", holds=ours[1] <= sent)
