"""`sched timehist` and `sched latency`, beside perf on a synthetic whole system, and on single tasks."""
import re
import subprocess
from pathlib import Path

import pytest

from support.reference import assert_as_perf, installed_script, perf, words_of
from support.schedule import KERNEL_NAMES, Schedule
from support.tool import need_feature, need_programs, run
from support.whole_system import busy_day


def rows(*flags):
    return words_of(run("sched", *flags).stdout)


@pytest.mark.parametrize("flags", ["", "-wnMVP --state --show-prio", "-p 10 -w", "-t 11,20", "-C 1",
                                   "--prio 110-115,130", "--no-call-graph -n", "-I"])
def test_timehist_is_perfs_to_the_byte(flags):
    busy_day(stacks=True)
    text = run("sched", "timehist", *flags.split()).stdout
    assert text == perf("sched", "timehist", *flags.split()).stdout and text.count("\n") > 4


@pytest.mark.parametrize("flags", ["-s", "-S --state", "-s -p 10"])
def test_the_summary_is_perfs_but_for_its_order_and_the_migrations_that_perf_misses(flags):
    busy_day()

    def lines(text):
        return sorted(re.sub(r"(\.\d\d +)\d$", r"\1", line) for line in text.splitlines())

    assert lines(run("sched", "timehist", *flags.split()).stdout) == \
        lines(perf("sched", "timehist", *flags.split()).stdout)


def test_migrations_are_counted():
    busy_day()
    assert {row[0]: row[-1] for row in rows("timehist", "-s") if "[" in row[0]} == \
        {"server[10]": "0", "worker[11/10]": "1", "worker[12/10]": "0", "backup[20]": "1"}


def test_idle_time_goes_to_the_thread_and_stack_before_it():
    busy_day(stacks=True)
    found = rows("timehist", "-Is")
    assert ["server[10]", "1", "1", "1.500"] in [row[:4] for row in found]
    assert "1.750 1 fetch <- serve <- main".split() in found


def test_a_window_cuts_the_run_and_not_the_delay():
    """perf also adds the part that it cut off to the delay."""
    busy_day(stacks=True)
    found = rows("timehist", "--time", "5.0045,5.013", "--max-stack", "1", "-t", "11,20")[3:]
    assert [row[2:] for row in found] == [["worker[11/10]", "0.000", "1.000", "1.000", "fetch"],
                                          ["worker[11/10]", "1.500", "1.500", "4.000", "fetch"],
                                          ["backup[20]", "5.500", "0.500", "3.500", "fetch"]]


@pytest.mark.parametrize("flags", ["", "-p", "-p -s runtime", "-p --sort switch,max"])
def test_latency_is_perfs_to_the_byte(flags):
    busy_day()
    text = run("sched", "latency", *flags.split()).stdout
    assert text == perf("sched", "latency", *flags.split()).stdout and "server:10" in text


def test_latency_of_one_cpu_needs_no_runtime_events():
    busy_day(runtimes=False)
    assert [(row[0], row[2], row[5]) for row in rows("lat", "-pC0", "-s", "pid") if "avg:" in row] == \
        [("backup:20", "4.500", "1"), ("worker:11", "2.500", "1"), ("server:10", "4.500", "2")]


def one_task(**how):
    task = Schedule("main", "fetch", **how)
    task.start(10, at=0)
    task.leave(10, "main;fetch;nanosleep", at=2)
    task.wake(10, at=5)
    if task.records:
        task.enter(10, at=6.5)
    task.leave(10, "main", at=7, state="R")
    task.exit(10, at=9)
    task.write()


def test_a_single_task_runs_from_its_own_switch_in():
    """perf takes the CPU's last recorded switch for that, and so has it run for 5 ms."""
    one_task()
    assert [row[2:] for row in rows("timehist", "--state", *KERNEL_NAMES)[3:]] == [
        "app[10] 0.000 0.000 2.000 S nanosleep <- fetch <- main".split(),
        "app[10] 4.500 1.500 0.500 R main".split()]
    assert [row[:9] for row in rows("latency") if "avg:" in row] == \
        ["app:10 | 2.500 ms | 1 | avg: 1.500".split()]


def test_recordings_that_cannot_tell_are_refused():
    one_task(records=False)
    assert "--switch-events" in run("sched", "latency", status=1).stderr
    Schedule("main", scheduler=False).write()
    assert "record --wall" in run("sched", "timehist", status=1).stderr


@pytest.mark.parametrize("words, said", [
    ("record true", "whole system"), ("map", "`sched map` is not supported"), ("", "timehist or latency"),
    ("latency -s size", "runtime"), ("timehist -p x", "--pid")])
def test_refusals(words, said):
    assert said in run("sched", *words.split(), status=2).stderr
    assert not Path("perf.data").exists()


def test_flags_before_the_verb_hold():
    Path(busy_day()).rename("day.data")
    assert run("sched", "-i", "day.data", "script").stdout == run("script", "-i", "day.data").stdout
    assert "PERF_RECORD_SAMPLE" in run("sched", "-D", "-i", "day.data", "latency").stdout


NAPS = "int main(void) { for (int i = 0; i < 3; i++) usleep(20000); }"
# Two processes take turns on one CPU, so each is seen both to come and to go.
RALLY = """int main(void) {
    cpu_set_t one = {0};
    int ends[2];
    char ball = 0;
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    int own = ends[!fork()];
    for (int i = 0; i < 200 && write(own, &ball, 1) == 1 && read(own, &ball, 1) == 1; i++) {}
    wait(0);
}"""


def record(name, source):
    need_programs("gcc")
    headers = "".join(f"#include <{each}.h>\n" for each in ("sched", "sys/socket", "sys/wait", "unistd"))
    subprocess.run(["gcc", "-D_GNU_SOURCE", "-xc", "-o", name, "-"], input=headers + source, text=True,
                   check=True)
    if perf("record", "-qNo", "perf.data", "-e", "sched:sched_switch", "--switch-events", f"./{name}",
            status=None).returncode:
        pytest.skip("no permission to record the scheduler")


def test_a_real_recording_has_perfs_switches():
    record("naps", NAPS)
    ours, theirs = ([row[:3] + row[6:] for row in words_of(text)[3:]] for text in
                    (run("sched", "timehist", "--state", "-n").stdout,
                     perf("sched", "timehist", "--state", "-n").stdout))
    assert ours == theirs and sum(row[3] == "S" for row in ours) >= 3
    turns = rows("timehist", "--state")[3:]
    assert all(float(after[3]) > 0 for after in turns[1:])
    assert_as_perf("evlist", "--trace-fields")


def test_task_analyzer_gives_perfs_output(monkeypatch):
    need_feature("python")
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    script = installed_script("task-analyzer.py", monkeypatch)
    record("rally", RALLY)
    for flags in ([], ["--ns", "--extended-times", "--summary-extended"]):
        text = run("script", "report", "task-analyzer", *flags).stdout
        assert text == perf("script", "-s", script, "--", *flags).stdout and "rally" in text
