"""DWARF stacks: synthetic dumps for every architecture, and real recordings on this one."""
import platform
import random
import struct
import subprocess
from collections import namedtuple

import pytest
from support import cfi
from support.builder import CALLCHAIN, REGS_USER, STACK_USER, Recording
from support.elf import Elf
from support.tool import ROOT, need_programs, need_recording, need_shared, run

BASE, STACK, JIT = 0x400000, 0x7f000000, 0x500000
ADDRESSES = dict(leaf=0x1000, middle=0x1100, outer=0x1200, root=0x1300, trampoline=0x1400, bare=0x1500)

# Registers by DWARF's number, then by perf's.
Machine = namedtuple("Machine", "sp fp ra perf_pc perf_sp perf_fp perf_link gap")
MACHINES = {
    "x86_64": Machine(7, 6, 16, 8, 7, 6, None, 0),
    "i386": Machine(4, 5, 8, 8, 7, 6, None, 0),
    "aarch64": Machine(31, 29, 30, 32, 31, 29, 30, 0),
    "arm": Machine(13, 11, 14, 15, 13, 11, 14, 0),
    "s390x": Machine(15, 11, 14, 33, 15, 11, 14, 160),
    "ppc64le": Machine(1, 31, 65, 32, 1, 31, 36, 0),
    "riscv64": Machine(2, 8, 1, 0, 2, 8, 1, 0),
}


def inside(name):
    return BASE + ADDRESSES[name] + 8


