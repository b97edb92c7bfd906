"""The Report view and the frame around it, on synthetic recordings."""
import os
import random
import shlex
from pathlib import Path

import pytest

from support.builder import BRANCH_ANY, BRANCH_STACK, CALLCHAIN, DATA_SRC, WEIGHT, Recording, branch
from support.program import Program
from support.screen import Explorer
from support.service import service
from support.tool import run


@pytest.fixture
def ui():
    with Explorer("-i", service()) as explorer:
        yield explorer


def cells(line):
    """A row's words, without its bar and its mark."""
    return [word for word in line.split() if word.strip("█▉▊▋▌▍▎▏▸▾")]


def rows(ui):
    first = next(i for i, line in enumerate(ui.lines) if "▼" in line or "▲" in line) + 1
    return [line for line in ui.lines[first:-1] if line]


def names(ui, column=None):
    column = column or (-1 if "Symbol in " in ui.text else -2)
    return [cells(row)[column] for row in rows(ui)]


def test_first_screen_ranks_by_self(ui):
    assert "1 Report" in ui.lines[0]
    assert ui.lines[1].split()[:5] == ["cpu-clock", "100", "samples", "1.00", "s"]
    assert cells(ui.row("Symbol")) == ["Self▼", "Children", "Time", "Symbol", "Object"]
    assert cells(ui.selected) == ["40.0%", "40.0%", "400", "ms", "hash_buf", "app"]
    assert cells(ui.row("parse")) == ["15.0%", "45.0%", "150", "ms", "parse", "app"]
    assert cells(ui.row("handle")) == ["-", "55.0%", "-", "handle", "app"]
    assert "████ " in ui.selected
    assert "a annotate" in ui.lines[-1] and ui.lines[-1].endswith("? help  q quit")


def test_rows_unfold_to_callers_and_by_a_key_to_callees(ui):
    ui.press("+")
    assert rows(ui)[1:3] == ["    ├─▸ 30.0% parse ← handle ← main", "    └─▸ 10.0% lookup ← handle ← worker"]
    ui.press("Down", "Right")
    assert [row.split()[-1] for row in rows(ui)[1:5]] == ["parse", "handle", "main", "worker"]
    ui.press("C")
    ui.move_to("handle")
    ui.press("I", "+")
    assert "45.0% parse" in ui.text and "10.0% lookup → hash_buf" in ui.text
    ui.press("c", "E")
    assert "▸" not in ui.text


def test_the_title_tells_cpu_time_from_elapsed_time(ui):
    assert ui.lines[1] == " cpu-clock  100 samples  1.00 s CPU  990 ms elapsed  1.0 CPUs busy"
    ui.run("add-filter tid 11")
    ui.resize(120, 24)
    assert "260 ms CPU  990 ms elapsed  0.3 CPUs busy" in ui.lines[1]
    ui.run("time 0s,0.39s")
    assert "390 ms elapsed" in ui.lines[1]


def test_cpu_time_follows_from_the_frequency_of_cycles():
    app = Program("main")
    data = app.recording(freq=1, sample_period=100)
    for i in range(50):
        app.stack(data, "main", time=10 ** 9 + i * 5_000_000, period=10 ** 7)
    with Explorer("-i", data.write(), size=(120, 24)) as ui:
        assert "≈500 ms CPU  245 ms elapsed  2.0 CPUs busy" in ui.lines[1]


def test_time_follows_the_order_which_the_hints_offer(ui):
    assert "O by Children" in ui.lines[-1]
    ui.press("O")
    assert cells(ui.row("handle")) == ["-", "55.0%", "550", "ms", "handle", "app"]
    assert names(ui)[0] == "main" and "Children▼" in ui.text and "by Children" not in ui.lines[-1]
    ui.press("O")
    assert cells(ui.row("handle"))[2] == "-"


def test_the_name_gets_the_room():
    whole = "shop::orders::Book::match_limit_orders"
    app = Program(whole, "storage::engine::" * 3 + "flush_dirty_pages", "open@@GLIBC_2.2.5", "read@plt")
    data = app.recording(CALLCHAIN, events=("cpu-clock",))
    for name in app.functions:
        app.stack(data, name)
    with Explorer("-i", data.write()) as ui:
        assert ui.row("Self▼").endswith("Symbol in app")
        assert sorted(names(ui)) == ["open", "read@plt", whole, "…::storage::engine::flush_dirty_pages"]
        ui.run("sort sym,dso")
        assert ui.row("Self▼").endswith("Object")


