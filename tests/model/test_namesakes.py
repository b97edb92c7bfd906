"""Different functions of one name stay apart and look different; one function stays one across builds."""
import csv

import pytest

from support.marked import build, record
from support.perf_format import CALLCHAIN
from support.program import Program
from support.screen import Explorer
from support.tool import need_feature, run

CXX = ["g++", "clang++"]


def own_samples(*flags):
    rows = list(csv.DictReader(run("export", "--format", "csv", "--inline", *flags).stdout.splitlines()))
    found = {row["symbol"]: int(row["samples"]) for row in rows if int(row["samples"])}
    assert len(found) == sum(int(row["samples"]) > 0 for row in rows)
    return found


def folded(*flags):
    lines = run("export", "--format", "folded", "--inline", *flags).stdout.splitlines()
    return {stack.split(";", 1)[1]: int(count) for stack, count in (line.rsplit(" ", 1) for line in lines)}


def diff_rows(*flags):
    """By name, which of the recordings have the function."""
    lines = run("diff", "--stdio", *flags, "old.data", "new.data").stdout.splitlines()
    rows = [line for line in lines if "[.] " in line]
    return {row.split("[.] ")[1].strip(): "gone" if " gone " in row else "new" if " new " in row else "both"
            for row in rows}


@pytest.mark.parametrize("compiler", CXX)
def test_overloads_get_parameters_and_answer_to_both_names(compiler):
    need_feature("libiberty")
    record(build(compiler, {"a.cc": """
        REAL void work(int) { MARK(a); }
        REAL void work(double, long) { MARK(b); }
        REAL void alone(int) { MARK(c); }
        int main() { work(1); work(1.0, 2); alone(3); }"""}, "-O1"), {"a": 3, "b": 2, "c": 1})
    both = {"work(int)": 3, "work(double, long)": 2}
    assert own_samples() == {**both, "alone": 1}
    assert own_samples("--symbols", "work") == own_samples("--focus", "work") == both
    assert own_samples("--symbols", "work(double, long),alone") == {"work(double, long)": 2, "alone": 1}
    assert folded("--exclude", "work(int)") == {"work(double, long)": 2, "alone": 1}
    assert "work(int)" in run("report", "--stdio", "-s", "comm").stdout
    listings = run("annotate", "--stdio", "work").stdout
    assert listings.index("<work(int)>:") < listings.index("<work(double, long)>:")
    assert "<work(int)>" not in run("annotate", "--stdio", "work(double, long)").stdout


def test_static_functions_get_the_least_of_their_path_that_differs():
    unit = "static REAL void step(void) { MARK(%s); }\nvoid %s(void) { step(); }\n"
    sources = {"reader.c": unit % ("a", "f"), "old/io.c": unit % ("b", "g"), "new/io.c": unit % ("c", "h"),
               "main.c": "REAL void step(void) { MARK(d); }\nint main(void) { step(); }\n"}
    record(build("gcc", sources, "-O1", "-g"), {"a": 4, "b": 3, "c": 2, "d": 1})
    assert own_samples() == {"step (reader.c)": 4, "step (old/io.c)": 3, "step (new/io.c)": 2,
                             "step (global)": 1}
    record(build("gcc", sources, "-O1"), {"b": 3, "c": 2})
    assert own_samples() == {"step #1": 3, "step #2": 2}


@pytest.mark.parametrize("flags", ["gcc -g", "gcc -gdwarf-4", "gcc -g -gz", "gcc -g -gsplit-dwarf",
                                   "gcc -g -flto", "clang -g", "clang -gline-tables-only"])
def test_inlined_code_is_one_function_for_each_definition(flags):
    unit = """#include "shared.h"
        static inline INLINED void own(void) { MARK(own_%s); }
        REAL void %s(void) { own(); shared(); }"""
    sources = {"shared.h": "static inline INLINED void shared(void) { MARK_SHARED; }\n",
               "main.c": "void a(void), b(void);\nint main(void) { a(); b(); }\n"}
    for name in "ab":
        sources[f"{name}.c"] = f"#define MARK_SHARED MARK(shared_{name})\n" + unit % (name, name)
    compiler, *more = flags.split()
    binary = build(compiler, sources, "-O1", "-w", *more)
    record(binary, {"own_a": 5, "own_b": 4, "shared_a": 2, "shared_b": 1})
    assert own_samples() == {"own (a.c) (inlined)": 5, "own (b.c) (inlined)": 4, "shared (inlined)": 3}


