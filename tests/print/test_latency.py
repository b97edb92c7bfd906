"""Latency and parallelism, on a synthetic recording with switch records and on a real one."""
import subprocess

import pytest

from support.perf_format import CALLCHAIN
from support.program import Program
from support.reference import assert_as_perf, current_perf, words_of
from support.screen import Explorer
from support.tool import need_programs, need_recording, run


def write(parallel=True, period=1200, **form):
    """`link` runs alone for 10 periods, `compile` on three CPUs for 24 and `pack` on two for 2."""
    app = Program("main", "link", "build", "compile", "pack")
    data = app.recording(CALLCHAIN, context_switch=1)
    app.stack(data, "main;link", count=10, period=period)
    for tid in (11, 12) if parallel else ():
        data.fork(10, 10, tid=tid, ptid=10)
        data.switch(pid=10, tid=tid)
    app.stack(data, "main;build;compile", count=24, period=period)
    if parallel:
        data.exit(10, tid=12)
    app.stack(data, "main;build;pack", count=2, period=period)
    data.switch(out=True, pid=10, tid=11)
    data.write("perf.data", **form)


def table(*words):
    return [line for line in words_of(run("report", "-g", "none", *words).stdout) if line[0] != "#"]


@pytest.mark.parametrize("period", [1, 1200, 1 << 50])
def test_a_sample_counts_less_the_more_threads_ran(period):
    write(period=period)
    assert table("--latency", "--no-children", "-s", "sym") == [
        ["52.63%", "27.78%", "[.]", "link"], ["42.11%", "66.67%", "[.]", "compile"],
        ["5.26%", "5.56%", "[.]", "pack"]]


def test_callers_get_the_latency_below_them():
    write()
    assert ["72.22%", "47.37%", "0.00%", "0.00%", "[.]", "build"] in table("-s", "sym")


def test_parallelism_is_a_key_and_a_filter():
    write()
    assert table("-F", "sample,parallelism") == [["24", "3"], ["10", "1"], ["2", "2"]]
    assert table("--parallelism", "2-3", "-F", "latency,sym", "--no-children") == [
        ["42.11%", "[.]", "compile"], ["5.26%", "[.]", "pack"]]
    assert len(run("script", "--parallelism", "2", "-F", "time").stdout.split()) == 2


def test_the_columns_stay_away_from_a_serial_run():
    write(parallel=False)
    assert "Latency" not in run("report").stdout
    assert "Latency" in run("report", "--latency").stdout


@pytest.mark.parametrize("flags", ["--latency", "-F latency", "-s parallelism", "--parallelism 1"])
def test_they_need_switch_records(flags):
    app = Program("main")
    data = app.recording()
    data.sample(app.at("main"))
    data.write("perf.data")
    done = run("report", *flags.split(), status=None)
    assert done.returncode and "perf record --latency" in done.stderr


def test_the_explorer_ranks_by_latency():
    write()
    with Explorer("--latency") as ui:
        assert "link" in ui.selected and "52.6" in ui.selected


@pytest.mark.parametrize("flags", [
    "-s sym", "--latency", "--no-children", "--latency --no-children -n", "-s latency,sym --no-children",
    "-s overhead,sym --no-children", "-F latency_children,latency,sym", "-s parallelism --no-children",
    "--no-children --parallelism 2-3", "--no-children --parallelism 1,2 --percentage relative",
    "--no-children -H --latency -s parallelism,sym", "--no-children --latency -S compile,pack -t ,"])
def test_as_perf(flags):
    write()
    assert_as_perf("report", "--stdio", "-g", "none", *flags.split())


def test_as_perf_on_a_real_recording(tmp_path):
    need_programs("cc")
    need_recording()
    (tmp_path / "two.c").write_text("#include <unistd.h>\n#include <sys/wait.h>\n"
                                    "void spin(void) { for (volatile int i = 0; i < 30000000; i++); }\n"
                                    "int main(void) { spin(); fork(); spin(); wait(0); }\n")
    subprocess.run(["cc", "-o", "two", "two.c"], check=True)
    subprocess.run([current_perf(), "record", "-qN", "--latency", "-e", "cpu-clock:u", "./two"], check=True)
    assert_as_perf("report", "--stdio", "--latency", "-s", "parallelism")