def test_order_changes_and_the_cursor_keeps_its_row(ui):
    ui.move_to("parse")
    ui.press(">")
    assert names(ui)[:3] == ["main", "handle", "parse"] and "parse" in ui.selected
    ui.click_on("Symbol")
    assert names(ui) == sorted(names(ui)) and "Symbol▲" in ui.text


def test_sort_keys_by_menu_and_by_prompt(ui):
    ui.press("s", "Enter", "Esc")
    assert [cells(row)[::4] for row in rows(ui)] == [["96.0%", "app"], ["4.0%", "libx.so"]]
    ui.run("sort comm")
    assert names(ui, -1) == ["app", "pool"]
    ui.run("sort symbol_size,dso_size")
    assert "256" in ui.selected
    ui.run("sort time")
    assert len(rows(ui)) == 10 and ui.row("Self▼").endswith("Children  Self time  Time")
    ui.run("sort colour")
    assert "no sort key or column is called 'colour'" in ui.text
    ui.press("Esc")
    assert len(rows(ui)) == 10


def test_the_last_sort_key_cannot_be_taken_away(ui):
    ui.run("sort symbol")
    ui.press("s", "Enter")
    assert "at least one sort key" in ui.text and "[x] symbol" in ui.text


def test_columns_can_be_added(ui):
    ui.run("columns sample")
    assert cells(ui.selected)[:3] == ["40.0%", "40.0%", "40"]


def test_hierarchy_has_a_level_for_each_key(ui):
    ui.press("H")
    assert "Command / Object / Symbol" in ui.text
    ui.press("+")
    assert [cells(row)[0] for row in rows(ui)[:3]] == ["74.0%", "74.0%", "30.0%"]


@pytest.mark.parametrize("pattern, expected", [
    ("HASH", []), ("hash", ["hash_buf", "rehash"]), ("^(walk|parse)$", ["parse", "walk"]),
    ("vec<int", ["Vec<int>::push"]), ("push(", []), ("Q" + "+" * 30, [])])
def test_filter_is_a_smart_case_regex(ui, pattern, expected):
    ui.press("/")
    ui.answer(pattern)
    assert names(ui) == expected if expected else f"Nothing matches /{pattern}. Esc undoes" in ui.text
    ui.press("Esc")
    assert len(rows(ui)) == 11


def test_filter_acts_while_it_is_typed_and_can_be_abandoned(ui):
    ui.press("/")
    ui.type("walk")
    assert names(ui) == ["walk"]
    ui.press("Esc")
    assert len(rows(ui)) == 11


def test_zooms_stack_and_undo_one_by_one(ui):
    ui.press("t")
    assert "app 10" in ui.selected and "75.0% of this row" in ui.selected
    ui.press("Down", "Enter")
    assert "26 samples" in ui.lines[1]
    ui.move_to("library")
    ui.press("d")
    assert len(ui.in_role("breadcrumb")) == 1 and "4 samples" in ui.lines[1] and "4.0%" in ui.selected
    ui.press("F")
    assert "100.0%" in ui.selected
    ui.press("k")
    assert "No sample passes these filters" in ui.text
    for count in (4, 26, 100):
        ui.press("Esc")
        assert f" {count} samples" in ui.lines[1]
    assert "library" in ui.selected


def test_relative_percentages_follow_the_search_as_in_text(ui):
    ui.run("filter hash")
    ui.press("F")
    assert [cells(row)[0] for row in rows(ui)] == ["66.7%", "33.3%"] and "/hash › relative" in ui.lines[1]
    text = run("report", "--no-children", "-ssym", "--symbol-filter=hash", "--percentage=relative").stdout
    assert "66.67%" in text
    ui.press("4")
    assert "83.3%" in ui.row("main")
    ui.press("1", "F")
    assert [cells(row)[0] for row in rows(ui)] == ["40.0%", "20.0%"]


def test_the_levels_of_a_hierarchy_count_only_what_the_search_leaves(ui):
    ui.press("H")
    ui.run("filter walk|push")
    assert [cells(row)[::3] for row in rows(ui)] == [["12.0%", "pool"], ["9.0%", "app"]]


def test_percent_limit(ui):
    ui.run("percent-limit 41")
    assert names(ui) == ["parse", "main", "handle"]
    ui.run("percent-limit many")
    assert "from 0 to 100" in ui.text


