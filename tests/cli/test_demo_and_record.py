import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from support.program import Program
from support.tool import PERFDRILL, need_recording, run

ALL_DEFAULTS = "--call-graph=dwarf,16384 --freq=999 --sample-cpu --output=perf.data"


def test_the_demo_has_names_stacks_and_source_without_perf():
    done = run("demo", "--stdio", "--no-children", "-s", "sym", "-g", "folded,5,caller", env={"PATH": ""})
    assert re.search(r"^ +5\d\.\d\d%  \[\.\] hash_buf", done.stdout, re.M)
    assert "_start;main;serve;worker;handle;lookup;hash_buf" in done.stdout
    assert done.stderr == ""
    assert "16777619U" in run("demo", "annotate", "--stdio2", "--source", "hash_buf").stdout


def test_the_branch_demo_shows_ipc():
    assert re.search(r"\d\.\d\d  \[ *\d+\.\d%\]", run("demo", "branches", "--stdio", "-s", "symbol").stdout)


@pytest.mark.parametrize("words", ["-q demo --stdio", "demo -q --stdio", "demo --stdio -q"])
def test_the_demo_takes_the_general_flags(words):
    assert "#" not in run(*words.split(), "-g", "none").stdout


def test_an_unknown_demo_is_wrong_usage():
    assert "service or branches" in run("demo", "nothing", status=2).stderr


@pytest.fixture
def fake_perf():
    """Notes its arguments, and writes a synthetic recording to $OUT if that is set."""
    app = Program("work")
    data = app.recording()
    data.sample(app.at("work"))
    data.write("prepared")
    Path("bin").mkdir()
    Path("bin/perf").write_text('#!/bin/sh\necho "$*" >arguments\n/bin/cp prepared "$OUT"\nexit 3\n')
    Path("bin/perf").chmod(0o755)
    return {"PATH": str(Path("bin").resolve())}


@pytest.mark.parametrize("given, added, output", [
    ("-- ./app -g -o x", ALL_DEFAULTS, "perf.data"),
    ("./app -g -o x -- more", ALL_DEFAULTS, "perf.data"),
    ("--off-cpu ./app -g --", ALL_DEFAULTS, "perf.data"),
    ("-m 8 -p 4242", ALL_DEFAULTS, "perf.data"),
    ("./app -F 1", ALL_DEFAULTS, "perf.data"),
    ("-gF99 -omine ./app", "--sample-cpu", "mine"),
    ("--call-graph lbr --output mine -- ./app", "--freq=999 --sample-cpu", "mine"),
    ("-e intel_pt//u -- ./app", "--sample-cpu --output=perf.data", "perf.data"),
])
def test_record_adds_only_the_defaults_that_are_open(fake_perf, given, added, output):
    done = run("record", *given.split(), env=fake_perf | {"OUT": output})
    assert Path("arguments").read_text() == f"record {added} {given}\n"
    assert "[.] work" in done.stdout


def test_record_does_not_open_an_old_file_when_perf_fails(fake_perf):
    Path("prepared").rename("perf.data")
    done = run("record", "--", "./app", env=fake_perf, status=1)
    assert done.stdout == "" and re.search("perf wrote nothing|not permitted|no perf events", done.stderr)


def test_record_fails_when_perf_could_not_start_the_command(fake_perf):
    unfinished = bytearray(Path("prepared").read_bytes())
    unfinished[48:56] = bytes(8)  # the size of the data, which perf writes last
    Path("prepared").write_bytes(unfinished[:int.from_bytes(unfinished[40:48], "little")])
    done = run("record", "--", "./app", env=fake_perf | {"OUT": "perf.data"}, status=1)
    assert done.stdout == "" and re.search("perf wrote nothing|not permitted|no perf events", done.stderr)


@pytest.mark.parametrize("given", [
    "", "--", "-g", "-F 99", "-gF 99 --", "-o mine", "--call-graph dwarf", "--out mine", "--per-thread",
    "-e cycles --no-open", "-Iax", "-o -a", "--all-user", "--off-cpu-thresh 5"])
def test_record_never_leaves_perf_to_choose_the_whole_system(fake_perf, given):
    assert "name a command" in run("record", *given.split(), env=fake_perf, status=2).stderr
    assert not Path("arguments").exists()


def test_no_open_may_follow_perfs_flags(fake_perf):
    done = run("record", "-F", "9", "--no-open", "./app", "--no-open", env=fake_perf | {"OUT": "perf.data"})
    assert done.stdout == "" and Path("arguments").read_text().endswith(" -F 9 ./app --no-open\n")


def test_ending_record_ends_perf(fake_perf):
    Path("bin/perf").write_text("#!/bin/sh\n/bin/sleep 0.2\necho $$\nexec /bin/sleep 60\n")
    with subprocess.Popen([PERFDRILL, "record", "./app"], env=os.environ | fake_perf,
                          stdout=subprocess.PIPE) as record:
        perf = int(record.stdout.readline())
        record.terminate()
        try:
            record.communicate(timeout=20)  # perf holds the pipe open
        except subprocess.TimeoutExpired:
            os.kill(perf, signal.SIGKILL)
            raise


def test_record_says_how_to_get_perf():
    assert "install linux-perf" in run("record", "--", "true", env={"PATH": "/nowhere"}, status=1).stderr


def test_record_opens_a_real_recording_with_whole_stacks():
    need_recording()
    Path("spin.c").write_text("""__attribute__((noinline)) void spin(void)
                                 { for (volatile int i = 0; i < 1e8; i++); }
                                 int main(void) { spin(); return 7; }""")
    subprocess.run(["gcc", "-O1", "-o", "spin", "spin.c"], check=True)
    assert re.search(r"^ +(9\d|100)\.\d\d% .*\[\.\] main", run("record", "--", "./spin").stdout, re.M)
