"""What the stack formats hold beyond names: code, events, threads and order. All is synthetic."""
import json
import re
import subprocess
from pathlib import Path

import pytest
from support import exports
from support.builder import CALLCHAIN, Recording
from support.call_scene import BASE, CallScene
from support.exports import PprofExport, export
from support.foreign import service
from support.schedule import KERNEL_NAMES, MS, Schedule
from support.tool import need_programs, run

REAL_HOME = str(Path.home())
SOURCE = """volatile long sum;
static inline __attribute__((always_inline)) void add(long n)
{
    __asm__ volatile(".in_add: nop; nop");
}
__attribute__((noinline)) void work(long n)
{
    add(n);
    __asm__ volatile(".in_work: nop; nop");
}
int main(void)
{
    work(1);
    return 0;
}
"""


def output_of(*command):
    need_programs(command[0])
    return subprocess.run(command, capture_output=True, check=True, text=True).stdout


@pytest.fixture
def compiled():
    """Three samples in `add`, which is inlined in `work`, and one in `work`. Returns their addresses."""
    Path("prog.c").write_text(SOURCE)
    output_of("gcc", "-g", "-O1", "-no-pie", "-Wl,--build-id=0x1234abcd", "-o", "prog", "prog.c")
    symbols = {words[-1]: int(words[0], 16) for words in map(str.split, output_of("nm", "prog").splitlines())
               if len(words) == 3}
    listing = output_of("objdump", "-d", "--no-show-raw-insn", "prog")
    back = int(re.search(r"\s<work>\n\s*(\w+):", listing.partition("<main>:")[2])[1], 16)
    output_of("objcopy", "-N", ".in_add", "-N", ".in_work", "prog")
    data = Recording()
    data.event("cpu-clock", CALLCHAIN)
    data.comm(10, "prog")
    data.mmap(10, BASE, 0x10000, str(Path("prog").resolve()))
    data.sample(symbols[".in_add"], callers=[back], count=3, period=MS)
    data.sample(symbols[".in_work"], callers=[back], period=MS)
    data.write()
    return symbols[".in_add"], symbols[".in_work"], back


def described(location):
    return [(function.name, Path(function.file).name, function.start, line)
            for function, line in location.lines]


def test_pprof_has_lines_inlined_frames_and_addresses(compiled):
    in_add, in_work, back = compiled
    profile = PprofExport()
    assert {one.address: described(one) for one in profile.locations.values()} == {
        back - 1: [("main", "prog.c", 11, 13)],
        in_add: [("work", "prog.c", 6, 8), ("add", "prog.c", 2, 4)],
        in_work: [("work", "prog.c", 6, 9)]}
    [mapping] = profile.mappings
    assert (mapping.start, mapping.end, mapping.offset) == (BASE, BASE + 0x10000, 0)
    assert (mapping.path, mapping.build_id) == (str(Path("prog").resolve()), "1234abcd")
    assert {described(one)[-1] for one in PprofExport("--no-inline").locations.values()} == {
        ("main", "prog.c", 11, 13), ("work", "prog.c", 6, 8), ("work", "prog.c", 6, 9)}


def test_go_lists_the_lines(compiled, monkeypatch):
    monkeypatch.setenv("HOME", REAL_HOME)  # newer versions of go build the tool once, and keep it there
    export("pprof", "-o", "profile.pb.gz")
    listing = output_of("go", "tool", "pprof", "-list", "^work$", "profile.pb.gz")
    assert re.search(r"\. +3ms +8: +add\(n\);", listing) and re.search(r"1ms +1ms +9:", listing)


@pytest.mark.parametrize("read", [
    read for read in exports.STACK_READERS if read != exports.pprof_stacks])
def test_stacks_carry_lines(compiled, read):
    assert read("--lines") == {
        ("prog", "main (prog.c:13)", "work (prog.c:8)", "add (prog.c:4)"): 3 * MS,
        ("prog", "main (prog.c:13)", "work (prog.c:9)"): MS}


def test_lines_come_out_as_they_went_in():
    Path("stacks").write_text(text := "main (app/a.py:3);run (app/b.py:7) 5\n")
    assert export("folded", "-i", "stacks", "--lines") == text


