"""perfdrill annotate as text: costs, layouts, source, timing, and what is said when there is no code."""
import os
import re
import struct
import subprocess

import pytest
from stepper.fixtures import stepped
from stepper.lbr import record_branches
from support.builder import BRANCH_STACK, CALLCHAIN, KERNEL_START, Recording, branch
from support.caps import capped
from support.elf import Elf
from support.listings import BASE, SPIN, Compiled, mapped, rows
from support.tool import need_programs, need_shared, run

# vpmovmskb; jne back to the start; call callee; ret
LOOP = bytes.fromhex("c5fdd7c8" "75fa" "e8f5000000" "c3")
START, CALLEE = BASE + 0x1000, BASE + 0x1100


def loop_recording(**options):
    binary = Elf().function("loop", 0x1000, code=LOOP).function("callee", 0x1100, code=b"\x90\xc3")
    return mapped(binary.write("prog"), **options)


@pytest.fixture
def loop():
    data = loop_recording()
    data.sample(START, pid=1, period=60)
    data.sample(START + 4, pid=1, period=5, count=4)
    data.sample(CALLEE, pid=1, period=24, count=5)
    data.write("perf.data")


def annotate(*words, **options):
    return run("annotate", *words, **options).stdout


def costs(*words):
    return [row.costs for row in rows(annotate(*words))]


def test_stdio2_has_labels_marks_and_a_column_as_wide_as_the_longest_mnemonic(loop):
    assert annotate("--stdio2", "loop").splitlines() == [
        "Samples: 5  of event 'cycles', Event count (approx.): 80, [percent: local period]",
        f"loop() {os.getcwd()}/prog",
        "Percent",
        "  75.00  0:   vpmovmskb %ymm0,%ecx",
        "  25.00     ↑ jne       0",
        "            → call      callee",
        "            ← ret",
    ]


def test_stdio_has_objdumps_lines(loop):
    lines = annotate("--stdio", "--asm-raw", "-s", "loop").splitlines()
    assert lines[0] == (" Percent |\tSource code & Disassembly of prog for cycles "
                        "(5 samples, percent: local period)")
    assert lines[-3] == "   25.00 :   1004:   75 fa          jne       1000 <loop>"


@pytest.mark.parametrize("flags, expected", [
    ("--percent-type=local-hits", [20, 80]), ("--percent-type=global-period", [30, 10]),
    ("--percent-type=global-hits", [10, 40]), ("-n", [1, 4]), ("--show-total-period", [60, 20])])
def test_units(loop, flags, expected):
    assert costs(flags, "loop")[:2] == [[cost] for cost in expected]


def test_without_a_symbol_all_functions_come_hottest_first(loop):
    assert re.findall(r"<(\w+)>:", annotate()) == ["callee", "loop"]
    assert costs() == costs("callee") + costs("loop")
    assert re.findall(r"<(\w+)>:", annotate("--percent-limit", "50")) == ["callee"]


def test_perfconfig_sets_defaults(loop):
    with open(os.path.expanduser("~/.perfconfig"), "w") as config:
        config.write("[annotate]\n disassembler_style = intel\n show_nr_samples = true\n")
    assert rows(annotate("loop"))[0] == ([1], 0x1000, "vpmovmskb ecx,ymm0")


def test_a_group_has_a_column_for_each_member():
    data = loop_recording(events=("cycles", "instructions"))
    data.group(*data.events)
    data.sample(START, pid=1, period=1)
    data.sample(START + 4, pid=1, period=1, event=data.events[1])
    data.write("perf.data")
    assert costs("loop")[:2] == [[100, 0], [0, 100]]
    assert "anon group { cycles, instructions }" in annotate("loop")
    assert costs("--no-group", "loop") == [[100], [0], [0], [0], [0], [100], [0], [0]]


def test_calls_show_inclusive_cost_once_a_sample_even_under_recursion():
    data = loop_recording(fields=CALLCHAIN)
    data.sample(CALLEE, pid=1, period=3, callers=[START + 11] * 4)
    data.write("perf.data")
    assert rows(annotate("loop"))[2].text == "call 1100 <callee> # inclusive 100.00%"


