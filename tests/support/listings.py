"""Synthetic recordings of given machine code, and readers for the listings that they yield."""
import collections
import platform
import re
import subprocess

import pytest

from .builder import CALLCHAIN, Recording
from .elf import Elf
from .tool import need_programs, run

BASE = 0x400000
Row = collections.namedtuple("Row", "costs address text")

SPIN = """/* line 1 */
volatile unsigned long energy = 1;

static inline __attribute__((always_inline)) unsigned long mix(unsigned long x)
{
    return x * 2654435761u + 77;
}

__attribute__((noinline)) void leaf(void)
{
    energy ^= 0x5a;
}

__attribute__((noinline)) void spin(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        energy = mix(energy);
        leaf();
    }
    energy >>= 9;
}

int main(int count, char **words)
{
    spin(count);
    return !words;
}
"""


def mapped(path, fields=0, events=("cycles",), **options):
    """A recording in which process 1 has the file at BASE."""
    data = Recording(**options)
    for name in events:
        data.event(name, fields)
    data.comm(1, "app")
    data.mmap(1, BASE, 0x800000, str(path))
    return data


def listing_of(code, machine="x86_64", *flags, address=0x1000, binary=None):
    """The text of each instruction of CODE, as --stdio prints it."""
    binary = (binary or Elf(machine)).function("f", address, code=code)
    data = mapped(binary.write("prog"), arch=machine, big_endian=machine == "s390x")
    data.sample(BASE + (address & ~1), pid=1)
    data.write("perf.data")
    return [row.text for row in rows(run("annotate", "--stdio", *flags, "f").stdout)]


def rows(text):
    """The instructions of --stdio's layout, with their spacing reduced."""
    found = re.findall(r"(?m)^([ \d.]+) :   ([0-9a-f]+): +(.*)", text)
    return [Row([float(cost) for cost in costs.split()], int(address, 16), " ".join(text.split()))
            for costs, address, text in found]


class Compiled:
    """A C program with debug information, whose instructions can be found by their text."""

    def __init__(self, folder, source=SPIN, *flags, name="spin"):
        need_programs("cc", "objdump")
        if platform.machine() != "x86_64":
            pytest.skip("the instructions are sought by their x86 names")
        folder.mkdir(parents=True, exist_ok=True)
        self.source, self.path = folder / f"{name}.c", folder / name
        self.source.write_text(source)
        subprocess.run(["cc", "-g", "-O1", "-fPIE", "-pie", "-Wl,--build-id", *flags, self.source, "-o",
                        self.path], check=True)
        self.text = subprocess.check_output(["objdump", "-dw", "--no-show-raw-insn", self.path], text=True)

    def at(self, function, pattern, after=False):
        """The run-time address of the first instruction that matches, or of the one AFTER it."""
        body = self.text.split(f"<{function}>:\n")[1].split("\n\n")[0].splitlines()
        index = next(i for i, line in enumerate(body) if re.search(pattern, line.partition("\t")[2]))
        return BASE + int(body[index + after].split(":")[0], 16)

    def record(self, path="perf.data", mixing=6, shifting=1, in_leaf=3, period=1, event="cycles"):
        """Samples on three of SPIN's lines: in the inlined mix, on the last line, and below the call."""
        data = mapped(self.path, CALLCHAIN, [event])
        main = [self.at("main", "call", after=True)]
        spin = [self.at("spin", "call", after=True), *main]
        for address, callers, count in ((self.at("spin", r"add +\$0x4d"), main, mixing),
                                        (self.at("spin", "shr"), main, shifting),
                                        (self.at("leaf", "xor"), spin, in_leaf)):
            data.sample(address, pid=1, callers=callers, count=count, period=period)
        return data.write(path)
