"""Stack dumps of code whose rules are absent, packed, or in a jitdump. All are synthetic."""
import struct
import zlib

import pytest
from test_unwind import STACK, WHOLE, Scene, inside

LEAF_START = 8  # of the sampled instruction, within the function


def words(*values):
    return struct.pack(f"<{len(values)}I", *values)


def bare_leaf(machine, code, depth=0):
    """The leaf has no rules, goes on with CODE, and has taken DEPTH bytes of the stack."""
    scene = Scene(machine)
    del scene.rules["leaf"]
    scene.code["leaf"] = bytes(LEAF_START) + code
    scene.memory = {offset + depth: value for offset, value in scene.memory.items()}
    scene.memory[scene.middle_top - 32 + depth] += depth
    return scene


@pytest.mark.parametrize("code, depth", [
    ("ffc9 75fc c3", 0),                        # dec; jnz; ret
    ("ffc9 75fc 415c 5b c3", 16),               # two pops
    ("53 4883ec20 4883c420 5b c3", 0),          # still before its prologue
    ("4881c400010000 5d c3", 264),              # add to rsp; pop rbp
    ("7402 0f0b 488d642418 eb01 cc c3", 24),    # the way straight on never returns
])
def test_a_hand_written_x86_leaf(code, depth):
    scene = bare_leaf("x86_64", bytes.fromhex(code), depth)
    assert scene.stack() == WHOLE and not scene.warnings


def test_a_leaf_that_aligned_its_stack_and_leaves_by_the_frame_pointer():
    scene = bare_leaf("x86_64", bytes.fromhex("4883e4e0 c9 c3"), 72)
    scene.regs[6] = STACK + 64
    assert scene.stack() == WHOLE


@pytest.mark.parametrize("machine, code, depth", [
    ("i386", bytes.fromhex("5b 83c408 c3"), 12),
    ("aarch64", words(0xd65f03c0), 0),
    ("aarch64", words(0x910083ff, 0xa8c153f3, 0xd65f03c0), 48),  # add sp; ldp x19, x20, [sp], #16
    ("arm", words(0xe12fff1e), 0),
    ("riscv64", b"\x82\x80", 0),
    ("ppc64le", words(0x4e800020), 0),
    ("s390x", b"\x07\xfe", 0),
])
def test_a_hand_written_leaf_elsewhere(machine, code, depth):
    assert bare_leaf(machine, code, depth).stack() == WHOLE


def test_an_arm64_function_that_saved_its_link_register():
    scene = bare_leaf("aarch64", words(0xa8c27bfd, 0xd65f03c0), 32)  # ldp x29, x30, [sp], #32
    scene.memory[8], scene.regs[30] = inside("middle"), inside("bare")
    assert scene.stack() == WHOLE


def test_a_return_address_must_follow_a_call():
    scene = Scene("x86_64")
    scene.code = dict(middle=b"\x90" * 6 + b"\xff\xd0", outer=b"\x90" * 16)
    assert scene.stack() == WHOLE[:2] and "could not be unwound" in scene.warnings


@pytest.mark.parametrize("bits", [39, 42, 47, 48, 52])
def test_signed_return_addresses_of_any_width(bits):
    scene = Scene("aarch64")
    signature = 0x7f7fffffffffffff >> bits << bits
    scene.regs[30] |= signature
    for offset in scene.middle_top - 8, 264:
        scene.memory[offset] |= signature
    assert scene.stack() == WHOLE


def test_frames_in_the_older_packed_section():
    scene = Scene("x86_64")
    scene.stack(section=".debug_frame")
    packed = b"ZLIB" + struct.pack(">Q", len(scene.frames)) + zlib.compress(scene.frames)
    assert Scene("x86_64").stack(section=".zdebug_frame", contents=packed) == WHOLE
