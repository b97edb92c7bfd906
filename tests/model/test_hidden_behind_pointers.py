"""Callers that indirect calls and tail calls hide, in what real compilers make. The stacks are synthetic:
each has the return address that the program would leave."""
import platform
import re
import struct
from pathlib import Path

import pytest
from support.builder import CALLCHAIN, REGS_USER, STACK_USER, Recording
from support.names import START, file_offset, offset_of, sampled, tool
from support.tool import need_programs, need_recording, run

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the host is not x86-64")

PROGRAM = """
#ifdef __clang__
#define KEEP __attribute__((noinline, used))
#else
#define KEEP __attribute__((noipa))
#endif
#define LEAF(name, k) KEEP void name(long n) { while (n--) sink += k; }
#define BULK(k) sink += k; sink *= k; sink ^= k; sink -= k; sink |= k; sink &= k; sink += sink;
#define JUMPS(name, to, k) KEEP void name(long n) { BULK(k) to(n + k); }
#define CALLS(name, to, k) KEEP void name(long n) { to(n + k); sink = k; }
typedef void job(long);
volatile long sink;

LEAF(lone, 1) JUMPS(middle, lone, 2) JUMPS(handler, middle, 3) JUMPS(never_pointed_at, lone, 4)
LEAF(shared, 5) JUMPS(load, shared, 6) JUMPS(save, shared, 7)
LEAF(both, 8) JUMPS(prefix, both, 9)
LEAF(helper, 10) CALLS(method, helper, 11) CALLS(plain, helper, 12)
LEAF(common, 13) CALLS(first, common, 14) CALLS(second, common, 15)
LEAF(idle, 16)
job *volatile pointers[] = {handler, load, save, both, prefix, method, first, second, idle};
KEEP void by_pointer(long n) { job *it = pointers[n]; it(n); sink = 1; }

CALLS(above_pointer, by_pointer, 24)

job *const table[] = {idle, load, first};
KEEP void by_table(long n) { table[n](n); sink = 2; }
KEEP void jumps_by_table(long n) { table[n](n + 1); }
CALLS(above_table, jumps_by_table, 17)

LEAF(unpointed, 18)
KEEP void either(long n) { if (n < 0) unpointed(n); else pointers[n](n); }
CALLS(above_either, either, 19)

LEAF(pointed, 20) JUMPS(large, pointed, 21)
job *volatile other = pointed;
KEEP void two_ways(long n) { pointed(n); large(n); sink = 3; }
KEEP void one_way(long n) { pointed(n); load(n); sink = 4; }
CALLS(above_two, two_ways, 22) CALLS(above_one, one_way, 23)

job *const slot = save, *variable = save;
#define BY_HAND(name, body) __asm__(".text; .globl " #name "; .type " #name ", @function; " #name ":" \\
    ".cfi_startproc; push %rbp; mov %rsp, %rbp; .cfi_def_cfa %rbp, 16; .cfi_offset %rbp, -16;" \\
    body "; pop %rbp; ret; .cfi_endproc; .size " #name ", .-" #name);
BY_HAND(by_address, "lea save(%rip), %rbx; 1: call *%rbx; dec %r12; jne 1b")
BY_HAND(by_slot, "mov slot(%rip), %r14; jmp 2f; 1: call *%r14; 2: dec %r12; jne 1b")
BY_HAND(by_choice, "lea save(%rip), %rbx; 1: call *%rbx; lea load(%rip), %rbx; dec %r12; jne 1b")
BY_HAND(by_constant, "call *slot(%rip)")
BY_HAND(by_variable, "call *variable(%rip)")
int main(void) { return 0; }
"""
BUILDS = {
    "gcc": ["gcc"], "gcc-fixed": ["gcc", "-fno-pie", "-no-pie", "-fuse-ld=gold"],
    "clang-packed": ["clang", "-momit-leaf-frame-pointer", "-fuse-ld=lld", "-Wl,--pack-dyn-relocs=relr"],
    "clang-fixed": ["clang", "-momit-leaf-frame-pointer", "-fno-pie", "-no-pie", "-fuse-ld=mold"],
}


def after_first_call(function):
    listing = tool("objdump", "-d", "--no-show-raw-insn", f"--disassemble={function}", "prog")
    return START + file_offset("prog", int(re.search(r"\tcall[^\n]*\n *(\w+):", listing)[1], 16))


def recording(caller, leaf, graph):
    """One sample at the first instruction of LEAF, where it has no frame."""
    data, ip, sp = Recording(), START + offset_of("prog", leaf), 0x7ffe0000
    if graph == "fp":
        sampled("prog", data=data).sample(ip, callers=[after_first_call(caller)])
    else:
        data.event("cycles", CALLCHAIN | REGS_USER | STACK_USER, sample_regs_user=7 << 6,
                   exclude_callchain_user=1)
        sampled("prog", data=data).sample(ip, callchain=[], regs={6: sp + 8, 7: sp, 8: ip},
                                          stack=struct.pack("<QQQ", after_first_call(caller), 0, 0))
    return data.write()


