"""Names and lines from wherever a linker, a stripper or a packer has left them."""
import os
import re
import shutil
from pathlib import Path

import pytest
from support.elf import Elf
from support.names import (INLINED, compile_inlining, file_offset, names, offset_of, rows, sampled, stacks,
                           tool)
from support.tool import need_programs, run

LINKERS = ["bfd", "gold", "lld", "mold"]


def link(source, *flags, linker="bfd", compiler="gcc"):
    need_programs(f"ld.{linker}")
    Path("prog.c").write_text(source)
    tool(compiler, "-O1", f"-fuse-ld={linker}", "-Wl,--build-id", *flags, "-o", "prog", "prog.c")


def inlined_at(spot, *flags):
    return stacks(sampled("prog", spot), "--inline", *flags)[0]


@pytest.mark.parametrize("linker, style", [("bfd", "gnu"), ("bfd", "sysv"), ("lld", "gnu"), ("mold", "gnu")])
def test_without_a_section_table_the_dynamic_segment_names_functions_and_stubs(linker, style):
    link("int puts(const char *);" + "".join(f"void f{n}(void) {{ puts(\"{n}\"); }}" for n in range(30)),
         "-shared", "-fPIC", f"-Wl,--hash-style={style}", linker=linker)
    places = [offset_of("prog", f"f{n}") for n in range(30)]
    stub = re.search(r"(\w+) <puts[@$]plt>\n", tool("objdump", "--disassemble=f0", "prog"))[1]
    places.append(file_offset("prog", int(stub, 16)))
    tool("llvm-objcopy", "--strip-sections", "prog")
    assert names(sampled("prog", *places)) == [f"f{n}" for n in range(30)] + ["puts@plt"]


@pytest.mark.parametrize("by_link", [True, False])
def test_a_thinned_symbol_table_does_not_hide_the_debug_file(by_link):
    spot = compile_inlining()
    debug = Path("prog.debug" if by_link else f"root/usr/lib/debug{Path.cwd()}/prog.debug")
    debug.parent.mkdir(parents=True, exist_ok=True)
    tool("objcopy", "--only-keep-debug", "prog", debug)
    tool("objcopy", "-x", "-g", *[f"--add-gnu-debuglink={debug}"] * by_link, "prog")
    if not by_link:
        os.makedirs(f"root{Path.cwd()}")
        shutil.copy("prog", f"root{Path.cwd()}/prog")
    assert names(sampled("prog", spot), "--no-inline", *["--symfs", "root"] * (not by_link)) == ["carrier"]


def build_package(compiler, version, packer):
    """The unit of interest comes second, so that its parts do not start their sections."""
    Path("first.c").write_text("static inline int twice(int n) { return 2 * n; }"
                               "int first(int n) { return n > 3 ? twice(n) * n : twice(n + 9); }")
    tool(compiler, "-O2", "-g", "-gsplit-dwarf", version, "-c", "first.c")
    spot = compile_inlining("-gsplit-dwarf", version, "first.o", compiler=compiler)
    parts = sorted(Path().glob("*.dwo"))
    tool(packer, "-o", "prog.dwp", *parts)
    for part in parts:
        part.unlink()
    return spot


@pytest.mark.parametrize("compiler, version, packer", [
    ("gcc", "-gdwarf-4", "dwp"), ("clang", "-gdwarf-4", "llvm-dwp"), ("clang", "-gdwarf-5", "llvm-dwp")])
def test_inlines_from_a_package_also_in_a_bundle(compiler, version, packer):
    assert inlined_at(build_package(compiler, version, packer)) == INLINED
    run("bundle", "-i", "perf.data", "-o", "run.tar.zst")
    os.remove("prog.dwp")
    assert stacks("perf.data", "--inline") == [["carrier"]]
    assert stacks("run.tar.zst", "--inline") == [INLINED]


def test_a_compressed_package_is_read_and_a_stale_one_is_not():
    spot = build_package("gcc", "-gdwarf-4", "dwp")
    tool("llvm-objcopy", "--compress-debug-sections=zlib", "prog.dwp")
    assert inlined_at(spot) == INLINED
    spot = compile_inlining("-gsplit-dwarf", "-gdwarf-4", "-Dinner=changed")
    next(Path().glob("*.dwo")).unlink()
    assert inlined_at(spot) == ["carrier"]


SHARED_HEADER = """
static inline __attribute__((always_inline)) void inner(long a, long b, long c) {
    __asm__ volatile(".globl spot\\n.hidden spot\\nspot: nop" :: "r"(a), "r"(b), "r"(c)); }
static inline __attribute__((always_inline)) void outer(long a, long b) {
    inner(a, b, 3); __asm__ volatile("nop"); }
"""


