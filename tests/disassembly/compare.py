#!/usr/bin/env python3
"""compare.py [--build DIR] [--no-objdump] [--intel] [--show N] BINARY...

Holds perfdrill's disassembly of every function against objdump's. Functions come from the symbol
tables and the unwind tables. Needs `make check`'s programs, and binutils-multiarch for foreign
binaries. Text is compared on x86 only; elsewhere capstone's aliases differ from objdump's.
"""
import argparse
import bisect
import collections
import dataclasses
import re
import subprocess
from pathlib import Path

MACHINES = {3: "i386", 21: "ppc64", 22: "s390x", 40: "arm", 62: "x86_64", 183: "aarch64", 243: "riscv64"}
DEFAULT, THUMB, DATA = range(3)
PREFIX = r"(?:lock|rep[nz]*|data16|addr\d\d|[c-gs]s|notrack|bnd|xacquire|xrelease|rex[.\w]*|\{\w+\}) "
X86_TEXT = re.compile(rf"((?:{PREFIX})*\S+) ?(.*)")
Listed = collections.namedtuple("Listed", "kind target text")


@dataclasses.dataclass
class Result:
    functions: int = 0
    instructions: int = 0
    unknown: int = 0
    boundaries: list = dataclasses.field(default_factory=list)
    targets: list = dataclasses.field(default_factory=list)
    mnemonics: list = dataclasses.field(default_factory=list)
    operands: list = dataclasses.field(default_factory=list)


def output(*words, stdin=None):
    return subprocess.run([str(word) for word in words], input=stdin, text=True, check=True,
                          stdout=subprocess.PIPE).stdout


def list_code(build, path, machine, functions, big_endian=False, intel=False, objdump="objdump"):
    """Our instructions by address. A function is a list of (offset, address, size, mode)."""
    wanted = "".join(" ".join(f"{n:x}" for piece in pieces for n in piece) + "\n" for pieces in functions)
    text = output(Path(build) / "tests/disassembly/list", machine, "big" if big_endian else "little",
                  "intel" if intel else "att", objdump, path, stdin=wanted)
    rows = (line.split("\t") for line in text.splitlines())
    return {int(address, 16): Listed(kind, int(target, 16), text) for address, kind, target, text in rows}


def objdump_code(path, *flags):
    text = output("objdump", "-zw", "--no-show-raw-insn", *flags, path)
    return {int(address, 16): " ".join(text.split())
            for address, text in re.findall(r"(?m)^ *([0-9a-f]+):\t(.*)", text)}


def find_functions(path, machine):
    sections = [[int(n, 16) for n in found] for found in
                re.findall(r"PROGBITS +(\w+) (\w+) (\w+) \w+ +AX", output("readelf", "-SW", path))]
    frames = subprocess.run(["readelf", "-wN", "-wf", path], text=True, capture_output=True).stdout
    signal_frames = re.findall(r'(?m)^(\w+) .* CIE\n.*\n +Augmentation: +"\w*S', frames)
    sizes = {}
    for cie, start, end in re.findall(r"FDE cie=(\w+) pc=(\w+)\.\.(\w+)", frames) * (machine != "arm"):
        first = int(start, 16) + (cie in signal_frames and "86" in machine)  # these begin a byte early
        sizes[first] = int(end, 16) - first
    marks = {}
    for value, size, kind, name in re.findall(r"(?m)^ *\d+: (\w+) +(\w+) (\w+) .* (\S+)$",
                                              output("readelf", "-sW", path)):
        address = int(value, 16)
        if kind in ("FUNC", "IFUNC"):
            sizes[address & ~(machine == "arm")] = int(size, 0)
            marks.setdefault(address & ~1, THUMB if machine == "arm" and address & 1 else DEFAULT)
        elif re.match(r"\$[atdx]", name):
            marks[address] = {"t": THUMB, "d": DATA}.get(name[1], DEFAULT)
    places = sorted(marks) if machine in ("arm", "aarch64") else []
    for start, size in sorted(sizes.items()):
        for base, offset, length in sections:
            if size and base <= start and start + size <= base + length:
                inner = places[bisect.bisect_right(places, start):bisect.bisect_left(places, start + size)]
                edges = [start, *inner, start + size]
                yield [(at - base + offset, at, end - at, marks.get(at, DEFAULT) if places else DEFAULT)
                       for at, end in zip(edges, edges[1:])]


def compare_instruction(address, ours, theirs, is_x86, result):
    pair = (address, ours.text, theirs)
    result.instructions += 1
    if ours.kind.startswith("unknown"):
        result.unknown += not re.match(r"\.|.*\(bad\)|.*(?i:undefined)", theirs)
        return
    named = re.search(r"\b([0-9a-f]+) <", theirs)
    if named and ours.kind != "data" and (ours.target or ours.kind != "next" or is_x86):
        if int(named[1], 16) != ours.target:
            result.targets.append(pair)
    if is_x86 and ours.kind != "data":
        plain = re.sub(r"\b([0-9a-f]+) <.*", r"0x\1", theirs.split(" #")[0])
        mine, other = X86_TEXT.match(ours.text), X86_TEXT.match(plain)
        if mine[1] != other[1]:
            result.mnemonics.append(pair)
        if mine[2] != other[2]:
            result.operands.append(pair)


def compare(build, path, intel=False, objdump="objdump"):
    with open(path, "rb") as file:
        header = file.read(20)
    big_endian = header[5] == 2
    machine = MACHINES[int.from_bytes(header[18:], "big" if big_endian else "little")]
    functions = list(find_functions(path, machine))
    ours = list_code(build, path, machine, functions, big_endian, intel, objdump)
    theirs = objdump_code(path, "-d", *["-Mintel"] * intel)
    result = Result(functions=len(functions))
    for pieces in functions:
        span = range(pieces[0][1], pieces[-1][1] + pieces[-1][2])
        if differing := [at for at in span if (at in ours) != (at in theirs)]:
            result.boundaries.append((differing[0], ours.get(differing[0]), theirs.get(differing[0])))
    for address in sorted(ours.keys() & theirs.keys()):
        compare_instruction(address, ours[address], theirs[address], "86" in machine, result)
    return result


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--build", default=Path(__file__).resolve().parents[2] / "build")
    parser.add_argument("--no-objdump", action="store_true", help="do without the fallback")
    parser.add_argument("--intel", action="store_true")
    parser.add_argument("--show", type=int, default=0, help="differences to print, of each kind")
    parser.add_argument("binaries", nargs="+")
    given = parser.parse_args()
    for path in given.binaries:
        result = compare(given.build, path, given.intel, "false" if given.no_objdump else "objdump")
        kinds = ("boundaries", "targets", "mnemonics", "operands")
        print(f"{path}: {result.functions} functions, {result.instructions} instructions, "
              f"{result.unknown} shown as bytes; differing",
              ", ".join(f"{kind} {len(getattr(result, kind))}" for kind in kinds))
        for kind in kinds:
            distinct = {str(theirs).split()[0]: (address, ours, theirs)
                        for address, ours, theirs in getattr(result, kind)}
            for address, ours, theirs in list(distinct.values())[:given.show]:
                print(f"  {kind} {address:x}: {ours}  |  {theirs}")


if __name__ == "__main__":
    main()