def test_names_cannot_reach_the_terminal():
    binary = Elf().function("loop", 0x1000, code=LOOP).function(b"\x1b[2J\n", 0x1100, code=b"\xc3")
    data = mapped(binary.write("prog"))
    data.sample(START, pid=1)
    data.sample(CALLEE, pid=1)
    data.write("perf.data")
    for layout in ("--stdio", "--stdio2"):
        assert "\x1b" not in annotate(layout) and annotate(layout).count(r"\x1b[2J\x0a") == 2


def test_each_lack_is_explained(loop):
    assert "no selected sample is in or below nosuch" in run("annotate", "nosuch", status=1).stderr
    assert "did you mean 'loop'?" in run("annotate", "loo(int)", status=1).stderr
    assert "--prefix-strip needs --prefix" in run("annotate", "--prefix-strip=1", status=2).stderr
    os.remove("prog")
    errors = run("annotate", status=1).stderr
    assert errors.count("prog cannot be read") == 1 and "--symfs" in errors


def test_kernel_code_comes_from_vmlinux_wherever_it_was_loaded():
    start = KERNEL_START + 0x1000
    kernel = Elf(base=KERNEL_START).function("_text", start - 0x100).function("loop", start, code=LOOP)
    kernel.write("vmlinux")
    with open("kallsyms", "w") as kallsyms:
        for name, offset in (("_text", 0x1fff00), ("loop", 0x200000), ("end", 0x20000c)):
            kallsyms.write(f"{start + offset:x} T {name}\n")
    data = Recording()
    data.event()
    data.kernel(start + 0x1fff00)
    data.sample(start + 0x200004)
    data.write("perf.data")
    assert rows(annotate("-k", "vmlinux", "loop"))[1] == ([100], start + 4, f"jne {start:x} <loop>")
    assert "name its vmlinux with -k" in run("annotate", "--kallsyms", "kallsyms", "loop", status=1).stderr


def test_jit_code_comes_from_its_dump_and_not_from_a_map(tmp_path):
    address, name = 0x7f0000001000, b"jitted\0"
    load = struct.pack("<IIQQQQ", 1, 1, address, address, len(LOOP), 1) + name + LOOP
    header = struct.pack("<IIIIIIQQ", 0x4A695444, 1, 40, 62, 0, 1, 0, 0)
    (tmp_path / "jit-1.dump").write_bytes(header + struct.pack("<IIQ", 0, 16 + len(load), 1) + load)
    data = Recording()
    data.event()
    data.mmap(1, BASE, 0x1000, str(tmp_path / "jit-1.dump"))
    data.mmap(1, address, 0x1000, "//anon")
    data.sample(address + 4, pid=1)
    data.write("perf.data")
    assert rows(annotate("jitted"))[1] == ([100], address + 4, f"jne {address:x} <jitted>")
    os.remove("jit-1.dump")
    (tmp_path / "perf-1.map").write_text(f"{address:x} c jitted\n")
    assert "write a jitdump file" in run("annotate", "jitted", status=1).stderr


def test_a_function_past_the_size_limit_is_refused():
    data = mapped(Elf().function("huge", 0x1000, (4 << 20) + 1).write("prog"))
    data.sample(START, pid=1)
    data.write("perf.data")
    assert "over the limit of 4 MiB" in run("annotate", "huge", status=1).stderr


def test_a_module_names_what_its_relocations_will_point_at(tmp_path):
    need_programs("cc")
    source = "int far(void); static volatile int count; int poll(void) { count = 5; return far() + 1; }"
    module = Compiled(tmp_path, source, "-c", name="driver.ko")
    data = Recording()
    data.event()
    data.kernel()
    data.kernel(0xffffffffc0000000, 0x4000, f"/{module.path.name}")
    data.sample(0xffffffffc0000000)
    data.write("perf.data")
    texts = [row.text for row in rows(annotate("--symfs", tmp_path, "poll"))]
    assert "call far" in texts and "movl $0x5,count(%rip)" in texts


def test_a_stripped_function_is_bounded_by_its_unwind_table(tmp_path):
    need_programs("strip")
    program = Compiled(tmp_path)
    program.record()
    whole = rows(annotate("spin"))
    subprocess.run(["strip", program.path], check=True)
    for name in (f"{whole[0].address:#x}", f"0x{program.at('spin', 'shr') - BASE:016x}"):
        assert [row[:2] for row in rows(annotate(name))] == [row[:2] for row in whole]


