"""Asks what a binary's places are called, through synthetic samples, so nothing needs recording."""
import os
import re
import socket
import subprocess
from pathlib import Path

from . import builder
from .tool import need_programs, run

START = 0x555500000000


def sampled(path, *offsets, data=None, **mapping):
    """A recording with one sample at each file offset of PATH."""
    data = data or builder.Recording()
    if not data.events:
        data.event("cycles", builder.CALLCHAIN)
    data.comm(10, "app")
    data.mmap(10, START, 1 << 28, str(Path(path).absolute()), **mapping)
    for offset in offsets:
        data.sample(START + offset)
    return data


def recorded_here():
    return builder.Recording(hostname=socket.gethostname(), release=os.uname().release)


def inode_of(path):
    """What a mmap record says of the file."""
    status = os.stat(path)
    return dict(device=(os.major(status.st_dev), os.minor(status.st_dev)), inode=status.st_ino)


def stacks(data, *flags, **options):
    """Each sample's names, innermost first. DATA is a recording or a file's name."""
    path = data.write("perf.data") if isinstance(data, builder.Recording) else data
    text = run("script", "-i", path, "-F", "ip,sym", *flags, **options).stdout
    return [[line.split(None, 1)[1].removesuffix(" (inlined)") for line in block.splitlines() if line.strip()]
            for block in text.split("\n\n") if block.strip()]


def names(data, *flags, **options):
    return [stack[0] for stack in stacks(data, *flags, **options)]


def rows(data, keys, *flags):
    """The report's rows without their percentage, each as one string with single spaces."""
    path = data.write("perf.data") if isinstance(data, builder.Recording) else data
    text = run("report", "-i", path, "--stdio", "--no-children", "-g", "none", "-s", keys, *flags).stdout
    return sorted(" ".join(line.split()[1:]).removesuffix(" - -")
                  for line in text.splitlines() if re.match(r"\s*[\d.]+%", line))


def warnings(path="perf.data", *flags):
    """Without that about frame pointers, which stacks of one frame bring on."""
    lines = run("report", "-i", path, "--stdio", *flags).stderr.splitlines(keepends=True)
    return "".join(line for line in lines if not re.search("frame.pointer", line))


def tool(*command, **options):
    need_programs(command[0])
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, capture_output=True, errors="replace", **options).stdout


def build_id_of(path):
    return re.search(r"Build ID: (\w+)", tool("readelf", "-n", path))[1]


def file_offset(path, address):
    for offset, start, size in re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+)", tool("readelf", "-lW", path)):
        if 0 <= address - int(start, 16) < int(size, 16):
            return address - int(start, 16) + int(offset, 16)
    raise AssertionError(f"{address:#x} is in no segment")


def address_of(path, name):
    return int(re.search(rf"^(\w+) \w {re.escape(name)}$", tool("nm", path), re.M)[1], 16)


def offset_of(path, name):
    return file_offset(path, address_of(path, name))


def cache_entry(cache, build_id):
    build_id = build_id if isinstance(build_id, str) else build_id.hex()
    entry = Path(cache, ".build-id", build_id[:2], build_id[2:])
    entry.parent.mkdir(parents=True, exist_ok=True)
    return entry


INLINING = """\
#define INLINE static inline __attribute__((always_inline))
INLINE void inner(void) { __asm__ volatile(".globl spot\\n.hidden spot\\nspot: nop"); }
INLINE void outer(void) { inner(); __asm__ volatile("nop"); }
static __attribute__((noinline, used)) void carrier(void) { outer(); __asm__ volatile("nop"); }
int main(void) { carrier(); return 0; }
"""
INLINED = ["inner", "outer", "carrier"]


def compile_inlining(*flags, compiler="gcc", output="prog"):
    """Builds a program with two levels of inlining, and returns the file offset of the innermost."""
    Path("prog.c").write_text(INLINING)
    tool(compiler, "-O1", "-g", "-Wl,--build-id", *flags, "-o", output, "prog.c")
    return offset_of(output, "spot")
