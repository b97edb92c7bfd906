"""The explorer on a synthetic pipe that is fed step by step."""
import os
import re
import shutil
from pathlib import Path

import pytest
from support.live import Piped, Run
from support.schedule import Schedule
from support.screen import Explorer, eventually
from support.tool import run as perfdrill

FUNCTIONS = "main", "serve", "parse", "lex", "render", "flush"


@pytest.fixture
def run():
    run = Run(*FUNCTIONS)
    run.work("main;serve;parse;lex", 0, 3)
    run.work("main;serve;parse", 3, 5)
    run.work("main;serve;render", 5, 6)
    return run


def overtake(run, ui):
    """Two other functions become the hottest."""
    for _ in range(4):
        run.work("main;flush", 6, 7)
        run.work("main;serve;render", 6, 7)
    ui.send_more()


def folded(path, *flags):
    return perfdrill("export", "--format", "folded", "-i", path, *flags).stdout


def test_the_views_show_the_last_ten_seconds_and_in_the_end_all(run):
    with Piped(run.data, live=False) as ui:
        assert "LIVE  last 6 s of 6 s" in ui.text and "50.0%" in ui.row("lex")
        run.work("main;flush", 6, 14)
        ui.send_more()
        assert "last 10 s of 14 s" in ui.text and "101 samples" in ui.text
        assert "flush" in ui.selected and "lex" not in ui.text
        ui.end()
        assert "140 samples" in ui.text and "lex" in ui.text and "LIVE" not in ui.text
        ui.press("Z")
        assert "nothing more will come" in ui.text


def test_a_pipe_without_samples_yet_says_so():
    run = Run(*FUNCTIONS)
    with Piped(run.data, "--view", "flame", "--select", "lex") as ui:
        assert "No sample has come" in ui.text and "--no-buffering" in ui.text
        run.work("main;parse", 0, 2)
        run.work("main;lex", 2, 3)
        ui.send_more()
        assert "Flame" in ui.in_role("active-tab")[0] and "lex" in ui.selected


def test_a_pipe_that_is_silent_after_its_header_says_why(run):
    with Piped(run.data, first=16) as ui:
        ui.watch_for("--no-buffering hurries it")
        ui.send_more()
        assert "60 samples" in ui.text


def test_the_timeline_reaches_back_and_its_range_stands_still(run):
    run.work("main;flush", 6, 20)
    with Piped(run.data, "--history", "20s") as ui:
        assert "lex" not in ui.text
        ui.press("T")
        assert "PAUSED  all 20 s" in ui.text
        ui.press("=")
        ui.answer("0s,2s")
        ui.press("Enter")
        chosen = ui.lines[2:]
        assert "100.0%" in ui.row("lex")
        run.work("main;render", 20, 40)
        ui.send_more()
        assert ui.lines[2:] == chosen
        ui.press("Esc")
        assert "LIVE" in ui.text and "100.0%" in ui.row("render")


def test_a_range_in_the_window_keeps_its_time_in_the_history(run):
    run.work("main;flush", 6, 15)
    with Piped(run.data) as ui:
        ui.run("time 0.05s,1s")
        assert "10 samples" in ui.text and "100.0%" in ui.row("render")


def test_a_frozen_screen_stays_while_recording_goes_on(run):
    with Piped(run.data, "--history", "10s") as ui:
        ui.press("Z")
        frozen = ui.lines[2:]
        run.work("main;flush", 6, 60)
        ui.send_more()
        assert "FROZEN" in ui.text and ui.lines[2:] == frozen
        ui.press("4", "E")
        assert "lex" in ui.text and "flush" not in ui.text
        ui.press("K")
        assert "Saved" in ui.text
        assert "flush" not in folded("perf.data") and "parse;lex" in folded("perf.data")
        ui.press("Z")
        assert "LIVE" in ui.text and "flush" in ui.text and "lex" not in ui.text


