"""The text of instructions, on each architecture, with and without objdump's help."""
import platform
import random
import shutil
import struct
import subprocess
from pathlib import Path

import pytest
from disassembly.compare import DEFAULT, compare, list_code
from support.elf import Elf
from support.listings import listing_of, rows
from support.screen import Explorer
from support.tool import BUILD, PERFDRILL, need_feature, need_programs, need_shared, run

NO_OBJDUMP = ("--objdump", "/nonexistent")


def need_multiarch():
    need_programs("objdump", "readelf")
    if "s390" not in subprocess.check_output(["objdump", "--help"], text=True):
        pytest.skip("binutils-multiarch is not installed")


def words(*numbers):
    return struct.pack(f"<{len(numbers)}I", *numbers)


def check(machine, expected, *flags, **options):
    code = bytes.fromhex("".join(encoding for encoding, _ in expected))
    assert listing_of(code, machine, *flags, **options) == [text for _, text in expected]


def test_x86_is_spelled_as_by_objdump():
    check("x86_64", [
        ("f30f1efa", "endbr64"),
        ("4863c7", "movslq %edi,%rax"),
        ("0fb607", "movzbl (%rdi),%eax"),
        ("4898", "cltq"),
        ("48c70701000000", "movq $0x1,(%rdi)"),
        ("83c8ff", "or $0xffffffff,%eax"),
        ("4883e4f0", "and $0xfffffffffffffff0,%rsp"),
        ("488d041d08000000", "lea 0x8(,%rbx,1),%rax"),
        ("64488b042528000000", "mov %fs:0x28,%rax"),
        ("662e0f1f840000000000", "cs nopw 0x0(%rax,%rax,1)"),
        ("f00fb117", "lock cmpxchg %edx,(%rdi)"),
        ("f348ab", "rep stos %rax,%es:(%rdi)"),
        ("dee9", "fsubrp %st,%st(1)"),
        ("db2c24", "fldt (%rsp)"),
        ("9bdfe0", "fstsw %ax"),
        ("660f3a44c111", "pclmulhqhqdq %xmm1,%xmm0"),
        ("3effe0", "notrack jmp *%rax"),
    ], *NO_OBJDUMP)


MISREAD_BY_CAPSTONE = [
    ("62a1fe286f0c8e", "vmovdqu64 (%rsi,%r9,4),%ymm17"),
    ("f30fc7f8", "rdpid %rax"),
    ("f3480faee9", "incsspq %rcx"),
    ("c5fb93c0", "kmovd %k0,%eax"),
    ("62f37d221f0f04", "vpcmpneqd (%rdi),%ymm16,%k1{%k2}"),
    ("62f17cd958400a", "vaddps 0x28(%rax){1to16},%zmm0,%zmm0{%k1}{z}"),
    ("62f17c1858c1", "vaddps {rn-sae},%zmm1,%zmm0,%zmm0"),
]


def test_zydis_reads_what_capstone_misreads():
    need_feature("zydis")
    check("x86_64", MISREAD_BY_CAPSTONE, *NO_OBJDUMP)


def test_objdump_reads_what_both_lack():
    need_multiarch()
    check("x86_64", MISREAD_BY_CAPSTONE + [("d7", "xlat %ds:(%rbx)"), ("c3", "ret")])


def test_an_unknown_instruction_is_its_bytes_and_shifts_nothing():
    check("x86_64", [("d5180103", ".byte 0xd5,0x18,0x01,0x03"), ("06", ".byte 0x06"), ("c3", "ret"),
                     ("e8", ".byte 0xe8")], *NO_OBJDUMP)
    assert "1 instruction is shown as bytes: cannot run /nonexistent" in run("annotate", *NO_OBJDUMP).stderr


def test_intel_syntax_and_i386():
    check("x86_64", [("488b448f08", "mov rax,QWORD PTR [rdi+rcx*4+0x8]"), ("4898", "cdqe")], "-M", "intel")
    check("i386", [("40", "inc %eax"), ("65a114000000", "mov %gs:0x14,%eax"), ("6aff", "push $0xffffffff")])


def test_rip_relative_operands_name_their_variable():
    check("x86_64", [("488b05f90f0000", "mov 0xff9(%rip),%rax # 2000 <energy>"),
                     ("c705f30f000001000000", "movl $0x1,0xff3(%rip) # 2004 <energy+0x4>")],
          binary=Elf().variable("energy", 0x2000))


def test_s390_relative_operands_name_their_variable():
    check("s390x", [("c01000000800", "larl %r1,2000 <energy>"), ("c41d000007fd", "lrl %r1,2000 <energy>"),
                    ("c418000007fa", "lgrl %r1,2000 <energy>"), ("c41f000007f7", "strl %r1,2000 <energy>"),
                    ("c41b000007f4", "stgrl %r1,2000 <energy>"), ("0000", ".short 0x0000"),
                    ("07fe", "br %r14")], binary=Elf("s390x").variable("energy", 0x2000))


ADRP_X2, LDR_X1, RET = 0xb0000002, 0xf9402841, 0xd65f03c0


