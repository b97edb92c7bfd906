"""Callers that a stack lacks, and words in it that are no callers. Synthetic code for every
architecture, and then real programs on this one."""
import platform
import struct
import subprocess
from pathlib import Path

import pytest
from support import cfi, names
from support.builder import CALLCHAIN, Recording
from support.elf import Elf
from support.names import START, offset_of, sampled, tool
from support.screen import Explorer
from support.tool import need_programs, need_recording, run

BASE, SIZE, PAD = 0x400000, 0x40, 16
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="the host is not x86-64")


def words(*values, order="<", unit="I"):
    return struct.pack(order + unit * len(values), *values)


def thumb_branch(distance, links):
    offset = distance - 4
    sign = offset >> 24 & 1
    j1, j2 = (1 ^ offset >> bit & 1 ^ sign for bit in (23, 22))
    return words(0xf000 | sign << 10 | offset >> 12 & 0x3ff,
                 0x9000 | links << 14 | j1 << 13 | j2 << 11 | offset >> 1 & 0x7ff, unit="H")


def riscv_branch(distance, links):
    base, low = 1 if links else 6, (distance + 0x800 & 0xfff) - 0x800
    return words(distance - low & 0xfffff000 | base << 7 | 0x17,
                 (low & 0xfff) << 20 | base << 15 | links << 7 | 0x67)


def x86_branch(distance, links):
    return bytes([0xe9 - links]) + words(distance - 5, unit="i")


