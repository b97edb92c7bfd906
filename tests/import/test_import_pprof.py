"""pprof files, all synthetic but for one that Go writes of itself."""
import gzip
import lzma
import os
import re
import subprocess
from pathlib import Path

import pytest
from support.exports import folded_stacks
from support.foreign import Pprof, field, fields, service
from support.tool import need_programs, run

MS = 1_000_000


def table(*flags):
    """The rows of a text report, each as its words."""
    lines = run("report", "--stdio", "-g", "none", *flags).stdout.splitlines()
    return [line.split() for line in lines if line.strip() and not line.startswith("#")]


def by_key(key, *flags):
    return {" ".join(row[2:]): int(row[1])
            for row in table("--no-children", "--show-total-period", "--sort", key, *flags)}


@pytest.mark.parametrize("packed", [True, False])
def test_stacks_keep_inlined_calls_and_recursion(packed):
    assert folded_stacks("-i", service(packed).write()) == {
        ("app", "main.main", "main.parse", "main.skip"): 50 * MS,
        ("app", "main.main", "main.parse", "main.parse"): 30 * MS,
        ("app", "main.main", "main.parse"): 10 * MS,
        ("app", "main.main"): 10 * MS,
    }


def test_every_sample_type_is_an_event_and_the_last_comes_first():
    done = run("report", "--stdio", "-i", service().write())
    assert re.findall(r"# Samples: (\d+) +of event '(\w+)'\n# Event count \(approx.\): (\d+)",
                      done.stdout) == [
        ("10", "cpu", str(100 * MS)), ("10", "samples", "10")]
    assert done.stderr == ""


def test_the_default_type_comes_first_and_times_become_nanoseconds():
    profile = Pprof("delay/milliseconds", "space/bytes", "space/bytes")
    profile.sample(["main"], 3, 64, 0)
    profile.sample(["other"], 0, 1, 7)
    profile.set(14, "delay")
    path = profile.write()
    assert by_key("sym", "-i", path, "--event", "delay") == {"[.] main": 3 * MS}
    assert folded_stacks("-i", path) == {("main",): 3 * MS}
    assert folded_stacks("-i", path, "--event", "space") == {("main",): 64, ("other",): 1}
    assert folded_stacks("-i", path, "--event", "space#3") == {("other",): 7}


def test_lines_and_objects():
    flags = "-i", service().write(), "--event", "cpu"
    assert by_key("srcline", *flags) == {"app.go:42": 50 * MS, "app.go:25": 40 * MS, "app.go:7": 10 * MS}
    assert by_key("dso", *flags) == {"app": 100 * MS}


def test_labels_sort_and_filter():
    flags = "-i", service().write(), "--event", "cpu"
    assert by_key("label:route", *flags) == {"/search": 80 * MS, "/login": 10 * MS, "-": 10 * MS}
    assert by_key("labels", *flags) == {"route=/search tenant=a": 50 * MS, "route=/search tenant=b": 30 * MS,
                                        "route=/login": 10 * MS, "-": 10 * MS}
    assert sum(folded_stacks(*flags, "--label", "tenant=a,route=/login").values()) == 60 * MS
    assert sum(folded_stacks(*flags, "--label", "tenant").values()) == 80 * MS
    assert sum(folded_stacks(*flags, "--label", "tenant", "--label", "tenant=b").values()) == 30 * MS


def test_labels_name_threads():
    profile = Pprof()
    profile.sample(["main"], 1, 5, comm="worker", pid=7, tid="8")
    profile.sample(["main"], 1, 6, comm="other", pid=7, tid="9")
    assert folded_stacks("-i", profile.write(), "--tid", "8", "--pid", "7") == {("worker", "main"): 5}


def test_negative_values_are_an_event_of_their_own():
    profile = Pprof("space/bytes")
    profile.sample(["grown"], 100)
    profile.sample(["shrunk"], -40)
    path = profile.write()
    assert folded_stacks("-i", path) == {("grown",): 100}
    assert folded_stacks("-i", path, "--event", "space-negative") == {("shrunk",): 40}
    assert "negative values of space" in run("report", "--stdio", "-i", path).stderr


