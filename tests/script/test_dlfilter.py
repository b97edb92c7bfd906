"""Plugins: our own probe and example, and those that come with an installed perf."""
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support import builder as b
from support.elf import Elf
from support.screen import Explorer
from support.script_data import HASH, MAIN, PARSE, app_recording, script, words_of
from support.tool import PERFDRILL, ROOT, need_programs, run


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    need_programs("cc")
    path = tmp_path_factory.mktemp("plugins") / "probe.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-I", ROOT / "src/script", "-o", path,
                    ROOT / "tests/programs/probe_plugin.c"], check=True)
    return path


def samples():
    """They lie in the file out of time order."""
    data = app_recording()
    data.sample(PARSE + 1, period=20, time=3 * 10**9)
    data.sample(HASH, period=10, time=2 * 10**9)
    data.sample(MAIN, period=30, time=4 * 10**9)
    return data.write()


CALLS = ["start 1 -", "early hash+0 app 10 -", "filter", "early parse+1 app 20 -", "filter",
         "early main+0 app 30 filtered", "stop"]


def test_order_of_calls_and_verdicts(probe):
    done = run("script", "-i", samples(), "-F", "period", "-S", "hash,parse", "--dlfilter", probe,
               "--dlarg", "hash")
    assert done.stdout.split() == ["20"] and done.stderr.splitlines() == CALLS


def test_as_a_filter_of_the_report(probe):
    done = run("report", "-i", samples(), "--stdio", "-q", "-s", "sym", "-S", "hash,parse",
               "--dlfilter", probe, "--dlarg", "hash")
    assert [line.split()[-1] for line in words_of(done.stdout)] == ["parse"]
    assert done.stderr.splitlines() == CALLS


@pytest.mark.parametrize("command", [("report", "--stdio"), ("export", "--format", "csv")])
def test_what_a_plugin_prints_stays_out_of_the_result(command):
    path = samples()
    done = run(*command, "-i", path, "--dlfilter", "cycles.so")
    assert done.stdout == run(*command, "-i", path).stdout and "+30" in done.stderr


def test_the_explorer_runs_it_once_and_keeps_its_verdicts(probe):
    with Explorer("-i", samples(), "--dlfilter", probe, "--dlarg", "hash") as ui:
        assert "parse" in ui.text and "hash" not in ui.text
        ui.press("3", "A")
        assert "2 samples" in ui.text and "main+0x0" in ui.text and "hash" not in ui.text
    assert ui.errors.count("start") == 1 and ui.errors.count("early") == 3


def test_helpers(probe):
    data = app_recording(b.ADDR | b.CALLCHAIN, "page-faults")
    data.sample(PARSE + 1, addr=HASH, callers=[MAIN + 5])
    done = run("script", "-qi", data.write(), "--dlfilter", probe, "--dlarg", "helpers")
    assert done.stderr.splitlines()[3:6] == ["location 0 80 parse+2 1100-1200 20 intact",
                                             "code 2:31 3:31c075 -1",
                                             "sample 208 page-faults type 1 addr hash chain 3 line -"]


def test_the_second_version_of_the_interface(probe):
    data = app_recording(b.ADDR, "page-faults")
    data.sample(PARSE, addr=HASH)
    done = run("script", "-qi", data.write(), "--dlfilter", probe, "--dlarg", "second")
    assert done.stderr.splitlines()[3] == "second 0 96 88 hash set intact slots 9"


def test_names_reach_a_plugin_as_recorded(probe):
    data = b.Recording()
    data.comm(10, b"a\tb")
    data.mmap(10, 0x400000, 0x2000, str(Elf().function("f\x07", 0x1000, 0x20).write("app")))
    data.sample(MAIN)
    errors = run("script", "-qi", data.write(), "--dlfilter", probe, "--dlarg", "helpers").stderr
    assert "early f\x07+0 a\tb" in errors


@pytest.mark.parametrize("command", ["script", "report"])
@pytest.mark.parametrize("function", ["start", "filter_event_early", "filter_event", "stop"])
def test_a_plugin_that_gives_up(probe, command, function):
    done = run(command, "-i", samples(), "--dlfilter", probe, "--dlarg", function, status=1)
    assert done.stderr.splitlines()[-1].endswith(f"probe.so gave up: its {function} returned -5")
    assert ("stop\n" in done.stderr) == (function != "start")