@pytest.mark.parametrize("between, named", [
    ((), True),
    ((0xd503201f,), True),  # nop
    ((0xaa0003e2,), False),  # mov x2, x0
    ((0x94000100,), False),  # a call, which may change x2
    ((0xb4000040, 0xaa0003e2), False),  # x2 changes on one of two paths
    ((0xb4000060, 0xaa0003e2, RET), True),  # ...which returns
])
def test_adrp_names_the_variable_only_where_every_path_agrees(between, named):
    binary = Elf("aarch64").variable("unrelated", 0x2000).variable("energy", 0x2050)
    listing = listing_of(words(ADRP_X2, *between, LDR_X1, RET), "aarch64", binary=binary)
    assert listing[-2] == "ldr x1, [x2, #80]" + " // 2050 <energy>" * named
    assert listing[0] == "adrp x2, 0x2000" + " // page of energy" * named


def test_thumb_without_marks_keeps_literals_and_tables_as_data():
    check("arm", [("dfe800f0", "tbb [pc, r0]"), ("0102", ".short 0x0201"),
                  ("0148", "ldr r0, [pc, #4] @ 100c <f+0xc>"), ("08bf", "it eq"),
                  ("7047", "bxeq lr"), ("70477047", ".word 0x47704770")], address=0x1001)


def test_power_keeps_signs_and_steps_over_prefixed_instructions():
    listing = listing_of(words(0x3821ffe0, 0x06000001, 0x38600000, 0x4e800020), "ppc64le", *NO_OBJDUMP)
    assert listing == ["addi r1,r1,-32", ".byte 0x01,0x00,0x00,0x06,0x00,0x00,0x60,0x38", "blr"]


def test_riscv_follows_auipc():
    need_multiarch()
    binary = Elf("riscv64").variable("energy", 0x2010).function("far", 0x3000)
    listing = listing_of(words(0x00001517, 0x01053503, 0x00002097, 0xff8080e7) + bytes.fromhex("c5bf8280"),
                         "riscv64", binary=binary)
    assert listing[1] == "ld a0,16(a0) # 2010 <energy>"
    assert listing[3].endswith("# 3000 <far>") and listing[4].endswith("j 1000 <f>") and len(listing) == 6


def test_an_unknown_architecture_gets_its_own_message():
    binary = Elf()
    listing_of(b"\xc3", binary=binary)
    binary.machine = 258
    binary.write("prog")
    assert "architecture that perfdrill cannot disassemble" in run("annotate", "f", status=1).stderr


@pytest.mark.parametrize("machine, address", [
    ("x86_64", 0x1000), ("i386", 0x1000), ("aarch64", 0x1000), ("arm", 0x1000), ("arm", 0x1001),
    ("s390x", 0x1000), ("ppc64le", 0x1000), ("riscv64", 0x1000)])
def test_random_bytes_are_listed_whole(machine, address):
    code = random.Random(address).randbytes(40001)
    listing_of(code, machine, *NO_OBJDUMP, address=address)
    listing = rows(run("annotate", "--asm-raw", *NO_OBJDUMP).stdout)
    edges = [row.address - 0x1000 for row in listing] + [len(code)]
    assert edges[0] == 0 and len(listing) > len(code) / 8
    for row, start, end in zip(listing, edges, edges[1:]):
        assert 0 < end - start <= 15 and row.text.startswith(code[start:end].hex(" ") + " ")


def test_the_dynamic_loader_reads_as_in_objdump():
    need_programs("objdump", "readelf")
    if platform.machine() != "x86_64":
        pytest.skip("text is compared on x86 only")
    headers = subprocess.check_output(["readelf", "-l", PERFDRILL], text=True)
    result = compare(BUILD, headers.split("interpreter: ")[1].split("]")[0])
    assert result.instructions > 10000 and not result.unknown
    assert not result.boundaries and not result.targets and not result.operands
    assert len(result.mnemonics) < result.instructions / 1000


@pytest.mark.parametrize("folder", ["arm64", "armhf"])
def test_foreign_binaries_read_as_in_objdump(folder):
    need_multiarch()
    result = compare(BUILD, need_shared(f"recordings/cross/{folder}/root/opt/orbit"))
    assert result.functions > 800 and not result.unknown and not result.boundaries and not result.targets


def test_objdump_is_run_only_so_often_for_one_function():
    need_programs("sh")
    Path("objdump").write_text("#!/bin/sh\necho >>runs\n")
    Path("objdump").chmod(0o755)
    Path("code").write_bytes(b"\xd7" * 100)
    pieces = [(offset, 0x1000 + offset, 1, DEFAULT) for offset in range(100)]
    assert len(list_code(BUILD, "code", "x86_64", [pieces], objdump="./objdump")) == 100
    assert len(Path("runs").read_text()) == 64


def test_objdump_can_be_killed_though_a_worker_starts_it():
    need_programs("bash")
    listing_of(bytes.fromhex("d5180103c3"), "x86_64", *NO_OBJDUMP)
    Path("objdump").write_text(f"#!{shutil.which('bash')}\nexec grep SigBlk /proc/self/status >blocked\n")
    Path("objdump").chmod(0o755)
    with Explorer("annotate", "--objdump", "./objdump", "f") as ui:
        assert ".byte" in ui.text
    assert int(Path("blocked").read_text().split()[1], 16) == 0


@pytest.mark.parametrize("jumps, target", [(65536, 0x2050), (65537, 0)])
def test_registers_are_followed_through_only_so_many_jump_targets(jumps, target):
    code = words(ADRP_X2, LDR_X1, *[0x14000001] * jumps, RET)
    Path("code").write_bytes(code)
    assert list_code(BUILD, "code", "aarch64", [[(0, 0x1000, len(code), DEFAULT)]])[0x1004].target == target
