"""Finding the binary that ran, and refusing any other."""
import os
import random
import resource
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from support import builder
from support.elf import Elf
from support.names import (START, build_id_of, cache_entry, compile_inlining, inode_of, names, offset_of,
                           recorded_here, sampled, tool, warnings)
from support.tool import need_programs, run

UNKNOWN = ["[unknown]"]
ORIGINAL = Elf().function("original", 0x1000)
IMPOSTOR = Elf().function("impostor", 0x1000)


def with_header_id(binary=ORIGINAL, **options):
    data = sampled("app", 0x1000, **options)
    data.build_id(str(Path("app").absolute()), binary.build_id)
    return data


def age(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)


@pytest.mark.parametrize("make", [with_header_id, lambda: sampled("app", 0x1000, build_id=ORIGINAL.build_id)])
def test_a_rebuilt_binary_is_refused_unless_a_flag_allows_it(make):
    IMPOSTOR.write("app")
    assert names(make()) == UNKNOWN
    assert "mismatch" in warnings() and ORIGINAL.build_id.hex() in warnings()
    assert names("perf.data", "--no-identity-check") == ["impostor"]


@pytest.mark.parametrize("member", ["elf", ""])
def test_the_cache_has_the_original_in_either_layout(member):
    IMPOSTOR.write("app")
    ORIGINAL.write(Path("cache/app", ORIGINAL.build_id.hex(), member))
    cache_entry("cache", ORIGINAL.build_id).symlink_to(f"../../app/{ORIGINAL.build_id.hex()}")
    assert names(with_header_id(), "--buildid-dir", "cache") == ["original"]
    shutil.move("cache", Path.home() / ".debug")
    assert names("perf.data", "--no-identity-check") == ["original"]


def test_a_cache_entry_that_was_overwritten_is_passed_over():
    ORIGINAL.write("app")
    IMPOSTOR.write(cache_entry("cache", ORIGINAL.build_id) / "elf")
    assert names(with_header_id(), "--buildid-dir", "cache") == ["original"]


def test_two_builds_from_one_path_stay_apart():
    IMPOSTOR.write("app")
    ORIGINAL.write(cache_entry("cache", ORIGINAL.build_id) / "elf")
    data = sampled("app", 0x1000, build_id=ORIGINAL.build_id)
    sampled("app", 0x1000, data=data, build_id=IMPOSTOR.build_id)
    assert names(data, "--buildid-dir", "cache") == ["original", "impostor"]
    assert sorted(run("buildid-list").stdout.splitlines()) == sorted(
        f"{binary.build_id.hex()} {Path('app').absolute()}" for binary in (ORIGINAL, IMPOSTOR))


def test_a_short_id_that_an_old_perf_padded():
    Elf(build_id=b"12345678").function("original", 0x1000).write("app")
    assert names(sampled("app", 0x1000, build_id=b"12345678" + bytes(12))) == ["original"]


def test_symfs_replaces_this_machines_files():
    IMPOSTOR.write("app")
    data = sampled("app", 0x1000)
    os.mkdir("root")
    assert names(data, "--symfs", "root") == UNKNOWN
    ORIGINAL.write(f"root/{Path('app').absolute()}")
    assert names(data, "--symfs", "root") == ["original"]


def test_a_binary_beside_the_recording_or_marked_deleted():
    ORIGINAL.write("app")
    assert names(sampled("/elsewhere/app", 0x1000, build_id=ORIGINAL.build_id)) == ["original"]
    assert names(sampled("/elsewhere/app", 0x1000)) == UNKNOWN
    assert names(sampled("app (deleted)", 0x1000)) == ["original"]


def test_the_header_id_of_a_bystander_outside_the_container_is_not_believed():
    ORIGINAL.write("image/app")
    IMPOSTOR.write("app")
    IMPOSTOR.write(cache_entry(Path.home() / ".debug", IMPOSTOR.build_id) / "elf")
    age(with_header_id(IMPOSTOR, data=recorded_here(), **inode_of("image/app")).write("perf.data"), -1)
    assert names("perf.data") == UNKNOWN and "mismatch" in warnings()
    assert run("buildid-list").stdout.split() == [str(Path("app").absolute())]


