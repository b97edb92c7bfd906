"""The lines, inlined methods and interpreted frames of a synthetic JVM with our agent."""
import struct
from pathlib import Path

import pytest
from support.builder import CALLCHAIN, REGS_USER, STACK_USER, Recording
from support.jit import CODE, PID, Jitdump
from support.tool import run

INTERPRETER, BYTECODES, STACK = CODE + 0x1000, 0x7e0000000000, 0x7ff000
BP, SP, IP, R13 = 6, 7, 8, 21


def record(ip, live=0, saved=0):
    """The sampled frame was called from line 9 of an interpreted main."""
    dump = Jitdump()
    dump.load(4, "Interpreter", INTERPRETER, bytes(0x100))
    dump.method(4, 1, "void shop.App.main()", "shop/App.java", [(6, 9), (0, 8)], BYTECODES, 12)
    dump.method(4, 2, "int shop.App.sum()", "shop/App.java", [(0, 3), (5, 4)], BYTECODES + 64, 12)
    dump.method(4, 3, "int java.util.List.size()", "java/util/List.java", [(0, 70)])
    dump.places(5, (16, (2, 0)), (32, (3, 0), (2, 7)), (48, (3, 0), (99, 0)))
    dump.load(5, "int shop.App.sum()", CODE, b"\x90" * 64)
    data = Recording()
    data.event("cycles", CALLCHAIN | REGS_USER | STACK_USER,
               sample_regs_user=sum(1 << number for number in (BP, SP, IP, R13)))
    data.comm(PID, "java", time=1)
    data.mmap(PID, CODE, 0x100000, "//anon", offset=CODE, prot=7, time=2)
    data.mmap(PID, 0x10000, 0x1000, str(dump.write()), time=3)
    stack = struct.pack("<Q56xQQQ56xQQ", saved, STACK + 144, INTERPRETER + 9, BYTECODES + 7, 0, 0)
    data.sample(ip, pid=PID, tid=PID, time=10, callchain=[], stack=stack,
                regs={BP: STACK + 64, SP: STACK, IP: ip, R13: live})
    data.write("perf.data")


def stack():
    return run("export", "-q", "--format", "folded").stdout.rsplit(" ", 1)[0].split(";")[1:]


def line(*flags):
    return run("report", "--stdio", "-q", "-g", "none", "--no-children", "-s", "srcline", *flags).stdout


def test_an_inlined_library_method_is_charged_to_the_line_that_calls_it():
    record(CODE + 20)
    assert stack() == ["void shop.App.main()", "int shop.App.sum()", "int java.util.List.size()"]
    assert "List.java:70" in line() and "App.java:4" in line("--own-code")
    assert "List.java:70" in line("--inline", "--focus", "List.size")


@pytest.mark.parametrize("distance, has_line", [(0, True), (15, True), (40, False), (50, False)])
def test_only_described_code_has_a_line(distance, has_line):
    record(CODE + distance)
    assert (".java:" in line()) == has_line == ("App.java:3" in line())


def test_an_interpreted_method_has_its_name_line_and_source():
    record(INTERPRETER, live=BYTECODES + 70, saved=BYTECODES + 64)
    assert stack() == ["void shop.App.main()", "int shop.App.sum()", "Interpreter"]
    assert "App.java:4" in line("--own-code")
    Path("src/main/java/shop").mkdir(parents=True)
    Path("src/main/java/shop/App.java").write_text("".join(f"text {number}\n" for number in range(1, 11)))
    listing = run("annotate", "--stdio", "--own-code", "App.sum").stdout
    assert any("100" in row and "text 4" in row for row in listing.splitlines())


def test_a_frame_that_is_half_built_gets_no_name():
    record(INTERPRETER, live=BYTECODES + 2, saved=BYTECODES + 64)
    assert stack() == ["void shop.App.main()", "Interpreter"]
