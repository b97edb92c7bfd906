"""Health judges each event by itself, suits its remedies to the recording, and tells how the run went."""
import shutil
from pathlib import Path

import pytest
from support.builder import CALLCHAIN, REGS_USER, STACK_USER, Recording
from support.elf import Elf
from support.program import Program
from support.screen import Explorer
from support.side_folder import LACKS_SCHEDULER, SideFolder
from support.tool import run

OTHER = 0x7000000
TEXT_COMMANDS = [("report", "--stdio"), ("script",)]


def warnings(*words, **options):
    return run(*(words or ("report", "--stdio")), **options).stderr


def two_events(unnamed, named):
    app = Program("work")
    data = app.recording(events=("cycles", "instructions"))
    data.mmap(10, OTHER, 0x10000, "/opt/absent")
    data.sample(OTHER, count=unnamed)
    data.sample(app.at("work"), count=named)
    data.sample(app.at("work"), count=2000, event=data.events[1])
    data.write("perf.data")


@pytest.mark.parametrize("command", TEXT_COMMANDS)
def test_a_busy_event_does_not_hide_anothers_problem(command):
    two_events(30, 10)
    assert "75% of cycles samples run through a binary that is missing" in warnings(*command)


def test_a_stray_sample_of_a_rare_event_is_no_share():
    two_events(1, 1)
    assert warnings() == ""


@pytest.mark.parametrize("section, content, advised, not_advised", [
    (".data", b"C", "-fno-omit-frame-pointer", "java"),
    (".go.buildinfo", b"Go", "--call-graph dwarf", "-fno-omit"),
    (".comment", b"rustc version 1.80\0", "-C force-frame-pointers", "-fno-omit")])
def test_flags_are_those_of_the_language(section, content, advised, not_advised):
    binary = Elf().function("work", 0x1000).section(section, content).write("other")
    data = Program("main").recording(CALLCHAIN)
    data.mmap(10, OTHER, 0x10000, str(binary))
    data.sample(OTHER + 0x1004, callers=[0x1234], count=30)
    data.write("perf.data")
    assert advised in warnings() and not_advised not in warnings()


def test_dwarf_stacks_are_not_advised_twice():
    data = Program("main").recording(CALLCHAIN | REGS_USER | STACK_USER, sample_regs_user=0x1c0)
    data.mmap(10, OTHER, 0x10000, "//anon")
    data.sample(OTHER, callchain=[], regs={6: 1, 7: 0x7ff000, 8: OTHER}, stack=bytes(64), count=30)
    data.write("perf.data")
    assert "PreserveFramePointer" in warnings() and "--call-graph dwarf" not in warnings()


def test_a_map_that_was_found_is_not_advised():
    data = Program("main").recording()
    data.mmap(10, OTHER, 0x10000, "//anon")
    data.sample(OTHER + 0x100, count=30)
    Path("perf-10.map").write_text(f"{OTHER:x} 10 early\n")
    data.write("perf.data")
    assert "does not cover" in warnings() and "--perf-basic-prof" not in warnings()


@pytest.mark.parametrize("spoil, told", [
    (lambda data: data.lost_samples(10), "25% of cycles samples were lost"),
    (lambda data: [data.throttle() for _ in range(10)], "25% of cycles samples were never taken")])
def test_absent_samples_are_a_share_of_their_own_event(spoil, told):
    app = Program("work")
    data = app.recording(events=("cycles", "instructions"))
    data.sample(app.at("work"), count=30)
    data.sample(app.at("work"), count=2000, event=data.events[1])
    spoil(data)
    data.write("perf.data")
    assert told in warnings()


def test_a_buffer_that_was_enlarged_is_not_advised_smaller():
    data = Recording(cmdline=("perf", "record", "--mmap-pages=32M"))
    data.sample(0, count=30)
    data.lost(10)
    data.write("perf.data")
    assert "still larger buffer (-m) or a lower frequency (-F)\n" in warnings()


def test_symfs_is_not_advised_to_whoever_used_it():
    two_events(30, 10)
    Path("root").mkdir()
    assert "to that path under --symfs" in warnings("report", "--stdio", "--symfs", "root")


@pytest.fixture
def side():
    app = Program("work")
    data = app.recording()
    data.sample(app.at("work"))
    data.write("perf.data")
    return SideFolder()


@pytest.mark.parametrize("outcome, told", [
    ({"status": 3}, "failed with status 3"), ({"signal": 11}, "signal 11 (Segmentation fault)"),
    ({"lacks": LACKS_SCHEDULER}, "no wakers")])
def test_the_side_folder_tells_how_the_run_went(side, outcome, told):
    side.outcome(**outcome)
    side.write()
    assert told in warnings()


def test_the_explorer_shows_that_the_command_failed(side):
    side.outcome(status=3)
    side.write()
    with Explorer() as ui:
        assert "⚠ command failed" in ui.text


def test_another_recordings_folder_is_not_used(side):
    side.outcome(status=3)
    side.write()
    Path("perf.data").rename("perf.data.old")
    two_events(0, 1)
    assert warnings() == ""
    assert "status 3" in warnings("report", "--stdio", "-i", "perf.data.old")


def test_a_copy_keeps_its_folder(side):
    side.outcome(status=3)
    shutil.copytree(side.write(), "copy.side")
    shutil.copy("perf.data", "copy")
    assert "status 3" in warnings("report", "--stdio", "-i", "copy")


def test_a_later_version_is_named(side):
    side.write(version=2)
    assert "perf.data.side/run: has version 2" in warnings()


def test_a_cut_folder_is_named_and_the_recording_still_opens(side):
    side.command(10, 5, "make", "-j2")
    side.snapshot(10, 10, 7, registers={7: 1, 8: 2}, stack=bytes(8))
    file = side.write() / "run"
    whole = file.read_bytes()
    assert warnings() == ""
    for size in 0, 19, 30, 55, 70, len(whole) - 1:
        file.write_bytes(whole[:size])
        done = run("report", "--stdio")
        assert "perf.data.side/run: damaged at byte" in done.stderr and "work" in done.stdout


@pytest.mark.parametrize("name, is_told", [("libc.so.6", True), ("libcurl.so.4", False)])
def test_chains_that_end_in_start_up_code_are_told_without_a_warning(name, is_told):
    app = Program("start_thread", "work", name=name)
    data = app.recording(CALLCHAIN)
    app.stack(data, "start_thread;work", count=30)
    data.write("perf.data")
    assert warnings() == ""
    assert ("end in the C library's start-up" in warnings("report", "--stdio", "-v")) == is_told
