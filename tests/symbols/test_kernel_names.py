"""The kernel, its modules and BPF programs."""
import gzip
import lzma
from pathlib import Path

import pytest
from support import builder
from support.caps import capped
from support.elf import Elf
from support.names import (INLINED, INLINING, address_of, build_id_of, cache_entry, names, rows, stacks, tool,
                           warnings)
from support.tool import run

LINKED = builder.KERNEL_START
MOVED = LINKED + 0x1e000000
MODULE = 0xffffffffc0400000
KERNEL_ID = bytes(range(1, 21))
KALLSYMS = f"""\
{LINKED:x} T _text
{LINKED + 0x1000:x} T first_alias
{LINKED + 0x1000:x} t schedule
{LINKED + 0x1100:x} T do_exit
{MODULE + 0x40:x} t pcm_write\t[snd_pcm]
{MODULE:x} t pcm_open\t[snd_pcm]
"""


def kernel_samples(*addresses, start=MOVED, build_id=KERNEL_ID):
    data = builder.Recording()
    data.event("cycles", builder.CALLCHAIN)
    data.kernel(start)
    data.build_id("[kernel.kallsyms]", build_id, builder.KERNEL)
    for address in addresses:
        data.sample(address)
    return data


@pytest.mark.parametrize("text", [KALLSYMS, "\ufeff" + KALLSYMS.replace("\n", "\r\n\r\n"), KALLSYMS.rstrip()])
def test_kallsyms_of_another_boot_is_moved_and_the_last_alias_wins(text):
    Path("kallsyms").write_bytes(text.encode())
    data = kernel_samples(MOVED + 0x10ff, MOVED + 0x1100, MOVED + 0x800000)
    assert names(data, "--kallsyms", "kallsyms") == ["schedule", "do_exit", "[unknown]"]


@pytest.mark.parametrize("member", ["kallsyms", ""])
def test_only_the_recorded_kernels_symbols_are_used(member):
    data = kernel_samples(MOVED + 0x1000)
    assert names(data, "--buildid-dir", "cache") == ["[unknown]"]
    saved = cache_entry("cache", KERNEL_ID) / member
    saved.parent.mkdir(exist_ok=True)
    saved.write_text(KALLSYMS)
    assert names(data, "--buildid-dir", "cache") == ["schedule"]


def test_hidden_addresses_name_nothing():
    Path("kallsyms").write_text("0000000000000000 T _text\n0000000000000000 T schedule\n")
    assert names(kernel_samples(MOVED + 0x1000), "--kallsyms", "kallsyms") == ["[unknown]"]
    assert "kptr_restrict" in warnings("perf.data", "--kallsyms", "kallsyms")


def test_a_vmlinux_is_moved_and_verified():
    vmlinux = Elf(base=LINKED - 0x400).function("_text", LINKED, 0).function("schedule", LINKED + 0x1000)
    vmlinux.write("image")
    assert names(kernel_samples(MOVED + 0x1004), "-k", "image") == ["[unknown]"]
    assert vmlinux.build_id.hex() in warnings("perf.data", "-k", "image")
    data = kernel_samples(MOVED + 0x1004, build_id=vmlinux.build_id)
    assert names(data, "-k", "image") == ["schedule"]
    vmlinux.write("root/usr/lib/debug/boot/vmlinux-6.1.0-synthetic")
    assert names(data, "--symfs", "root") == ["schedule"]


@pytest.mark.parametrize("start, expected", [(MODULE, "pcm_write"), (MODULE + 0x20, "[unknown]")])
def test_a_modules_kallsyms_hold_only_where_it_was_loaded(start, expected):
    cache_entry("cache", KERNEL_ID).write_text(KALLSYMS)
    data = kernel_samples()
    data.kernel(start, 0x1000, "/lib/modules/6.1/snd-pcm.ko.xz")
    data.sample(MODULE + 0x44)
    assert names(data, "--buildid-dir", "cache") == [expected]
    assert rows(data, "dso") == ["[snd_pcm]"]


@pytest.mark.parametrize("suffix, compress", [("", bytes), (".xz", lzma.compress), (".gz", gzip.compress)])
def test_a_module_file_gives_names_inlines_and_lines(suffix, compress):
    Path("prog.c").write_text(INLINING + '__attribute__((section(".init.text"))) void set_up(void) {}')
    tool("gcc", "-O1", "-g", "-c", "prog.c")
    tool("ld", "-r", "--build-id", "-o", "linked", "prog.o")
    path = Path(f"demo.ko{suffix}").absolute()
    path.write_bytes(compress(Path("linked").read_bytes()))
    data = kernel_samples()
    data.kernel(MODULE, 0x1000, "[demo]")
    data.build_id(str(path), build_id_of("linked"), builder.KERNEL)
    data.sample(MODULE + address_of("linked", "spot"))
    assert stacks(data, "--inline") == [INLINED]
    assert rows(data, "dso,srcline") == ["[demo] prog.c:2"]


def test_bpf_programs_that_take_turns_at_one_address():
    data = kernel_samples()
    for name in ("bpf_prog_1111_first", "bpf_prog_2222_second"):
        data.ksymbol(MODULE, 0x100, name)
        data.sample(MODULE + 8)
        data.ksymbol(MODULE, 0x100, name, unregister=True)
    assert names(data) == ["bpf_prog_1111_first", "bpf_prog_2222_second"]


def test_code_comes_from_the_kcore_that_was_recorded():
    data = kernel_samples(MOVED + 0x1000)
    data.write("perf.data", threads=1)
    Elf(base=MOVED).function("memory", MOVED + 0x1000, code=b"\x0f\x01\xf8" + b"\x90" * 0x100).write(
        "perf.data/kcore_dir/kcore")
    Path("perf.data/kcore_dir/kallsyms").write_text(KALLSYMS)
    assert "swapgs" in run("annotate", "--stdio", "schedule").stdout


def test_a_wrong_line_is_reported_and_the_rest_is_used():
    Path("kallsyms").write_text("                 U undefined\n" + KALLSYMS + "ffffffff8100zz00 T typo\n")
    assert names(kernel_samples(MOVED + 0x1000), "--kallsyms", "kallsyms") == ["schedule"]
    assert "line 8 of kallsyms" in warnings("perf.data", "--kallsyms", "kallsyms")


@pytest.mark.parametrize("contents, cause", [
    (b"\nnonsense\n", "line 2 of kallsyms is not of the form"), (KALLSYMS.encode("utf-16"), "UTF-16"),
    (b"\n", "lists no symbols"), (gzip.compress(KALLSYMS.encode())[:-9], "is damaged")],
    ids=["wrong line", "UTF-16", "empty", "cut"])
def test_a_useless_kallsyms_file_is_explained(contents, cause):
    Path("kallsyms").write_bytes(contents)
    kernel_samples(MOVED + 0x1000).write("perf.data")
    assert cause in warnings("perf.data", "--kallsyms", "kallsyms")


def test_a_kallsyms_file_past_the_size_limit_is_named():
    with open("kallsyms", "wb") as sparse:
        sparse.truncate((1 << 30) + 1)
    kernel_samples(MOVED + 0x1000).write("perf.data")
    assert "larger than the limit" in run("report", "--stdio", "--kallsyms", "kallsyms", **capped(500)).stderr
