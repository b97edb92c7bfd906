"""perfdrill diff, as text"""
import pytest
from support.call_scene import CallScene
from support.screen import Explorer
from support.tool import run


def record(path, counts, names=("main", "steady", "fixed", "fresh", "gone"), **options):
    scene = CallScene(names, folder=f"{path}.bin", **options)
    for name, count in counts.items():
        scene.sample(["main", name], count)
    scene.write(path)


@pytest.fixture(autouse=True)
def recordings(hermetic):
    """The new binary is a rebuild, with every function elsewhere."""
    record("perf.data.old", dict(steady=300, fixed=650, gone=50))
    record("perf.data", dict(steady=305, fixed=95, fresh=100), names=("fresh", "fixed", "main", "steady"))


def rows(*flags):
    return [line.split() for line in run("diff", "--stdio", *flags).stdout.splitlines() if line[:1] != "#"]


def test_an_unchanged_function_is_no_regression():
    assert run("diff").stdout == """\
# Event 'cpu-clock'
#
# Old: 1.00 s in 1000 samples, perf.data.old
# New: 500 ms in 500 samples, perf.data
# Change: -500 ms (-50%), better
# One run a side: the spread between runs is unknown
#
#      Old       New     Change  Growth  Verdict  Shared Object  Symbol
# ........  ........  .........  ......  .......  .............  ..........
#
    650 ms   95.0 ms    -555 ms    -85%   better  app            [.] fixed
         -    100 ms    +100 ms     new    worse  app            [.] fresh
   50.0 ms         -   -50.0 ms    gone   better  app            [.] gone
    300 ms    305 ms   +5.00 ms     +2%    noise  app            [.] steady
"""


def test_shares():
    assert rows("--shares")[1] == ["30.00%", "61.00%", "+31.00%", "+103%", "worse", "app", "[.]", "steady"]


def test_children():
    assert "1.00 s 500 ms -500 ms -50% better [.] main".split() in rows("--children", "-s", "sym")


def test_perfs_columns():
    assert run("diff", "-c", "delta-abs").stdout == """\
# Event 'cpu-clock'
#
# Baseline  Delta Abs  Shared Object  Symbol
# ........  .........  .............  ..........
#
    65.00%    -46.00%  app            [.] fixed
    30.00%    +31.00%  app            [.] steady
              +20.00%  app            [.] fresh
     5.00%             app            [.] gone
"""
    assert [row[-1] for row in rows("-c", "delta")] == ["steady", "fresh", "fixed", "gone"]
    assert rows("-c", "ratio", "-p")[0][:4] == ["30.00%", "300000000", "1.016667", "305000000"]
    assert rows("-c", "wdiff:1,2")[0][1] == "310000000"
    assert [row[-1] for row in rows("-c", "delta", "-b")] == ["steady", "fixed", "gone"]


def test_a_separator():
    assert "650 ms,95.0 ms,-555 ms,-85%,better,app,[.] fixed\n" in run("diff", "-t", ",").stdout


def test_filters_and_limits():
    assert [row[-1] for row in rows("-S", "gone,fresh")] == ["fresh", "gone"]
    assert [row[-1] for row in rows("--percent-limit", "25")] == ["fixed", "steady"]
    assert rows("-C", "other") == []


def test_a_time_range_counts_from_each_recordings_start():
    for path, start in (("perf.data.old", 10), ("perf.data", 500)):
        scene = CallScene(["main", "early", "late"])
        for second in range(10):
            scene.sample("main;early" if second < 5 else "main;late", time=(start + second) * 10**9)
        scene.write(path)
    assert rows("--time", "4.5s,20s") == ["5.00 ms 5.00 ms 0 0% noise app [.] late".split()]
    with Explorer("diff", "--time", "4.5s,20s") as ui:
        assert ui.row("late").count("5.00 ms") == 2 and "early" not in ui.text


def test_fail_above_names_what_grew():
    failed = run("diff", "--fail-above", "5", status=1)
    assert "fresh grew by 10.0%" in failed.stderr and "steady" not in failed.stderr
    assert "fresh" in failed.stdout
    assert "regression" not in run("diff", "--fail-above", "10%").stderr


def test_fail_above_sees_a_total_that_grew_everywhere_a_little():
    record("slower.data", dict(steady=360, fixed=740, gone=70))
    failed = run("diff", "--fail-above", "10", "slower.data", status=1)
    assert failed.stderr.count("regression") == 1 and "the total grew by 17.0%" in failed.stderr


def test_an_empty_recording_passes_no_check():
    record("empty.data", {})
    assert "empty.data has no samples" in run("diff", "empty.data").stderr
    run("diff", "--fail-above", "5", "empty.data", status=1)


def test_noise_never_fails():
    record("again.data", dict(steady=320, fixed=670, gone=45))
    run("diff", "--fail-above", "0", "perf.data.old", "again.data")


def test_another_frequency_is_no_change():
    scene = CallScene(["main", "steady", "fixed", "gone"])
    for name, count in dict(steady=30, fixed=65, gone=5).items():
        scene.sample(["main", name], count, period=10_000_000)
    assert {tuple(row[4:7]) for row in rows(scene.write("sparse.data"))} == {("0", "0%", "noise")}


def test_recordings_of_different_events():
    record("faults.data", dict(steady=1), event="page-faults")
    assert "no sampled event in common" in run("diff", "--stdio", "faults.data", status=1).stderr


@pytest.mark.parametrize("flags", [("-c", "wdiff"), ("-c", "cycles"), ("--stream",), ("-o", "2")])
def test_wrong_usage(flags):
    assert run("diff", *flags, status=2).stderr