def test_calls_through_the_offset_table_are_named(tmp_path):
    program = Compiled(tmp_path, 'int puts(const char *); int main(void) { return !puts("x"); }', "-fno-plt")
    data = mapped(program.path)
    data.sample(program.at("main", "call"), pid=1)
    data.write("perf.data")
    assert "*puts@got(%rip)" in annotate("--stdio2", "main")


def source_costs(*words):
    """By line number: Self and inclusive."""
    found = re.findall(r"(?m)^([ \d.]{16}) +(\d+)  ", annotate("--listing=source", *words, "spin"))
    return {int(number): [float(cost) for cost in costs.split()] for costs, number in found if costs.strip()}


def test_mixed_mode_has_true_line_numbers_and_inline_origins(tmp_path):
    Compiled(tmp_path).record()
    text = annotate("spin")
    assert ": spin.c:6  return x * 2654435761u + 77;   (mix, inlined at spin.c:17)\n" in text
    assert "spin.c" not in annotate("--no-source", "spin") + annotate("--stdio2", "spin")
    assert "   85.71 spin.c:6\n   14.29 spin.c:20\n" in annotate("-l", "spin")


def test_source_mode_has_self_and_inclusive_cost_by_line(tmp_path):
    Compiled(tmp_path).record()
    assert source_costs() == {6: [60, 60], 17: [60], 18: [30], 20: [10, 10]}


def test_a_line_counts_a_sample_once_under_recursion(tmp_path):
    source = "int spin(int n)\n{\n    return n < 2 ? n : spin(n - 1) ^ spin(n - 2);\n}\nint main(void) {}\n"
    program = Compiled(tmp_path, source, "-O0")
    data = mapped(program.path, CALLCHAIN)
    calls = [BASE + int(at, 16) + 5 for at in re.findall(r"(\w+):\tcall .*<spin>", program.text)]
    data.sample(program.at("spin", "push"), pid=1, callers=calls)
    data.sample(program.at("spin", "push"), pid=1, count=3)
    data.write("perf.data")
    assert source_costs() == {2: [100, 100], 3: [25]}


def test_moved_sources_are_found_by_prefix(tmp_path):
    program = Compiled(tmp_path / "was" / "here")
    program.record()
    (tmp_path / "now" / "here").mkdir(parents=True)
    program.source.rename("now/here/spin.c")
    done = run("annotate", "spin")
    assert "--prefix" in done.stderr and ": spin.c:20\n" in done.stdout
    depth = len(tmp_path.parts)
    for flags, found in (([], True), (["--prefix-strip", depth], True), (["--prefix-strip", 1], False)):
        assert ("energy >>= 9;" in annotate("--prefix", "now", *flags, "spin")) == found


def test_a_source_newer_than_its_binary_gets_a_warning(tmp_path):
    program = Compiled(tmp_path)
    program.record()
    assert "newer" not in run("annotate", "spin").stderr
    os.utime(program.source, (0, program.path.stat().st_mtime + 60))
    assert "spin.c is newer than spin" in run("annotate", "spin").stderr


def test_sources_as_people_save_them(tmp_path):
    program = Compiled(tmp_path)
    program.record()
    clean = annotate("--listing=source", "spin")
    program.source.write_bytes(b"\xef\xbb\xbf" + SPIN.replace("    ", "\t").replace("\n", "\r\n").encode())
    assert annotate("--listing=source", "spin") == clean
    program.source.unlink()
    os.mkfifo(program.source)
    assert "(not found)" in annotate("--listing=source", "spin")


def test_long_lines_are_cut_and_a_huge_source_is_left_out(tmp_path):
    program = Compiled(tmp_path)
    program.record()
    program.source.write_text(("x" * 600 + "\n") * 30)
    assert max(map(len, re.findall("x+", annotate("--listing=source", "spin")))) == 500
    os.truncate(program.source, (64 << 20) + 1)
    os.utime(program.source, (1, 1))
    done = run("annotate", "spin", **capped(500))
    assert "larger than the limit" in done.stderr and ": spin.c:20\n" in done.stdout