def test_frames_to_drop_go_with_their_callees():
    profile = Pprof("space/bytes")
    inlined = profile.location((profile.function("malloc"), 0), (profile.function("make"), 0))
    profile.sample(["main", "tc_new(unsigned long)", "grow"], 1)
    profile.sample(["main", inlined, "grow"], 2)
    profile.sample(["main", "tc_kept"], 4)
    profile.sample(["malloc"], 8)
    profile.set(7, "malloc|tc_.*")
    profile.set(8, "tc_kept")
    assert folded_stacks("-i", profile.write()) == {("main",): 1, ("main", "make"): 2, ("main", "tc_kept"): 4,
                                                    ("malloc",): 8}


def test_odd_places():
    profile = Pprof("space/bytes")
    app = profile.mapping("/opt/app", 0x1000, 0x2000)
    for value, name in (1, "first"), (2, "second"):
        profile.sample([profile.location((profile.function(name), 0), mapping=app, address=0x1100)], value)
    profile.sample([], 4)
    profile.sample([profile.location(address=0xabc)], 8)
    profile.sample([profile.location((profile.function("", linkage="plain"), 0))], 16)
    assert folded_stacks("-i", profile.write()) == {
        ("app", "first"): 1, ("app", "second"): 2, ("app", "[no stack]"): 4, ("app", "0x0000000000000abc"): 8,
        ("app", "plain"): 16}


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress,
                                  lambda data: gzip.compress(data[:99]) + gzip.compress(data[99:])])
def test_from_a_file_or_a_pipe_however_compressed(pack):
    data = pack(service().plain())
    Path("perf.data").write_bytes(data)
    expected = run("export", "--format", "folded", "-i", service().write()).stdout
    assert run("export", "--format", "folded", "-i", "perf.data").stdout == expected
    assert run("export", "--format", "folded", "-i", "-", stdin=data).stdout == expected


def test_header():
    header = run("report", "--header-only", "-i", service().write()).stdout
    for line in "format +: a pprof profile", "duration +: 2.000 s", "comment +: a synthetic profile":
        assert re.search(line, header)


def damaged(part):
    profile = service()
    place = len(b"".join(profile.parts))
    profile.parts.append(part)
    return profile.plain(), place


