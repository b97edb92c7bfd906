"""Branch stacks in `report`, on synthetic recordings."""
from pathlib import Path

import pytest

from stepper.fixtures import stepped
from stepper.lbr import record_branches
from support.builder import BRANCH_ANY, BRANCH_ANY_CALL, BRANCH_STACK, CALLCHAIN, branch
from support.program import Program
from support.tool import run


@pytest.fixture
def app():
    return Program("main", "loop", "leaf")


def write_loop(app, kinds=BRANCH_ANY):
    """main calls loop, which goes round three times and calls leaf. Two such samples."""
    data = app.recording(BRANCH_STACK | CALLCHAIN, branch_sample_type=kinds)
    at = app.at
    oldest_first = [
        branch(at("main", 3), at("loop"), predicted=1, cycles=10),
        branch(at("loop", 32), at("loop", 16), mispredicted=1, cycles=40),
        *[branch(at("loop", 32), at("loop", 16), predicted=1, cycles=5)] * 2,
        branch(at("loop", 48), at("leaf"), predicted=1, cycles=40, in_tx=1),
    ]
    data.sample(at("leaf", 4), callers=[at("loop", 53), at("main", 8)], branches=oldest_first[::-1], count=2)
    data.write()


def rows(*words):
    lines = run("report", "--stdio", "-q", *words).stdout.splitlines()
    return [" ".join(line.split()).replace("[ ", "[") for line in lines if line.strip()]


def test_branch_mode_is_the_default_where_there_are_branches(app):
    write_loop(app)
    assert rows() == rows("-b") == [
        "40.00% app app [.] loop [.] loop 5", "20.00% app app [.] main [.] loop 10",
        "20.00% app app [.] loop [.] loop 40", "20.00% app app [.] loop [.] leaf 40"]
    assert rows("--no-branch-stack", "--no-children", "-g", "none") == ["100.00% app app [.] leaf"]


@pytest.mark.parametrize("keys, expected", [
    ("mispredict", ["80.00% 8 N", "20.00% 2 Y"]),
    ("in_tx,abort", ["80.00% 8 . .", "20.00% 2 T ."]),
    ("dso_from,dso_to", ["100.00% 10 app app"]),
    ("addr_from,addr_to", ["60.00% 6 [.] loop+0x20 [.] loop+0x10", "20.00% 2 [.] loop+0x30 [.] leaf+0x0",
                           "20.00% 2 [.] main+0x3 [.] loop+0x0"]),
    ("sym", ["80.00% 8 [.] loop", "20.00% 2 [.] leaf"]),
])
def test_keys(app, keys, expected):
    write_loop(app)
    assert rows("-n", "-s", keys) == expected


def test_addresses_in_merged_recordings_count_from_their_own_build():
    for name, functions in (("one", ("a", "b")), ("two", ("b", "a"))):
        Path(name).mkdir()
        app = Program(*functions, name=f"{name}/app")
        data = app.recording(BRANCH_STACK)
        data.sample(app.at("a"), branches=[branch(app.at("b", 4), app.at("a"))])
        data.write(f"{name}.data")
    assert rows("-i", "one.data", "-i", "two.data", "-s", "addr_from") == ["50.00% [.] b+0x4"] * 2


def test_filters_choose_samples_and_leave_the_total(app):
    data = app.recording(BRANCH_STACK, branch_sample_type=BRANCH_ANY)
    data.sample(app.at("leaf"), branches=[branch(app.at("loop"), app.at("leaf"))])
    data.sample(app.at("loop"), branches=[branch(app.at("main"), app.at("loop"))] * 3)
    data.write()
    assert rows("-S", "leaf", "-s", "sym_from") == ["25.00% [.] loop"]
    assert rows("-S", "leaf", "-s", "sym_from", "--percentage", "relative") == ["100.00% [.] loop"]


def test_ipc_column_equals_the_ground_truth():
    data, truth = record_branches(stepped("recursive"))
    data.write("perf.data")
    for function in ("digit_sum", "fibonacci"):
        [row] = rows("-s", "symbol", function)
        ipc, coverage = truth.ipc(function), truth.coverage(function)
        assert row.endswith(f"[.] {function} {ipc:.2f} [{coverage:.1%}]")


def test_total_cycles(app):
    write_loop(app)
    assert rows("--total-cycles") == ["40.00% 80 47.06% 40 [loop+0 -> loop+32] app",
                                      "40.00% 80 47.06% 40 [loop+16 -> loop+48] app",
                                      "10.00% 20 5.88% 5 [loop+16 -> loop+32] app"]


def test_blocks_need_branches_of_every_type(app):
    write_loop(app, BRANCH_ANY_CALL)
    assert rows("--total-cycles") == []
    assert "# No blocks" in run("report", "--total-cycles").stdout


def test_history_folds_loops_and_repeats_no_call(app):
    write_loop(app)
    assert rows("--branch-history", "-s", "sym") == [
        "100.00% [.] leaf", "|", "---leaf +0", "loop +48 (cycles:40)", "loop +16",
        "loop +32 (cycles:5 iter:2 avg_cycles:22)", "loop +0", "main +3 (cycles:10)"]


def test_ipc_column_is_empty_without_timing(app):
    data = app.recording()
    app.stack(data, "leaf")
    data.write()
    assert "IPC   [IPC Coverage]" in run("report", "-s", "symbol").stdout
    assert rows("-s", "symbol") == ["100.00% [.] leaf - -"]


@pytest.mark.parametrize("flag", ["-b", "--total-cycles", "--branch-history"])
def test_branch_modes_say_what_to_record(app, flag):
    app.recording().write()
    assert "perf record -b" in run("report", flag, status=1).stderr
