"""Seeds for the readers of names that the plainest ELF files do not reach."""
import functools
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path

from support import builder, simpleperf
from support.elf import Elf
from support.go_table import go_program

SOURCE = """
int puts(const char *);
static inline int twice(int n) { return 2 * n; }
__attribute__((visibility("hidden"))) int dropped(int n) { return n + 7; }
__attribute__((visibility("hidden"), noinline)) int one(int n) { return twice(n) + 1; }
__attribute__((visibility("hidden"), noinline)) int other(int n) { return twice(n) + 1; }
int entry(int n) { return one(n) * other(n + 1) + puts(""); }
__asm__(".symver entry, old@OLD");
"""


@functools.cache
def linked():
    """A library with versions, folded and dropped code; and the same without its section table."""
    if not shutil.which("gcc") or not shutil.which("ld.lld"):
        return []
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.c").write_text(SOURCE)
        Path(folder, "versions").write_text("OLD { global: *; };")
        subprocess.run(["gcc", "-O2", "-g", "-shared", "-fPIC", "-nostdlib", "-fno-ipa-icf", "-fuse-ld=lld",
                        "-ffunction-sections", "-Wl,--icf=all,--gc-sections,--version-script=versions",
                        "a.c"], cwd=folder, check=True)
        image = Path(folder, "a.out").read_bytes()
    return [image, image[:0x28] + bytes(8) + image[0x30:0x3c] + bytes(4) + image[0x40:]]


def binaries():
    named = Elf().function("camlA__$3e_1", 0x400).function("La/B;c([ILd;)V", 0x410)
    named.section(".debug_sup", b"\5\0\0common\0\4abcd")
    go = [go_program(9), go_program(16, "arm"), go_program(18, "s390x"), go_program(26)]
    return [binary.bytes() for binary in (named, *go)] + linked()


def package(machine, version):
    """With one unit, whose id is 1."""
    file = Elf(machine)
    index = struct.pack(file.order + ("I" if version == 2 else "H2x") + "IIIQQ11I", version, 3, 1, 2, 0, 1,
                        0, 1, 1, 3, 6, 0, 0, 0, 4, 4, 16)
    file.section(".debug_cu_index", index).section(".debug_str.dwo", b"a\0bc\0")
    file.section(".debug_str_offsets.dwo", struct.pack(file.order + "4I", 0, 2, 0, 2))
    return file.section(".debug_info.dwo", b"info").section(".debug_abbrev.dwo", b"abbr").bytes()


def packages():
    return [package("x86_64", 2), package("s390x", 5)]


def with_stored_symbols():
    data = builder.Recording()
    data.event("cycles")
    data.mmap(10, 0x400000, 0x2000, "/lib.so")
    data.sample(0x401004)
    for feature in simpleperf.PLAIN, simpleperf.PROTOBUF:
        data.feature(feature, simpleperf.stored_file(feature, "/lib.so", simpleperf.ELF,
                                                     [(0x5000, 0x10, "stored")], 0x5000, 0x1000))
    return [data.to_bytes()]
