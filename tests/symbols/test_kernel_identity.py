"""Whose list of symbols may name a recorded kernel."""
import re
from pathlib import Path

import pytest
from support import builder
from support.names import cache_entry, names, warnings

START, TEXT, IMAGE = builder.KERNEL_START, 0x1234567, 0x2345678
MOVED = START + 0x1e000000
KERNEL_ID = bytes(range(1, 21))


def kallsyms(text=TEXT, image=IMAGE):
    return (f"{START:x} T _text\n{START + 0x100:x} T schedule\n{START + text:x} T _etext\n" +
            (f"{START + image:x} D _edata\n" if image else ""))


def recording(start, size, distance=0x104, **header):
    data = builder.Recording(**header)
    data.event("cycles", builder.CALLCHAIN)
    data.kernel(start, size)
    data.sample(start + distance)
    return data


@pytest.mark.parametrize("size, listed", [
    (TEXT, kallsyms()), (IMAGE, kallsyms()), (TEXT, kallsyms(image=None)), (2**64 - 1 - MOVED, kallsyms())])
def test_a_list_fits_a_mapping_up_to_its_text_or_data_or_without_an_end(size, listed):
    Path("kallsyms").write_text(listed)
    assert names(recording(MOVED, size), "--kallsyms", "kallsyms") == ["schedule"]


@pytest.mark.parametrize("listed", [
    kallsyms(0x1000, None), kallsyms(TEXT // 2, None),
    kallsyms(TEXT - 0x40), kallsyms(TEXT - 0x40, None), kallsyms(TEXT + 0x40)])
def test_another_kernels_list_is_refused(listed):
    Path("kallsyms").write_text(listed)
    assert names(recording(MOVED, TEXT), "--kallsyms", "kallsyms") == ["[unknown]"]
    assert "kallsyms is of another kernel" in warnings("perf.data", "--kallsyms", "kallsyms")
    assert names("perf.data", "--kallsyms", "kallsyms", "--no-identity-check") == ["schedule"]


def test_without_a_header_only_the_running_kernels_size_gets_its_names():
    listed = Path("/proc/kallsyms").read_text() if Path("/proc/kallsyms").exists() else ""
    found = re.findall(r"(?m)^(\w+) . (_text|_etext|schedule)$", listed)
    here = {name: int(address, 16) for address, name in found}
    if len(here) < 3 or not here["_text"]:
        pytest.skip("/proc/kallsyms hides its addresses")
    start, size, distance = here["_text"], here["_etext"] - here["_text"], here["schedule"] - here["_text"]
    headerless = dict(hostname=None, release=None, arch=None)
    assert names(recording(start, size, distance, **headerless)) == ["schedule"]
    for other_size in (size + 64, 1 << 25, 2**64 - 1 - start):
        assert names(recording(start, other_size, distance, **headerless)) == ["[unknown]"]


@pytest.mark.parametrize("path", ["[kernel.kallsyms]", "/usr/lib/debug/boot/vmlinux-6.1"])
def test_perf_inject_leaves_out_the_reference_symbol(path):
    cache_entry("cache", KERNEL_ID).write_text(kallsyms())
    data = builder.Recording()
    data.event("cycles", builder.CALLCHAIN)
    data.comm(10, "app")
    data.mmap(10, MOVED, TEXT, path, build_id=KERNEL_ID, prot=0, cpumode=builder.KERNEL)
    data.sample(MOVED + 0x104)
    assert names(data, "--buildid-dir", "cache") == ["schedule"]