def test_a_faithful_copy_made_after_the_recording_is_trusted():
    ORIGINAL.write("app")
    age(with_header_id(data=recorded_here(), **inode_of("app")).write("perf.data"), 1)
    ORIGINAL.write("copy").replace("app")
    assert names("perf.data") == ["original"] and warnings() == ""


@pytest.mark.parametrize("in_place", [True, False])
def test_without_a_build_id_a_later_change_is_evidence(in_place):
    age(ORIGINAL.write("app"), 20)
    age(sampled("app", 0x1000, data=recorded_here(), **inode_of("app")).write("perf.data"), 10)
    assert names("perf.data") == ["original"]
    IMPOSTOR.write("app" if in_place else "new").replace("app")
    assert names("perf.data") == UNKNOWN and "mismatch" in warnings()


def test_a_living_process_does_not_vouch_for_a_file_that_was_overwritten():
    age(ORIGINAL.write("app"), 20)
    data = recorded_here()
    data.event("cycles", builder.CALLCHAIN)
    data.mmap(os.getpid(), START, 0x2000, str(Path("app").absolute()), **inode_of("app"))
    data.sample(START + 0x1000, pid=os.getpid())
    age(data.write("perf.data"), 10)
    assert names("perf.data") == ["original"]
    IMPOSTOR.write("app")
    assert names("perf.data") == UNKNOWN and "changed after the recording" in warnings()


@pytest.mark.parametrize("written, name", [(30, "impostor"), (15, "[unknown]"), (5, "impostor")])
def test_the_header_id_of_a_file_that_was_overwritten_while_recording_is_not_believed(written, name):
    """It was mapped 20 seconds ago, and the recording ended 10 seconds ago."""
    age(IMPOSTOR.write("app"), written)
    data = with_header_id(IMPOSTOR, data=recorded_here(), **inode_of("app"))
    data.feature("CLOCK_DATA", data.pack("IIQQ", 1, 1, time.time_ns() - 20 * 10**9, data.now))
    age(data.write("perf.data"), 10)
    assert names("perf.data") == [name]
    assert ("changed during the recording" in warnings()) == (name == "[unknown]")


def test_another_inode_is_no_evidence_on_another_device_or_host():
    age(ORIGINAL.write("app"), 20)
    device = inode_of("app")["device"]
    for data, device in ((recorded_here(), (device[0] + 1, 0)), (builder.Recording(), device)):
        age(sampled("app", 0x1000, data=data, device=device, inode=1).write("perf.data"), -1)
        assert names("perf.data") == ["original"]


def test_a_living_containers_binary_is_found_through_its_root():
    need_programs("unshare", "mount")
    ORIGINAL.write("image/app")
    IMPOSTOR.write("outside/app")
    with subprocess.Popen(["unshare", "-rm", "sh", "-c", "mount --bind image outside && echo && exec cat"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as container:
        if not container.stdout.readline():
            pytest.skip("no user namespaces")
        data = recorded_here()
        data.event("cycles", builder.CALLCHAIN)
        data.mmap(container.pid, START, 0x2000, str(Path("outside/app").absolute()), **inode_of("image/app"))
        data.sample(START + 0x1000, pid=container.pid)
        age(data.write("perf.data"), -1)
        assert names("perf.data") == ["original"]


def test_a_debug_file_alone_names_a_missing_binary():
    Path("prog.c").write_text("static void leaf(void) {} int main(void) { leaf(); }")
    tool("gcc", "-g", "-Wl,--build-id,-z,separate-code", "-o", "prog", "prog.c")
    build_id, leaf = build_id_of("prog"), offset_of("prog", "leaf")
    tool("objcopy", "--only-keep-debug", "prog", f"{cache_entry('root/usr/lib/debug', build_id)}.debug")
    data = builder.Recording()
    data.event("cycles", builder.CALLCHAIN)
    data.mmap(1, START, 0x1000, "/gone", offset=leaf & ~0xfff, build_id=build_id)
    data.sample(START + leaf % 0x1000)
    assert names(data, "--symfs", "root") == ["leaf"]


def test_the_vdso_comes_from_the_cache_and_never_from_another_kernel():
    vdso = Elf(stripped=True).function("__vdso_time", 0x800)
    data = builder.Recording()
    data.event("cycles", builder.CALLCHAIN)
    data.mmap(1, START, 0x2000, "[vdso]")
    data.build_id("[vdso]", vdso.build_id)
    for offset in range(0x800, 0x1000, 0x10):
        data.sample(START + offset)
    assert set(names(data)) == set(UNKNOWN)
    vdso.write(cache_entry("cache", vdso.build_id) / "vdso")
    assert names(data, "--buildid-dir", "cache")[0] == "__vdso_time"


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: os.symlink(path, path),
                                  lambda path: Path(path).write_bytes(b""),
                                  lambda path: Path(path).write_bytes(b"\x1f\x8b not gzip")])
