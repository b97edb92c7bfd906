"""perfdrill export"""
import os
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import exports
from support.builder import CALLCHAIN, Recording
from support.call_scene import CallScene
from support.exports import export
from support.tool import need_programs, run

REAL_HOME = str(Path.home())
MS = 1_000_000
HOSTILE = {  # as recorded, and as shown
    b'a"b,c\\': 'a"b,c\\',
    b"]]></title><script>alert(1)</script>&": "]]></title><script>alert(1)</script>&",
    b"line\nbreak\x1b[2J": "line\\x0abreak\\x1b[2J",
    b"bad\xff\xef\xbf\xbf": "bad\\xff\\xef\\xbf\\xbf",
    "幅広".encode(): "幅広",
}


@pytest.fixture
def scene():
    scene = CallScene(["main", "parse", "lookup"], ["hash"], comms=["app", "helper"])
    scene.sample("main;parse;hash", 5).sample("main;lookup;hash", 2).sample("main;parse", 2, cpu=3)
    scene.sample("main;lookup", comm="helper").write()
    return scene


@pytest.fixture
def hostile():
    scene = CallScene([*HOSTILE, b"=cmd|calc", b"Lsome/Class;::run"], comms=["a\tb"])
    for name in scene.addresses:
        scene.sample([name])
    scene.write()


def test_folded_stacks_are_sorted_by_name(scene):
    assert export("folded") == ("app;main;lookup;hash 2000000\napp;main;parse 2000000\n"
                                "app;main;parse;hash 5000000\nhelper;main;lookup 1000000\n")


@pytest.mark.parametrize("read", exports.STACK_READERS)
def test_filters_apply(scene, read):
    assert read("--focus", "hash", "--hide", "parse") == {
        ("app", "main", "hash"): 5 * MS, ("app", "main", "lookup", "hash"): 2 * MS}


@pytest.mark.parametrize("read", exports.STACK_READERS)
def test_an_empty_selection_gives_a_valid_file(scene, read):
    assert read("--comms", "nobody") == {}


def test_an_empty_export_says_so(scene):
    assert "no sample passes the filters" in run("export", "--format", "folded", "-c", "nobody").stderr


def test_rows(scene):
    assert export("csv", "--sort", "sym").splitlines() == [
        "event,symbol,samples,period,percent,children_samples,children_period,children_percent",
        "cpu-clock,hash,7,7000000,70.0000,7,7000000,70.0000",
        "cpu-clock,parse,2,2000000,20.0000,7,7000000,70.0000",
        "cpu-clock,lookup,1,1000000,10.0000,3,3000000,30.0000",
        "cpu-clock,main,0,0,0.0000,10,10000000,100.0000"]
    assert exports.json_lines()[0] == dict(
        event="cpu-clock", comm="app", dso="lib.so", symbol="hash", samples=7, period=7 * MS, percent=70,
        children_samples=7, children_period=7 * MS, children_percent=70)


def test_samples(scene):
    lines = exports.json_lines("--samples", "--cpu", "3")
    assert lines[0].pop("time_ns") == lines[1]["time_ns"] - 1000
    assert lines[0] == dict(file="perf.data", event="cpu-clock", comm="app", pid=10, tid=10, cpu=3, period=MS,
                            dso="app", symbol="parse", stack=["main", "parse"])


def test_several_recordings_merge(scene):
    scene.write("other.data")
    both = ("-i", "perf.data", "-i", "other.data")
    assert exports.folded_stacks(*both)["app", "main", "parse"] == 4 * MS
    assert {line["file"] for line in exports.csv_lines("--samples", *both)} == {"perf.data", "other.data"}


def test_events(scene):
    faults = scene.data.event("page-faults:u", CALLCHAIN)
    scene.sample("main", period=7, event=faults).write()
    assert "exporting the event cpu-clock" in run("export", "--format", "folded").stderr
    assert export("folded", "--event", "page-faults") == "app;main 7\n"
    assert {line["event"] for line in exports.csv_lines()} == {"cpu-clock", "page-faults:u"}
    assert exports.json_lines("--samples")[-1]["cpu"] is None
    assert "cpu-clock, page-faults:u" in run("export", "--format", "csv", "--event", "x", status=1).stderr


@pytest.mark.parametrize("read", exports.STACK_READERS)
def test_hostile_names_stay_text(hostile, read):
    stacks = read()
    assert len(stacks) == len(HOSTILE) + 2
    assert {("a\\x09b", name) for name in HOSTILE.values()} < stacks.keys()


def test_a_name_adds_no_script_to_the_svg_and_no_formula_to_the_csv(hostile):
    assert len(list(ElementTree.fromstring(export("svg")).iter(f"{exports.SVG}script"))) == 1
    assert "'=cmd|calc" in {line["symbol"] for line in exports.csv_lines()}


def output_of(*command):
    need_programs(command[0])
    return subprocess.run(command, capture_output=True, check=True, text=True).stdout


def test_sqlite_loads_the_csv(hostile):
    export("csv", "--samples", "-o", "samples.csv")
    names = output_of("sqlite3", ":memory:", ".import --csv samples.csv t", "select symbol from t")
    assert names.splitlines()[:len(HOSTILE)] == list(HOSTILE.values())


def test_jq_loads_the_json_lines(hostile):
    export("jsonl", "--samples", "-o", "samples.jsonl")
    names = output_of("jq", "-r", ".stack[0]", "samples.jsonl")
    assert names.splitlines()[:len(HOSTILE)] == list(HOSTILE.values())


def test_go_reads_the_pprof_with_the_same_totals(scene, monkeypatch):
    monkeypatch.setenv("HOME", REAL_HOME)  # newer versions of go build the tool once, and keep it there
    run("export", "-o", "profile.pb.gz")
    top = output_of("go", "tool", "pprof", "-top", "-unit=ms", "profile.pb.gz")
    assert "100% of 10ms total" in top
    assert {words[5]: (words[0], words[3]) for words in map(str.split, top.splitlines()[-4:])} == {
        "hash": ("7ms", "7ms"), "parse": ("2ms", "7ms"), "lookup": ("1ms", "3ms"), "main": ("0", "10ms")}


@pytest.mark.parametrize("flags, message", [
    ((), "choose a --format"),
    (("--format", "png"), "speedscope"),
    (("--format", "svg", "--samples"), "csv and jsonl"),
    (("--format", "csv", "--sort", "colour"), "'colour'"),
    (("--format", "csv", "-o", "./perf.data"), "the recording itself")])
def test_wrong_usage(scene, flags, message):
    assert message in run("export", *flags, status=2).stderr


def test_a_failure_leaves_the_old_file():
    Path("out.svg").write_text("precious")
    assert "no samples" in run("export", "-i", Recording().write(), "-o", "out.svg", status=1).stderr
    assert Path("out.svg").read_text() == "precious" and sorted(os.listdir()) == ["out.svg", "perf.data"]


def test_a_full_disk_is_reported(scene):
    assert "No space left" in run("export", "--format", "pprof", "-o", "/dev/full", status=1).stderr
