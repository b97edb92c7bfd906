"""However a synthetic stream is cut, the live explorer counts what the file holds."""
import random
import re
import subprocess
from pathlib import Path

import pytest
from support.builder import READ, READ_ID
from support.jit import Jitdump
from support.live import EPOCH, SECOND, Piped, Run
from support.screen import Explorer
from support.tool import need_programs
from support.tool import run as perfdrill

pytestmark = pytest.mark.threads

FUNCTIONS = ["main", *(f"f{number}" for number in range(8))]
SECONDS = 40


def random_run(rng):
    """Processes fork, exec, rename and exit on three CPUs, whose records come in runs as perf writes them."""
    run = Run(*FUNCTIONS, dumps=rng.random() < 0.7)
    data, living, next_pid = run.data, [10], 11
    for start in range(0, SECONDS, 2):
        first = len(data.entries)
        for step in range(30):
            at, pid = start + step / 15, rng.choice(living)
            where = dict(time=EPOCH + round(at * SECOND), cpu=rng.randrange(3))
            luck = rng.random()
            if luck < 0.08:
                data.fork(next_pid, pid, **where)
                living.append(next_pid)
                next_pid += 1
            elif luck < 0.12:
                data.comm(pid, f"job{rng.randrange(4)}", exec=True, **where)
                where["time"] += 1
                run.map(pid, **where)
            elif luck < 0.15:
                data.comm(pid, f"name{rng.randrange(4)}", **where)
            elif luck < 0.23 and len(living) > 1:
                data.exit(pid, **where)
                living.remove(pid)
            else:
                path = ";".join(["main", *rng.choices(FUNCTIONS[1:], k=rng.randrange(4))])
                run.tick(path, at, period=rng.randrange(1, 10 ** 7), pid=pid, cpu=where["cpu"])
        data.entries[first:] = sorted(data.entries[first:], key=lambda entry: entry.where["cpu"])
        data.finished_round()
    run.tick("main", SECONDS, pid=living[0])
    return run


def feed_in_pieces(ui, rng, whole):
    for end in sorted(rng.sample(range(ui.sent, len(whole)), 12)) + [len(whole)]:
        ui.send_bytes(whole[ui.sent:end])
        assert "LIVE" in ui.text


def start_of(run, form):
    """As far as the first round, without which the explorer cannot know what comes."""
    entries, run.data.entries = run.data.entries, run.data.entries[:3]
    size = len(run.data.to_bytes(pipe=True, **form))
    run.data.entries = entries
    return size


def tables(ui):
    """The rows by command and the whole tree, without the title."""
    ui.run("sort comm,sym")
    report = ui.print()
    ui.press("4", "E")
    return [[line for line in text.splitlines() if "%" in line and "samples" not in line]
            for text in (report, ui.print())]


def folded(path, *flags):
    return sorted(perfdrill("export", "--format", "folded", "-i", path, *flags).stdout.splitlines())


def since(seconds):
    return f"--time={EPOCH // SECOND + SECONDS - seconds},"


@pytest.mark.parametrize("seed", range(6))
def test_every_total_equals_the_files(seed):
    rng = random.Random(seed)
    run, form = random_run(rng), dict(compress=seed % 3)
    path = run.data.write("whole.data", pipe=True, **form)
    first = start_of(run, form)
    with Piped(run.data, "--window=3s", first=first, **form) as ui, Explorer("-i", path) as file:
        feed_in_pieces(ui, rng, run.data.to_bytes(pipe=True, **form))
        ui.end()
        file.resize(100, 24)
        assert ui.lines[1:] == file.lines[1:]
        live = tables(ui)
        assert live == tables(file) and len(live[1]) > 20
        ui.press("K")
        assert "Saved" in ui.text
    assert folded("perf.data") == folded(path)


@pytest.mark.parametrize("seed", range(6, 10))
def test_the_window_and_the_history_equal_those_times_of_the_file(seed):
    rng = random.Random(seed)
    run = random_run(rng)
    path = run.data.write("whole.data", pipe=True)
    with Piped(run.data, "--window=5s", "--history=13s", first=start_of(run, {})) as ui:
        feed_in_pieces(ui, rng, run.data.to_bytes(pipe=True))
        with Explorer("-i", path, since(5), size=(100, 24)) as file:
            assert tables(ui) == tables(file)
        ui.press("K")
        assert "Saved 13.0 s" in ui.text
    assert folded("perf.data") == folded(path, since(13))