def test_before_and_now_are_compared_as_rates():
    run = Run(*FUNCTIONS)
    run.tick("main", 0, period=0)
    run.work("main;parse", 0, 8, period=5 * 10 ** 7)
    run.work("main;render", 0, 8, period=10 ** 7)
    with Piped(run.data, "--window", "7999ms") as ui:
        ui.press("B")
        assert "against before" in ui.text
        run.work("main;parse", 8, 10, period=5 * 10 ** 7)
        run.work("main;render", 8, 10, period=8 * 10 ** 7)
        ui.send_more()
        assert "per 1 s" in ui.text and "600 ms → 1.30 s" in ui.text
        assert re.search(r"\+700 ms .* 100 ms +800 ms", ui.row("render"))
        assert ui.row("parse").count("500 ms") == 2
        for view in "23456":
            ui.press(view)
            assert "against before" in ui.text
        ui.press("1", "B")
        assert "against" not in ui.text and "40 samples" in ui.text


def test_the_cursor_and_the_folds_stay_with_their_function(run):
    with Piped(run.data) as ui:
        ui.move_to("lex")
        ui.press("+", "Down")
        cursor, row = ui.selected.split()[-1], ui.lines.index(ui.row("▾"))
        overtake(run, ui)
        assert "lex" in ui.row("▾") and ui.lines.index(ui.row("▾")) == row + 2
        assert ui.selected.split()[-1] == cursor


def test_a_scrolled_list_keeps_its_cursor_at_its_height():
    names = [f"f{number:02}" for number in range(60)]
    run = Run("main", *names)
    for index, name in enumerate(names):
        run.tick(f"main;{name}", index / 100, period=1000 - index)
    with Piped(run.data) as ui:
        ui.press("PgDn", "Down", "Down")
        name = ui.selected.split("f")[1][:2]
        height = ui.lines.index(ui.row(f"f{name}"))
        for index in range(50, 57):
            run.tick(f"main;{names[index]}", 1)
        ui.send_more()
        assert f"f{name}" in ui.selected and f"f{name}" in ui.lines[height] and "67 samples" in ui.text


def test_a_row_that_rises_to_the_first_page_brings_the_first_rows_back():
    names = [f"f{number:02}" for number in range(60)]
    run = Run("main", *names)
    for index, name in enumerate(names):
        run.tick(f"main;{name}", index / 100, period=1000 - 10 * index)
    with Piped(run.data) as ui:
        ui.press("End", *["Up"] * 15)
        assert "f45" in ui.selected
        run.tick("main;f45", 1, period=345)
        ui.send_more()
        assert "f45" in ui.selected and "f00" in ui.text


def test_the_tree_keeps_its_folds_even_while_hidden(run):
    with Piped(run.data) as ui:
        ui.press("4", "E")
        ui.move_to("parse")
        ui.press("c", "7")
        overtake(run, ui)
        assert "140 samples" in ui.text
        run.work("main", 7, 8)
        ui.send_more()
        ui.press("4")
        assert "parse" in ui.selected and "render" in ui.text and "lex" not in ui.text


def test_the_flame_keeps_its_zoom(run):
    with Piped(run.data) as ui:
        ui.move_to("parse")
        ui.press("6", "Enter", "Down")
        overtake(run, ui)
        assert "140 samples" in ui.text and "lex" in ui.selected and "render" not in ui.text
        ui.press("Esc")
        assert "render" in ui.text


def test_calls_keeps_its_centre_and_its_way_back(run):
    with Piped(run.data) as ui:
        ui.move_to("lex")
        ui.press("5", "Up", "Enter", "Up")
        overtake(run, ui)
        assert "140 samples" in ui.text and "serve" in ui.selected and "render" not in ui.text
        ui.press("Esc")
        assert "lex" in ui.selected


def test_annotate_stays_on_its_instruction_even_when_its_function_goes_quiet(run):
    with Piped(run.data) as ui:
        ui.move_to("lex")
        ui.press("a", "Down", "Down")
        assert "call" in ui.selected
        run.work("main;parse;lex", 6, 9, offset=20)
        ui.send_more()
        assert "90 samples" in ui.text and "call" in ui.selected
        run.work("main;flush", 9, 30)
        ui.send_more()
        assert "101 samples" in ui.text and "call" in ui.selected and "lex" in ui.text


def test_script_stays_on_its_sample(run):
    with Piped(run.data) as ui:
        ui.move_to("parse")
        ui.press("r", "End", "Up", "Up")
        sample = ui.selected
        run.work("main;serve;parse", 6, 12)
        ui.send_more()
        assert "91 samples" in ui.text and ui.selected.split()[-1] == sample.split()[-1]
        assert "serve" in ui.text and "Sample 29" in ui.text


