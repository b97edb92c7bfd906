"""What a real program did, instruction by instruction: the ground truth of synthetic recordings.

The path is real. Cycles and mispredictions are made up by a small fixed model of a CPU.
"""
import bisect
import functools
import platform
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
PID = 4000  # threads are renumbered from here, so that a recording can be made again
MISPREDICTION_CYCLES = 14
PREFIXES = bytes([0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf0, 0xf2, 0xf3, *range(0x40, 0x50)])
CALLS = ("call", "indirect call")


class CannotStep(Exception):
    """This machine cannot single-step x86-64 programs."""


@dataclass(frozen=True)
class Instruction:
    ip: int
    kind: str  # "" unless it matters to a trace
    size: int  # of conditional branches and calls only
    cycles: int


@dataclass
class Block:
    """Instructions that ran in a row; only the last one has a kind."""
    instructions: list[Instruction]
    next_ip: int = 0
    cycles: int = 0
    taken: bool = False
    mispredicted: bool = False
    notes: list[tuple] = field(default_factory=list)  # ("map", Map), ("clone", tid), ("ptwrite", value)

    @property
    def last(self):
        return self.instructions[-1]


@dataclass(frozen=True)
class Map:
    start: int
    end: int
    offset: int
    path: str


@dataclass
class Run:
    program: Path
    maps: list[Map]  # those present at the entry point
    threads: dict[int, list[Block]]

    @functools.cached_property
    def functions(self):
        """The program's own functions, as name: range of run-time addresses."""
        listing = subprocess.check_output(["nm", "-nS", "--defined-only", self.program], text=True)
        rows = re.findall(r"^(\w+) (\w+) [tT] (\S+)$", listing, re.M)
        return {name: range(self.bias + int(start, 16), self.bias + int(start, 16) + int(size, 16))
                for start, size, name in rows}

    @functools.cached_property
    def bias(self):
        """What the loader added to the addresses in the program's file."""
        entry = int.from_bytes(self.program.read_bytes()[24:32], "little")
        return self.threads[PID][0].instructions[0].ip - entry

    def function_at(self, ip):
        return next((name for name, addresses in self.functions.items() if ip in addresses), None)

    def instruction_count(self, function):
        """Of the whole function, run or not, according to objdump."""
        listing = subprocess.check_output(
            ["objdump", "--no-show-raw-insn", f"--disassemble={function}", self.program], text=True)
        starts = [self.bias + int(address, 16) for address in re.findall(r"^ +(\w+):\t", listing, re.M)]
        return bisect.bisect_left(starts, self.functions[function].stop)


def operand_size(code):
    """The bytes that a ModRM byte and its SIB and displacement take."""
    mode, base = code[0] >> 6, code[0] & 7
    has_sib = mode != 3 and base == 4
    absolute = mode == 0 and (code[1] & 7 if has_sib else base) == 5
    return 1 + has_sib + (4 if absolute or mode == 2 else mode == 1)


def classify(ip, raw):
    """Reads just enough of x86-64 to tell branches apart, sharing nothing with what is tested."""
    code = raw.lstrip(PREFIXES)
    opcode, extension = code[0], code[1] >> 3 & 7
    kind, size, cycles = "", 0, ip % 3 == 0
    if 0x70 <= opcode <= 0x7f or 0xe0 <= opcode <= 0xe3:
        kind, size = "conditional", 2
    elif opcode == 0x0f and code[1] >> 4 == 8:
        kind, size = "conditional", 6
    elif opcode == 0xe8:
        kind, size = "call", 5
    elif opcode == 0xff and extension == 2:
        kind, size = "indirect call", 1 + operand_size(code[1:])
    elif opcode == 0xff and extension == 4:
        kind = "indirect jump"
    elif opcode == 0xf7 and extension >= 6:  # division
        cycles = 22
    elif code.startswith((b"\x0f\xaf", b"\x69", b"\x6b")):  # multiplication
        cycles = 3
    else:
        named = {b"\xe9": "jump", b"\xeb": "jump", b"\xc2": "return", b"\xc3": "return",
                 b"\x0f\x05": "syscall", b"\xc7\xf8": "xbegin", b"\x0f\x01\xd5": "xend",
                 b"\xc6\xf8": "xabort", b"\x0f\xae\xe7": "ptwrite"}
        kind = next((name for start, name in named.items() if code.startswith(start)), "")
    return Instruction(ip, kind, size and size + len(raw) - len(code), 1 if kind else int(cycles))


