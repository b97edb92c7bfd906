"""Warnings on standard error, and the Health view"""
from pathlib import Path

import pytest
from support import cfi
from support.builder import KERNEL_START
from support.call_scene import CallScene
from support.elf import Elf
from support.screen import Explorer
from support.tool import run

TEXT_COMMANDS = [("report", "--stdio"), ("script",), ("export", "--format", "folded"),
                 ("diff", "--stdio", "perf.data", "perf.data")]
OTHER = 0x7000000


@pytest.fixture
def scene():
    return CallScene(["_start", "main", "work"]).sample("_start;main;work", 90)


def add_object(scene, path, count=10, **identity):
    scene.data.mmap(10, OTHER, 0x10000, str(path), **identity)
    scene.sample(["_start", "main", OTHER + 0x1008], count).write()


def warnings(*flags):
    return run("report", "--stdio", *flags).stderr


@pytest.mark.parametrize("command", TEXT_COMMANDS)
def test_a_healthy_recording_raises_no_warning(scene, command):
    scene.write()
    assert run(*command).stderr == ""


@pytest.mark.parametrize("command", TEXT_COMMANDS)
def test_every_text_command_warns_unless_quiet(scene, command):
    add_object(scene, "/opt/absent.so")
    problem, remedy = run(*command).stderr.splitlines()
    assert "10% of samples" in problem and "missing" in problem and "/opt/absent.so" in problem
    assert "--symfs" in remedy
    assert run(*command, "-q").stderr == ""


def test_a_small_share_is_only_for_the_verbose(scene):
    add_object(scene, "/opt/absent.so", 4)
    assert warnings() == ""
    assert "note: 4.3% of samples" in warnings("-v")


def test_a_missing_caller_counts_too(scene):
    scene.data.mmap(10, OTHER, 0x10000, "/opt/absent")
    scene.sample([OTHER + 8, "main", "work"], 10).write()
    assert "10% of samples run through a binary that is missing" in warnings()


def test_a_mismatch(scene):
    add_object(scene, Elf().function("impostor", 0x1000).write("other"), build_id="ab" * 20)
    assert "mismatch" in warnings() and "abab" in warnings()


def test_an_unreadable_binary(scene):
    Path("other").write_text("not ELF")
    add_object(scene, Path("other").absolute())
    assert "cannot be read" in warnings()


def test_a_stripped_binary_matters_only_where_it_was_sampled(scene):
    stripped = Elf(stripped=True).function("hidden", 0x1000, binding="local").write("other")
    scene.data.mmap(10, OTHER, 0x10000, str(stripped))
    scene.sample(["_start", OTHER + 0x1008, "main", "work"], 60).write()
    assert warnings() == ""
    add_object(scene, stripped, 50)
    assert "25% of samples are in a stripped binary" in warnings() and "DEBUGINFOD_URLS" in warnings()


def test_generated_code_without_a_map(scene):
    add_object(scene, "//anon")
    assert "perf-PID.map" in warnings()


def test_another_machines_kernel(scene):
    scene.data.kernel()
    scene.sample(["_start", "main", KERNEL_START + 0x100], 10).write()
    assert "--kallsyms" in warnings()


def test_restricted_kernel_addresses(scene):
    scene.sample(["_start", "main", KERNEL_START + 0x100], 10).write()
    assert "kptr_restrict" in warnings()


def test_unmapped_addresses(scene):
    scene.sample([OTHER], 10).write()
    assert warnings().count("warning:") == 1 and "no recorded mapping" in warnings()


def test_the_depth_limit(scene):
    scene.sample(["main"] * 126 + ["work"], 10).write()
    assert "10% of samples have stacks truncated" in warnings() and "perf_event_max_stack" in warnings()


def test_missing_frame_pointers(scene):
    scene.sample([0x1234, "work"], 30).write()
    assert "25% of samples have stacks that break off" in warnings() and "--call-graph dwarf" in warnings()


def test_a_chain_that_reaches_the_programs_start_is_whole(scene):
    scene.sample([1, "_start", "main", "work"], 30).write()
    assert warnings() == "" == run("script").stderr


def test_lost_samples_count_once(scene):
    scene.data.lost(10)
    scene.data.lost_samples(10)
    scene.write()
    assert "10% of samples were lost" in warnings() and "-m 1024" in warnings()


def test_throttling_is_estimated_from_its_pauses():
    scene = CallScene(["main", "work"], freq=1, sample_period=10_000).sample("main;work", 80)
    scene.data.throttle()
    scene.data.throttle(on=False, time=scene.data.now + 2_000_000)
    scene.write()
    assert "20% of samples were never taken" in warnings()


@pytest.mark.parametrize("unfinished", [False, True])
def test_an_incomplete_file_always_warns(scene, unfinished):
    whole = scene.data.to_bytes(unfinished=unfinished)
    Path("perf.data").write_bytes(whole[:scene.data.spans[-1][2] - 4])
    done = run("report", "--stdio", "-n", "--no-children", "-g", "none")
    assert done.stderr.count("incomplete") == 1 and " 89 " in done.stdout


@pytest.mark.parametrize("command", TEXT_COMMANDS)
def test_samples_shorter_than_their_fields_always_warn(scene, command):
    scene.sample("_start;main;work", 9).data.record("SAMPLE", scene.data.words(scene.event.id, 1))
    scene.write()
    assert "1.0% of samples are damaged" in run(*command).stderr


def test_a_hostile_path_stays_on_its_line(scene):
    add_object(scene, "/opt/a\nb\x1b[2J")
    assert "/opt/a\\x0ab\\x1b[2J" in warnings() and len(warnings().splitlines()) == 2


def test_the_view_of_a_healthy_recording(scene):
    with Explorer("-i", scene.write()) as ui:
        ui.press("7")
        assert "This recording is healthy" in ui.text and "⚠" not in ui.text


def test_the_title_flags_the_worst_and_the_view_lists_all(scene):
    scene.data.lost(1)
    for index in range(7):
        scene.data.mmap(10, OTHER + 0x1000 * index, 0x1000, f"/opt/absent{index}.so")
        scene.sample(["_start", "main", OTHER + 0x1000 * index], 1 + index)
    with Explorer("-i", scene.write(), size=(80, 40)) as ui:
        assert "⚠ 24% binary missing" in ui.lines[1]
        ui.press("7")
        assert "5.9%" in ui.row("/opt/absent6.so") and "0.8%" in ui.row("were lost")
        assert "--symfs" in ui.text and "and 2 more" in ui.text and "absent0" not in ui.text
        ui.press("+", "p")
        assert "absent0" in ui.text and "absent0" in Path("perfdrill-health.txt").read_text()


def test_a_leaf_without_a_frame_is_named(scene):
    elf = Elf().function("tiny", 0x1000).function("framed", 0x1010)
    rules = [(0x1000, 0x10, cfi.cfa(7, 8) + cfi.saved(16, -8)),
             (0x1010, 0x10, cfi.cfa(6, 16) + cfi.saved(16, -8))]
    add_object(scene, elf.section(".eh_frame", cfi.frames(elf, 16, rules)).write("other"), 20)
    scene.sample(["_start", "main", OTHER + 0x1018], 90).write()
    with Explorer() as ui:
        ui.press("7")
        assert "10% of samples lack a caller" in ui.text and "10%" in ui.row("tiny")
        assert "framed" not in ui.text and "⚠" in ui.text
