"""One binary is one object, whatever its paths and inputs."""
import os
import re
import resource
import shutil
from pathlib import Path

import pytest
from support import builder
from support.caps import capped
from support.elf import Elf
from support.jit import CODE, PID, jit_recording
from support.names import INLINED, cache_entry, compile_inlining, names, rows, sampled, stacks, tool
from support.tool import is_sanitized, need_feature, run

KERNEL_ID = bytes(range(1, 21))
MODULE = 0xffffffffc0400000


def server(**options):
    return Elf(**options).function("hot", 0x1000, binding="local")


def copies(binary, *paths, ids=None):
    """A sample in each of PATHS. IDS says where the recording has their build id."""
    data = builder.Recording()
    for path in paths:
        sampled(path, 0x1000, data=data, build_id=binary.build_id if ids == "mmap" else None)
        if ids == "header":
            data.build_id(str(Path(path).absolute()), binary.build_id)
    return data


@pytest.mark.parametrize("ids, binary", [("mmap", server()), ("header", server()), (None, server()),
                                         (None, server(build_id=None))])
def test_copies_are_one_row_under_the_first_name_and_script_keeps_their_paths(ids, binary):
    paths = ["a/srv", "b/srv", "c/renamed"]
    for path in paths:
        binary.write(path)
    assert rows(copies(binary, *paths, ids=ids), "dso,sym") == ["srv [.] hot"]
    assert run("script", "-F", "ip,dso", "-G").stdout.split()[1::2] == [
        f"({Path(path).absolute()})" for path in paths]


@pytest.mark.parametrize("name", ["srv", "renamed"])
def test_a_filter_knows_a_binary_by_each_of_its_names(name):
    for path in ("a/srv", "c/renamed"):
        server().write(path)
    assert rows(copies(server(), "a/srv", "c/renamed"), "sym", "--dsos", name) == ["[.] hot"]


@pytest.mark.parametrize("build_id", [..., None])
def test_other_binaries_of_the_same_name_and_size_stay_apart(build_id):
    Elf(build_id=build_id).function("one", 0x1000).write("a/srv")
    Elf(build_id=build_id).function("two", 0x1000).write("b/srv")
    assert names(copies(None, "a/srv", "b/srv")) == ["one", "two"]


def test_injected_jit_files_that_share_a_build_id_stay_apart():
    binaries = [Elf(build_id=KERNEL_ID).function(name, 0x1000) for name in ("one", "two")]
    for index, binary in enumerate(binaries):
        binary.write(f"jitted-7-{index}.so")
    assert names(copies(binaries[0], "jitted-7-0.so", "jitted-7-1.so", ids="header")) == ["one", "two"]


@pytest.mark.parametrize("first", ["gone", "stripped"])
def test_any_copy_gives_its_symbols_to_all(first):
    binary = server()
    binary.write("b/srv")
    if first == "stripped":
        server(stripped=True).write("a/srv")
    assert names(copies(binary, "a/srv", "b/srv", ids="mmap")) == ["hot", "hot"]


def test_a_debug_file_beside_a_later_copy_is_found():
    spot = compile_inlining()
    for folder in "ab":
        os.mkdir(folder)
    tool("objcopy", "--only-keep-debug", "prog", "b/prog.debug")
    tool("objcopy", "--strip-all", "--add-gnu-debuglink=b/prog.debug", "prog", "b/prog")
    shutil.copy("b/prog", "a/prog")
    assert stacks(sampled("b/prog", spot, data=sampled("a/prog", spot)), "--inline") == [INLINED] * 2


def test_a_bundle_names_every_copy_without_a_build_id():
    need_feature("libarchive")
    for path in ("a/srv", "b/other"):
        server(build_id=None).write(path)
    copies(None, "a/srv", "b/other").write("perf.data")
    run("bundle", "-o", "out.tar.zst")
    shutil.rmtree("a")
    shutil.rmtree("b")
    assert names("out.tar.zst") == ["hot", "hot"] and rows("out.tar.zst", "dso,sym") == ["srv [.] hot"]


