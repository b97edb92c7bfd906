"""The explorer on a pseudo-terminal and under tmux: what it sends, and what it leaves behind."""
import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios
import time
from pathlib import Path

import pytest

from support.builder import CALLCHAIN
from support.program import Program
from support.screen import PATIENCE, eventually
from support.service import deep_recursion, service
from support.tool import PERFDRILL, ROOT, is_sanitized, need_programs

DOWN = b"\x1bOB"
LEAVES_SCREEN, SHOWS_CURSOR, STOPS_MOUSE = b"\x1b[?1049l", b"\x1b[?25h", b"\x1b[?1002l"


class Terminal:
    def __init__(self, *words, term="xterm-256color", size=(80, 24), stdin=None, hangup=signal.SIG_DFL,
                 **env):
        self.master, self.slave = pty.openpty()
        self.resize(*size)
        self.modes = termios.tcgetattr(self.slave)
        self.output = b""

        def take_terminal():
            fcntl.ioctl(1, termios.TIOCSCTTY, 0)
            signal.signal(signal.SIGHUP, hangup)
            signal.signal(signal.SIGQUIT, signal.SIG_DFL)

        self.process = subprocess.Popen(
            [PERFDRILL, *map(str, words)], stdin=self.slave if stdin is None else stdin, stdout=self.slave,
            stderr=self.slave, env={**os.environ, "TERM": term, **env}, start_new_session=True,
            preexec_fn=take_terminal)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.slave)
        if self.master is not None:
            os.close(self.master)

    def resize(self, width, height):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", height, width, 0, 0))

    def read(self):
        while select.select([self.master], [], [], 0)[0]:
            self.output += os.read(self.master, 1 << 16)
        return self.output

    def expect(self, text):
        eventually(lambda: text in self.read())

    def is_asleep(self):
        return all(task.joinpath("stat").read_text().rsplit(") ")[1][0] == "S"
                   for task in Path(f"/proc/{self.process.pid}/task").iterdir())

    def settle(self):
        """Waits until the program has read all input and has nothing to do."""
        def is_still():
            before = self.read()
            asleep = self.is_asleep()
            time.sleep(0.03)
            return asleep and self.is_asleep() and self.read() == before
        eventually(is_still)

    def answer_to(self, keys):
        self.settle()
        self.output = b""
        os.write(self.master, keys)
        eventually(self.read)
        self.settle()
        return self.output

    def hang_up(self):
        os.close(self.master)
        self.master = None
        return self.process.wait(PATIENCE)

    def end(self):
        eventually(lambda: self.read() is not None and self.process.poll() is not None)
        self.read()
        return self.process.returncode

    def is_restored(self):
        last = self.output[self.output.rindex(b"\x1b[?1049h"):]
        return (termios.tcgetattr(self.slave) == self.modes and LEAVES_SCREEN in last and STOPS_MOUSE in last
                and last.rindex(SHOWS_CURSOR) > last.rindex(b"\x1b[?25l"))


@pytest.mark.parametrize("keys", [b"q", b"\x03", b"/abc\x03", b"?\x03"])
def test_quitting_restores_the_terminal(keys):
    with Terminal(service()) as terminal:
        terminal.expect(b"hash_buf")
        os.write(terminal.master, keys)
        assert terminal.end() == 0 and terminal.is_restored()


@pytest.mark.parametrize("name", ["TERM", "HUP", "QUIT", "ABRT", "SEGV", "BUS", "USR1", "ALRM"])
def test_a_deadly_signal_restores_the_terminal(name):
    if name in ("SEGV", "BUS") and is_sanitized():
        pytest.skip("the sanitizer takes this signal")
    with Terminal(service()) as terminal:
        terminal.expect(b"hash_buf")
        terminal.settle()
        terminal.process.send_signal(signal.Signals[f"SIG{name}"])
        assert terminal.end() == -signal.Signals[f"SIG{name}"] and terminal.is_restored()


@pytest.mark.parametrize("victim, key", [("clearok", b"\x0c"), ("fsync", b"p")], ids=["screen", "worker"])
def test_a_stack_overflow_restores_the_terminal(victim, key, tmp_path):
    need_programs("cc")
    if is_sanitized():
        pytest.skip("the sanitizer takes this signal")
    subprocess.run(["cc", "-shared", "-fPIC", f"-DVICTIM={victim}", ROOT / "tests/programs/overflow.c", "-o",
                    "overflow.so"], check=True)
    with Terminal(service(), LD_PRELOAD=str(tmp_path / "overflow.so")) as terminal:
        terminal.expect(b"hash_buf")
        os.write(terminal.master, key)
        assert terminal.end() == -signal.SIGSEGV and terminal.is_restored()
    assert not list(tmp_path.glob("perfdrill*"))


def test_a_terminal_of_one_cell_can_grow_again():
    with Terminal(service(), size=(1, 1)) as terminal:
        for key in b"234567T?":
            terminal.settle()
            os.write(terminal.master, bytes([key]))
        terminal.resize(80, 24)
        terminal.expect(b"In the open timeline")