@pytest.mark.parametrize("name, cause", [("absent.so", "No such file"), ("perf.data", "invalid ELF"),
                                         ("libm.so.6", "not a dlfilter plugin")])
def test_a_plugin_that_cannot_be_loaded(name, cause):
    errors = run("script", "-i", samples(), "--dlfilter", name, status=1).stderr
    assert name in errors and cause in errors


def test_listing_and_finding(probe, tmp_path):
    shutil.copy(probe, "mine.so")
    (tmp_path / "perf/dlfilters").mkdir(parents=True)
    Path(shutil.copy(probe, "perf/dlfilters/shared.so")).chmod(0o666)
    shutil.copy(probe, "perf/dlfilters/perfs.so")
    Path("other.so").write_text("no plugin")
    env = {"PERF_EXEC_PATH": str(tmp_path / "perf")}
    assert words_of(run("script", "--list-dlfilters", env=env).stdout)[1:] == [
        "mine.so Prints what it is told",
        "cycles.so Start each line with the cycles so far, and their change",
        "perfs.so Prints what it is told",
        "shared.so (not loaded: another user could have written it)"]
    assert "At length" in run("script", "--list-dlfilters", "-v", env=env).stdout
    for name in "mine.so", "shared.so":
        assert "stop" in run("script", "-i", samples(), "--dlfilter", name, env=env).stderr


def test_a_plugin_in_the_current_folder_comes_before_an_installed_one(probe):
    shutil.copy(probe, "cycles.so")
    assert "early" in run("script", "-i", samples(), "--dlfilter", "cycles.so").stderr


def test_no_plugin_is_sought_beside_a_program_in_a_public_folder(probe):
    Path("public/examples").mkdir(parents=True)
    shutil.copy(probe, "public/examples/planted.so")
    command = [shutil.copy(PERFDRILL, "public"), "script", "--list-dlfilters"]
    assert "planted.so" in subprocess.check_output(command, text=True)
    Path("public").chmod(0o1777)
    assert "planted.so" not in subprocess.check_output(command, text=True)


@pytest.mark.parametrize("arguments, lines", [
    ([], ["100 +100 10", "7 +7 10", "150 +50 10"]),
    (["--dlarg", "thread"], ["100 +100 10", "107 +7 10", "137 +30 10"]),
])
def test_the_example(arguments, lines):
    data = app_recording(b.CPU)
    for cpu, tid, period in (0, 10, 100), (1, 10, 7), (0, 11, 20), (0, 10, 30):
        data.sample(HASH, cpu=cpu, tid=tid, period=period)
    assert words_of(script(data, "-F", "tid", "--tid", 10, "--dlfilter", "cycles.so", *arguments)) == lines


@pytest.mark.parametrize("early", [0, 1, 2])
@pytest.mark.parametrize("version", [0, 2])
def test_perfs_own_test_plugins(version, early):
    """They check each field and helper against the one sample below."""
    name = f"dlfilter-test-api-v{version}.so"
    if not re.search(rf"{name} +dlfilter", run("script", "--list-dlfilters").stdout):
        pytest.skip(f"perf's {name} is not installed")
    binary = Elf().function("foo", 0x1000, 0x20).function("bar", 0x1020, 0x20).write("program")
    data = b.Recording(cpus=32)
    data.event("branches:u", b.ADDR | b.STREAM_ID | b.CPU, ids=[99])
    data.comm(12345, "test-prog", tid=12346)
    data.mmap(12345, 0x400000, 0x2000, str(binary))
    data.sample(0x401000, addr=0x401020, tid=12346, time=1234567890, stream_id=101, period=543212345, cpu=31)
    arguments = [f"--dlarg={word}" for word in ("first", 1, 0x401000, 0x401020, early, "last")]
    done = run("script", "-i", data.write(), "--dlfilter", name, *arguments)
    assert not done.stdout and "stop API" in done.stderr and "filter_event_early API" in done.stderr