def test_events_and_groups():
    app = Program("a", "b")
    data = app.recording(events=("cycles", "instructions", "dummy"))
    data.group(*data.events[:2])
    app.stack(data, "a", count=3, period=1)
    app.stack(data, "b", period=1)
    app.stack(data, "b", event=data.events[1], period=1)
    with Explorer("-i", data.write()) as ui:
        assert [cells(row)[:3] for row in rows(ui)] == [["75.0%", "-", "a"], ["25.0%", "100.0%", "b"]]
        ui.press("g")
        assert "instructions" not in ui.text
        ui.press("Tab")
        assert "instructions  1 sample" in ui.lines[1] and names(ui) == ["b"]
        ui.press("Tab")
        assert "cycles" in ui.lines[1]
        ui.press("+")
        assert "perf record -g" in ui.lines[-1]


def test_branch_mode_and_its_ipc_column():
    app = Program("a", "b")
    data = app.recording(BRANCH_STACK, branch_sample_type=BRANCH_ANY)
    data.sample(app.at("a"), branches=[branch(app.at("a"), app.at("b"), cycles=7)] * 3
                + [branch(app.at("b", 8), app.at("a"), cycles=2)])
    data.sample(app.at("b"))
    with Explorer("-i", data.write(), size=(120, 24)) as ui:
        assert [cells(row)[:5] for row in rows(ui)] == [["75.0%", "3", "a", "b", "7"],
                                                        ["25.0%", "1", "b", "a", "2"]]
        ui.press("b")
        assert "IPC   [IPC Coverage]" in ui.text
        assert "0.14  [" in ui.row(" a ") and "-      -" in ui.row(" b ")


def test_memory_mode_weighs_by_latency():
    app = Program("a", "b")
    data = app.recording(DATA_SRC | WEIGHT)
    app.stack(data, "a", count=5, weight=2)
    app.stack(data, "b", weight=30)
    with Explorer("--mem-mode", "-i", data.write(), size=(200, 24)) as ui:
        assert "Memory access" in ui.text and [cells(row)[:3] for row in rows(ui)] == [
            ["75.0%", "1", "30"], ["25.0%", "5", "2"]]


def test_long_names_lose_arguments_first_and_are_one_key_away():
    name = "ns::table<std::pair<std::string, std::vector<long> >, std::hash<std::string> >::find_slot"
    app = Program(name)
    data = app.recording()
    app.stack(data, name)
    with Explorer("-i", data.write(), size=(60, 24)) as ui:
        assert "ns::table<…>::find_slot" in ui.selected
        ui.resize(200, 50)
        assert name in ui.text
        ui.resize(80, 24)
        ui.press("V")
        assert "std::vector<long>" in ui.text


def test_hostile_names_stay_text_and_aligned():
    app = Program("\x1b[2Jgone", "two\nlines", "名前の関数", b"bad\xff\xfe")
    data = app.recording()
    for name in app.functions:
        data.sample(app.at(name))
    with Explorer("-i", data.write(), "--sort=sym,dso") as ui:
        assert sorted(names(ui)) == sorted(["\\x1b[2Jgone", "two\\x0alines", "名前の関数", "bad\\xff\\xfe"])
        assert len({len(row) + 5 * ("名" in row) for row in rows(ui)}) == 1
        ui.press("f", "y")
        assert "--focus=$'\\x1b[2Jgone'" in ui.clipboard


def test_help_header_and_prompt(ui):
    ui.press("?")
    assert "annotate the function" in ui.text
    ui.press("End")
    assert "erase-line" in ui.text
    ui.press("q", "i")
    assert "hostname : synthetic" in ui.text
    ui.press("Esc", ":")
    ui.type("hier")
    assert "hierarchy" in ui.lines[-2]
    ui.press("Tab", "Enter")
    assert "Command / Object" in ui.text
    ui.run("levitate")
    assert "No action here is called 'levitate'" in ui.text
    ui.press("Esc", "Z")
    assert "Z does nothing here" in ui.lines[-1]


def test_mouse(ui):
    ui.click_on("walk")
    assert "walk" in ui.selected
    ui.click_on("walk")
    ui.click_on("Keep stacks through it")
    assert "12 samples" in ui.lines[1]
    ui.click_on("Esc undo")
    ui.resize(80, 9)
    ui.press("Home")
    ui.send("wheel-down 5 5")
    assert "hash_buf" not in ui.text
    ui.click_on("Flame")
    assert "Flame" in ui.in_role("active-tab")[0]