@pytest.mark.parametrize("shares_entries", [True, False])
def test_a_supplementary_file_is_checked_by_its_checksum(shares_entries):
    def build(name):
        Path("shared.h").write_text(SHARED_HEADER)
        for output, host in ("twin", name), ("prog", "carrier"):
            include = '#include "shared.h"\n' if shares_entries else "\n" * len(output) + SHARED_HEADER
            Path(f"{output}.c").write_text(f"{include}void {host}(long n) {{ outer(n, 2); }}")
            types = [] if shares_entries or output == "prog" else ["-Dlong=short"]
            tool("gcc", "-O1", "-g", "-shared", *types, "-o", output, f"{output}.c")
        tool("dwz", "-5", "-m", "common", "-M", "common", "prog", "twin")

    build("other")
    assert ("sup4" in tool("readelf", "--debug-dump=abbrev", "prog")) == shares_entries
    spot = offset_of("prog", "spot")
    assert inlined_at(spot) == INLINED
    run("bundle", "-i", "perf.data", "-o", "run.tar.zst")
    checksum_at = int(re.search(r"\.debug_sup +\w+ +\w+ (\w+)", tool("readelf", "-SW", "common"))[1], 16) + 6
    contents = bytearray(Path("common").read_bytes())
    contents[checksum_at] ^= 1
    Path("common").write_bytes(contents)
    assert "inner" not in inlined_at(spot)
    assert stacks("run.tar.zst", "--inline") == [INLINED]


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("stripped", [False, True])
def test_a_hidden_version_loses_to_any_other_name(linker, stripped):
    Path("versions").write_text("OLD { global: both; a_long_old_name; local: *; };"
                                "NEW { global: now; both; } OLD;")
    link("""int now(void) { return 1; }
            int compat(void) __attribute__((alias("now")));
            __asm__(".symver compat, a_long_old_name@OLD");
            int __first(void) { return 2; }
            int __second(void) __attribute__((alias("__first")));
            __asm__(".symver __first, both@OLD\\n.symver __second, both@@NEW");""",
         "-g", "-shared", "-Wl,--version-script=versions", linker=linker)
    places = [offset_of("prog", "compat"), offset_of("prog", "__first")]
    if stripped:
        tool("strip", "prog")
    assert [name.partition("@@")[0] for name in names(sampled("prog", *places))] == ["now", "both"]


@pytest.mark.parametrize("step", [1, -1])
def test_a_data_marker_takes_nothing_from_a_function(step):
    binary = Elf().function("inner_marker", 0x1008, 0, type="object")
    function, marker = dict(name="f", binding="local"), dict(name="region_begins", size=0, type="object")
    for symbol in [function, marker][::step]:
        binary.function(address=0x1000, **symbol)
    binary.write("app")
    assert names(sampled("app", 0x1000, 0x100c)) == ["f", "f"]


@pytest.mark.parametrize("flags", [[], ["-Wl,--no-eh-frame-hdr"]])
def test_a_symbol_without_a_size_ends_where_the_unwind_tables_begin_a_function(flags):
    Path("code.s").write_text("""
        .text
        .globl bare
        .type bare, @function
        bare: .cfi_startproc
            nop; nop; nop; nop
            .cfi_endproc
            .cfi_startproc
            nop; nop; nop; nop
            .cfi_endproc
        .section .note.GNU-stack, "", @progbits""")
    link("int main(void) { return 0; }", "code.s", *flags)
    start = offset_of("prog", "bare")
    size = int(re.search(rf"pc=0*{start:x}\.\.(\w+)", tool("readelf", "-wf", "prog"))[1], 16) - start
    assert names(sampled("prog", start + size - 1, start + size)) == ["bare", "[unknown]"]


@pytest.mark.parametrize("linker, compiler, version", [
    ("bfd", "gcc", 5), ("gold", "gcc", 4), ("lld", "clang", 5), ("mold", "gcc", 5)])
def test_a_dropped_function_gives_no_lines(linker, compiler, version):
    link("volatile long s; void unused(void) {\n" + "".join(f"s = {n};\n" for n in range(1200)) + "}\n" +
         "int main(void) {\n" + "s = 1;\n" * 8 + "return 0; }\n",
         f"-gdwarf-{version}", "-ffunction-sections", "-Wl,--gc-sections", linker=linker, compiler=compiler)
    start = offset_of("prog", "main")
    lines = {int(row.split(":")[1]) for row in rows(sampled("prog", *range(start, start + 32)), "srcline")}
    assert len(lines) > 1 and lines <= set(range(1203, 1213))


RUNTIME_NAMES = {
    "camlEngine__hot_leaf_81": "Engine.hot_leaf_81",
    "camlStdlib__List.map_12": "Stdlib.List.map_12",
    "camlStdlib__List$add_12": "Stdlib.List.add_12",
    "camlOps__$3e$3e$3d_7": "Ops.>>=_7",
    "camlOps$$$2b_7": "Ops.+_7",
    "caml_alloc__small": "caml_alloc__small",
    "Lcom/shop/Cart;total(ILjava/lang/String;)J": "com.shop.Cart.total(int, java.lang.String)",
    "LCart$Item;<init>([[D[LCart;Z)V": "Cart$Item.<init>(double[][], Cart[], boolean)",
    "LCart;size()I": "Cart.size()",
    "LCart;cut(I": "LCart;cut(I",
    "LCart;odd(Q)V": "LCart;odd(Q)V",
    "LazyCompile:f;g(x)": "LazyCompile:f;g(x)",
}


def test_ocaml_and_jvm_names():
    binary = Elf()
    for index, name in enumerate(RUNTIME_NAMES):
        binary.function(name, 0x1000 + 0x10 * index)
    binary.write("app")
    data = sampled("app", *range(0x1000, 0x1000 + 0x10 * len(RUNTIME_NAMES), 0x10))
    assert names(data) == list(RUNTIME_NAMES.values())
    assert names("perf.data", "--no-demangle") == list(RUNTIME_NAMES)