def test_pprof_has_every_event_and_the_program_first():
    scene = CallScene(["main"], ["start", "hash"])
    faults = scene.data.event("page-faults", CALLCHAIN)
    scene.sample("start;main;hash", 2).sample("start;main;hash", 3, period=7, event=faults)
    scene.sample("start").write()
    profile = PprofExport()
    assert profile.types == [("samples", "count"), ("cpu", "nanoseconds"), ("page-faults", "count"),
                             ("page-faults_samples", "count")]
    assert profile.default_type == "cpu"
    assert [*profile.samples[-1].values.values()] == [2, 2 * MS, 21, 3]
    assert profile.samples[-1].labels == {"comm": "app", "pid": 10, "tid": 10}
    assert [Path(mapping.path).name for mapping in profile.mappings] == ["app", "lib.so"]
    assert PprofExport("--event", "page-faults").types == [("samples", "count"), ("page-faults", "count")]


@pytest.fixture
def threads():
    scene = CallScene(["main", "parse", "emit"])
    scene.data.comm(10, "pool", tid=11)
    for time, tid, path in [(3, 10, "main;emit"), (1, 10, "main;parse"), (2, 11, "emit"),
                            (4, 10, "main;parse")]:
        scene.sample(path, period=time, time=2 * 10**9 + time, tid=tid)
    scene.write()


@pytest.mark.parametrize("roots, first, second", [
    ("none", "", ""), ("command", "app;", "pool;"), ("process", "app (pid 10);", "app (pid 10);"),
    ("thread", "app (tid 10);", "pool (tid 11);")])
def test_roots(threads, roots, first, second):
    stacks = {tuple(stack.split(";")): period for stack, period in
              ((f"{first}main;emit", 3), (f"{first}main;parse", 5), (f"{second}emit", 2))}
    for read in exports.folded_stacks, exports.speedscope_stacks, exports.svg_stacks:
        assert read("--roots", roots) == stacks
    for read in exports.pprof_stacks, exports.csv_stacks, exports.jsonl_stacks:
        assert {stack[1:]: period for stack, period in read("--roots", roots).items()} == stacks


def test_speedscope_has_each_thread_in_time_order(threads):
    assert exports.speedscope_threads("--roots", "none") == [
        ("app (tid 10), cpu-clock", [(("main", "parse"), 1), (("main", "emit"), 3), (("main", "parse"), 4)]),
        ("pool (tid 11), cpu-clock", [(("emit",), 2)])]


def test_speedscope_has_files_and_lines(compiled):
    frames = json.loads(export("speedscope", "--lines"))["shared"]["frames"]
    assert {"name": "add (prog.c:4)", "file": str(Path("prog.c").resolve()), "line": 4} in frames


def test_waits_keep_their_place_and_their_name():
    schedule = Schedule("main", "parse", "fetch")
    schedule.start(10, at=0)
    schedule.tick(10, "main;parse", at=1)
    schedule.leave(10, "main;fetch;nanosleep", at=2)
    schedule.wake(10, at=9)
    schedule.enter(10, at=9)
    schedule.tick(10, "main", at=10)
    schedule.exit(10, at=11)
    schedule.write()
    [(_, samples)] = exports.speedscope_threads(*KERNEL_NAMES, "--event", "wall")
    assert [(stack[-1], weight / MS) for stack, weight in samples] == [
        ("parse", 2), ("nanosleep", 7), ("main", 2)]
    profile = PprofExport(*KERNEL_NAMES)
    assert profile.default_type == "wall" and profile.stacks("cpu").total() == 2 * MS
    assert sum(sample.values["samples"] for sample in profile.samples) == 2
    [asleep] = [one for one in profile.samples if one.labels.get("state") == "sleeping"]
    assert asleep.values["wall"] == 7 * MS
    assert PprofExport(*KERNEL_NAMES, "--event", "wall").types[1] == ("wall", "nanoseconds")


def test_an_imported_line_counts_its_samples():
    lines = exports.json_lines("--samples", "-i", service().write(), "--event", "cpu")
    assert [line["count"] for line in lines] == [5, 3, 1, 1]


@pytest.mark.parametrize("flags", [("csv", "--lines"), ("csv", "--fleet"), ("folded", "--host", "a")])
def test_flags_of_other_forms_are_refused(threads, flags):
    assert flags[1] in run("export", "--format", *flags, status=2).stderr
