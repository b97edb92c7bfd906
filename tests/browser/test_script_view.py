"""The Script view, on screen."""
import re
from pathlib import Path

import pytest

from support import builder as b
from support.listings import Compiled
from support.screen import Explorer
from support.script_data import HASH, MAIN, PARSE, app_recording, words_of
from support.tool import need_feature
from support.tracing import Tracing

START, MILLISECOND = 100 * 10**9, 10**6


def workload():
    """A sample each millisecond, written newest first: hash in 3 of 5, parse in one, main in one."""
    data = app_recording(b.CALLCHAIN)
    data.comm(10, "helper", tid=11)
    stacks = [[HASH, PARSE + 9, MAIN + 5]] * 3 + [[PARSE + 1, MAIN + 5], [MAIN + 2]]
    for index in reversed(range(100)):
        ip, *callers = stacks[index % 5]
        data.sample(ip, callers=callers, time=START + index * MILLISECOND, tid=11 if index == 73 else 10)
    return data.write()


def cursor(ui):
    return " ".join(ui.selected.split())


def test_a_function_matches_anywhere_in_the_stack():
    with Explorer("-i", workload()) as ui:
        ui.move_to("parse")
        ui.press("3")
        assert "80 samples through parse" in ui.text
        assert cursor(ui) == "0.000000 app 10 1 hash+0x0 app"
        ui.press("End")
        assert cursor(ui) == "0.098000 app 10 1 parse+0x1 app" and "Sample 80" in ui.text
        ui.press("1")
        assert "parse" in ui.selected


def test_from_a_row_and_back():
    with Explorer("-i", workload()) as ui:
        ui.press("r")
        assert "60 samples" in ui.text
        ui.press("Down", "Down", "Down", "A")
        assert "100 samples" in ui.lines[3] and cursor(ui).startswith("0.005000")
        ui.press("Esc")
        assert ui.in_role("active-tab") == ["1 Report"]


@pytest.mark.threads
@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
def test_the_pane_shows_the_stack_and_annotates_a_frame(size):
    with Explorer("-i", workload(), size=size) as ui:
        ui.press("3")
        assert "cycles, period 1, app 10/10, at 100.000000000" in ui.text
        ui.press("Enter", "Down")
        assert cursor(ui) == "parse app"
        ui.press("a")
        assert ui.in_role("active-tab") == ["2 Annotate"] and "xor" in ui.text
        ui.press("Esc")
        assert cursor(ui) == "parse app"
        ui.press("Esc", "v")
        assert cursor(ui).startswith("0.000000") and "Stack" not in ui.text


def test_the_pane_never_cuts_a_line_number_short(tmp_path):
    Compiled(tmp_path).record()
    with Explorer("--view=script", "--select=spin", "--full-source-path", size=(60, 24)) as ui:
        assert re.search(r"….*\.c:\d+$", ui.lines[ui.lines.index(" Stack") + 1])


def test_the_mouse_picks_a_frame():
    with Explorer("-i", workload()) as ui:
        ui.press("3")
        ui.click_on("  main")
        assert cursor(ui) == "main app"
        ui.click_on("0.002000")
        assert cursor(ui).startswith("0.002000") and "Sample 3" in ui.text


def test_filters_apply_and_keep_the_place():
    with Explorer("-i", workload(), "--time", "50ms,") as ui:
        ui.press("3", "A", "Down", "Down")
        assert "50 samples" in ui.lines[3] and cursor(ui).startswith("0.052000")
        ui.press("x")
        assert "20 samples" in ui.lines[3] and cursor(ui).startswith("0.053000")


@pytest.mark.parametrize("text, time", [("20ms", "0.020000"), ("0.0405", "0.041000"), ("50%", "0.050000"),
                                        ("100.07", "0.070000"), ("9s", "0.099000"), ("100%", "0.099000")])
