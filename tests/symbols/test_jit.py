"""Code that a JIT made: perf-PID.map and jitdump files."""
import os
import random
import subprocess
import time
from pathlib import Path

import pytest
from support.caps import capped
from support.jit import CODE, PID, Jitdump, jit_recording
from support.names import names, recorded_here, rows, tool, warnings
from support.tool import need_feature, need_programs, need_recording, run

MAP = Path(f"perf-{PID}.map")
ENTRIES = f"{CODE:x} 40 stale_one\n{CODE:x} 20 stale_two\n{CODE:x} 6 JS:*current a.js:1\n"
MONOTONIC = dict(use_clockid=1, clockid=1)


def at(*distances, dump=None):
    data = jit_recording(dump)
    for distance in distances:
        data.sample(CODE + distance)
    return data


@pytest.mark.parametrize("text", [
    ENTRIES, "\ufeff" + ENTRIES.replace("\n", "\r\n"), "\n" + ENTRIES.replace("\n", " \n\n"),
    ENTRIES.replace("\n", "\r"), ENTRIES.rstrip(), ENTRIES.replace(f"{CODE:x} ", f"0X{CODE:X}\t0x")])
def test_the_last_entry_wins_however_the_map_was_saved(text):
    MAP.write_bytes(text.encode())
    assert names(at(0, 6, 0x20, 0x40)) == ["JS:*current a.js:1", "stale_two", "stale_one", "[unknown]"]
    assert rows(at(0), "dso") == [f"[JIT] tid {PID}"] and warnings() == ""


def test_the_names_of_a_map_of_many_pages_stay_whole():
    MAP.write_text("".join(f"{CODE + 2 * i:x} 1 function {i}\n" for i in range(2000)))
    assert names(at(0, 2 * 999, 2 * 999 + 1, 2 * 1999)) == [
        "function 0", "function 999", "[unknown]", "function 1999"]


def test_a_wrong_line_is_reported_and_the_rest_is_used():
    MAP.write_text(f"\n{CODE:x} 10 good\nnonsense\n{CODE + 16:x} 10 after\n")
    assert names(at(0, 16, 32)) == ["good", "after", "[unknown]"]
    at(0, 16).write("perf.data")
    assert "line 3" in warnings() and MAP.name in warnings()


def test_a_map_in_utf_16_is_reported():
    MAP.write_text(ENTRIES, encoding="utf-16")
    assert names(at(0)) == ["[unknown]"] and "UTF-16" in warnings()


def test_an_empty_map_is_reported():
    MAP.write_text("\n")
    assert names(at(0)) == ["[unknown]"] and "is empty" in warnings()


def test_a_fifo_is_no_map():
    os.mkfifo(MAP)
    assert names(at(0), timeout=20) == ["[unknown]"] and "not a regular file" in warnings()


@pytest.mark.parametrize("order", "<>")
def test_a_jitdump_names_each_sample_by_the_code_of_its_time(order):
    chance, dump, loads, expected = random.Random(5), Jitdump(order), [], []
    data = jit_recording(Path(f"jit-{PID}.dump").absolute(), **MONOTONIC)
    for index in range(300):
        start, size = chance.randrange(0x2000), chance.randrange(1, 1 << chance.randrange(1, 11))
        loads.append((start, size, f"code{index}"))
        dump.load(100 + 10 * index, f"code{index}", CODE + start, bytes(size))
        start, size, _ = chance.choice(loads)
        distance = start + chance.randrange(size)
        data.sample(CODE + distance, time=105 + 10 * index)
        expected.append(next(name for first, size, name in reversed(loads) if 0 <= distance - first < size))
    dump.write()
    assert names(data) == expected
    assert rows(data, "sym") == sorted({f"[.] {name}" for name in expected})


def test_without_a_common_clock_the_last_code_wins():
    dump = Jitdump()
    dump.load(10, "old", CODE, bytes(16))
    dump.load(2**62, "new", CODE, bytes(16))
    assert names(at(4, dump=dump.write())) == ["new"]


def test_moved_code_lines_and_a_cut_record():
    dump = Jitdump()
    index = dump.load(10, "hot", CODE, bytes(32), [(0, b"/src/a.js", 7), (16, b"\xff", 9)])
    dump.move(20, index, CODE, CODE + 0x100, 32)
    dump.load(30, "cut", CODE + 0x200, bytes(32))
    dump.bytes = dump.bytes[:-5]
    data = at(4, 0x114, 0x200, dump=dump.write())
    assert names(data) == ["hot", "hot", "[unknown]"]
    assert {"a.js:7", "a.js:9"} < set(rows(data, "srcline"))


