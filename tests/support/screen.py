"""Drives the explorer without a terminal: sends keys, waits until it is idle and reads the screen.

    with Explorer("-i", "perf.data") as ui:             # `report` unless a command comes first
        ui.press("Down", "+")                           # names as in a keymap
        ui.run("sort comm,dso")                         # at the : prompt
        assert "parse" in ui.selected and "55.0%" in ui.row("hash_buf")
"""
import os
import select
import subprocess
import tempfile
import time

from .tool import PERFDRILL

PATIENCE = 60


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Explorer:
    def __init__(self, *words, size=(80, 24), env=None, stdin=subprocess.DEVNULL, loads=-1, **options):
        """With LOADS of 1, a preview stays until send("loads -1")."""
        words = [str(word) for word in words]
        if not words or words[0].startswith("-"):
            words.insert(0, "report")
        commands, self._commands = os.pipe()
        self._write(f"loads {loads}\n")
        self._errors = tempfile.TemporaryFile()
        self._unread = b""
        self._screen = None
        self.process = subprocess.Popen(
            [PERFDRILL, *words], stdin=stdin, stdout=subprocess.PIPE, stderr=self._errors,
            pass_fds=[commands], env={**os.environ, **(env or {}), "PERFDRILL_SCRIPT": f"/dev/fd/{commands}"},
            **options)
        os.close(commands)
        self.patient = True  # whether each step waits until the last one's work is done
        self.resize(*size)

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if failure:
            self.process.kill()
            self.process.wait()
            print("\n".join(self._screen[0]) if self._screen else "", self.errors, sep="\n")
        else:
            assert self.close() == 0, self.errors
        assert "Sanitizer" not in self.errors and "runtime error:" not in self.errors, self.errors

    def close(self):
        """Ends the input, and returns the exit status."""
        if self._commands is not None:
            os.close(self._commands)
            self._commands = None
        return self.process.wait(PATIENCE)

    def has_quit(self):
        return self.process.wait(PATIENCE) == 0

    @property
    def errors(self):
        self._errors.seek(0)
        return self._errors.read().decode(errors="replace")

    def _write(self, text):
        try:
            os.write(self._commands, text.encode())
        except BrokenPipeError:
            pass  # it has quit; whatever comes next will say so

    def send(self, command):
        self._screen = None
        self._write("wait\n" * self.patient + command + "\n")

    def press(self, *keys):
        for key in keys:
            self.send(f"key {key}")

    def type(self, text):
        self.send(f"type {text}")

    def answer(self, text):
        """Replaces the open prompt's text and accepts it."""
        self.press("Ctrl-U")
        self.type(text)
        self.press("Enter")

    def run(self, action):
        self.press(":")
        self.answer(action)

    def print(self):
        """Presses `p` and returns what it wrote."""
        self.press("p")
        with open(self.row("Printed to").split("Printed to ")[1]) as file:
            return file.read()

    def resize(self, width, height):
        self._screen = None
        self._write(f"size {width} {height}\n")

    def click(self, x, y):
        self.send(f"press {x} {y}")
        self.send(f"release {x} {y}")

    def click_on(self, text):
        row = self.row(text)
        self.click(row.index(text), self.lines.index(row))

    def move_to(self, text):
        """Goes down from the first row until the cursor's row holds TEXT."""
        self.press("Home")
        for _ in range(200):
            if text in self.selected + " ":
                return
            self.press("Down")
        raise AssertionError(f"no row holds {text!r}")

    def watch_for(self, text):
        """Looks again and again, without waiting for the work in hand, until TEXT is on the screen."""
        def is_shown():
            self._screen = None
            return text in self.text
        patient, self.patient = self.patient, False
        eventually(is_shown)
        self.patient = patient

    def _read_line(self):
        while b"\n" not in self._unread:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "the explorer hangs"
            more = os.read(self.process.stdout.fileno(), 1 << 16)
            assert more, f"the explorer ended with {self.process.wait()}: {self.errors}"
            self._unread += more
        line, self._unread = self._unread.split(b"\n", 1)
        return line.decode()

    def _look(self):
        if not self._screen:
            # Drawing a frame can start work of its own, such as for the timeline.
            self.send("wait\nscreen" if self.patient else "screen")
            height, clipboard = self._read_line().split(" ", 1)
            rows = [self._read_line() for _ in range(2 * int(height))]
            roles = [[role for run in row.split() for role in [run.split(":")[0]] * int(run.split(":")[1])]
                     for row in rows[1::2]]
            self._screen = rows[::2], roles, clipboard
        return self._screen

    @property
    def lines(self):
        return self._look()[0]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def clipboard(self):
        return self._look()[2]

    def in_role(self, role):
        """The text of each row's cells that have ROLE, for the rows with any."""
        return ["".join(char for char, its in zip(line, roles) if its == role).strip()
                for line, roles in zip(*self._look()[:2]) if role in roles]

    @property
    def selected(self):
        """The text under the cursor; in a menu, the menu's."""
        return "\n".join(self.in_role("selected"))

    def row(self, text):
        """The first line that holds TEXT."""
        rows = [line for line in self.lines if text in line]
        assert rows, f"{text!r} is not on the screen"
        return rows[0]

    def role_of(self, text):
        row = self.row(text)
        return self._look()[1][self.lines.index(row)][row.index(text)]