def test_going_to_a_time(text, time):
    with Explorer("-i", workload()) as ui:
        ui.press("3", "A", "g")
        ui.answer("soon")
        assert "Give a time" in ui.text
        ui.answer(text)
        assert cursor(ui).startswith(time)


@pytest.mark.threads
def test_search():
    with Explorer("-i", workload()) as ui:
        ui.press("3", "A", "/")
        ui.answer("^pars|help")
        assert cursor(ui).startswith("0.003000")
        ui.press("n")
        assert cursor(ui).startswith("0.008000")
        ui.press("Up")
        assert ui.in_role("match")[-1] == "parse+0x1"
        ui.press("Down")
        ui.press("N", "N")
        assert cursor(ui).startswith("0.098000") and "from the bottom" in ui.text
        ui.press("/")
        ui.answer("Helper")
        assert "No sample's columns match Helper" in ui.text
        ui.press("/")
        ui.answer("helper")
        assert cursor(ui).startswith("0.073000 helper 11")
        for pattern, time in ("91000", "0.091000"), ("0[.]04.5?000", "0.040000"):
            ui.press("/")
            ui.answer(pattern)
            assert cursor(ui).startswith(time)


def test_choosing_fields_and_printing():
    with Explorer("-i", workload()) as ui:
        ui.press("3", "o")
        for name in "] ip ", "] period ", "] symoff ":
            ui.move_to(name)
            ui.press("Enter")
        ui.press("Esc", "p")
        assert cursor(ui) == "0.000000 app 10 401200 hash app"
    lines = words_of(Path("perfdrill-script.txt").read_text())
    assert "Seconds Command TID Address Symbol Object" in lines
    assert sum(line.endswith("401200 hash app") for line in lines) == 60 and lines[-1] == "main app"


def test_branches_registers_and_memory_in_the_pane():
    data = app_recording(b.BRANCH_STACK | b.REGS_INTR | b.ADDR | b.DATA_SRC | b.WEIGHT,
                         attr=dict(sample_regs_intr=1))
    data.sample(HASH, branches=[b.branch(PARSE + 3, HASH, mispredicted=1, cycles=4)], intr_regs={0: 42},
                addr=0xbeef, data_src=0x10268100142, weight=31)
    with Explorer("-i", data.write(), size=(100, 50)) as ui:
        ui.press("3", "A")
        assert {"parse+0x3 → hash+0x0 4 cycles mispredicted", "AX 0x2a", "access LOAD L1 hit",
                "0.000000 app 10 31 hash+0x0 LOAD L1 hit beef"} <= set(words_of(ui.text))


def test_tracepoints_among_other_events():
    need_feature("libtraceevent")
    data = app_recording()
    tracing = Tracing(data)
    opened = tracing.event("fs:open", ["__data_loc char[] path"], '"opening %s", __get_str(path)')
    data.sample(HASH, count=2)
    tracing.sample(opened, b"/etc/passwd", ip=MAIN)
    with Explorer("-i", data.write(), size=(100, 24)) as ui:
        ui.press("3", "A", "e", "End")
        assert "3 samples of all events" in ui.text and cursor(ui).endswith("opening /etc/passwd")
        assert "path /etc/passwd" in words_of(ui.text)


def test_an_empty_list_says_what_to_press():
    with Explorer("-i", workload()) as ui:
        ui.press("3", "x")
        assert "Press A" in ui.text
        ui.press("Enter", "n", "Esc", "A")
        assert "40 samples" in ui.lines[3]


def test_in_a_diff_times_count_from_the_new_recording():
    old = app_recording(b.CALLCHAIN)
    old.sample(HASH, time=START // 2)
    old_path = Path(old.write()).rename("old.data")
    with Explorer("diff", old_path, workload()) as ui:
        ui.move_to("hash")
        ui.press("3")
        assert cursor(ui).startswith("0.000000")
        ui.press("g", *"20ms", "Enter")
        assert cursor(ui).startswith("0.020000")