def test_filters_apply_to_what_arrives_and_can_be_undone(run):
    with Piped(run.data) as ui:
        ui.run("add-filter focus render")
        overtake(run, ui)
        assert "50 samples" in ui.text and "flush" not in ui.text
        ui.press("Esc")
        assert "140 samples" in ui.text


def test_a_slow_refresh_shows_its_progress_and_keeps_the_keys(run):
    with Piped(run.data) as ui:
        ui.move_to("lex")
        ui.press("a")
        assert "Annotate" in ui.in_role("active-tab")[0]
        ui.send("hold 1")
        overtake(run, ui)
        eventually(lambda: ui.press("Ctrl-L") or "LIVE" not in ui.text)
        ui.press("q")
        assert "Your keys wait" in ui.text
        ui.send("hold 0")
        assert "140 samples" in ui.text and "Report" in ui.in_role("active-tab")[0]


def test_a_menu_and_a_prompt_are_left_alone(run):
    with Piped(run.data) as ui:
        ui.press("Enter", "Down")
        menu = ui.text
        overtake(run, ui)
        assert ui.text == menu
        ui.press("Esc", ":")
        ui.type("add-fil")
        run.work("main", 7, 8)
        ui.send_more()
        ui.type("ter hide serve")
        assert "add-filter hide serve" in ui.lines[-1]
        ui.press("Enter")
        assert "150 samples" in ui.text and "hiding serve" in ui.text


def test_the_oldest_samples_go_first_and_the_screen_says_so(run):
    with Piped(run.data, "--history", "20s") as ui:
        assert "dropped" not in ui.text
        run.work("main;flush", 6, 25)
        ui.send_more()
        assert "of 20 s, oldest dropped" in ui.text
        ui.end()
        assert "ENDED  all 20 s, oldest dropped" in ui.text
        assert "201 samples" in ui.text and "lex" not in ui.text


def scratch_bytes(ui):
    descriptors = Path(f"/proc/{ui.process.pid}/fd").iterdir()
    files = [fd.stat() for fd in descriptors if "/scratch-files/" in os.readlink(fd)]
    return sum({file.st_ino: file.st_size for file in files}.values())


def test_the_size_of_the_history_is_bounded(run, monkeypatch):
    Path("scratch-files").mkdir()
    monkeypatch.setenv("TMPDIR", str(Path("scratch-files").resolve()))
    run.work("main;serve;flush", 6, 280)
    with Piped(run.data, "--history-size", "64K") as ui:
        ui.end()
        assert "oldest dropped (size)" in ui.text and "100.0%" in ui.row("flush")
        assert 32 << 10 < scratch_bytes(ui) <= 64 << 10


def test_a_finished_recording_in_a_slow_pipe_is_kept_whole(run):
    run.tick("main;flush", 5000)
    with Piped(run.data) as ui:
        assert "1 sample" in ui.text
        ui.end()
        with Explorer("-i", run.data.write(pipe=True), size=(100, 24)) as whole:
            assert ui.lines[1:] == whole.lines[1:]


def test_a_pipe_that_is_far_ahead_of_the_clock_outgrows_the_usual_size(run, monkeypatch):
    monkeypatch.setenv("TMPDIR", "/var/tmp")
    if shutil.disk_usage("/var/tmp").free < 6 << 30:
        pytest.skip("/var/tmp has too little room")
    run.tick("main;flush", 7)
    with Piped(run.data, live=False) as ui:
        assert "61 samples" in ui.text
        run.tick("main;flush", 3600)
        ui.send_more()
        ballast = run.data.pack("IHH", 200, 0, 1 << 15).ljust(1 << 15, b"\0") * 32
        for _ in range(1030):
            ui.send_bytes(ballast)
        assert re.search("READING.*keeps up to [0-9.]+G", ui.text)
        ui.end()
        assert "lex" in ui.text and "62 samples" in ui.text


def test_age_alone_drops_nothing_from_a_pipe(run):
    run.tick("main;flush", 5000)
    with Piped(run.data, "--history-size", "1G") as ui:
        ui.end()
        assert "61 samples" in ui.text and "dropped" not in ui.text