@pytest.mark.parametrize("part, message", [
    (field(2, field(1, 99) + field(2, 1) + field(2, 1)), "the sample at byte {}: no location has the id 99"),
    (field(2, field(2, 1)), "the sample at byte {}: it has 1 values for 2 sample types"),
    (field(2, b"\x0a\x7f"), "the sample at byte {}: its fields are malformed"),
    (field(2, field(3, fields(500))), "the sample at byte {}: it names string 500, and the file has only"),
    (field(2, field(1, bytes(5 << 20))), "the sample at byte {}: it is larger than the limit of 4 MiB"),
    (field(2, field(1, b"\1" * (1 + (1 << 20))) + field(2, b"\1\1")),
     "more than the limit of 1048576 frames"),
    (field(4, fields(90, 77)), "the location at byte {}: no mapping has the id 77"),
    (field(4, fields(90, 0, 0, fields(66))), "the location at byte {}: no function has the id 66"),
    (field(5, fields(2)), "the function at byte {}: an earlier one has its id, 2"),
    (field(5, fields(90, 500)), "the function at byte {}: it names string 500"),
    (b"\x17", "byte {}: no field of a pprof profile begins here"),
    (field(14, 500), "field 14: it names string 500"),
    (3 * field(2, field(2, 1) + field(2, (1 << 63) - 1)), "add up to more than the limit of 2^64 - 1"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_damage_is_told_with_its_place(part, message):
    data, place = damaged(part)
    errors = run("report", "--stdio", "-i", "-", stdin=data, status=1).stderr
    assert errors.startswith("perfdrill: standard input: ") and message.format(place) in errors


def test_cut_files_and_bombs():
    plain = service().plain()
    cases = [(plain[:-3], "the file is cut off"), (gzip.compress(plain)[:-30], "damaged or cut off"),
             (gzip.compress(plain + bytes(65 << 20), 6), "more than the limit of 64 MiB")]
    for data, message in cases:
        Path("bad").write_bytes(data)
        assert message in run("report", "--stdio", "-i", "bad", status=1).stderr


def test_a_long_name_cannot_be_repeated_without_end():
    profile = Pprof()
    profile.location(*[(profile.function("x" * (1 << 20)), 1)] * 2000)
    assert "strings named up to here" in run("report", "--stdio", "-i", profile.write(), status=1).stderr


def test_source_is_annotated_without_a_binary():
    Path("src").mkdir()
    Path("src/app.go").write_text("".join(f"statement {number}\n" for number in range(1, 50)))
    listing = run("annotate", "--stdio", "--symfs", ".", "-i", service().write(), "main.parse").stdout
    assert re.search(r"44\.44 .* 25 +statement 25", listing) and re.search(r"55\.56 .* 42 +statement 42",
                                                                           listing)


@pytest.mark.parametrize("named", [True, False])
def test_a_binary_is_found_by_its_build_id(named):
    need_programs("gcc", "nm")
    Path("a.c").write_text("int spin(int n)\n{\n    return n * 12345;\n}\n")
    build_id = "ab" * 20
    cached = Path("cache/.build-id/ab", "ab" * 19, "elf")
    cached.parent.mkdir(parents=True)
    subprocess.run(["gcc", "-g", "-O1", "-shared", "-nostdlib", f"-Wl,--build-id=0x{build_id}", "-o", cached,
                    "a.c"], check=True)
    offset = int(re.search(r"(\w+) T spin", subprocess.check_output(["nm", cached], text=True))[1], 16)
    profile = Pprof()
    library = profile.mapping("/gone/liba.so", 0x7f0000000000, 0x7f0000100000, 0, build_id)
    lines = [(profile.function("spin"), 0)] if named else []
    profile.sample([profile.location(*lines, mapping=library, address=0x7f0000000000 + offset)], 1, MS)
    flags = "-i", profile.write(), "--buildid-dir", "cache"
    listing = run("annotate", "--stdio", *flags, "spin").stdout
    assert "return n * 12345;" in listing and re.search(r"100\.00 .*\w", listing) and "ret" in listing
    assert run("buildid-list", *flags).stdout == f"{build_id} /gone/liba.so\n"
    run("bundle", *flags, "-o", "all.tar.zst")
    assert run("annotate", "--stdio", "-i", "all.tar.zst",
               "spin").stdout.count("12345") == listing.count("12345")


GO_PROGRAM = """package main
import ("os"; "runtime"; "runtime/pprof")
var kept [][]byte
//go:noinline
func keep(size int) { kept = append(kept, make([]byte, size)) }
func main() {
    runtime.MemProfileRate = 1
    for i := 0; i < 100; i++ { keep(4096) }
    runtime.GC()
    file, _ := os.Create("heap.pprof")
    pprof.WriteHeapProfile(file)
}
"""


def test_go_heap_profile_agrees_with_pprof():
    need_programs("go")
    Path("heap.go").write_text(GO_PROGRAM)
    environment = {**os.environ, "GOCACHE": str(Path("cache").resolve())}
    subprocess.run(["go", "run", "heap.go"], env=environment, check=True)
    for kind in "alloc_space", "inuse_objects":
        top = subprocess.check_output(["go", "tool", "pprof", "-top", "-unit=B", f"-sample_index={kind}",
                                       "heap.pprof"], env=environment, text=True)
        stacks = folded_stacks("-i", "heap.pprof", "--event", kind)
        assert sum(stacks.values()) == int(re.search(r"of (\d+)B? total", top)[1])
        theirs = int(re.search(r"(\d+)B? .* main\.keep\n", top)[1])
        assert sum(value for stack, value in stacks.items() if stack[-1] == "main.keep") == theirs