def test_print_keeps_earlier_files_and_reports_failure(ui):
    ui.resize(40, 8)
    ui.press("+", "p")
    assert "Printed to perfdrill-report.txt" in ui.text
    printed = Path("perfdrill-report.txt").read_text()
    assert "Vec<char>::push" in printed and "10.0% lookup ← handle ← worker" in printed
    ui.press("P")
    assert "perfdrill-report.1.txt" in ui.text


def test_a_failed_print_is_reported(tmp_path):
    data = Path(service()).resolve()
    os.mkdir("gone")
    os.chdir("gone")
    with Explorer("-i", data) as ui:
        os.rmdir(tmp_path / "gone")
        ui.press("p")
        assert "Not printed" in ui.text


@pytest.mark.parametrize("keys", [
    "Down Down f R", "> / h a Enter", "T Right Right Enter Down x 6", "M End X 5", "H d F", "Down 4 I"])
def test_the_copied_command_reproduces_the_view(ui, keys):
    ui.press(*keys.split(), "y")
    command = shlex.split(ui.clipboard)
    ui.press("Ctrl-L")
    with Explorer(*command[1:]) as again:
        assert again.lines[:4] == ui.lines[:4] and again.selected == ui.selected


def test_q_goes_back_and_then_quits(ui):
    ui.press("4", "q")
    assert "Report" in ui.in_role("active-tab")[0]
    ui.press("q")
    assert ui.has_quit()


def test_a_recording_without_samples_says_so():
    data = Recording()
    data.event("cycles", CALLCHAIN)
    data.comm(10, "app")
    with Explorer("-i", data.write()) as ui:
        for view in "1456":
            ui.press(view)
            assert "cycles has no samples" in ui.text


def test_a_file_of_counts_names_the_command_that_prints_them():
    data = Recording()
    data.feature("STAT", b"")
    with Explorer("-i", data.write()) as ui:
        assert "holds counts" in ui.text


@pytest.mark.parametrize("keys", ["+", "b", "T", "4", "a c"])
def test_advice_to_record_names_a_command(keys):
    """Without one, perf would record the whole system."""
    app = Program("a")
    data = app.recording()
    app.stack(data, "a")
    with Explorer("-i", data.write()) as ui:
        ui.press(*keys.split())
        assert ui.row("perf record").endswith(" COMMAND")


def test_a_missing_file_ends_with_its_cause():
    ui = Explorer("-i", "absent.data")
    ui.press("Down")
    assert ui.process.wait(60) == 1 and "absent.data" in ui.errors


@pytest.mark.threads
def test_a_large_file_is_previewed_and_the_selection_survives():
    app = Program("early", "chosen", "late")
    data = app.recording()
    app.stack(data, "early", count=3)
    app.stack(data, "chosen")
    for _ in range(500):
        data.record(200, bytes(60000))
    app.stack(data, "late", count=6)
    with Explorer("-i", data.write(), loads=1) as ui:
        ui.press("Down", "/")
        assert "partial" in ui.lines[1] and "4 samples" in ui.lines[1] and "chosen" in ui.selected
        ui.send("loads -1")
        ui.type("e")
        assert ui.lines[-1] == " Filter: e"
        ui.press("Enter")
        assert "partial" not in ui.text and names(ui) == ["late", "early", "chosen"]
        assert "chosen" in ui.selected


def test_a_small_file_that_expands_far_is_previewed_too():
    app = Program("early", "late")
    data = app.recording()
    app.stack(data, "early")
    for seed in range(500):
        data.record(200, random.Random(seed).randbytes(1000) + bytes(59000))
    app.stack(data, "late")
    with Explorer("-i", data.write(compress=2, piece=60000), loads=1) as ui:
        assert "partial" in ui.lines[1] and names(ui) == ["early"]


def test_inlines_come_and_go_by_a_key():
    with Explorer("demo", size=(120, 50)) as ui:
        was_shown = "°" in ui.text
        ui.press("n")
        assert ("°" in ui.text) != was_shown
        ui.press("n")
        assert ("°" in ui.text) == was_shown


def test_tabs_keep_their_titles_as_long_as_they_can(ui):
    ui.resize(100, 24)
    assert ui.lines[0].endswith("perf.data")
    ui.resize(74, 24)
    assert ui.lines[0] == " 1 Report  2 Annotate 3 Script 4 Tree 5 Calls 6 Flame 7 Health 8 Threads"
    ui.resize(40, 24)
    assert ui.lines[0].startswith(" 1 Report  2  3 ")
