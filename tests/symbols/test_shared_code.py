"""Rows for code that has several names, and for code that has none."""
import re
from pathlib import Path

import pytest
from support.names import START, file_offset, offset_of, rows, sampled, stacks, tool
from support.tool import need_feature, need_programs, run

FOLDED = """
#define KEEP __attribute__((noinline))
volatile long sink;
LINKAGE KEEP void count_widgets(long n) { while (n--) sink += n; }
LINKAGE KEEP void sum_prices(long n) { while (n--) sink += n; }
void (*volatile pointer)(long);
KEEP void first(long n) { count_widgets(n); sink = 1; }
KEEP void second(long n) { sum_prices(n); sink = 2; }
KEEP void third(long n) { pointer(n); sink = 3; }
int main(int n, char **v) { first(n); second(n); third(n); return 0; }
"""
ICF = ["-DLINKAGE=", "-ffunction-sections", "-Wl,--icf=all"]


def build(compiler, linker, *flags, source=FOLDED):
    need_programs(f"ld.{linker}")
    Path("prog.c").write_text(source)
    tool(compiler, "-O2", f"-fuse-ld={linker}", *flags, "-o", "prog", "prog.c")


def called_from(*callers):
    """One sample in the folded code under each caller."""
    listing = tool("objdump", "-dC", "--no-show-raw-insn", "prog")
    address = int(re.search(r"(\w+) \w \S*sum_prices", tool("nm", "prog"))[1], 16)
    data = sampled("prog")
    for caller in callers:
        after = re.search(rf"<{caller}[(>].*?\t(?:call|bl)[^\n]*\n *(\w+):", listing[
            re.search(rf"^\w+ <{caller}[(>]", listing, re.M).start():], re.S)[1]
        data.sample(START + file_offset("prog", address),
                    callers=[START + file_offset("prog", int(after, 16))])
    return data


def is_several(name):
    return name in ("count_widgets (+1 folded)", "sum_prices (+1 folded)")


@pytest.mark.parametrize("compiler, linker, flags", [
    ("gcc", "lld", [*ICF, "-fno-ipa-icf"]), ("gcc", "gold", [*ICF, "-fno-ipa-icf", "-gdwarf-4"]),
    ("clang", "mold", ICF), ("clang", "lld", [*ICF, "-gsplit-dwarf"]), ("g++", "lld", [*ICF, "-fno-ipa-icf"]),
])
def test_the_call_site_picks_the_name_of_folded_code(compiler, linker, flags):
    need_feature("libiberty")
    build(compiler, linker, "-g", *flags)
    one, other, unknown = (stack[0] for stack in stacks(called_from("first", "second", "third")))
    assert (one, other) == ("count_widgets", "sum_prices") and is_several(unknown)
    assert rows("perf.data", "sym") == sorted(f"[.] {name}" for name in (one, other, unknown))
    assert stacks("perf.data", "-S", "sum_prices") == [["sum_prices", "second"]]
    assert stacks("perf.data", "--hide", "third") == [[one, "first"], [other, "second"], [unknown]]
    assert "<sum_prices (+1 folded)>" in run("annotate", "--stdio", "-i", "perf.data", "sum_prices").stdout
    folded = run("export", "--format", "folded", "-i", "perf.data").stdout
    assert "first;count_widgets " in folded and "second;sum_prices " in folded


@pytest.mark.parametrize("linker, flags", [("lld", [*ICF, "-fno-ipa-icf"]), ("bfd", ["-DLINKAGE=static"])])
def test_without_call_sites_the_row_stands_for_several(linker, flags):
    build("gcc", linker, *flags)
    [row] = rows(called_from("first", "second"), "sym")
    assert is_several(row.removeprefix("[.] "))


@pytest.mark.parametrize("linker, flags", [("bfd", []), ("lld", ["-g"])])
def test_a_second_name_of_one_function_is_not_folded_code(linker, flags):
    build("gcc", linker, *flags, source='int main(void) { return 0; }'
                                        'int go(void) __attribute__((alias("main")));')
    assert rows(sampled("prog", offset_of("prog", "main")), "sym") == ["[.] main"]


@pytest.mark.parametrize("linker", ["mold", "lld", "gold"])
def test_the_second_names_of_a_static_c_library_are_not_folded_code(linker):
    names = ["mktime", "raise", "strtod", "strtol", "strtoul"]
    need_programs("gcc")
    if not Path(tool("gcc", "-print-file-name=libc.a").strip()).is_file():
        pytest.skip("there is no static C library")
    build("gcc", linker, "-static", source="#include <signal.h>\n#include <stdlib.h>\n#include <time.h>\n"
          f"void *used[] = {{{', '.join(names)}}}; int main(int n, char **v) {{ return !used[n]; }}")
    shown = rows(sampled("prog", *(offset_of("prog", name) for name in names)), "sym")
    assert len(shown) == len(names) and not any("folded" in row for row in shown)
    assert linker != "mold" or shown == [f"[.] {name}" for name in names]


def test_stripped_code_is_one_row_for_each_function():
    build("gcc", "bfd", "-DLINKAGE=")
    first, second = offset_of("prog", "first"), offset_of("prog", "second")
    tool("strip", "prog")
    data = sampled("prog", first, first + 4, first + 8, second + 4)
    assert rows(data, "sym") == [f"[.] 0x{start:016x}" for start in sorted((first, second))]
    assert len(rows("perf.data", "symoff")) == 4


def test_an_indirect_function_is_not_folded_with_its_chooser():
    Path("prog.c").write_text("""
        static void plain(void) {}
        static void (*choose(void))(void) { return plain; }
        void work(void) __attribute__((ifunc("choose")));
        int main(void) { work(); }""")
    tool("gcc", "-O1", "-g", "-o", "prog", "prog.c")
    assert stacks(sampled("prog", offset_of("prog", "choose"))) == [["work"]]