def test_a_stack_is_unwound_again_when_its_mapping_comes_late():
    run = Run(*FUNCTIONS)
    run.tick("main;f1;f2", 2, pid=20)
    with Piped(run.data) as ui:
        assert "f1" not in ui.text
        run.map(20, time=EPOCH + SECOND, cpu=1)
        ui.send_more()
        assert "100.0%" in ui.row("f1")


def test_records_are_found_again_after_damage():
    run = Run(*FUNCTIONS, dumps=False)
    run.work("main;f1", 0, 2)
    run.data.raw(b"a line of text\n")
    run.work("main;f2", 2, 4)
    with Piped(run.data) as ui, Explorer("-i", run.data.write(pipe=True), size=(100, 24)) as file:
        assert "LIVE" in ui.text and "f2" in ui.text
        ui.end()
        assert ui.lines[1:] == file.lines[1:]


def test_a_big_endian_pipe_is_followed_and_saved():
    run = Run(*FUNCTIONS, dumps=False, big_endian=True, arch="s390x")
    run.work("main;f1", 0, 10)
    run.work("main;f2", 10, SECONDS)
    with Piped(run.data, "--history=20s") as ui:
        ui.press("K")
        assert "Saved" in ui.text
    assert folded("perf.data") == folded(run.data.write("whole.data"), since(20))


def test_perf_opens_what_was_saved():
    need_programs("perf")
    run = random_run(random.Random(1))
    with Piped(run.data, "--history=13s") as ui:
        ui.press("K")
        assert "Saved" in ui.text
    fields = ["-F", "comm,pid,time,period,ip,sym", "-G"]
    saved, whole = (subprocess.check_output(["perf", "script", *fields, "-i", *words], text=True)
                    for words in (["perf.data"], [run.data.write("whole.data"), since(13)]))
    assert saved == whole and " f1\n" in saved


def test_processes_that_are_gone_are_forgotten():
    run = Run(*FUNCTIONS, dumps=False)
    for pid in range(100, 900):
        at = (pid - 99) / 20
        where = dict(time=EPOCH + round(at * SECOND))
        run.data.fork(pid, 10, **where)
        run.map(pid, **where)
        run.map(10, **where)
        run.tick("main;f1", at, pid=pid)
        run.data.exit(pid, **where)
        run.data.finished_round()
    with Piped(run.data, "--history=1s") as ui:
        ui.press("K")
        assert "Saved" in ui.text
    counts = perfdrill("report", "--stats").stdout
    assert all(int(re.search(rf"{kind} events:\s+(\d+)", counts)[1]) < 150 for kind in ("FORK", "MMAP2"))
    assert folded("perf.data") == [f"app;main;f1 {21 * 10 ** 8}"]


def test_a_counters_first_reading_in_the_window_is_no_cost():
    run = Run(*FUNCTIONS, dumps=False)
    run.clock.attr.update(sample_type=run.clock.attr["sample_type"] | READ, read_format=READ_ID)
    for second in range(1, 31):
        run.tick("main;f1", second, read=[second * SECOND])
    with Piped(run.data) as ui:
        assert "10.0 s" in ui.row("f1")


def test_a_jitdump_that_begins_after_the_first_samples_names_them():
    run, code, dump = Run(*FUNCTIONS, dumps=False), 0x7f00_0000, Jitdump()
    run.data.mmap(10, code, 0x1000, "//anon")
    run.data.sample(code + 4)
    dump.load(5, "compiled", code, bytes(16))
    path = dump.write("jit-10.dump")
    with Piped(run.data) as ui:
        assert "compiled" not in ui.text
        run.data.mmap(10, 0x10000, 0x1000, str(path))
        run.data.sample(code + 4)
        ui.send_more()
        ui.end()
        assert "100.0%" in ui.row("compiled")


def test_a_jit_map_is_read_again_when_it_has_grown():
    run, code = Run(*FUNCTIONS, dumps=False), 0x7f00_0000
    run.data.mmap(10, code, 0x1000, "//anon")
    run.data.sample(code + 4)
    Path("perf-10.map").write_text(f"{code:x} 100 early\n")
    with Piped(run.data) as ui:
        assert "early" in ui.text
        with open("perf-10.map", "a") as names:
            names.write(f"{code + 0x100:x} 100 late\n")
        run.data.sample(code + 0x104)
        ui.send_more()
        ui.end()
        assert "50.0%" in ui.row("early") and "50.0%" in ui.row("late")
