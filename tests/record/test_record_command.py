"""What `record` asks of perf and makes of its outcome, mostly with a stand-in for perf."""
import os
import re
import signal
import stat
import subprocess
from pathlib import Path

import pytest
from support.program import Program
from support.screen import Explorer
from support.tool import PERFDRILL, need_recording, run

COMMON = "--sample-cpu --clockid=mono"
ALL_DEFAULTS = f"--call-graph=dwarf,16384 --freq=999 {COMMON} --output=perf.data"


def arguments():
    """But for the one that depends on who runs the test."""
    return Path("arguments").read_text().replace(" --user-callchains", "")


@pytest.fixture
def fake_perf():
    """Notes its arguments, and writes a synthetic recording to each of $OUT, and ends with $END."""
    app = Program("work")
    data = app.recording()
    data.sample(app.at("work"))
    data.write("prepared")
    Path("bin").mkdir()
    Path("bin/perf").write_text("""#!/bin/sh
        [ "$1" = record ] || exit 0
        echo "$*" >arguments
        [ -e "$OUT" ] && /bin/mv "$OUT" "$OUT.old"
        for out in $OUT; do /bin/cp prepared "$out"; done
        eval "$END"
        """)
    Path("bin/perf").chmod(0o755)
    return {"PATH": str(Path("bin").resolve())}


@pytest.mark.parametrize("given, added, output", [
    ("-- ./app -g -o x", ALL_DEFAULTS, "perf.data"),
    ("./app -g -o x -- more", ALL_DEFAULTS, "perf.data"),
    ("--off-cpu ./app -g --", ALL_DEFAULTS, "perf.data"),
    ("-m 8 -p 4242", ALL_DEFAULTS, "perf.data"),
    ("./app -F 1", ALL_DEFAULTS, "perf.data"),
    ("-gF99 -omine ./app", COMMON, "mine"),
    ("--call-graph lbr --output mine -- ./app", f"--freq=999 {COMMON}", "mine"),
    ("-e intel_pt//u -- ./app", "--sample-cpu --output=perf.data", "perf.data"),
    ("-g -k raw -o x ./app", "--freq=999 --sample-cpu", "x"),
    ("--pfm-events unhalted_core_cycles -go x ./app", COMMON, "x"),
])
def test_record_adds_only_the_defaults_that_are_open(fake_perf, given, added, output):
    done = run("record", *given.split(), env=fake_perf | {"OUT": output})
    assert arguments() == f"record {added} {given}\n"
    assert "[.] work" in done.stdout


def test_record_does_not_open_an_old_file_when_perf_fails(fake_perf):
    Path("prepared").rename("perf.data")
    done = run("record", "--", "./app", env=fake_perf, status=1)
    assert done.stdout == "" and re.search("perf wrote nothing|not permitted|no perf events", done.stderr)


def test_record_fails_when_perf_could_not_start_the_command(fake_perf):
    unfinished = bytearray(Path("prepared").read_bytes())
    unfinished[48:56] = bytes(8)  # the size of the data, which perf writes last
    Path("prepared").write_bytes(unfinished[:int.from_bytes(unfinished[40:48], "little")])
    done = run("record", "--", "./app", env=fake_perf | {"OUT": "perf.data", "END": "exit 255"}, status=1)
    assert done.stdout == "" and re.search("perf wrote nothing|not permitted|no perf events", done.stderr)


@pytest.mark.parametrize("given", [
    "", "--", "-g", "-F 99", "-gF 99 --", "-o mine", "--call-graph dwarf", "--out mine", "--per-thread",
    "-e cycles --no-open", "-Iax", "-o -a", "--all-user", "--off-cpu-thresh 5", "--pfm-events cycles",
    "--wall", "-F 9 --span serve"])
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
    report = run("record", "--", "./spin", status=7).stdout
    assert re.search(r"^ +(9\d|100)\.\d\d% .*\[\.\] main", report, re.M)


@pytest.mark.parametrize("end, status, told", [
    ("exit 3", 3, "failed with status 3"), ("kill -KILL $$", 137, "signal 9"), ("exit 0", 0, None),
    ("trap 'trap - INT; kill -INT $$' INT; kill -INT $PPID; while /bin/sleep 0.05; do :; done", 0, None)])
def test_the_commands_status_is_returned_and_told(fake_perf, end, status, told):
    done = run("record", "./app", env=fake_perf | {"OUT": "perf.data", "END": end}, status=status)
    assert "[.] work" in done.stdout and (told in done.stderr if told else "warning" not in done.stderr)


def test_the_explorer_opens_on_a_failed_command(fake_perf):
    run("record", "--no-open", "./app", env=fake_perf | {"OUT": "perf.data", "END": "exit 3"}, status=3)
    with Explorer() as ui:
        assert "command failed" in ui.text


def test_the_dated_files_of_one_run_open_together(fake_perf):
    Path("perf.data.2020010100000000").write_text("of an earlier run")
    dated = ["perf.data.2026010100000001", "perf.data.2026010100000002"]
    done = run("record", "--switch-output=1s", "./app", env=fake_perf | {"OUT": " ".join(dated)})
    assert "# Samples: 2 " in done.stdout
    assert sorted(map(str, Path().glob("*.side"))) == [f"{name}.side" for name in dated]


def test_the_side_folder_is_private_and_follows_its_recording(fake_perf):
    for status in 3, 4, 5:
        run("record", "--no-open", "./app", env=fake_perf | {"OUT": "perf.data", "END": f"exit {status}"},
            status=status, umask=0)
    assert "status 5" in run("report", "--stdio").stderr
    assert "status 4" in run("report", "--stdio", "-i", "perf.data.old").stderr
    assert [stat.S_IMODE(os.stat(path).st_mode) for path in ("perf.data.side", "perf.data.side/run")] == [
        0o700, 0o600]
    assert len(list(Path().glob("perf.data*"))) == 4


def test_a_folder_of_the_users_is_left_alone(fake_perf):
    Path("perf.data.side").mkdir()
    Path("perf.data.side/run").write_text("mine")
    done = run("record", "./app", env=fake_perf | {"OUT": "perf.data"})
    assert "something else has that name" in done.stderr and "[.] work" in done.stdout
    assert Path("perf.data.side/run").read_text() == "mine" and not list(Path().glob("perf.data.side.*"))


@pytest.mark.parametrize("given, rate, passed", [
    ("--wall ./app", "freq=999", "./app"), ("-gF99 --wall ./app -F 1", "freq=99", "-g ./app -F 1"),
    ("--wall --freq 49 -g ./app", "freq=49", "-g ./app"), ("-c 5000 --wall ./app", "period=5000", "./app")])
def test_with_wall_the_rate_is_the_clocks_alone(fake_perf, given, rate, passed):
    run("record", *given.split(), env=fake_perf | {"OUT": "perf.data"})
    assert f" -e cpu-clock/{rate}," in arguments() and arguments().endswith(f" {passed}\n")
    assert "--switch-events" in arguments()
    assert not re.search(r" -(g?F|c|-freq)", arguments().split("./app")[0])


@pytest.mark.parametrize("given, told", [
    ("--wall -F 9/,x ./app", "need a number"), ("--wall -e cycles -F 9 ./app", "its own rate"),
    ("-F 9 --span", "needs a value")])
def test_wrong_flags_start_nothing(fake_perf, given, told):
    assert told in run("record", *given.split(), env=fake_perf, status=2).stderr
    assert not Path("arguments").exists()