LAMBDAS = {"a.cc": """template <class F> inline INLINED void call(F f) { f(); }
    REAL void hashing() { call([]() INLINED { MARK(hash); }); }
    int main() {
        call([]() INLINED {
            MARK(outer);
            call([]() INLINED { hashing(); MARK(inner); });
        });
    }"""}


@pytest.mark.parametrize("flags", ["g++ -g", "clang++ -g", "clang++ -gline-tables-only"])
def test_lambdas_are_not_folded_as_recursion(flags):
    need_feature("libiberty")
    compiler, debug = flags.split()
    record(build(compiler, LAMBDAS, "-O1", debug), {"inner;hash": 3, "inner": 2, "outer": 1})
    assert sorted(own_samples().values()) == [1, 2, 3]
    stacks = {count: [name for name in stack.split(";") if "operator()" in name and name[:4] != "call"]
              for stack, count in folded("--fold-recursion").items()}
    if "line-tables" not in debug:  # There, the instances of `call` are one function, which does recurse.
        assert len(set(stacks[3])) == 3 and stacks[3][:2] == stacks[2] and stacks[3][:1] == stacks[1]
    if compiler == "g++":
        assert stacks[3][0::2] == ["main::{lambda}::operator()", "hashing::{lambda}::operator()"]


def test_rust_functions_with_only_short_names_get_their_files():
    need_feature("libiberty")
    mark = 'unsafe { std::arch::asm!("mark_%s: nop; nop") }'
    sources = {"prog.rs": "mod alpha; mod beta;\nfn main() { alpha::run(); beta::run(); }\n"}
    for name in ("alpha", "beta"):
        sources[f"{name}.rs"] = f"#[inline(always)] pub fn run() {{ {mark % name} }}\n"
    flags = ["-O", "-A", "named_asm_labels", "-C", "debuginfo=line-tables-only"]
    record(build("rustc", sources, *flags), {"alpha": 3, "beta": 1})
    assert own_samples() == {"run (alpha.rs) (inlined)": 3, "run (beta.rs) (inlined)": 1}


@pytest.mark.parametrize("debug", ["2", "line-tables-only"])
def test_instances_of_a_rust_function_get_their_arguments(debug):
    need_feature("libiberty")
    source = """#[inline(never)] fn work<T>() {
        unsafe { std::arch::asm!("mark_{0}: nop; nop", const std::mem::size_of::<T>()) } }
    fn main() { work::<u8>(); work::<u32>(); }"""
    flags = ["-O", "-A", "named_asm_labels", "-C", f"debuginfo={debug}"]
    record(build("rustc", {"prog.rs": source}, *flags), {"1": 3, "4": 1})
    found = own_samples()
    assert sorted(found.values()) == [1, 3] and all(name.startswith("prog::work") for name in found)
    assert debug != "2" or found == {"prog::work<u8>": 3, "prog::work<u32>": 1}


def test_the_bodies_of_a_destructor_get_their_kind():
    need_feature("libiberty")
    app = Program("_ZN4NodeD0Ev", "_ZN4NodeD1Ev")
    data = app.recording(CALLCHAIN)
    app.stack(data, "_ZN4NodeD0Ev;_ZN4NodeD1Ev")
    data.write("perf.data")
    assert list(folded("--fold-recursion")) == ["Node::~Node (deleting);Node::~Node (complete)"]


def two_builds(old, new, names=("app", "app")):
    """Of synthetic programs, each function of which has one sample."""
    for side, functions, name in zip(("old", "new"), (old, new), names):
        app = Program(*functions, name=f"{side}/{name}")
        data = app.recording(CALLCHAIN)
        for function in functions:
            app.stack(data, function)
        data.write(f"{side}.data")


@pytest.fixture
def sides(tmp_path):
    for side in ("old", "new"):
        (tmp_path / side).mkdir()


@pytest.mark.usefixtures("sides")
def test_a_diff_looks_past_the_suffixes_of_compilers():
    two_builds(["a.llvm.1", "b", "b.cold", "c.isra.0", "d.constprop.0", "e.lto_priv.0", "main.init.0"],
               ["a.llvm.2", "b", "c.constprop.0.isra.0", "d.constprop.0", "e", "main.init.1"])
    assert diff_rows() == {**dict.fromkeys(["a", "b", "c", "d.constprop.0", "e"], "both"),
                           "main.init.0": "gone", "main.init.1": "new"}


@pytest.mark.usefixtures("sides")
def test_a_diff_pairs_a_renamed_binary_but_not_another_program():
    two_builds(["main", "parse", "scan"], ["main", "parse", "lex"], names=("before", "after"))
    assert diff_rows() == {"main": "both", "parse": "both", "scan": "gone", "lex": "new"}
    rows = run("export", "--format", "csv", "-i", "old.data", "-i", "new.data").stdout
    assert ",before,main," in rows and ",after,main," in rows
    two_builds(["main", "parse", "scan"], ["main", "draw", "fill"], names=("before", "after"))
    assert "both" not in diff_rows().values()


