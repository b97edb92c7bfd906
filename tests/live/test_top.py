"""`top` with a stand-in for perf, and with the real one on processes of the test's own."""
import os
import signal
import subprocess
from pathlib import Path

import pytest
from support.live import Run
from support.screen import Explorer, eventually
from support.tool import PERFDRILL, need_programs, need_recording
from support.tool import run as perfdrill


@pytest.fixture
def fake_perf():
    """Notes its arguments and its id, and then does $THEN. `records` ends without the command's exit."""
    run = Run("main", "work")
    run.data.comm(10, "app", exec=True)
    run.work("main;work", 0, 2)
    run.data.write("records", pipe=True)
    run.data.exit(10)
    run.data.write("to-the-end", pipe=True)
    Path("bin").mkdir()
    Path("bin/perf").write_text("""#!/bin/sh
        [ "$1" = record ] || exit 0
        echo "$*" >arguments
        echo $$ >perf-id
        eval "$THEN"
        """)
    Path("bin/perf").chmod(0o755)
    return lambda then: {"PATH": f"{Path('bin').resolve()}:{os.environ['PATH']}", "THEN": then}


def id_in(name):
    eventually(lambda: Path(name).exists() and Path(name).read_text().endswith("\n"))
    return int(Path(name).read_text())


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("words, why", [
    ("", "name a command"), ("-g -F 99", "name a command"), ("--wall --window 5s", "name a command"),
    ("-o x ./app", "-o is for `perfdrill record`"), ("--switch-output -- ./app", "is for `perfdrill record`"),
    ("--history soon ./app", "not a length of time"), ("-p 1 --view nothing", "nothing"),
])
def test_what_is_refused_starts_no_perf(fake_perf, words, why):
    done = perfdrill("top", *words.split(), env=fake_perf("") | {"PERFDRILL_SCRIPT": "/dev/null"}, status=2)
    assert why in done.stderr and not Path("arguments").exists()


def test_top_needs_a_terminal(fake_perf):
    assert "needs a terminal" in perfdrill("top", "./app", env=fake_perf(""), status=2).stderr
    assert not Path("arguments").exists()


@pytest.mark.threads
def test_the_commands_end_and_its_output_are_shown(fake_perf):
    then = r"printf 'one\n\033[31mred\033[0m\n1%%\r100%%\n\033]0;x\n' >&2; cat to-the-end; exit 3"
    with Explorer("top", "-F", "99", "--window", "1s", "--", "./app", "--view", env=fake_perf(then)) as ui:
        ui.watch_for("ENDED  the command exited with status 3")
        assert "20 samples" in ui.text
        words = Path("arguments").read_text()
        assert "--output=-" in words and "--control=fd:" in words
        assert words.endswith("-F 99 -- ./app --view\n")
        ui.press("y")
        assert "A command needs a file" in ui.text
        ui.press("!")
        assert all(f"│ {line} " in ui.text for line in ("one", "red", "100%")) and "\033" not in ui.text


@pytest.mark.parametrize("end, why", [("kill -KILL $$", "perf was killed by SIGKILL"),
                                      ("echo No room >&2; exit 1", "perf exited with status 1: No room")])
def test_when_perf_dies_the_screen_says_why_and_keeps_what_came(fake_perf, end, why):
    with Explorer("top", "./app", env=fake_perf(f"cat records; {end}"), size=(120, 24)) as ui:
        ui.watch_for(f"The recording has stopped: {why}")
        assert "20 samples" in ui.text


def test_when_perf_is_refused_its_words_are_passed_on(fake_perf):
    ui = Explorer("top", "./app", env=fake_perf("echo Access is limited >&2; exit 255"))
    assert ui.process.wait() == ui.close() == 1
    assert "perf recorded nothing" in ui.errors and "Access is limited" in ui.errors


@pytest.mark.threads
@pytest.mark.parametrize("how", ["q", "closed", signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_perf_and_its_command_end_when_we_do(fake_perf, how):
    stubborn = "trap '' TERM; " * (how == signal.SIGKILL)
    then = f"({stubborn}exec sleep 600) & echo $! >command-id; cat records; wait"
    ui = Explorer("top", "./app", env=fake_perf(then))
    assert "LIVE" in ui.text
    started = id_in("perf-id"), id_in("command-id")
    assert all(map(is_running, started))
    if how == "q":
        ui.press("q")
    elif how != "closed":
        ui.process.send_signal(how)
        ui.process.wait()
    assert ui.close() == (0 if isinstance(how, str) else -how) and "Sanitizer" not in ui.errors
    eventually(lambda: not any(map(is_running, started)))


@pytest.fixture
def spinner():
    need_recording()
    need_programs("cc")
    Path("spin.c").write_text("""
        #include <stdio.h>
        #include <unistd.h>
        static inline __attribute__((always_inline)) void burn(void) {
            for (volatile int i = 0; i < 2000000; i++);
        }
        __attribute__((noinline)) void spin(void) { burn(); }
        __attribute__((noinline)) void doze(void) { while (access("stop", F_OK)) usleep(20000), spin(); }
        int main(void) { puts("hello"); doze(); return 7; }""")
    subprocess.run(["cc", "-g", "-o", "spinner", "spin.c"], check=True)
    yield "./spinner"
    Path("stop").touch()


def test_a_real_command_from_its_start_to_its_end(spinner):
    with Explorer("top", "--", spinner) as ui:
        ui.watch_for("▾")
        assert "LIVE" in ui.text
        Path("stop").touch()
        ui.watch_for("the command exited with status 7")
        assert "burn" in ui.row("▾") and "spin" in ui.lines[ui.lines.index(ui.row("▾")) + 1]
        ui.press("K")
        assert "Saved" in ui.text
        ui.press("!")
        assert "hello" in ui.text
    stacks = subprocess.check_output(["perf", "script", "-F", "ip,sym", "--no-inline"], text=True)
    assert " spin\n" in stacks and " doze\n" in stacks


def test_a_file_has_wall_time_while_it_is_written(spinner):
    if not os.access("/sys/kernel/tracing/events/sched/sched_switch/format", os.R_OK):
        pytest.skip("no permission to record the scheduler")
    recorder = subprocess.Popen([PERFDRILL, "record", "--wall", "--no-open", "--no-buffering", "--", spinner],
                                stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    try:
        eventually(lambda: Path("perf.data").exists() and Path("perf.data").stat().st_size > 100_000)
        with Explorer("-i", "perf.data") as ui:
            ui.watch_for("doze")
            assert "LIVE" in ui.text and " wall " in ui.text
            ui.press("K")
            assert "Saved" in ui.text
    finally:
        Path("stop").touch()
        recorder.communicate()
    assert "prev_comm=spinner" in subprocess.check_output(["perf", "script", "-Gi", "perf.1.data"], text=True)


def test_a_process_that_we_attached_to_is_unharmed(spinner):
    process = subprocess.Popen([spinner], stdout=subprocess.DEVNULL)
    with Explorer("top", "-p", process.pid) as ui:
        ui.watch_for("burn")
    assert process.poll() is None
    Path("stop").touch()
    assert process.wait() == 7