def add_timing(blocks):
    """Conditional branches meet a two-bit predictor; indirect ones are expected to repeat."""
    history = {}
    for block, following in zip(blocks, blocks[1:]):
        last = block.last
        block.next_ip = following.instructions[0].ip
        if last.kind == "conditional":
            block.taken = block.next_ip != last.ip + last.size
            confidence = history.get(last.ip, 1)
            block.mispredicted = block.taken != (confidence >= 2)
            history[last.ip] = min(3, confidence + 1) if block.taken else max(0, confidence - 1)
        else:
            block.taken = last.kind in (*CALLS, "jump", "indirect jump", "return")
            if last.kind.startswith("indirect"):
                block.mispredicted = history.get(last.ip) != block.next_ip
                history[last.ip] = block.next_ip
    for block in blocks:
        block.cycles = sum(i.cycles for i in block.instructions) + MISPREDICTION_CYCLES * block.mispredicted


def parse_map(line):
    addresses, _, offset, _, _, *path = line.split(None, 5)
    start, end = (int(address, 16) for address in addresses.split("-"))
    return Map(start, end, int(offset, 16), path[0].strip() if path else "//anon")


def parse_log(lines, program):
    run = Run(program, [], {})
    code, tids, seen_maps, early_notes = {}, {}, set(), {}

    def renumber(tid):
        return tids.setdefault(tid, PID + len(tids))

    for line in lines:
        what, who, rest = line.split(None, 2)
        if what == "code":
            code[int(who, 16)] = classify(int(who, 16), bytes.fromhex(rest))
            continue
        blocks = run.threads.setdefault(renumber(who), [])
        if what == "step":
            instruction = code[int(rest, 16)]
            if not blocks or blocks[-1].last.kind:
                blocks.append(Block([instruction]))
            elif blocks[-1].last is not instruction:  # a REP prefix traps once for each repeat
                blocks[-1].instructions.append(instruction)
            if who in early_notes:
                blocks[-1].notes.append(early_notes.pop(who))
        elif what == "map":
            if (mapping := parse_map(rest)) not in seen_maps:
                seen_maps.add(mapping)
                blocks[-1].notes.append(("map", mapping)) if blocks else run.maps.append(mapping)
        else:
            early_notes[who] = (what, renumber(rest.strip()) if what == "clone" else int(rest, 16))
    for blocks in run.threads.values():
        add_timing(blocks)
    return run


def compile_c(output, *words):
    if platform.machine() != "x86_64":
        raise CannotStep("single-stepping needs x86-64")
    subprocess.run(["cc", "-D_GNU_SOURCE", "-O1", "-g", "-Wl,--build-id", "-o", output, *words], check=True)
    return Path(output).resolve()


def step(program, *arguments, folder):
    """Single-steps PROGRAM. FOLDER gets the stepper and its log."""
    program, stepper, log = Path(program).resolve(), Path(folder, "stepper").resolve(), Path(folder, "steps")
    if not stepper.exists():
        compile_c(stepper, HERE / "stepper.c")
    done = subprocess.run([stepper, log, program, *map(str, arguments)], env={})
    if done.returncode == 77:
        raise CannotStep("ptrace is not allowed")
    done.check_returncode()
    with log.open() as lines:
        return parse_log(lines, program)


def step_example(name, folder):
    """Builds programs/NAME.c in FOLDER, with programs/libNAME.c if there is one, and steps it."""
    folder = Path(folder).resolve()
    linking = ["-pthread"]
    if (library := HERE / f"programs/lib{name}.c").exists():
        linking.append(compile_c(folder / f"lib{name}.so", "-shared", "-fPIC", library))
    return step(compile_c(folder / name, HERE / f"programs/{name}.c", *linking), folder=folder)
