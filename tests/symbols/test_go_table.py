"""Names, lines and inlined calls of Go programs that have only the runtime's own table."""
import os
import re
import shutil
from pathlib import Path

import pytest
from support.elf import Elf
from support.go_table import RELEASES, go_program, table_of
from support.names import names, offset_of, rows, sampled, stacks, tool, warnings
from support.tool import need_programs, run


@pytest.mark.parametrize("machine", ["x86_64", "arm", "s390x"])
@pytest.mark.parametrize("release", RELEASES)
def test_every_version_of_a_synthetic_table(release, machine):
    go_program(release, machine).write("app")
    assert stacks(sampled("app", 0x1000, 0x1010, 0x1020, 0x1030, 0x1040), "--inline") == [
        ["main.work"], ["main.outer", "main.work"], ["main.inner", "main.outer", "main.work"],
        ["[unknown]"], ["main.main"]]
    assert rows(sampled("app", 0x1000, 0x1020, 0x1040), "srcline") == ["app.go:10", "app.go:40", "lib.go:30"]


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_a_table_that_an_external_linker_merged_and_left_to_be_relocated(linker):
    need_programs(f"ld.{linker}")
    table, calls = table_of(26, Elf())
    Path("table").write_bytes(table)
    Path("calls").write_bytes(calls)
    Path("go.s").write_text("""
        .text
        text: .fill 0x50
        .section .data.rel.ro, "aw"
        .balign 8
        .quad 0xfffffff1, text
        table: .incbin "table"
        calls: .incbin "calls"
        .section .go.buildinfo, "aw"
        .balign 8
        .quad table, table; .fill 20, 8; .quad text; .fill 17, 8; .quad calls""")
    tool("gcc", f"-fuse-ld={linker}", "-shared", "-nostdlib", "-o", "prog", "go.s")
    spot = offset_of("prog", "text") + 0x20
    tool("strip", "prog")
    assert stacks(sampled("prog", spot), "--inline") == [["main.inner", "main.outer", "main.work"]]


SOURCE = """package main

var sink uint64

func inner(x uint64) uint64 { return x*6364136223846793005 + sink }
func outer(x uint64) uint64 { return inner(x) ^ 77 }

//go:noinline
func carrier(x uint64) { sink = outer(x) }

func main() { carrier(3) }
"""


def test_a_stripped_program_reads_as_it_did_with_its_dwarf():
    Path("prog.go").write_text(SOURCE)
    tool("go", "build", "-o", "prog", "prog.go", env={"GOCACHE": f"{os.getcwd()}/cache"} | os.environ)
    start = offset_of("prog", "main.carrier")
    places = range(start, start + 24)
    whole = stacks(sampled("prog", *places), "--inline")
    lines = rows("perf.data", "sym,srcline")
    assert ["main.inner", "main.outer", "main.carrier"] in whole
    shutil.copy("prog", "original")
    for how in "--strip-all", "--strip-sections":
        tool("llvm-objcopy", how, "original", "prog")
        assert stacks(sampled("prog", *places), "--inline") == whole
        assert rows("perf.data", "sym,srcline") == lines
    assert names(sampled("prog", offset_of("original", "runtime.main"))) == ["runtime.main"]
    assert "stripped" not in warnings()


def test_wrappers_and_inlined_copies_are_no_namesakes():
    Path("prog.go").write_text(SOURCE.replace("carrier(3)", "carrier(kept(3))") + "var kept = outer\n")
    tool("go", "build", "-o", "prog", "prog.go", env={"GOCACHE": f"{os.getcwd()}/cache"} | os.environ)
    start = offset_of("prog", "main.carrier")
    whole = [offset_of("prog", name) for name in ("main.outer", "runtime.mstart0", "runtime.mstart0.abi0")]
    shutil.copy("prog", "original")
    for how in "--strip-debug", "--strip-all", "--strip-sections":
        tool("llvm-objcopy", how, "original", "prog")
        shown = rows(sampled("prog", *range(start, start + 24), *whole), "sym", "--charge-inlined")
        assert [row for row in shown if ("outer" in row or "mstart0" in row) and "abi0" not in row] == [
            "[.] main.outer", "[.] main.outer (inlined)", "[.] runtime.mstart0"]


CALLER = """package main

import "strings"

var sink int

//go:noinline
func carrier(text *strings.Builder) { sink = helper(text.Len()) }

func main() { carrier(&strings.Builder{}) }
"""


def test_inlined_code_has_the_same_owner_without_dwarf():
    Path("prog.go").write_text(CALLER)
    Path("helper.go").write_text("package main\n\nfunc helper(x int) int {\n\treturn x*636413 + sink\n}\n")
    tool("go", "build", "-o", "prog", "prog.go", "helper.go",
         env={"GOCACHE": f"{os.getcwd()}/cache"} | os.environ)
    start = offset_of("prog", "main.carrier")
    size = names(sampled("prog", *range(start, start + 32)), "--no-inline").count("main.carrier")
    sampled("prog", *range(start, start + size)).write("perf.data")

    def answers(*flags):
        flags = ("--own-code", *flags)
        listing = run("annotate", "--stdio2", "-l", *flags, "main.carrier").stdout
        return (rows("perf.data", "sym", *flags), sorted(set(names("perf.data", "--inline", *flags))),
                sorted(set(re.findall(r"\w+\.go", listing))))

    tool("llvm-objcopy", "--strip-debug", "prog", "without")
    for binary in "prog", "without":
        Path(binary).replace("prog")
        assert answers()[1:] == (["main.carrier", "main.helper"], ["helper.go", "prog.go"])
        assert answers("--library", "helper.go") == (["[.] main.carrier"], ["main.carrier"], ["prog.go"])


def test_a_recording_equals_its_own_export():
    Path("prog.go").write_text(SOURCE)
    tool("go", "build", "-o", "prog", "prog.go", env={"GOCACHE": f"{os.getcwd()}/cache"} | os.environ)
    sampled("prog", offset_of("prog", "main.main"), offset_of("prog", "runtime.mallocgc")).write()
    run("export", "-o", "prog.pb.gz")
    text = run("diff", "--stdio", "perf.data", "prog.pb.gz").stdout
    assert text.count("main.main") == text.count("runtime.mallocgc") == 1