def test_losses_are_counted(run):
    run.data.lost(20)
    with Piped(run.data) as ui:
        assert "lost 20 (25.0%)" in ui.text


@pytest.mark.parametrize("tail, why", [(bytes(64), "something other than records"),
                                       (b"\x09\0\0\0\0\0\x40\0", "ends within a record")])
def test_a_pipe_that_breaks_keeps_what_came(run, tail, why):
    with Piped(run.data) as ui:
        ui.send_bytes(tail)
        ui.end()
        assert "ENDED" in ui.text and why in " ".join(ui.text.split()) and "60 samples" in ui.text


def test_saving_overwrites_nothing_and_gives_a_command(run):
    Path("perf.data").write_text("mine")
    with Piped(run.data) as ui:
        ui.press("K")
        assert "to perf.1.data" in ui.text and Path("perf.data").read_text() == "mine"
        assert Path("perf.1.data").stat().st_mode & 0o077 == 0
        ui.press("y")
        assert ui.clipboard.startswith("perfdrill report -i perf.1.data")
        ui.run("save-as no/such/folder")
        assert "No such file" in ui.text


@pytest.mark.parametrize("pipe", [False, True])
def test_a_file_is_followed_while_it_is_written(run, pipe):
    with open("perf.data", "wb", buffering=0) as file:
        written = file.write(run.data.to_bytes(pipe=pipe, unfinished=True))
        with Explorer("-i", "perf.data") as ui:
            assert "LIVE" in ui.text and "60 samples" in ui.text
            run.work("main;flush", 6, 20)
            file.write(run.data.to_bytes(pipe=pipe, unfinished=True)[written:])
            ui.press("Ctrl-L")
            assert "101 samples" in ui.text and "100.0%" in ui.row("flush")
            os.pwrite(file.fileno(), run.data.to_bytes(pipe=pipe), 0)
            file.close()
            ui.press("Ctrl-L")
            with Explorer("-i", "perf.data") as whole:
                assert ui.text == whole.text and "200 samples" in ui.text


def test_a_file_that_nobody_writes_or_that_is_not_to_be_followed_opens_as_it_is(run):
    with open("perf.data", "wb", buffering=0) as file:
        file.write(run.data.to_bytes(unfinished=True))
        with Explorer("-i", "perf.data", "--no-live") as ui:
            assert "LIVE" not in ui.text and "60 samples" in ui.text
    with Explorer("-i", "perf.data") as ui:
        assert "LIVE" not in ui.text and "60 samples" in ui.text


def test_a_wait_that_began_before_the_window_keeps_its_stack():
    run = Schedule("main", "fetch", "parse")
    run.start(10, at=0)
    run.fork(11, 10, at=1, name="worker", thread=True)
    run.enter(11, at=1, cpu=1)
    run.leave(11, "main;fetch;nanosleep", at=2, cpu=1)
    for second in range(1, 31):
        run.tick(10, "main;parse", at=1000 * second)
    with Piped(run.data, "--kallsyms", "kallsyms", "--event", "wall") as ui:
        assert "10.0 s" in ui.row("fetch") and "10.0 s" in ui.row("parse")


@pytest.mark.parametrize("flag, value", [("window", "0"), ("history", "5 parsecs"), ("history-size", "1K"),
                                         ("history-size", "-1G"), ("history-size", "2X")])
def test_wrong_limits_are_refused(flag, value):
    assert f"'{value}' is not a" in perfdrill("report", f"--{flag}={value}", status=2).stderr


def test_waits_are_compared_as_rates_under_filters_too():
    run = Schedule("main", "fetch", "parse")
    run.start(10, at=0)
    run.tick(10, "main;parse", at=4000)
    with Piped(run.data, "--kallsyms", "kallsyms", "--event", "wall") as ui:
        ui.press("B")
        assert "against before" in ui.text
        run.tick(10, "main;parse", at=5000)
        run.leave(10, "main;fetch;nanosleep", at=5000)
        run.enter(10, at=6000)
        ui.send_more()
        assert "1.00 s → 1.00 s" in ui.text and "+500 ms" in ui.row("fetch")
        ui.run("add-filter time 0s,")
        assert "1.00 s → 1.00 s" in ui.text and "+500 ms" in ui.row("fetch")