def ask(caller, leaf, graph="dwarf"):
    """The callers between the two, and what Health says of them."""
    done = run("export", "--format", "folded", "--no-inline", "-v", "-i", recording(caller, leaf, graph))
    stack = done.stdout.split(" ")[0].split(";")
    assert (stack[1], stack[-1]) == (caller, leaf)
    said = re.findall(r"(warning|note): 100% of samples (?:may )?lack", done.stderr)
    assert said or not done.stderr
    return " ".join(stack[2:-1] + [f"({word})" for word in said])


@pytest.mark.parametrize("build", BUILDS)
def test_hidden_callers(build):
    need_programs("objdump", *(flag.replace("-fuse-ld=", "ld.") for flag in BUILDS[build] if "-fuse" in flag))
    Path("prog.c").write_text(PROGRAM)
    tool(*BUILDS[build], "-O2", "-fno-omit-frame-pointer", "-fcf-protection=none", "prog.c", "-o", "prog")
    expected = {
        ("by_pointer", "lone"): "handler middle",
        ("by_pointer", "shared"): "(warning)",
        ("by_pointer", "both"): "(note)",
        ("by_pointer", "idle"): "",
        ("by_pointer", "helper", "fp"): "method",
        ("by_pointer", "common", "fp"): "(warning)",
        ("above_pointer", "lone", "fp"): "by_pointer handler middle",
        ("above_pointer", "shared", "fp"): "by_pointer (warning)",
        ("by_table", "shared"): "load",
        ("by_table", "common", "fp"): "first",
        ("above_table", "shared"): "jumps_by_table load",
        ("above_either", "unpointed"): "either",
        ("above_two", "pointed", "fp"): "two_ways (warning)",
        ("above_one", "pointed", "fp"): "one_way",
        ("by_address", "shared"): "save",
        ("by_slot", "shared"): "save",
        ("by_choice", "shared"): "(warning)",
        ("by_constant", "shared"): "save",
        ("by_variable", "lone"): "handler middle",
        ("by_variable", "shared"): "(warning)",
    }
    assert {question: ask(*question) for question in expected} == expected
    script = run("script", "-F", "ip,sym", "-i", recording("above_pointer", "idle", "fp")).stdout
    assert f"{after_first_call('by_pointer'):x} by_pointer (inferred)" in script


@pytest.mark.parametrize("is_stripped", [False, True])
def test_a_cold_part_that_only_a_switch_enters_is_another_way(is_stripped):
    Path("prog.c").write_text("""
        volatile long sink;
        __attribute__((noipa, cold)) void slow(long n) { while (n--) sink++; }
        void other(long n) { sink++; slow(n); }
        void dispatch(long n) {
            switch (n) {
            case 0: sink += 3; break;
            case 1: sink ^= 5; break;
            case 2: sink *= 7; break;
            case 3: slow(sink); break;
            case 4: sink |= 9; break;
            case 5: sink = 0; break;
            }
        }
        void (*volatile pointers[])(long) = {dispatch, other};
        int main(int count) { pointers[count](count); return 0; }""")
    tool("gcc", "-O2", "prog.c", "-o", "prog")
    path = recording("main", "slow", "dwarf")
    if is_stripped:
        tool("strip", "prog")
    frames = run("script", "-F", "ip,sym", "-i", path).stdout.strip().splitlines()
    assert len(frames) == 2 and "inferred" not in "".join(frames)


def test_a_function_with_very_many_indirect_jumps():
    Path("prog.c").write_text(PROGRAM + """BY_HAND(maze, "lea save(%rip), %rbx; call *%rbx;"
                                                   ".rept 150000; call *%rax; jmp *%rax; .endr")""")
    tool("gcc", "-O2", "prog.c", "-o", "prog")
    assert ask("maze", "shared") == "save"


@pytest.mark.parametrize("library", [[], ["-shared", "-fPIC"]])
def test_main_is_restored_above_its_tail_call(library):
    need_recording()
    Path("run.c").write_text('int run(void) { for (long i = 0; i < 60000000; i++) __asm__(""); return 0; }')
    Path("prog.c").write_text("int run(void); int main(void) { return run(); }")
    tool("gcc", "-O2", *library or ["-c"], "run.c", "-o", "run.o")
    tool("gcc", "-O2", "prog.c", "./run.o", "-o", "prog")
    tool("perf", "record", "-q", "-N", "-o", "perf.data", "-e", "cpu-clock:u", "--call-graph", "dwarf,2048",
         "./prog")
    stacks = re.findall(r";(\w+);run \d", run("export", "--format", "folded").stdout)
    assert set(stacks) == {"main"}


@pytest.mark.parametrize("flags", [[], ["-fno-pie", "-no-pie"]])
def test_a_stripped_main_is_restored_above_a_frameless_function(flags):
    need_recording()
    Path("prog.c").write_text("""
        __attribute__((noipa)) int run(void) { for (long i = 0; i < 60000000; i++) __asm__(""); return 0; }
        int (*volatile pointer)(void) = run;
        int main(void) { return pointer() == 7; }""")
    tool("gcc", "-O2", "-fno-omit-frame-pointer", *flags, "prog.c", "-o", "prog")
    main, leaf = (f"0x{offset_of('prog', name):016x}" for name in ("main", "run"))
    tool("strip", "prog")
    tool("perf", "record", "-q", "-N", "-o", "perf.data", "-e", "cpu-clock:u", "-g", "./prog")
    assert set(re.findall(rf";(\w+);{leaf} \d", run("export", "--format", "folded").stdout)) == {main}
