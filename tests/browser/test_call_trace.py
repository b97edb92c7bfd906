"""A trace in the explorer."""
import re
from pathlib import Path

import pytest
from stepper.fixtures import stepped
from stepper.intel_pt import record_trace
from stepper.packets import Config
from stepper.steps import PID
from support.screen import Explorer
from support.tool import need_feature


@pytest.fixture(autouse=True)
def with_libipt():
    need_feature("libipt")


def trace(name, **how):
    data, truth = record_trace(stepped(name), **how)
    data.write()
    return truth


def find(ui, name):
    ui.press("/")
    ui.answer(name)


def printed_rows(ui):
    """Start, depth and name."""
    ui.press("p")
    assert "call-trace" in ui.lines[-1]
    text = Path("perfdrill-call-trace.txt").read_text()
    return re.findall(r"^ *([-\d.]+) +(?:>?[\d.]+ \S*s +)?(\d+) +[▸▾]? *(\S+)", text, re.M)


def test_a_trace_feeds_report_and_tree():
    trace("recursive")
    with Explorer() as ui:
        assert "instructions:u" in ui.text and "fibonacci" in ui.text
        ui.press("4")
        assert "_start" in ui.text


def test_it_opens_on_the_first_call_of_the_selected_function():
    trace("recursive")
    with Explorer() as ui:
        ui.move_to("digit_sum")
        ui.press("3")
        assert "digit_sum" in ui.selected and "Duration" in ui.text
        assert "is_even" in ui.lines[ui.lines.index(ui.row("digit_sum")) - 1]
        ui.press("Up", "1")
        assert "is_even" in ui.selected


def test_folding():
    trace("recursive")
    with Explorer("--view", "call-trace") as ui:
        find(ui, "is_even")
        assert "▸ is_even" in ui.selected and "is_odd" not in ui.text
        ui.press("Enter", "Down")
        assert "▸ is_odd" in ui.selected
        ui.press("Left")
        assert "▾ is_even" in ui.selected
        ui.press("Left")
        assert "is_odd" not in ui.text
        ui.press("E", *["Down"] * 100)
        assert "is_even" in ui.selected and "▾" not in ui.selected
        ui.press("C")
        assert f"▸ recursive {PID}" in ui.selected


def test_durations_are_the_true_ones():
    truth = trace("shared", config=Config(tnt_bits=1), slice_blocks=100)
    compare = stepped("shared").functions["compare"]
    branches = truth.branches[PID]
    start = next(branch.time for branch in branches if branch.target == compare.start)
    end = next(branch.time for branch in branches if branch.source in compare and branch.flags == "return")
    with Explorer("--view", "call-trace") as ui:
        find(ui, "^compare$")
        assert abs(int(re.search(r"(\d+) ns", ui.selected)[1]) - (end - start)) <= 2


@pytest.mark.threads
def test_every_call_of_a_long_trace_is_a_row_from_either_end():
    truth = trace("loop", config=Config(psb_bytes=4096), per_cpu=True, slice_blocks=9000,
                  replay=("lap", 50000))
    run = stepped("loop")
    names = {addresses.start: name for name, addresses in run.functions.items()
             if name.startswith(("parse", "lap"))}
    true = [names[branch.target] for branch in truth.branches[PID]
            if branch.flags == "call" and branch.target in names]
    with Explorer("--view", "call-trace", size=(100, 30)) as ui:
        ui.press("E")
        rows = printed_rows(ui)
        assert [name for _, _, name in rows if name in names.values()] == true
        assert len({depth for _, depth, name in rows if name == "lap"}) == 1
        ui.press("End", *["PgUp"] * 200)
        start, depth, name = re.match(r" *([\d.]+) .*s +(\d+) +[▸▾]? *(\S+)", ui.selected).groups()
        place = rows.index((start, depth, name))
        assert 4000 < len(rows) - place < 6000
        ui.press("Home", "*", "End")
        assert "exit" in ui.text


def test_threads_and_the_thread_filter():
    trace("threads", per_cpu=True)
    with Explorer("--view", "call-trace") as ui:
        ui.press("C")
        assert all(f"threads {tid}" in ui.text for tid in (PID, PID + 1, PID + 2))
        find(ui, "gcd")
        first = ui.selected
        ui.press("n")
        assert "gcd" in ui.selected and ui.selected != first
        find(ui, "no_such_function")
        assert "no such call" in ui.lines[-1]
    with Explorer("--view", "call-trace", "--tid", PID + 1) as ui:
        ui.press("C")
        assert f"threads {PID + 1}" in ui.text and f"threads {PID}," not in ui.text


def test_an_overflow_shows_in_place_and_in_health():
    trace("recursive", incidents={900: "overflow"})
    with Explorer("--view", "call-trace") as ui:
        assert "trace overflow" in ui.text
        ui.press("E", "p")
        assert "Overflow packet" in ui.text + Path("perfdrill-call-trace.txt").read_text()
        ui.press("7")
        assert "breaks off in 1 place" in ui.text


def test_a_trace_without_times_has_no_time_columns():
    trace("recursive", config=Config(cyc=False, mtc=False, tsc=False))
    with Explorer("--view", "call-trace") as ui:
        assert "fibonacci" in ui.text and "Duration" not in ui.text