def test_a_failure_is_printed_after_the_screen_is_given_back():
    Path("perf.data").write_text("not a recording")
    with Terminal() as terminal:
        assert terminal.end() == 1 and terminal.is_restored()
        assert b"perfdrill: perf.data" in terminal.output.split(LEAVES_SCREEN)[-1]


@pytest.mark.parametrize("hangup", [signal.SIG_DFL, signal.SIG_IGN])
def test_a_dropped_connection_ends_the_program(hangup):
    with Terminal(service(), hangup=hangup) as terminal:
        terminal.expect(b"hash_buf")
        assert terminal.hang_up() in (0, -signal.SIGHUP)


@pytest.mark.parametrize("end", ["hangup", "ignored hangup", "Ctrl-C", "SIGTERM"])
def test_an_end_while_printing_leaves_no_file(end):
    words = deep_recursion()
    files = sorted(os.listdir())
    with Terminal(*words, hangup=signal.SIG_IGN if "ignored" in end else signal.SIG_DFL) as terminal:
        terminal.expect(b"Top-down")
        os.write(terminal.master, b"E")
        terminal.settle()
        os.write(terminal.master, b"p")
        terminal.expect(b"Printing")
        if "hangup" in end:
            assert terminal.hang_up() in (0, -signal.SIGHUP)
        elif end == "Ctrl-C":
            os.write(terminal.master, b"\x03")
            assert terminal.end() == 0 and terminal.is_restored()
        else:
            terminal.process.terminate()
            assert terminal.end() == -signal.SIGTERM and terminal.is_restored()
    assert sorted(os.listdir()) == files


def test_keys_come_from_the_terminal_when_the_recording_is_piped():
    with open(service(pipe=True), "rb") as recording, Terminal("report", "-i", "-",
                                                               stdin=recording) as terminal:
        terminal.expect(b"hash_buf")
        assert b"Top-down" in terminal.answer_to(b"4")


@pytest.mark.parametrize("key", [b"q", b"\x03"])
def test_quitting_works_while_a_pipe_stays_silent(key):
    with Terminal("report", "-i", "-", stdin=subprocess.PIPE) as terminal:
        terminal.expect("█".encode())
        os.write(terminal.master, key)
        assert terminal.end() == 0 and terminal.is_restored()


@pytest.mark.parametrize("term", ["dumb", "no-such-terminal"])
def test_a_terminal_that_cannot_be_drawn_on_gets_advice(term):
    with Terminal(service(), term=term) as terminal:
        assert terminal.end() == 1 and b"use --stdio" in terminal.output
        assert termios.tcgetattr(terminal.slave) == terminal.modes


@pytest.mark.parametrize("term, env, colors, is_ascii", [
    ("xterm-256color", {}, 256, False), ("tmux-256color", {}, 256, False), ("screen", {}, 8, False),
    ("linux", {}, 8, True), ("vt100", {}, 0, True), ("xterm-256color", {"NO_COLOR": "1"}, 0, False),
    ("xterm-256color", {"LC_ALL": "C"}, 256, True)])
def test_only_what_the_terminal_can_show_is_sent(term, env, colors, is_ascii):
    with Terminal(service(), term=term, **env) as terminal:
        terminal.expect(b"hash_buf")
        sent = terminal.output + b"".join(terminal.answer_to(key)
                                          for key in (b"+", b"\x1b[6~", b"5", b"6", b"T", b"?"))
        assert sent.isascii() == is_ascii and b"??" not in sent
        assert (b"38;5;" in sent) == (colors == 256)
        assert bool(re.search(rb"\x1b\[[34][0-8][m;]", sent)) == (colors > 0)
        assert colors or re.search(rb"\x1b\[[\d;]*7m", sent)