# A no-op, and a call or jump over a distance.
ENCODINGS = {
    "x86_64": (b"\x90", x86_branch),
    "i386": (b"\x90", x86_branch),
    "aarch64": (words(0xd503201f), lambda to, links: words(0x14000000 | links << 31 | to >> 2 & 0x3ffffff)),
    "arm": (words(0xe1a00000), lambda to, links: words(0xea000000 | links << 24 | to - 8 >> 2 & 0xffffff)),
    "thumb": (b"\x00\xbf", thumb_branch),
    "riscv64": (words(0x13), riscv_branch),
    "ppc64le": (words(0x60000000), lambda to, links: words(0x48000000 | links | to & 0x3fffffc)),
    "s390x": (b"\x07\x00", lambda to, links: struct.pack(">Hi", 0xc0e5 if links else 0xc0f4, to // 2)),
}
CALL_RAX, JUMP_RAX, SWITCH = b"\xff\xd0", b"\xff\xe0", b"\x48\x01\xd0\xff\xe0"


class Code:
    """Each function is a list of bytes, "call NAME" and "jump NAME". On x86-64 "take NAME" takes an
    address, and the functions named in FRAMELESS keep no frame pointer."""

    def __init__(self, encoding="x86_64", frameless=(), **functions):
        self.machine = "arm" if encoding == "thumb" else encoding
        self.starts = {name: 0x1000 + SIZE * index for index, name in enumerate(functions)}
        self.ends, elf = {}, Elf(self.machine)
        nop, branch = ENCODINGS[encoding]
        for name, steps in functions.items():
            code = nop * (PAD // len(nop))
            for step in steps:
                if isinstance(step, str):
                    verb, target = step.split()
                    distance = self.starts[target] - self.starts[name] - len(code)
                    step = (b"\x48\x8d\x35" + words(distance - 7, unit="i") if verb == "take"
                            else branch(distance, verb == "call"))
                code += step
                self.ends.setdefault(name, self.starts[name] + len(code))
            elf.function(name, self.starts[name] + (encoding == "thumb"), SIZE,
                         code + nop * ((SIZE - len(code)) // len(nop)))
        if encoding == "x86_64":
            rules = [(start, SIZE, cfi.cfa(*(7, 8) if name in frameless else (6, 16)) + cfi.saved(16, -8))
                     for name, start in self.starts.items()]
            elf.section(".eh_frame", cfi.frames(elf, 16, rules))
        self.data = Recording(big_endian=elf.order == ">", arch=self.machine)
        self.data.event("cpu-clock", CALLCHAIN)
        self.data.comm(1, "prog")
        self.data.mmap(1, BASE, 0x2000, str(elf.write("prog")))

    def sample(self, leaf, *callers, count=1):
        """A caller is an address, or a function whose first step made the call."""
        returns = [BASE + self.ends[caller] if isinstance(caller, str) else caller for caller in callers]
        if self.machine == "ppc64le":
            returns.insert(0, returns[0])  # the link register
        self.data.sample(BASE + self.starts[leaf] + 4, callers=returns, count=count)
        return self

    def stacks(self, *flags):
        """Outermost first. Warnings are left in `self.warnings`."""
        done = run("export", "--format", "folded", "-i", self.data.write(), *flags)
        self.warnings = done.stderr
        return [line.split(" ")[0].removeprefix("prog;") for line in done.stdout.splitlines()]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_tail_calls_are_restored_on_every_architecture(encoding):
    code = Code(encoding, work=[], inner=["jump work"], main=["call outer"], outer=["jump inner"])
    assert code.sample("work", "main").stacks() == ["main;outer;inner;work"]
    assert not code.warnings


@pytest.mark.parametrize("outer", [["jump left", "jump right"], ["jump left", "jump work"], [JUMP_RAX],
                                   ["jump left", "take right", JUMP_RAX], ["jump left", "jump back"], []])
def test_a_tail_call_is_not_guessed(outer):
    code = Code(frameless=["outer"], main=["call outer"], outer=outer, left=["jump work"],
                right=["jump work"], back=["jump outer"], work=[])
    assert code.sample("work", "main").stacks() == ["main;work"]
    assert "100% of samples lack" in code.warnings and "tail call" in code.warnings


@pytest.mark.parametrize("steps, frameless", [([SWITCH], ["outer"]), ([JUMP_RAX], []), (["jump work"], []),
                                              ([CALL_RAX, "call left"], []), (["jump idle"], [])])
def test_what_is_no_second_way(steps, frameless):
    code = Code(frameless=frameless, main=["call outer"], outer=steps + ["jump work"], left=["jump work"],
                idle=[], work=[])
    assert code.sample("work", "main").stacks() == ["main;outer;work"]


def frameless_leaf():
    return Code(frameless=["hash", "wrap"], main=["call parse"], other=["call lookup"], blind=[CALL_RAX],
                parse=["call hash"], lookup=["call wrap"], wrap=["jump hash"], hash=[], framed=[])


def test_the_caller_of_a_frameless_leaf_is_restored_and_marked():
    code = frameless_leaf().sample("hash", "main").sample("hash", "other")
    assert sorted(code.stacks()) == ["main;parse;hash", "other;lookup;wrap;hash"] and not code.warnings
    first = run("script", "-F", "ip,sym").stdout.split("\n\n")[0]
    assert first.split()[2:] == [f"{BASE + code.ends['parse']:x}", "parse", "(inferred)",
                                 f"{BASE + code.ends['main']:x}", "main"]
    with Explorer("--view=script", size=(120, 40)) as ui:
        assert "parse (inferred)" in ui.text and "main (inferred)" not in ui.text


@pytest.mark.parametrize("step, is_told", [("call wrap", False), ("jump rehash", False), ("call aside", True),
                                           ("call rehash", True), ("jump idle", True)])
def test_a_direct_call_is_not_taken_for_the_only_way(step, is_told):
    code = Code(frameless=["hash", "wrap"], main=["call parse"], parse=["call hash", step],
                wrap=["jump hash"], rehash=["call hash"], aside=["jump idle"], idle=[], hash=[])
    assert code.sample("hash", "main").stacks() == ["main;parse;hash"]
    assert ("100% of samples lack a caller" not in code.warnings) == is_told
    assert (f"{BASE + code.ends['parse']:x} parse" in run("script", "-F", "ip,sym").stdout) == is_told


def test_a_chain_ends_at_start_up_code_that_keeps_no_frame_pointer():
    code = Code(frameless=["__libc_start_call_main"], __libc_start_call_main=[CALL_RAX], main=[],
                other=["call main"])
    code.sample("main", "__libc_start_call_main", "other", 0x77)
    assert code.stacks() == ["__libc_start_call_main;main"] and not code.warnings


@on_x86
def test_a_function_after_padding_of_zeros_is_no_caller():
    Path("zeros.s").write_text("""
        .type hash, @function; hash: .cfi_startproc; nop; ret; .cfi_endproc; .size hash, 2
        .fill 62
        .type pointed_at, @function; pointed_at: nop; ret; .size pointed_at, 2""")
    tool("gcc", "-shared", "-nostdlib", "zeros.s", "-o", "prog")
    data = sampled("prog")
    data.sample(START + offset_of("prog", "hash"), callers=[START + offset_of("prog", "pointed_at"), 0x77])
    assert names.stacks(data) == [["hash"]]


def test_inference_can_be_turned_off():
    code = frameless_leaf().sample("hash", "main")
    assert code.stacks("--no-infer") == ["main;hash"] and "lack a caller" in code.warnings
    assert "inferred" not in run("script", "--no-infer").stdout


def test_one_chain_under_two_leaves_is_two_stacks():
    code = Code(frameless=["hash"], main=["call parse"], parse=["call hash"], hash=[])
    for _ in range(2):
        code.sample("hash", "main").sample("parse", "main")
    assert sorted(code.stacks()) == ["main;parse", "main;parse;hash"]


@pytest.mark.parametrize("count, warns", [(4, False), (5, True)])
def test_a_caller_behind_an_indirect_call_is_counted(count, warns):
    code = frameless_leaf().sample("hash", "blind", count=count).sample("framed", "blind", count=100 - count)
    assert sorted(code.stacks()) == ["blind;framed", "blind;hash"]
    assert ("5.0% of samples lack a caller" in code.warnings) == warns == bool(code.warnings)
    assert ("lack a caller" in run("script").stderr) == warns
    with Explorer("--view=health") as ui:
        assert f"{count}.0%" in ui.row("lack a caller") and f"{count}.0%" in ui.row("hash")


def test_a_gap_under_the_kernel_is_put_down_to_the_user_function():
    code, kernel, user_mark = frameless_leaf(), 0xffffffff81000100, -512 % 2**64
    code.data.sample(kernel, callchain=[-128 % 2**64, kernel, user_mark, BASE + code.starts["hash"] + 4,
                                        BASE + code.ends["blind"]])
    assert code.stacks()[0].startswith("blind;hash;") and "made no frame: hash" in code.warnings


def test_a_caller_with_several_calls_is_noted():
    code = Code(frameless=["hash"], main=["call parse"], parse=["call hash", "call hash"], hash=[])
    assert code.sample("hash", "main").stacks() == ["main;parse;hash"] and not code.warnings
    code.stacks("-v")
    assert "note: 100% of samples have an inferred caller" in code.warnings


@pytest.mark.parametrize("stray", [BASE + 0x1008, BASE + 0x1000 + SIZE, 0x1234])
def test_a_chain_ends_at_a_word_that_no_call_precedes(stray):
    code = frameless_leaf().sample("hash", stray, 0x77)
    assert code.stacks() == ["hash"] and "frame pointers" in code.warnings


def test_a_fiber_begins_at_its_planted_return_address():
    code = Code(main=["call fiber"], entry=[], fiber=[])
    assert code.sample("fiber", BASE + code.starts["entry"], "main").stacks() == ["entry;fiber"]
    assert not code.warnings


@pytest.mark.parametrize("view", ["tree", "flame"])
def test_cut_stacks_hang_under_one_root(view):
    code = Code(main=["call deep"], deep=["call deep"], stray=[])
    code.sample("deep", "main", count=2).sample("deep", *["deep"] * 126)
    code.data.sample(BASE + code.starts["stray"] + 4, callers=[])
    with Explorer("-i", code.data.write(), f"--view={view}") as ui:
        assert ui.text.count("[cut stacks]") >= 1 and "main" in ui.text
        assert view == "flame" or "50.0" in ui.row("[cut stacks]")
    assert not any("[cut" in stack for stack in code.stacks())


LIBRARY = """
#define KEEP __attribute__((noinline))
KEEP long spin(long n) { for (long i = 0; i < n; i++) __asm__ volatile(""); return n; }
static KEEP long hidden(long n) { return spin(n) + 1; }
long entry(long n) { return hidden(n + 1); }
"""
PROGRAM = """
#include <string.h>
#define KEEP __attribute__((noinline))
long spin(long), entry(long);
char area[1 << 20];
volatile long size = sizeof area;
KEEP long direct(long n) { return spin(n) + 1; }
KEEP long through(long n) { return entry(n) + 1; }
KEEP void fill(int n) { memset(area, n, size); }
KEEP void fill_all(void) { for (int i = 0; i < 1500; i++) fill(i); size += 0; }
int main(void) { direct(size * 60); through(size * 60); fill_all(); spin(size * 60); return 0; }
"""


def recorded_stacks(graph, *command):
    subprocess.run(["perf", "record", "-q", "-N", "-e", "cpu-clock:u", "-F", "1999", "--call-graph", graph,
                    *command], check=True)
    done = run("export", "--format", "folded", "--no-inline")
    return [line.rsplit(" ", 1)[0] for line in done.stdout.splitlines()], done.stderr


@on_x86
@pytest.mark.parametrize("compiler, flags, graph", [
    ("gcc", [], "fp"), ("gcc", ["-fno-plt"], "fp"),
    ("gcc", ["-fcf-protection", "-Wl,-z,ibtplt"], "dwarf,2048"),
    ("clang", ["-momit-leaf-frame-pointer"], "fp")])
def test_real_calls_through_the_dynamic_linker(compiler, flags, graph):
    need_programs(compiler)
    need_recording()
    Path("lib.c").write_text(LIBRARY)
    Path("prog.c").write_text(PROGRAM)
    build = [compiler, "-O2", "-fno-omit-frame-pointer", *flags]
    subprocess.run([*build, "-shared", "-fPIC", "lib.c", "-o", "libspin.so"], check=True)
    subprocess.run([*build, "prog.c", "./libspin.so", "-o", "prog"], check=True)
    stacks, _ = recorded_stacks(graph, "./prog")
    assert {stack.partition(";main;")[2] for stack in stacks if stack.endswith(";spin")} == {
        "direct;spin", "through;entry;hidden;spin", "spin"}
    assert any(";main;fill_all;fill;" in stack for stack in stacks)


SWITCHING = """
#define KEEP __attribute__((noinline, weak))
volatile long sink;
KEEP void work(long n) { for (long i = 0; i < n; i++) __asm__ volatile(""); }
KEEP void choose(int kind, long n) {
    switch (kind) { case 0: sink = 5; break; case 1: sink++; break; case 2: sink *= 3; break;
                    case 3: sink ^= 9; break; case 4: sink -= n; break; case 5: sink = n; }
    work(n);
}
KEEP void idle(long n) { sink = n; }
void (*table[])(long) = {idle, work};
KEEP void either(int kind, long n) { if (kind < 0) work(n); else table[kind](n); }
int main(void) { choose(2, 50000000); either(-1, 50000000); return 0; }
"""
THREADED = SWITCHING.partition("KEEP void choose")[0] + """
KEEP void dispatch(int kind, long n) {
    static void *const labels[] = {&&store, &&go};
    goto *labels[kind];
    store: sink = n; return;
    go: work(n);
}
int main(void) { dispatch(1, 50000000); return 0; }
"""


@on_x86
@pytest.mark.parametrize("packing", ["plain", "compressed", "separate"])
def test_call_sites_rule_out_a_tail_call_wherever_the_dwarf_lies(packing):
    need_programs("gcc", "objcopy")
    need_recording()
    Path("prog.c").write_text(THREADED)
    subprocess.run(["gcc", "-O2", "-g", "-gz=zlib" if packing == "compressed" else "-gz=none",
                    "-fcf-protection=none", "prog.c", "-o", "prog"], check=True)
    if packing == "separate":
        subprocess.run(["objcopy", "--only-keep-debug", "prog", "prog.debug"], check=True)
        subprocess.run(["objcopy", "-g", "--add-gnu-debuglink=prog.debug", "prog"], check=True)
    stacks, _ = recorded_stacks("dwarf,2048", "./prog")
    assert {stack.partition(";main;")[2] for stack in stacks if stack.endswith(";work")} == {"dispatch;work"}


@on_x86
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_switch_is_told_from_a_tail_call_through_a_table(compiler):
    need_programs(compiler)
    need_recording()
    Path("prog.c").write_text(SWITCHING)
    subprocess.run([compiler, "-O2", "-fno-pie", "-no-pie", "-fcf-protection=none", "prog.c", "-o", "prog"],
                   check=True)
    stacks, _ = recorded_stacks("dwarf,2048", "./prog")
    assert {stack.partition(";main;")[2] for stack in stacks if stack.endswith(";work")} == {
        "choose;work", "work"}


GO = """package main

import "runtime"

//go:noinline
func trace(into []uintptr) { runtime.Callers(0, into) }

func main() {
    into := make([]uintptr, 16)
    for i := 0; i < 300000; i++ {
        trace(into)
    }
}
"""


@on_x86
@pytest.mark.parametrize("flags", ["", "-s -w"])
def test_go_on_its_system_stack(flags, monkeypatch):
    need_programs("go")
    need_recording()
    monkeypatch.setenv("GOCACHE", str(Path("cache").absolute()))
    Path("prog.go").write_text(GO)
    subprocess.run(["go", "build", f"-ldflags={flags}", "-o", "prog", "prog.go"], check=True)

    def callers(stacks):
        return {stack.replace(".abi0", "").partition(";runtime.callers.func1;")[0] for stack in stacks
                if ";runtime.callers.func1;" in stack}

    stacks, warnings = recorded_stacks("dwarf,8192", "./prog")
    assert "prog;runtime.systemstack" in callers(stacks) and "system stack" in warnings
    assert not any(";runtime.systemstack" in stack.removeprefix("prog;") for stack in stacks)
    stacks, _ = recorded_stacks("fp", "./prog")
    whole = "prog;runtime.goexit;runtime.main;main.main;main.trace;runtime.callers;runtime.systemstack"
    assert whole in callers(stacks)


CGO = """package main

// long outer(long);
import "C"

//export back
func back(n C.long) C.long { return C.long(spin(int(n)) + 1) }

//go:noinline
func spin(n int) (sum int) {
    for i := 0; i < n; i++ {
        sum = sum*31 + i
    }
    return
}

func main() { C.outer(50000000) }
"""
CGO_C = """
long back(long);
__attribute__((noinline, weak)) void leaf(long n) { for (long i = 0; i < n; i++) __asm__ volatile(""); }
long outer(long n) { leaf(n); return back(n) + 1; }
"""


@on_x86
def test_go_calls_c_which_calls_back(monkeypatch):
    need_programs("go", "gcc")
    need_recording()
    monkeypatch.setenv("GOCACHE", str(Path("cache").absolute()))
    monkeypatch.setenv("CGO_CFLAGS", "-O2 -g -fno-omit-frame-pointer")
    for name, text in {"prog.go": CGO, "outer.c": CGO_C, "go.mod": "module prog\n"}.items():
        Path(name).write_text(text)
    subprocess.run(["go", "build", "-o", "prog"], check=True)

    def callers(stacks, leaf):
        known = {"main.main", "runtime.asmcgocall", "outer", "back", "runtime.cgocallback"}
        return {tuple(name for name in stack.replace(".abi0", "").split(";") if name in known)
                for stack in stacks if stack.endswith(f";{leaf}")}

    stacks, _ = recorded_stacks("fp", "./prog")
    assert callers(stacks, "leaf") == {("main.main", "runtime.asmcgocall", "outer")}
    assert callers(stacks, "main.spin") == {
        ("main.main", "runtime.asmcgocall", "outer", "back", "runtime.cgocallback")}
    stacks, warnings = recorded_stacks("dwarf,8192", "./prog")
    assert callers(stacks, "leaf") == {("runtime.asmcgocall", "outer")}
    assert callers(stacks, "main.spin") == {("runtime.cgocallback",)}
    assert "system stack" in warnings
