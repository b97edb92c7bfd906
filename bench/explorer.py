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

DOWN, LEFT, HOME, END = b"\x1bOB", b"\x1bOD", b"\x1bOH", b"\x1bOF"
ESCAPE, ENTER, ERASE_LINE = b"\x1b", b"\r", b"\x15"
ROWS = rb"\d\.\d+%.*\d\.\d+%.*node"
SORT = b"S" + ERASE_LINE
# A name, the keys that prepare, the key that is timed, and one that takes it back and is timed too.
ACTIONS = [
    ("Sort by another column", b"", b">", b"<"),
    ("Change the sort keys", SORT + b"comm,sym", ENTER, SORT + b"sym,dso" + ENTER),
    ("Filter by name", b"/", b"j", ESCAPE),
    ("Zoom to an object", b"", b"d", ESCAPE),
    ("Zoom to a thread", b"", b"t", ESCAPE),
    ("Zoom to the kernel", b"", b"k", ESCAPE),
    ("Focus on a function", b"", b"f", ESCAPE),
    ("Exclude a function", b"", b"x", ESCAPE),
    ("Hide a function", HOME, b"X", ESCAPE),
    ("Fold recursion", HOME, b"R", b"R"),
    ("Merge templates", b"", b"M", b"M"),
    ("Own code", b"", b"u", b"u"),
    ("Inlines", HOME, b"n", b"n"),
    ("Hierarchy", b"", b"H", b"H"),
    ("Packages", b"", b"N", b"N"),
    ("Order by Children", b"", b"O", b"O"),
    ("Open the timeline", HOME, b"T", ESCAPE),
    ("Choose a time range", b"T", LEFT, ESCAPE),
    ("Unfold callers", HOME, b"+", b"+"),
    ("Unfold all", b"", b"E", b"C"),
    ("The last row", b"", END, HOME),
    ("Annotate", b"", b"2", b"1"),
    ("Script", b"", b"3", b"1"),
    ("Script: all samples", b"3", b"A", b"1"),
    ("Tree", b"", b"4", b"1"),
    ("Tree: invert", b"4", b"I", b"I"),
    ("Tree: root by command", b"", b"H", b"HHH"),
    ("Calls", b"1" + HOME, b"5", b"1"),
    ("Flame", b"", b"6", b"1"),
    ("Flame: invert", b"6", b"I", b"I"),
    ("Flame: search", b"/", b"j", ESCAPE),
    ("Health", b"", b"7", b"1"),
    ("Threads", b"", b"8", b"1"),
    ("Threads: flame chart", b"8", ENTER, b"1"),
    ("Sort by address", b"1" + SORT + b"symoff", ENTER, SORT + b"sym,dso" + ENTER),
]
SLOWER_ACTIONS = [
    ("Sort by time and function", SORT + b"time,sym", ENTER, SORT + b"sym,dso" + ENTER),
    ("Search the samples in vain", b"3A/no such text", ENTER, b"1"),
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

    def is_asleep(self) -> bool:
        try:
            return all(") S " in stat.read_text() for stat in Path(f"/proc/{self.pid}/task").glob("*/stat"))
        except OSError:  # a thread has just ended
            return False

    def press(self, keys: bytes, quiet: float = 0.07) -> tuple[float, int]:
        """Seconds until the last byte before the program falls idle, and the bytes sent."""
        start = last = time.monotonic()
        sent = 0
        os.write(self.fd, keys)
        while True:
            ticks = self.cpu_ticks()
            if more := self.read(quiet):
                last, sent = time.monotonic(), sent + len(more)
            elif self.cpu_ticks() == ticks and self.is_asleep():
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
    delay("Move one row, the slowest of 20", max(terminal.press(DOWN)[0] for _ in range(20)), 0.016)
    terminal.press(HOME)
    for actions, goal in (ACTIONS, 0.1), (SLOWER_ACTIONS, 0.5):
        for name, before, key, after in actions:
            if before:
                terminal.press(before)
            there, back = terminal.press(key)[0], terminal.press(after)[0]
            row(name, f"{there * 1000:.0f} ms, and back {back * 1000:.0f} ms", f"{goal * 1000:.0f} ms",
                holds=max(there, back) <= goal)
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
