"""Where generated code may lie, whose it is after a fork, and how its versions make one row."""
from pathlib import Path

import pytest
from support import builder
from support.elf import Elf
from support.jit import CODE, PID, Jitdump, jit_recording
from support.names import names, rows, warnings

SHARED, CHILD = 1, PID + 64


def write_map(pid, *entries):
    """Each entry has 16 bytes, and None leaves a gap."""
    Path(f"perf-{pid}.map").write_text(
        "".join(f"{CODE + 16 * index:x} 10 {name}\n" for index, name in enumerate(entries) if name))


def mapped_from(path, **mapping):
    data = builder.Recording()
    data.event("cycles", builder.CALLCHAIN, use_clockid=1, clockid=1)
    data.comm(PID, "vm", time=1)
    data.mmap(PID, CODE, 0x2000, path, time=2, **mapping)
    return data


@pytest.mark.parametrize("path, flags", [
    ("/memfd:doublemapper (deleted)", SHARED), ("[anon:v8 code]", 2), ("[anon_shmem:code]", SHARED),
    ("/var/cache/code (deleted)", 2), ("/dev/shm/unlinked-later", SHARED), ("/app/Precompiled.dll", 2)])
def test_generated_code_outside_plain_anonymous_memory(path, flags):
    write_map(PID, "hot")
    data = mapped_from(path, offset=0x10000, flags=flags)
    data.sample(CODE + 4)
    assert rows(data, "dso,sym") == [f"[JIT] tid {PID} [.] hot"] and warnings() == ""


def test_a_jitdump_tells_times_apart_in_a_shared_file():
    dump = Jitdump()
    dump.load(10, "old", CODE, bytes(16))
    dump.load(30, "new", CODE, bytes(16))
    data = mapped_from("/tmp/code (deleted)", flags=SHARED)
    data.mmap(PID, 0x10000, 0x1000, str(dump.write()), time=3)
    for time in (20, 40):
        data.sample(CODE, time=time)
    assert rows(data, "sym") == ["[.] new", "[.] old"]


def test_an_unlinked_binary_keeps_its_own_names():
    Elf().function("own", 0x1000).write("app")
    Path(f"perf-{PID}.map").write_text(f"{CODE:x} 2000 stale\n")
    data = mapped_from(f"{Path('app').absolute()} (deleted)")
    data.sample(CODE + 0x1000)
    assert names(data) == ["own"]


def test_a_memfd_without_a_map_gets_the_advice_for_a_jit():
    data = mapped_from("/memfd:jit (deleted)", flags=SHARED)
    data.sample(CODE)
    assert names(data) == ["[unknown]"] and f"perf-{PID}.map" in warnings()


@pytest.mark.parametrize("remaps", [False, True])
def test_a_child_has_its_own_code_and_its_parents(remaps):
    write_map(PID, "inherited", "parents")
    write_map(CHILD, None, "childs")
    data = jit_recording()
    data.fork(CHILD, PID)
    if remaps:
        data.mmap(CHILD, CODE, 0x1000, "//anon", prot=7)
    for pid in (PID, CHILD, PID):
        data.sample(CODE, pid=pid, callers=[CODE + 20])
        data.sample(CODE + 16, pid=pid)
    assert names(data) == ["inherited", "parents", "inherited", "childs", "inherited", "parents"]
    assert rows(data, "sym", "-n") == ["1 [.] childs", "2 [.] parents", "3 [.] inherited"]


def test_a_new_program_inherits_no_names():
    write_map(PID, "parents")
    data = jit_recording()
    data.fork(CHILD, PID)
    data.comm(CHILD, "other", exec=True)
    data.mmap(CHILD, CODE, 0x1000, "//anon", prot=7)
    data.sample(CODE)
    assert names(data) == ["[unknown]"]


def test_a_child_keeps_the_code_that_its_parent_replaces_after_the_fork():
    dump = Jitdump()
    dump.load(10, "old", CODE, bytes(16))
    dump.load(30, "new", CODE, bytes(16))
    data = jit_recording(dump.write(), use_clockid=1, clockid=1)
    data.fork(CHILD, PID, time=20)
    data.sample(CODE, pid=PID, time=40)
    data.sample(CODE, pid=CHILD, time=50)
    assert names(data) == ["new", "old"]


@pytest.mark.parametrize("clock, expected", [(1, "old"), (0, "new"), (4, "new"), (7, "new")])
def test_a_jitdumps_times_count_only_with_the_monotonic_clock(clock, expected):
    dump = Jitdump()
    dump.load(10, "old", CODE, bytes(16))
    dump.load(30, "new", CODE, bytes(16))
    data = jit_recording(dump.write(), use_clockid=1, clockid=clock)
    data.sample(CODE, time=20)
    assert names(data) == [expected]


@pytest.mark.parametrize("other_start, expected", [(64, "a.c:2"), (0, "a.c:1")])
def test_lines_are_moved_back_where_the_whole_dump_is_shifted_as_llvms_is(other_start, expected):
    dump = Jitdump()
    dump.load(10, "hot", CODE, bytes(256), [(64, b"a.c", 1), (128, b"a.c", 2), (192, b"a.c", 3)])
    dump.load(11, "other", CODE + 256, bytes(256), [(other_start, b"a.c", 9)])
    data = jit_recording(dump.write())
    data.sample(CODE + 70)
    assert rows(data, "srcline") == [expected]


@pytest.mark.parametrize("row, versions", [
    ("JS:spin a.js:2:14", [f"JS:{tier}spin a.js:2:14" for tier in ("~", "^", "+", "*", "*'")]),
    ("JS:spin a.js:2", ["Function:^spin a.js:2", "LazyCompile:*spin a.js:2"]),
    ("JS:fib-3", ["JS:fib-3-liftoff", "JS:fib-3-turbofan"]),
    ("int Work.spin(int)", ["int Work.spin(int)"] * 3),
    ("void [App] Work::Spin()", [f"void [App] Work::Spin()[{tier}]"
                                 for tier in ("QuickJitted", "OptimizedTier1OSR", "OptimizedTier1")])])
def test_recompilations_are_one_row_and_script_keeps_their_tiers(row, versions):
    write_map(PID, *versions)
    data = jit_recording()
    for index in range(len(versions)):
        data.sample(CODE + 16 * index)
    assert rows(data, "sym", "-n") == [f"{len(versions)} [.] {row}"]
    assert names(data) == versions
    for version in versions:
        assert rows(data, "sym", "-n", "-S", version) == [f"{versions.count(version)} [.] {row}"]


@pytest.mark.parametrize("name, count", [("JS:spin", 2), ("JS:*spin", 1)])
def test_a_filter_takes_a_function_or_one_of_its_tiers(name, count):
    write_map(PID, "JS:~spin", "JS:*spin", "JS:*other")
    data = jit_recording()
    for index in range(3):
        data.sample(CODE + 16 * index)
    assert rows(data, "sym", "-n", "-S", name) == [f"{count} [.] JS:spin"]
    assert len(names(data, "-S", name)) == count