class Scene:
    """root calls outer, which finds its frame by the frame pointer; outer calls middle, which saves
    that pointer; middle calls leaf, which has no frame. Tests alter the parts before `stack`."""

    def __init__(self, name):
        self.name, self.machine, self.elf = name, MACHINES[name], Elf(name)
        m, word = self.machine, self.elf.word
        self.rules = dict(
            leaf=cfi.cfa(m.sp, m.gap) if m.perf_link else cfi.cfa(m.sp, word) + cfi.saved(m.ra, -word),
            middle=cfi.cfa(m.sp, 64 + m.gap) + cfi.saved(m.ra, -word - m.gap) + cfi.saved(m.fp, -32 - m.gap),
            outer=cfi.cfa(m.fp, 2 * word + m.gap) + cfi.saved(m.ra, -word - m.gap),
            root=cfi.cfa(m.sp, 0) + cfi.undefined(m.ra))
        self.regs = {m.perf_pc: inside("leaf"), m.perf_sp: STACK, m.perf_fp: 0xdead}
        self.memory, self.code, self.dump_size, self.requested = {}, {}, 1024, 1024
        if m.perf_link:
            self.regs[m.perf_link] = inside("middle")
        else:
            self.memory[0] = inside("middle")
        self.middle_top = 64 + (0 if m.perf_link else word)
        self.memory |= {self.middle_top - word: inside("outer"), self.middle_top - 32: STACK + 256,
                        256 + word: inside("root")}

    def stack(self, *flags, section=".eh_frame", host=None, binary="prog", contents=None):
        """The names, innermost first. Warnings are left in `self.warnings`."""
        for name, address in ADDRESSES.items():
            self.elf.function(name, address, 0x100, self.code.get(name, b""))
        functions = [(ADDRESSES[name], 0x100, program) for name, program in self.rules.items()]
        self.frames = cfi.frames(self.elf, self.machine.ra, functions, debug=section == ".debug_frame")
        path = self.elf.section(section, contents or self.frames).write("prog").with_name(binary)
        dump = bytearray(1024)
        for offset, value in self.memory.items():
            struct.pack_into(self.elf.order + "IQ"[self.elf.word // 8], dump, offset, value)
        data = Recording(big_endian=self.elf.order == ">", arch=host or self.name)
        data.event("cpu-clock", CALLCHAIN | REGS_USER | STACK_USER, exclude_callchain_user=1,
                   sample_regs_user=sum(1 << bit for bit in self.regs), sample_stack_user=self.requested)
        data.comm(1, "prog")
        data.mmap(1, BASE, 0x2000, str(path))
        data.mmap(1, JIT, 0x1000, "//anon")
        data.sample(self.regs[self.machine.perf_pc], callchain=[], regs=self.regs,
                    regs_abi=self.elf.word // 4, stack=bytes(dump[:self.dump_size]))
        done = run("export", "--format", "folded", "-i", data.write(), *flags)
        self.warnings = done.stderr
        return done.stdout.rsplit(" ", 1)[0].split(";")[:0:-1]


WHOLE = ["leaf", "middle", "outer", "root"]


@pytest.mark.parametrize("section", [".eh_frame", ".debug_frame"])
@pytest.mark.parametrize("machine", MACHINES)
def test_every_architecture_unwinds_from_any_host(machine, section):
    scene = Scene(machine)
    assert scene.stack(section=section) == WHOLE
    assert not scene.warnings


@pytest.mark.parametrize("machine, host", [("i386", "x86_64"), ("arm", "aarch64")])
def test_a_32_bit_program_on_a_64_bit_kernel(machine, host):
    assert Scene(machine).stack(host=host) == WHOLE


@pytest.mark.parametrize("machine, mark", [("aarch64", 0x002a << 48), ("arm", 1)])
def test_signatures_and_the_thumb_bit_are_no_part_of_an_address(machine, mark):
    scene = Scene(machine)
    scene.memory[scene.middle_top - scene.elf.word] |= mark
    assert scene.stack() == WHOLE


def test_a_return_address_parked_in_a_floating_point_register():
    scene = Scene("s390x")
    scene.rules["leaf"] += cfi.moved(14, 17)  # f2
    scene.regs |= {14: 0, 18: inside("middle")}
    assert scene.stack() == WHOLE


def test_a_call_that_ends_its_function_belongs_to_that_function():
    scene = Scene("x86_64")
    scene.memory[0] = BASE + ADDRESSES["outer"]
    assert scene.stack() == WHOLE


def test_a_popped_frame_pointer_keeps_its_value():
    scene = Scene("x86_64")
    scene.rules["leaf"] += cfi.saved(6, -16)
    scene.rules["middle"] = cfi.cfa(7, 64) + cfi.saved(16, -8)
    scene.regs[6] = STACK + 256
    assert scene.stack() == WHOLE


def test_a_frame_found_by_a_register_that_a_callee_saved():
    scene = Scene("x86_64")
    scene.rules["middle"] += cfi.saved(3, -32)
    scene.rules["outer"] = cfi.cfa(3, 16) + cfi.saved(16, -8)
    scene.regs[1] = 0xbad  # rbx
    assert scene.stack() == WHOLE


def test_a_realigned_frame_on_a_foreign_machine():
    scene = Scene("i386")
    scene.rules["outer"] = cfi.cfa_expression(b"\x75\x7c\x06") + cfi.saved(8, -4)  # *(ebp - 4)
    scene.memory |= {252: STACK + 400, 396: inside("root"), 260: 0}
    assert scene.stack() == WHOLE


@pytest.mark.parametrize("machine, code, pc_at, registers_at", [
    ("aarch64", struct.pack("<II", 0xd2801168, 0xd4000001), 568, 312),
    ("riscv64", struct.pack("<II", 0x08b00893, 0x73), 304, 304),
    ("s390x", b"\x0a\xad", 344, 352),
    ("s390x", b"\x0a\x77", 184, 192)])
def test_a_signal_trampoline_without_rules(machine, code, pc_at, registers_at):
    scene = Scene(machine)
    m = scene.machine
    scene.code["trampoline"] = code
    scene.regs[m.perf_link] = BASE + ADDRESSES["trampoline"]
    # The signal came on the first instruction of outer.
    scene.memory = {pc_at: BASE + ADDRESSES["outer"], registers_at + 8 * m.sp: STACK + 700,
                    registers_at + 8 * m.fp: STACK + 800, 808: inside("root")}
    assert scene.stack() == ["leaf", "trampoline", "outer", "root"]


@pytest.mark.parametrize("machine", ["x86_64", "aarch64"])
def test_generated_code_is_passed_by_its_frame_pointer(machine):
    scene = Scene(machine)
    m = scene.machine
    scene.memory[scene.middle_top - 8] = JIT + 0x10
    scene.memory |= {256: STACK + 400, 264: inside("outer"), 408: inside("root")}
    if m.perf_link:  # there, compilers describe a frame by the stack pointer
        scene.rules["outer"] = cfi.cfa(m.sp, 48) + cfi.saved(m.fp, -48) + cfi.saved(m.ra, -40)
    names = scene.stack()
    assert names[:2] + names[3:] == WHOLE and names[2].startswith("0x")


def test_a_dump_that_is_too_small():
    scene = Scene("x86_64")
    scene.requested = 128
    assert scene.stack() == WHOLE[:3]
    assert "100% of samples have stacks truncated" in scene.warnings and "dwarf,65528" in scene.warnings


def test_a_dump_that_the_kernel_could_not_fill_is_not_blamed_on_its_size():
    scene = Scene("x86_64")
    scene.dump_size = 128
    assert scene.stack() == WHOLE[:3]
    assert "could not be unwound" in scene.warnings and "truncated" not in scene.warnings


def test_an_empty_dump_is_normal():
    scene = Scene("x86_64")
    scene.dump_size = 0
    assert scene.stack("-v") == WHOLE[:1]
    assert "note: 100% of samples have no user callers" in scene.warnings and "warning" not in scene.warnings


def test_a_start_function_whose_rules_claim_a_caller(monkeypatch):
    scene = Scene("x86_64")
    monkeypatch.setitem(ADDRESSES, "_start", 0x1600)
    scene.rules["_start"] = cfi.cfa(7, 8) + cfi.saved(16, -8)
    scene.memory |= {264: inside("_start"), 272: 1}  # argc
    assert scene.stack() == [*WHOLE[:3], "_start"]
    assert not scene.warnings


def test_code_without_rules():
    scene = Scene("x86_64")
    scene.memory[0] = inside("bare")
    assert scene.stack() == ["leaf", "bare"]
    assert "without unwind tables" in scene.warnings


def test_a_program_with_frame_pointers_and_no_rules_at_all():
    scene = Scene("x86_64")
    scene.rules = {}
    scene.regs[6] = STACK + 16
    scene.memory = {16: STACK + 64, 24: inside("middle"), 64: 0, 72: inside("root")}
    assert scene.stack() == ["leaf", "middle", "root"]
    assert not scene.warnings


def test_without_the_binary_the_sampled_address_still_counts():
    scene = Scene("x86_64")
    assert len(scene.stack(binary="absent")) == 1
    assert scene.warnings.count("warning:") == 1 and "missing" in scene.warnings


def test_rules_that_lead_in_a_circle_end():
    scene = Scene("x86_64")
    scene.rules["middle"] = cfi.cfa(7, 0) + cfi.saved(16, -8)
    assert scene.stack() == WHOLE[:2]
    assert "could not be unwound" in scene.warnings


@pytest.mark.parametrize("unwinder", ["cached", "libunwind"])
def test_damaged_rules_lose_only_callers(unwinder):
    if unwinder == "libunwind" and platform.machine() != "x86_64":
        pytest.skip("libunwind knows only its host")
    intact = Scene("x86_64")
    assert intact.stack("--unwinder", unwinder) == WHOLE
    chance = random.Random(1)
    for _ in range(25):
        frames = bytearray(intact.frames)
        for _ in range(3):
            frames[chance.randrange(len(frames))] = chance.randrange(256)
        assert Scene("x86_64").stack("--unwinder", unwinder, contents=bytes(frames))[0] == "leaf"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 host")
@pytest.mark.parametrize("expression, reaches", [(b"\x76\x00\x73\x00\x22", 4), (b"\x2f\xfd\xff", 3)])
def test_libunwind_takes_a_hard_expression_but_never_an_endless_one(expression, reaches):
    scene = Scene("x86_64")
    scene.rules["outer"] = cfi.cfa_expression(expression) + cfi.saved(16, -8)
    scene.regs[1] = 48  # rbx
    scene.memory |= {264: 0, 296: inside("root")}
    assert scene.stack() == WHOLE[:reaches]


@pytest.mark.parametrize("padding, reaches", [
    (b"\x0a" * 8, 4), (b"\x0a" * 9, 3), (bytes(255 << 10), 4), (bytes(256 << 10), 3)],
    ids=["8 states", "9 states", "255 KiB", "256 KiB"])
def test_a_program_past_the_limits_counts_as_no_rules(padding, reaches):
    scene = Scene("x86_64")
    scene.rules["outer"] = cfi.cfa(6, 48) + cfi.saved(16, -8) + padding
    scene.memory |= {264: 0, 296: inside("root")}
    assert scene.stack() == WHOLE[:reaches]
    assert ("without unwind tables" in scene.warnings) == (reaches == 3)


def record_stacks(*compiler_flags):
    need_recording()
    need_programs("gcc")
    if platform.machine() != "x86_64":
        pytest.skip("the program is for x86-64")
    subprocess.run(["gcc", "-O2", "-fno-builtin", *compiler_flags, "-o", "stacks",
                    ROOT / "tests/programs/stacks.c"], check=True)
    subprocess.run("perf record -q -e cpu-clock:u -F 3000 --call-graph dwarf,16384 ./stacks".split(),
                   check=True)


def folded(*flags):
    lines = run("export", "--format", "folded", "--no-inline", *flags).stdout.splitlines()
    return {stack: int(period) for stack, period in (line.rsplit(" ", 1) for line in lines)}


@pytest.mark.parametrize("flags", [
    (), ("-static",), ("-Wl,--no-eh-frame-hdr",), ("-g", "-gz", "-fno-asynchronous-unwind-tables")])
def test_real_stacks_pass_every_kind_of_frame(flags):
    record_stacks(*flags)
    stacks = folded()
    for kind in ("recursion", "realigned_stack", "signal", "vdso", "plt", "generated_code"):
        assert any(f";main;through_{kind};" in stack or stack.endswith(f";main;through_{kind}")
                   for stack in stacks), kind
    assert any(";main;through_signal;" in stack and stack.endswith(";handler;spin") for stack in stacks)
    if "-gz" not in flags:
        assert any(stack.endswith(";main;through_expression;odd_frame;clobber_rbx;spin") for stack in stacks)
        whole = sum(period for stack, period in stacks.items() if stack.startswith("stacks;_start;"))
        assert whole > 0.8 * sum(stacks.values())


def test_the_rule_cache_and_libunwind_agree_on_a_real_recording():
    record_stacks()
    ours, theirs = (run("script", "-F", "ip", "--no-inline", "--unwinder", name).stdout
                    for name in ("cached", "libunwind"))
    assert ours.count("\n\n") > 100
    assert ours == theirs


@pytest.mark.parametrize("folder", ["arm64", "armhf", "ppc64le", "s390x", "s390x-6.12"])
def test_recordings_from_other_machines_reach_main(folder):
    place = need_shared(f"recordings/cross/{folder}")
    stacks = folded("-f", "-i", place / "dwarf.data", "--symfs", place / "root")
    reached = sum(period for stack, period in stacks.items() if ";main" in stack)
    assert reached > (0.75 if folder == "armhf" else 0.9) * sum(stacks.values())