def test_v8s_lines_are_moved_back_and_its_spoiled_file_names_are_mended():
    own, other = b"/srv/application/work.js", b"/srv/application/util.js"
    freed = b"y\n\2\0\0\0\0\0" + b"\xb9\0" * 4
    dump = Jitdump(v8=True)
    dump.load(10, f"JS:*spin {own.decode()}:2:14", CODE, bytes(64), [
        (64, freed + own[16:], 2), (80, b"node:path", 94), (96, freed + other[16:], 7),
        (112, freed + own[16:], 5)])
    path = dump.write()
    found = [rows(at(distance, dump=path), "srcline", "--full-source-path")[0]
             for distance in (15, 16, 32, 48)]
    assert found[:2] + found[3:] == [f"{own.decode()}:2", "node:path:94", f"{own.decode()}:5"]
    assert not found[2].endswith(":7")


def test_a_neighbour_that_is_recompiled_often_does_not_slow_a_lookup():
    count, dump = 60000, Jitdump()
    dump.load(1, "steady", CODE, bytes(4))
    for index in range(count):
        dump.load(2 + index, "churning", CODE + 4, bytes(4))
    dump.load(10 * count, "late", CODE, bytes(4))
    data = jit_recording(dump.write(), **MONOTONIC)
    data.sample(CODE, time=2 * count)
    content, (_, start, end) = data.to_bytes(pipe=True), data.spans[-1]
    Path("perf.data").write_bytes(content + content[start:end] * 400000)
    text = run("report", "--stdio", "--no-children", "-ns", "sym", **capped(500)).stdout
    assert "400001  [.] steady" in text


def test_a_map_past_the_size_limit_is_named():
    with MAP.open("wb") as sparse:
        sparse.truncate((2 << 30) + 1)
    at(0).write("perf.data")
    assert f"{MAP}: larger than the limit" in run("report", "--stdio", **capped(500)).stderr


