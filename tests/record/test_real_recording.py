"""`record` with the real perf, on programs that the tests build and start."""
import os
import platform
import re
import shutil
import signal
import struct
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from support.screen import eventually
from support.side_folder import COMMAND, LACKS_SCHEDULER, OUTCOME, SNAPSHOT, read_notes
from support.tool import PERFDRILL, need_programs, need_recording, run

PROBES = Path("/sys/kernel/tracing/uprobe_events")
SMALL = ("--no-open", "-N", "-m", "256")


def build(*flags, name="spanned"):
    need_programs("gcc")
    source = Path(__file__).parents[1] / "programs/spanned.c"
    subprocess.run(["gcc", "-O2", "-g", *flags, "-o", name, source], check=True)


def need_probes():
    need_recording()
    subprocess.run(["perf", "list", "tracepoint"], capture_output=True)  # mounts tracefs
    if not os.access(PROBES, os.W_OK):
        pytest.skip("no permission to add probes")


def probes_of(pid):
    return re.findall(rf"perfdrill_{pid}/\w+", PROBES.read_text())


def notes(kind, recording="perf.data"):
    return [fields for its, fields in read_notes(recording) if its == kind]


@contextmanager
def started(*words, **options):
    """A command that has said that it is ready."""
    with subprocess.Popen(words, stdout=subprocess.PIPE, start_new_session=True, **options) as process:
        try:
            assert process.stdout.readline() == b"ready\n"
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def is_asleep(pid):
    return "nanosleep" in Path(f"/proc/{pid}/wchan").read_text()


def test_each_call_is_entered_and_left_once_at_one_stack_pointer():
    need_probes()
    build(*["-fcf-protection"] * (platform.machine() == "x86_64"), name="with space")
    run("record", *SMALL, "--span", "returns", "--span=jumps", "--span", "chooses", "--", "./with space")
    hits = re.findall(r":(enter|leave)_\d_(\w+)\S* .* sp=(\w+)", run("script", "-F", "event,trace").stdout)
    assert [name for _, name, _ in hits[::2]] == ["returns", "jumps", "chooses"] * 6
    assert hits[1::2] == [("leave", name, sp) for _, name, sp in hits[::2]]


def test_a_library_is_searched_too():
    need_probes()
    build("-shared", "-fPIC", name="libspanned.so")
    subprocess.run(["gcc", "-o", "app", "-L.", "-lspanned", "-Wl,-rpath,$ORIGIN"], check=True)
    for words in ("returns", "./app"), ("returns@libspanned.so", "sh", "-c", "./app"):
        run("record", *SMALL, "--span", *words)
        assert run("script", "-F", "event").stdout.count(":enter_0_returns") == 6


@pytest.mark.parametrize("function, told", [
    ("melted", "only inlined"), ("choose", "did you mean chooses?"), ("absent_one", "no such function"),
    ("forwards", "nothing to time"), ("returns@nowhere", "nowhere: No such file"), ("@x", "needs the name")])
def test_a_function_that_cannot_be_timed_is_refused_before_the_start(function, told):
    build("-fcf-protection=none")
    done = run("record", "--span", function, "./spanned", "0", status=1)
    assert told in done.stderr and done.stdout == "" and not Path("perf.data").exists()


def test_the_function_that_chooses_a_version_is_not_taken_for_it():
    need_programs("gcc")
    Path("copy.c").write_text("""
        void plain(void) { for (volatile int i = 0; i < 9; i++); }
        static void *choose(void) { return plain; }
        void chosen(void) __attribute__((ifunc("choose")));
        __asm__(".symver plain, copy@OLD; .symver chosen, copy@@NEW");""")
    Path("versions").write_text("OLD {}; NEW {} OLD;")
    subprocess.run(["gcc", "-shared", "-fPIC", "-Wl,--version-script=versions", "-o", "copy.so", "copy.c"],
                   check=True)
    assert "several versions" in run("record", "--span", "copy@copy.so", "true", status=1).stderr


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1])
def test_probes_are_removed_however_it_ends(ending):
    need_probes()
    build()
    with started(PERFDRILL, "record", *SMALL, "--span", "returns", "./spanned", "60") as record:
        assert probes_of(record.pid)
        record.send_signal(ending)
        assert record.wait() == (0 if ending == signal.SIGINT else -ending)
        assert not probes_of(record.pid)
    assert ending == signal.SIGUSR1 or notes(OUTCOME) == [bytes(28)]


def test_the_next_run_removes_only_what_a_killed_one_left():
    need_probes()
    build()
    words = (PERFDRILL, "record", *SMALL, "--span", "returns")
    with started(*words, "-o", "living", "./spanned", "60") as living:
        with started(*words, "./spanned", "60") as killed:
            killed.kill()
            killed.communicate()  # perf and the command hold the pipe until they end

        def is_swept():
            run("record", *SMALL, "true")
            return not probes_of(killed.pid)
        eventually(is_swept)
        assert probes_of(living.pid)
        living.terminate()
        living.wait()


def test_command_lines_are_noted():
    need_recording()
    run("record", *SMALL, "sh", "-c", "sh -c 'sleep 1; :' 'a b'; :")
    assert b"sh\0-c\0sleep 1; :\0a b\0" in [fields[16:] for fields in notes(COMMAND)]


@pytest.mark.parametrize("flag, registers", [("--wall", 2), ("--stop-threads", 17)])
def test_a_thread_that_never_wakes_leaves_its_stack(flag, registers):
    need_probes()
    if platform.machine() != "x86_64":
        pytest.skip("the registers are counted for x86-64")
    build()
    with started("./spanned", "60") as sleeper:
        eventually(lambda: is_asleep(sleeper.pid))
        run("record", *SMALL, "-p", sleeper.pid, flag, "--", "sleep", "1")
        assert sleeper.poll() is None
    [snapshot] = notes(SNAPSHOT)
    pid, tid, time, state, _, _, mask = struct.unpack_from("<iiQIiIQ", snapshot)
    start, end = struct.unpack_from("<QQ", notes(OUTCOME)[0])
    assert (pid, tid, chr(state), mask.bit_count()) == (sleeper.pid, sleeper.pid, "S", registers)
    assert start <= time <= end and b"./spanned\0" in snapshot
    assert notes(COMMAND)[0].endswith(b"./spanned\x0060\0")


def test_an_ordinary_user_gets_stacks_and_is_told_what_is_missing():
    need_recording()
    need_programs("setpriv")
    if os.geteuid() or Path("/proc/sys/kernel/perf_event_paranoid").read_text() != "2\n":
        pytest.skip("needs root, and perf_event_paranoid 2")
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        build(name=f"{folder}/spanned")
        shutil.copy(PERFDRILL, folder)
        shutil.chown(folder, "nobody")
        done = subprocess.run(
            ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "./perfdrill", "record",
             "--no-open", "--span", "returns", "./spanned", "1"],
            cwd=folder, env=os.environ | {"HOME": folder}, capture_output=True, text=True)
        assert done.returncode == 0 and "no wakers" in done.stderr and "--span is left out" in done.stderr
        assert struct.unpack("<QQIII", notes(OUTCOME, f"{folder}/perf.data")[0])[4] & LACKS_SCHEDULER
        assert any(b"./spanned\0" in snapshot for snapshot in notes(SNAPSHOT, f"{folder}/perf.data"))