def timed_blocks(code, blocks):
    """BLOCKS are (first offset, last offset, cycles, runs)."""
    data = mapped(Elf().function("f", 0x1000, code=code).write("prog"), BRANCH_STACK)
    for first, last, cycles, count in blocks:
        data.sample(START, pid=1, count=count, branches=[branch(START + last, BASE, cycles=cycles),
                                                         branch(BASE, START + first, cycles=1)])
    data.write("perf.data")
    return annotate("--stdio2", "f")


def test_ipc_weighs_blocks_by_their_cycles():
    text = timed_blocks(b"\x90" * 20, [(4, 9, 2, 1000), (0, 15, 160, 1)])
    assert "(Average IPC: 2.79, IPC Coverage: 80.0%)" in text
    columns = [line[8:20].split() for line in text.splitlines()[3:]]
    assert [columns[i] for i in (1, 4, 9, 15, 16)] == [["0.10"], ["2.79"], ["2.79", "2"], ["0.10", "160"], []]


def test_impossible_blocks_do_not_count():
    code = bytes.fromhex("90" "31c0" "c3" "90" "90")
    impossible = [(2, 3, 9, 1), (0, 2, 9, 1), (0, 4, 9, 1), (5, 4, 9, 1), (0, 3, 0, 1)]
    assert "IPC" not in timed_blocks(code, impossible)
    assert "(Average IPC: 0.50, IPC Coverage: 40.0%)" in timed_blocks(code, [(4, 5, 4, 1), *impossible])


@pytest.mark.parametrize("example", ["recursive", "loop"])
def test_ipc_equals_the_single_stepped_truth(example):
    steps = stepped(example)
    data, truth = record_branches(steps)
    data.write("perf.data")
    with open(os.path.expanduser("~/.perfconfig"), "w") as config:
        config.write("[annotate]\n use_offset = false\n")
    checked = 0
    text = annotate("--stdio2")
    for name, title, body in re.findall(r"(?ms)^(\w+)\(\) (.*?)\n.*?\n(.*?)(?:\n\n|\Z)", text):
        if str(steps.program) not in title or name not in steps.functions or not truth.blocks_of(name):
            continue
        assert f"IPC: {truth.ipc(name):.2f}, IPC Coverage: {100 * truth.coverage(name):.1f}%" in title
        for ipc, cycles, at in re.findall(r"(?m)^.{8} *(\d+\.\d\d) ([ \d]{6}) +(\w+):", body):
            address = int(at, 16) + steps.bias
            assert ipc == f"{truth.ipc(name, address):.2f}"
            assert not cycles.strip() or cycles.strip() == f"{truth.mean_cycles(address):.0f}"
            checked += 1
    assert checked > 10


def test_branches_show_their_taken_and_mispredicted_share():
    binary = Elf().function("f", 0x1000, code=bytes.fromhex("90" "75fd" "c3"))
    data = mapped(binary.write("prog"), BRANCH_STACK)
    for source, wrong, count in ((1, 0, 2), (1, 1, 1), (3, 0, 1)):
        data.sample(BASE, pid=1, count=count,  # the function itself is never sampled
                    branches=[branch(START + source, START, mispredicted=wrong), branch(BASE, START)])
    data.write("perf.data")
    assert "jne 0   # taken 75.0%, mispredicted 25.0%" in annotate("--stdio2", "f")


@pytest.mark.parametrize("folder", ["arm64", "armhf", "ppc64le", "s390x", "s390x-6.12"])
def test_costs_equal_native_perfs(folder):
    path = need_shared(f"recordings/cross/{folder}")
    source = ("-i", path / "flat.data", "--symfs", path / "root")
    for name in ("descend", "dispatch", "integrate", "route", "scale_bodies"):
        native = (path / f"expected/flat.annotate-counts.{name}.txt").read_text()
        ours = annotate(*source, "--stdio", "-n", "--no-source", name)
        assert {row.address: row.costs for row in rows(native)}.items() <= \
            {row.address: row.costs for row in rows(ours)}.items()
        percentages = re.compile(r"(?m)^ {0,3}(\d+\.\d\d) ")
        native = percentages.findall((path / f"expected/flat.annotate.{name}.txt").read_text())
        assert native and percentages.findall(annotate(*source, "--stdio2", name)) == native