def test_a_diff_matches_static_namesakes_by_file_whatever_their_order():
    unit = "static REAL void step(void) { MARK(%s); }\nvoid %s(void) { step(); }\n"
    units = [(f"{name}.c", unit % (name, name)) for name in "abc"] + [("main.c", "int main(void) {}\n")]
    record(build("gcc", dict(units), "-O1", name="old/prog"), {"a": 1, "b": 1}, "old.data")
    record(build("gcc", dict(units[::-1]), "-O1", name="new/prog"), {"b": 1, "c": 1}, "new.data")
    assert diff_rows() == {"step (a.c)": "gone", "step (b.c)": "both", "step (c.c)": "new"}


@pytest.mark.parametrize("flags", ["g++ -g", "clang++ -g", "clang++ -gline-tables-only"])
def test_a_diff_follows_functions_into_their_callers(flags):
    need_feature("libiberty")
    source = """namespace { inline HOW void hidden(int) { MARK(a); } }
        namespace outer { inline HOW void open() { MARK(b); } }
        static inline HOW void twice(int) { MARK(c); }
        static inline HOW void twice(double) { MARK(d); }
        int main(int count, char **) { hidden(count); outer::open(); twice(count); twice(count / 2.0); }"""
    compiler, debug = flags.split()
    for side, how, blank_lines in ("old", "REAL", 0), ("new", "INLINED", 1):
        binary = build(compiler, {"a.cc": "\n" * blank_lines + source}, "-O1", "-w", debug, f"-DHOW={how}",
                       name=f"{side}/prog")
        record(binary, {"a": 400, "b": 300, "c": 200, "d": 100}, f"{side}.data")
    names = ["(anonymous namespace)::hidden", "outer::open", "twice(int)", "twice(double)"]
    assert diff_rows("--inline") == dict.fromkeys(names, "both")
    assert "%" in run("diff", "--stdio", "--inline", "--fail-above", "1", "old.data", "new.data").stdout


def test_a_diff_without_stacks_shows_only_the_inlined_functions_that_moved():
    source = """static inline INLINED void helper(void) { MARK(helper); }
        static inline INLINED void always(void) { MARK(always); }
        static inline HOW void work(void) { MARK(work); helper(); }
        int main(void) { work(); always(); }"""
    for side, how in ("old", "REAL"), ("new", "INLINED"):
        binary = build("gcc", {"a.c": source}, "-O1", "-w", "-g", f"-DHOW={how}", name=f"{side}/prog")
        record(binary, {"work": 1, "helper": 2, "always": 4}, f"{side}.data", fields=0)
    assert diff_rows() == {"work": "both", "main": "both"}
    for name, cost in ("work", "3"), ("main", "4"):
        row = run("diff", "--stdio", "-S", name, "old.data", "new.data").stdout.strip().splitlines()[-1]
        assert row.split()[:2] == [cost, cost] and row.endswith(name)
    assert diff_rows("--no-inline") == {"work": "gone", "main": "both"}
    assert set(diff_rows("--inline")) == {"work", "helper (inlined)", "always (inlined)"}


HOSTS = {"a.c": """static inline INLINED void work(int first) { if (first) MARK(in_f); else MARK(in_g); }
    REAL void f(void) { MARK(f); work(1); }
    REAL void g(void) { work(0); }
    int main(void) { f(); g(); }"""}


def test_an_inlined_function_is_annotated_in_each_host_hottest_first():
    record(build("gcc", HOSTS, "-O1", "-g"), {"f": 6, "in_f": 1, "in_g": 3})
    listings = run("annotate", "--stdio", "work").stdout
    assert listings.index("<g>: (with work inlined)") < listings.index("<f>: (with work inlined)")
    assert "<main>:" not in listings


def test_an_inlined_function_is_selected_copied_and_annotated():
    record(build("gcc", HOSTS, "-O1", "-g"), {"f": 6, "in_f": 3, "in_g": 1})
    with Explorer("report", "--inline", "--select", "work", size=(120, 24)) as ui:
        assert "work°" in ui.selected
        ui.press("y")
        assert "--select='work (inlined)'" in ui.clipboard
        ui.press("a")
        assert "work inlined in f  prog  90.0% self incl. 30.0% inlined" in ui.text
        assert "33.33" in ui.selected
    with Explorer("report", "--inline", "--select", "work (inlined)") as ui:
        assert "work°" in ui.selected