@pytest.mark.parametrize("name", ["perf-1.map", "jit-1.dump"])
def test_a_living_containers_files_are_found_by_its_inner_pid(name):
    need_programs("unshare", "mount")
    need_feature("libarchive")
    os.mkdir("inside")
    dump = Jitdump()
    dump.load(1, "contained", CODE, bytes(16))
    Path("inside", name).write_bytes(dump.bytes if "dump" in name else b"%x 10 contained\n" % CODE)
    with subprocess.Popen(["unshare", "-rmpf", "sh", "-c", "mount --bind inside /tmp && echo && exec cat"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as outer:
        if not outer.stdout.readline():
            pytest.skip("no user namespaces")
        pid = int(tool("pgrep", "-P", outer.pid))
        data = jit_recording(f"/tmp/{name}" if "dump" in name else None, recorded_here(), pid)
        data.sample(CODE, pid=pid, time=time.monotonic_ns())
        assert names(data) == ["contained"]
        run("bundle", "-o", "out.tar.zst")
        os.utime("perf.data", (time.time() - 60,) * 2)  # so the PID was another process's then
        assert names("perf.data") == ["[unknown]"]
    assert names("out.tar.zst") == ["contained"]
    assert name.replace("1", str(pid)) in tool("tar", "--zstd", "-tf", "out.tar.zst").split()


def test_node_through_its_jitdump_and_through_perf_inject():
    need_recording()
    need_programs("node")
    Path("work.js").write_text(
        "function spin(n) { let s = 0; for (let i = 0; i < n; i++) s = (s + i) % 977; return s }"
        "for (let i = 0; i < 300; i++) spin(100000)")
    tool("perf", "record", "-q", "-N", "-k", "mono", "-e", "cpu-clock:u", "-F", "997", "-o", "perf.data",
         "node", "--perf-prof", "work.js")
    direct = run("script", "-F", "ip,sym").stdout.count("spin")
    assert direct > 5
    assert "work.js:1" in rows("perf.data", "srcline")
    tool("perf", "inject", "--jit", "-i", "perf.data", "-o", "injected.data")
    assert run("script", "-F", "ip,sym", "-i", "injected.data").stdout.count("spin") > direct / 2


def test_annotate_shows_the_code_that_was_overwritten():
    dump = Jitdump()
    dump.load(10, "old", CODE, b"\x0f\x31\xc3")
    dump.load(30, "new", CODE, b"\x0f\xa2\xc3")
    data = jit_recording(dump.write(), **MONOTONIC)
    data.sample(CODE, time=20)
    data.sample(CODE, time=40)
    data.write("perf.data")
    assert "rdtsc" in run("annotate", "--stdio", "old").stdout
    assert "cpuid" in run("annotate", "--stdio", "new").stdout


@pytest.mark.parametrize("tier, has_lines", [("*", True), ("^", False)])
def test_v8_baseline_code_has_no_lines(tier, has_lines):
    dump = Jitdump(v8=True)
    dump.load(5, f"JS:{tier}spin /a.js:2:14", CODE, bytes(0x100), [(64, b"/a.js", 3), (66, b"/a.js", 7)])
    data = jit_recording(dump.write())
    data.sample(CODE + 0x80, pid=PID, tid=PID, time=10)
    assert ("a.js:7" in run("report", "--stdio", "-i", data.write(), "-s", "srcline").stdout) == has_lines


def test_v8_code_inlined_from_another_file_has_no_line():
    dump = Jitdump(v8=True)
    dump.load(3, "JS:^spin /a.js:2:14", CODE + 0x1000, bytes(0x100), [(64, b"/a.js", 3)])
    dump.load(4, "JS:^near /a.js:6:14", CODE + 0x2000, bytes(0x100), [(64, b"/a.js", 7)])
    lines = [(64, b"/a.js", 3), (80, b"/a.js", 142), (96, b"/a.js", 7), (112, b"/b.js", 50)]
    dump.load(5, "JS:*spin /a.js:2:14", CODE, bytes(0x100), lines)
    data = jit_recording(dump.write())
    for distance in (4, 20, 36, 52):
        data.sample(CODE + distance, pid=PID, tid=PID, time=10)
    shown = run("report", "--stdio", "-i", data.write(), "-s", "srcline").stdout
    assert "a.js:3" in shown and "a.js:7" in shown and "b.js:50" in shown
    assert ":142" not in shown


@pytest.mark.parametrize("files, strays, is_found", [("b", 3, True), ("b", 2, False), ("bc", 3, False)])
def test_v8_code_inlined_from_another_file_is_known_by_its_positions(files, strays, is_found):
    dump = Jitdump(v8=True)
    inlined = [(80 + 8 * i, 40 + i, 7) for i in range(strays)]
    dump.load(3, "JS:^spin /a.js:2:14", CODE + 0x1000, bytes(0x100), [(64, b"/a.js", 3)])
    dump.load(4, "JS:*spin /a.js:2:14", CODE, bytes(0x100),
              [(64, b"/a.js", 3), *((at, b"/a.js", *position) for at, *position in inlined)])
    for name in files:
        dump.load(5, f"JS:^mix /{name}.js:39:1", CODE + 0x100 * ord(name), bytes(0x100),
                  [(at, f"/{name}.js".encode(), *position) for at, *position in inlined])
    data = jit_recording(dump.write())
    data.sample(CODE + 20, pid=PID, tid=PID, time=10)
    shown = run("report", "--stdio", "-i", data.write(), "-s", "srcline").stdout
    assert (".js:40" in shown) == is_found == ("b.js:40" in shown)


def test_the_source_of_a_javascript_module_is_found_by_its_url():
    source = Path("my app.mjs").absolute()
    source.write_text("function spin() {\n  hot();\n}\n")
    dump = Jitdump(v8=True)
    dump.load(5, f"JS:*spin {source.as_uri()}:1:14", CODE, b"\x90" * 8, [(64, source.as_uri().encode(), 2)])
    data = jit_recording(dump.write())
    data.sample(CODE + 4, pid=PID, tid=PID, time=10)
    assert "hot();" in run("annotate", "--stdio", "-i", data.write()).stdout


@pytest.mark.parametrize("inlined, has_source, has_lines", [
    ([], True, True), ([], False, False), ([(80, 2, 5)], True, False), ([(80, 1, 60)], True, False),
    ([(80, 9, 1)], True, False)])
def test_v8_code_without_baseline_code_has_lines_only_if_all_fit_the_source(inlined, has_source, has_lines):
    source = Path("a.js").absolute()
    if has_source:
        source.write_bytes(b"function spin(n) {\r\n  return mix(n); }\r\n")
    dump = Jitdump(v8=True)
    dump.load(3, "JS:~join node:path:2:14", CODE + 0x1000, bytes(0x100))
    lines = [(at, bytes(source), *position) for at, *position in [(64, 2, 10), (70, 2, 17), *inlined]]
    dump.load(5, f"JS:*spin {source}:1:14", CODE, bytes(0x100), lines)
    data = jit_recording(dump.write())
    data.sample(CODE + 4, pid=PID, tid=PID, time=10)
    assert ("a.js:2" in run("report", "--stdio", "-i", data.write(), "-s", "srcline").stdout) == has_lines