def test_what_is_no_elf_file_is_reported_without_waiting(make):
    make("app")
    assert names(sampled("app", 0x1000), timeout=20) == UNKNOWN
    assert str(Path("app").absolute()) in warnings()


def test_damaged_binaries_never_crash():
    Path("prog.c").write_text("int puts(const char *); static void f(void) { puts(0); } int main() { f(); }")
    tool("gcc", "-O1", "-g", "-o", "prog", "prog.c")
    whole, main, chance = Path("prog").read_bytes(), offset_of("prog", "main"), random.Random(3)
    data = builder.Recording()
    for index in range(300):
        damaged = bytearray(whole[:chance.randrange(len(whole))] if index % 10 == 0 else whole)
        for _ in range(chance.choice([1, 5, 40]) if damaged else 0):
            at = chance.choice([chance.randrange(0x700), -chance.randrange(5000)]) % len(damaged)
            damaged[at] = chance.choice([0, 0xff, 0x7f, chance.randrange(256)])
        Path(f"damaged{index}").write_bytes(damaged)
        sampled(f"damaged{index}", main + 6, data=data)
    found = names(data, "--inline")
    assert len(found) == 300 and "f" in found and "[unknown]" in found
    run("report", "--stdio", "-s", "srcline")


def test_three_thousand_objects_with_few_descriptors():
    data = builder.Recording()
    for index in range(3000):
        sampled(Elf().function(f"f{index}", 0x400).write(f"lib{index}"), 0x400, data=data)
    limited = dict(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))
    assert names(data, "--inline", **limited) == [f"f{index}" for index in range(3000)]
    assert run("report", "--stdio", "-s", "sym", "-g", "none", **limited).stdout.count("[.] f") == 3000


def test_buildid_list_with_hits():
    ORIGINAL.write("app")
    data = sampled("app", 0x1000, 0x1004)
    data.mmap(10, 0x1000, 0x1000, "/lib/idle.so")
    data.build_id("/lib/idle.so", IMPOSTOR.build_id)
    data.build_id("/lib/idle.so", IMPOSTOR.build_id)
    data.write("perf.data")
    assert run("buildid-list").stdout == f"{IMPOSTOR.build_id.hex()} /lib/idle.so\n"
    assert run("buildid-list", "-H").stdout == f"{ORIGINAL.build_id.hex()} {Path('app').absolute()}\n"


@pytest.mark.threads
def test_workers_that_meet_in_the_same_objects_agree_with_one():
    data = builder.Recording()
    spot, build_id = compile_inlining(), build_id_of("prog")
    for index in range(24):
        other_build = Path("prog").read_bytes().replace(bytes.fromhex(build_id), bytes([index + 1] * 20))
        Path(f"prog{index}").write_bytes(other_build)
        sampled(f"prog{index}", *range(spot - 8, spot + 8), data=data)
    data.write("perf.data")
    one, many = (run("report", "--stdio", "--inline", "-s", "dso,sym,srcline", "--workers", workers).stdout
                 for workers in (1, 4))
    assert one == many and one.count("prog.c:2") >= 24