def boot(kernel, module):
    data = builder.Recording()
    data.event("cycles")
    data.kernel(kernel)
    data.kernel(module, 0x1000, "[demo]", build_id=KERNEL_ID[::-1])
    data.build_id("[kernel.kallsyms]", KERNEL_ID, builder.KERNEL)
    for address in (kernel + 0x1004, module + 0x44):
        data.sample(address)
    return data


def test_a_kernel_and_its_modules_are_the_same_after_each_boot():
    start = builder.KERNEL_START
    cache_entry("cache", KERNEL_ID).write_text(
        f"{start:x} T _text\n{start + 0x1000:x} T schedule\n{start + 0x1100:x} T do_exit\n"
        f"{MODULE:x} t demo_open\t[demo]\n{MODULE + 0x40:x} t demo_write\t[demo]\n")
    boot(start, MODULE).write("later.data")
    earlier = boot(start + 0x200000, MODULE + 0x8000)
    merged = rows(earlier, "sym", "-n", "-i", "later.data", "--buildid-dir", "cache")
    assert merged == ["2 [k] demo_write", "2 [k] schedule"]


def data_limit(megabytes):
    """Options for `run`."""
    if is_sanitized():
        pytest.skip("a sanitizer needs more memory")
    return dict(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20,) * 2))


@pytest.mark.parametrize("kind", ["binary", "kernel", "jit"])
def test_merged_recordings_load_the_same_symbols_once(kind):
    limited = data_limit(150)  # each copy of the symbols would take 8 MB
    count, flags = 100000, []
    if kind == "binary":
        Path("many.s").write_text("".join(f".type f{i},@function; f{i}: nop\n" for i in range(count)))
        tool("gcc", "-shared", "-o", "many", "many.s")
        data = sampled("many", 0x2000)
    elif kind == "kernel":
        Path("kallsyms").write_text(f"{builder.KERNEL_START:x} T _text\n" + "".join(
            f"{builder.KERNEL_START + 16 * i:x} t f{i}\n" for i in range(count)))
        data, flags = boot(builder.KERNEL_START, MODULE), ["--kallsyms", "kallsyms"]
    else:
        Path(f"perf-{PID}.map").write_text("".join(f"{CODE + 4 * i:x} 4 f{i}\n" for i in range(count)))
        data = jit_recording()
        data.sample(CODE)
    data.write("perf.data")
    inputs = [word for index in range(40) for word in ("-i", shutil.copy("perf.data", f"{index}.data"))]
    report = run("report", "--stdio", "-n", "-s", "sym", "--workers", 2, *inputs, *flags, **limited).stdout
    assert re.search(r" 40 +\[.\] f\d+", report)


def test_a_binary_does_not_count_against_the_data_limit():
    limited = data_limit(200)
    spot = compile_inlining()
    os.truncate("prog", 1 << 30)
    sampled("prog", spot).write("perf.data")
    assert stacks("perf.data", "--inline", "--workers", 2, **limited) == [INLINED]
    assert "nop" in run("annotate", "--stdio", "--workers", 2, **limited).stdout


def test_a_binary_that_finds_no_room_is_not_called_invalid():
    if is_sanitized():
        pytest.skip("a sanitizer needs all of the address space")
    spot = compile_inlining()
    os.truncate("prog", 1 << 30)
    sampled("prog", spot).write("perf.data")
    assert "no room to map it" in run("report", "--stdio", "--workers", 1, **capped(500)).stderr


def test_a_binary_is_mapped_once():
    spot = compile_inlining()
    os.truncate("prog", 1 << 30)
    sampled("prog", spot).write("perf.data")
    assert stacks("perf.data", "--inline", "--workers", 1, **capped(1500)) == [INLINED]
