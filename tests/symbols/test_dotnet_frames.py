"""Stacks through synthetic .NET methods."""
import struct

import pytest
from support.builder import CALLCHAIN, REGS_USER, STACK_USER, Recording
from support.jit import CODE, PID, Jitdump
from support.tool import run

STACK = 0x7ff000
FRAMED = bytes.fromhex("55 4889e5 ffd0 5d c3")  # push %rbp; mov %rsp,%rbp; call *%rax; pop %rbp; ret
FRAMELESS = bytes.fromhex("53 ffd0 5b c3")  # push %rbx; call *%rax; pop %rbx; ret


@pytest.mark.parametrize("is_in_prologue", [False, True])
def test_a_method_without_a_frame_does_not_hide_its_caller(is_in_prologue):
    dump = Jitdump()
    names = ["Main", "Mine", "Small", "Leaf"]
    for i, name in enumerate(names):
        dump.load(4, f"void [App] App::{name}()[PreJIT]", CODE + 64 * i, FRAMELESS if i == 2 else FRAMED)
    data = Recording()
    data.event("cycles", CALLCHAIN | REGS_USER | STACK_USER, sample_regs_user=0x1c0)
    data.comm(PID, "app", time=1)
    data.mmap(PID, CODE, 0x100000, "//anon", offset=CODE, prot=7, time=2)
    data.mmap(PID, 0x10000, 0x1000, str(dump.write()), time=3)
    stack = struct.pack("<8Q", STACK + 32, CODE + 128 + 3, 0, CODE + 64 + 6, STACK + 48, CODE + 6, 0, 0)
    ip, fp, sp = (CODE + 192, STACK + 32, STACK + 8) if is_in_prologue else (CODE + 196, STACK, STACK)
    data.sample(ip, pid=PID, tid=PID, time=10, callchain=[], regs={6: fp, 7: sp, 8: ip},
                stack=stack[sp - STACK:])
    folded = run("export", "-q", "-i", data.write(), "--format", "folded").stdout
    assert folded.startswith(";".join(["app", *(f"void [App] App::{name}()" for name in names)]))