@pytest.mark.parametrize("term", ["xterm-256color", "tmux-256color"])
def test_moving_sends_little_and_idling_nothing(term):
    app = Program(*(f"space_{n}::" + "".join(chr(97 + (n * i * i + i) % 26) for i in range(150))
                    for n in range(60)))
    data = app.recording(CALLCHAIN, events=("cpu-clock",))
    for n, name in enumerate(app.functions):
        app.stack(data, name, period=10**9 // (n + 1) ** 2)
    with Terminal(data.write(), term=term, size=(200, 50)) as terminal:
        terminal.expect(b"space_9")
        sizes = [len(terminal.answer_to(DOWN)) for _ in range(4)]
        held = len(terminal.answer_to(DOWN * 39))
        sizes += [len(terminal.answer_to(DOWN)) for _ in range(4)]
        assert max(sizes) <= 444 and held <= 3 * 444

        def wakings():
            return [task.joinpath("status").read_text().split("voluntary", 1)[1]
                    for task in Path(f"/proc/{terminal.process.pid}/task").iterdir()][0]
        before = wakings(), terminal.read()
        time.sleep(0.3)
        assert (wakings(), terminal.read()) == before


@pytest.mark.parametrize("saved", [
    "[theme]\nbase = light\n[colors]\ntab-bar = 123\n",
    "[colors]\ntab-bar = 123\n[theme]\nbase = light\n",
    "\ufeff# Mine\r\n\r\n[THEME]\r\n  Base=LIGHT\r\n\r\n[Colors]\r\n\tTAB-BAR = 123 \r\n"])
def test_a_themes_own_colors_win_over_its_base(saved):
    Path("mine").write_bytes(saved.encode())
    with Terminal(service()) as terminal:
        terminal.expect(b"hash_buf")
        sent = terminal.answer_to(b":theme ./mine\r\x0c")
        assert b"38;5;123m" in sent and b"38;5;160m" in sent


def test_f1_is_known_whatever_terminfo_says():
    with Terminal(service(), term="linux") as terminal:
        terminal.expect(b"hash_buf")
        assert b"annotate the function" in terminal.answer_to(b"\x1bOP")


def test_copy_uses_osc_52():
    with Terminal(service()) as terminal:
        terminal.expect(b"hash_buf")
        assert b"\x1b]52;c;cGVyZmRyaWxsIHJlcG9ydCAt" in terminal.answer_to(b"y")


@pytest.mark.parametrize("term, encode", [
    ("xterm-256color", lambda button, x, y, up=False: b"\x1b[<%d;%d;%d%c" % (button, x, y, b"Mm"[up])),
    ("screen", lambda button, x, y,
     up=False: b"\x1b[M" + bytes([32 + (3 if up else button), 32 + x, 32 + y]))])
def test_a_drag_in_either_mouse_protocol(term, encode):
    with Terminal(service(), term=term) as terminal:
        terminal.expect(b"hash_buf")
        terminal.settle()
        os.write(terminal.master, encode(0, 33, 3))
        assert b"0.41" in terminal.answer_to(encode(32, 36, 3) + encode(32, 43, 3) + encode(0, 43, 3,
                                                                                            up=True))


@pytest.fixture
def tmux(tmp_path_factory):
    need_programs("tmux", "bash")
    socket = tmp_path_factory.mktemp("tmux") / "s"

    def command(*words):
        return subprocess.run(["tmux", "-u", "-f", "/dev/null", "-S", socket, *words], check=True,
                              capture_output=True, text=True).stdout

    command.screen = lambda: command("capture-pane", "-p")
    command.expect = lambda text: eventually(lambda: text in command.screen())
    command("new-session", "-d", "-x", "80", "-y", "24", "PS1='ready$ ' bash --norc")
    command.expect("ready$")
    command("send-keys", f"{PERFDRILL} {service()}", "Enter")
    command.expect("hash_buf")
    yield command
    command("kill-server")


def test_under_tmux_keys_and_resizing(tmux):
    tmux("send-keys", "Down", "Down", "+")
    tmux.expect("45.0% handle ← main")
    tmux("resize-window", "-x", "200", "-y", "50")
    eventually(lambda: "q quit" in tmux.screen().splitlines()[-1] and len(tmux.screen().splitlines()) == 50)
    tmux("send-keys", "q")
    tmux.expect("ready$")
    assert "hash_buf" not in tmux.screen()


def test_under_tmux_what_a_pipeline_prints_is_painted_over(tmux):
    piped = service(pipe=True)
    os.mkfifo("step")
    tmux("send-keys", "q")
    tmux.expect("ready$")
    tmux("send-keys", f"clear; (cat {piped}; read <step; seq 7001 7009 >&2; read <step) | {PERFDRILL} --live",
         "Enter")
    tmux.expect("hash_buf")
    Path("step").write_text("\n")
    tmux.expect("7009")
    Path("step").write_text("\n")
    eventually(lambda: "Report" in tmux.screen().splitlines()[0] and "7009" not in tmux.screen())


def test_under_tmux_suspending_and_resuming(tmux):
    tmux("send-keys", "C-z")
    tmux.expect("Stopped")
    assert tmux("display", "-p", "#{alternate_on}#{cursor_flag}#{mouse_any_flag}") == "010\n"
    tmux("send-keys", "fg", "Enter")
    tmux.expect("hash_buf")
    tmux("send-keys", "Down", "5")
    tmux.expect("Self 20.0%")
    assert tmux("display", "-p", "#{alternate_on}#{cursor_flag}#{mouse_any_flag}") == "101\n"


def test_under_tmux_a_job_in_the_background_can_be_killed(tmux):
    tmux("send-keys", "C-z")
    tmux.expect("Stopped")
    tmux("send-keys", "clear; bg; wait %1; echo stopped by $?", "Enter")
    tmux.expect(f"stopped by {128 + signal.SIGTTOU}")
    assert tmux("display", "-p", "#{alternate_on}#{mouse_any_flag}") == "00\n"
    tmux("send-keys", "grep -h SigBlk /proc/$(jobs -p)/task/*/status; echo listed$?", "Enter")
    tmux.expect("listed0")
    masks = [int(line.split()[1], 16) for line in tmux.screen().splitlines() if line.startswith("SigBlk")]
    assert len(masks) > 1 and sum(not mask >> signal.SIGTERM - 1 & 1 for mask in masks) == 1
    tmux("send-keys", "job=$(jobs -p); kill %1; while kill -0 $job; do sleep .02; done; echo gone$?", "Enter")
    tmux.expect("gone0")
