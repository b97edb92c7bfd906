"""Which of the user's lines gets a cost. Real programs, with synthetic samples."""
import contextlib
import platform
import re
from pathlib import Path

import pytest
from support.names import START, file_offset, offset_of, rows, sampled, stacks, tool
from support.screen import Explorer
from support.tool import run

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the host is not x86-64")
OWN = ("--own-code", "--library", "lib.h")
LIBRARY = """extern volatile long sink;
static inline __attribute__((always_inline)) void lib_mix(void) { sink = sink * 77; }
static __attribute__((noinline)) void lib_hash(void) { sink = sink * 31; }
static __attribute__((noinline)) void lib_each(void) { sink = 1; CALLBACK; sink = 2; }
"""
PROGRAM = """volatile long sink;
static inline void callback(void);
#define CALLBACK callback()
#include "lib.h"
static inline __attribute__((always_inline)) void callback(void) { sink = sink + 5; }
static inline __attribute__((always_inline)) void step(void) { lib_mix(); }
__attribute__((noinline)) void twice(void) {
    lib_hash();
    sink = 3;
    lib_hash();
    sink = 4;
}
__attribute__((noinline)) void visit(void) { lib_each(); sink = 6; }
__attribute__((noinline)) void work(void) { step(); }
int main(void) { twice(); visit(); work(); return 0; }
"""


def build(*compiler, source=PROGRAM):
    Path("lib.h").write_text(LIBRARY)
    Path("app.c").write_text(source)
    tool(*compiler, "-O1", "-fno-omit-frame-pointer", "-momit-leaf-frame-pointer", "-o", "app", "app.c")


def instructions(function):
    listing = tool("objdump", "-d", "--no-show-raw-insn", f"--disassemble={function}", "app")
    return [(file_offset("app", int(address, 16)), text)
            for address, text in re.findall(r"^ +(\w+):\t(.*)", listing, re.M)]


def after_call(function, callee):
    code = instructions(function)
    return START + next(code[i + 1][0] for i, (_, text) in enumerate(code) if f"<{callee}>" in text)


def places_in(function, innermost):
    places = [offset for offset, _ in instructions(function)]
    found = stacks(sampled("app", *places), "--inline")
    return [offset for offset, stack in zip(places, found) if stack[0] == innermost]


def self_by_line(*words):
    text = run("annotate", *OWN, "--listing", "source", "-n", *words).stdout
    return {line: int(cost) for cost, line in re.findall(r"^ +(\d+) +\d+ +(\d+|\(.*\))(?:  |$)", text, re.M)}


def test_a_call_that_the_stack_does_not_show_is_charged_to_no_line():
    build("gcc", "-g")
    data = sampled("app")
    for _ in range(3):
        data.sample(START + offset_of("app", "lib_hash"), callers=[after_call("main", "twice")])
    data.sample(after_call("twice", "lib_hash"), callers=[after_call("main", "twice")])
    data.write()
    assert self_by_line("twice") == self_by_line() == {"9": 1, "(at no known line)": 3}
    assert re.search(r"75.00 .*in one of the calls", run("annotate", "--stdio", *OWN, "twice").stdout)
    assert rows("perf.data", "srcline", *OWN) == ["app.c:0", "app.c:9"]
    assert "app.c:7" not in run("script", "-F", "ip,sym,srcline").stdout
    run("export", "-o", "app.pb.gz")
    assert self_by_line("-i", "app.pb.gz", "twice") == {"9": 1, "(at no known line)": 3}
    with Explorer(*OWN) as ui:
        assert "app.c:9" in ui.selected
        ui.press("a")
        assert "sink = 3" in ui.selected
        ui.press("s", "End")
        assert "in one of the calls" in ui.selected
        ui.press("s", "s")
        assert "at no known line" in ui.text


def test_instructions_without_a_line_keep_their_cost():
    build("clang", "-gdwarf-4", source='int main(void) {\n__asm__(".loc 1 0\\nnop");\nreturn 0; }')
    sampled("app", *(offset for offset, text in instructions("main") if text == "nop")).write()
    assert self_by_line("main") == {"(at no known line)": 1}


def test_a_callback_that_is_inlined_in_a_library_keeps_its_cost():
    build("gcc", "-g")
    inside, outside = places_in("lib_each", "callback")[0], places_in("lib_each", "lib_each")[0]
    data = sampled("app")
    for place in inside, inside, outside:
        data.sample(START + place, callers=[after_call("main", "visit")])
    data.write()
    assert self_by_line("visit") == {"13": 1} and self_by_line() == {"13": 1, "5": 2}


def test_the_title_counts_library_code_within_an_inlined_function_as_inlined():
    build("gcc", "-g")
    sampled("app", *places_in("work", "lib_mix")).write()
    with Explorer(*OWN) as ui:
        assert "step" in ui.selected
        ui.press("a")
        assert re.search(r"100(\.0)?% self incl. 100(\.0)?% inlined", ui.text)


def test_a_library_inlined_at_the_very_start_is_known_from_line_tables():
    Path("app.cc").write_text("""#include <unordered_map>
        __attribute__((noinline)) long count(int n) {
            std::unordered_map<long, long> m;
            for (long i = 0; i < n; i++)
                m[i] += i;
            return m.size();
        }
        int main(int n, char **) { return count(n); }""")
    tool("clang++", "-O2", "-gline-tables-only", "-o", "app", "app.cc")
    sampled("app", offset_of("app", "_Z5counti")).write()
    text = run("annotate", "--own-code", "--listing", "source", "count").stdout
    assert "m[i] += i" in text and "inlined from" not in text


def record_calls(folder, source, unplaced, placed):
    """Samples under `twice`, whose call they do not show; and under main's call of `visit`."""
    Path(folder).mkdir()
    with contextlib.chdir(folder):
        build("gcc", "-g", source=source)
        data = sampled("app")
        for function, callee, count in ("lib_hash", "twice", unplaced), ("visit", "visit", placed):
            for _ in range(count):
                data.sample(START + offset_of("app", function), callers=[after_call("main", callee)])
        data.write()


def test_a_diff_shows_cost_without_a_line_and_that_of_calls_that_are_gone():
    record_calls("old", PROGRAM, 3, 5)
    record_calls("new", PROGRAM.replace("work(); return", "return"), 7, 5)
    words = "diff", "--tui", *OWN, "--view=annotate", "old/perf.data", "new/perf.data"
    with Explorer(*words, "--select=twice") as ui:
        old, new = (int(re.sub(r"\D", "", word)) for word in ui.row("no known line").split()[:2])
        assert 7 * old == 3 * new > 0
    with Explorer(*words, "--select=main") as ui:
        assert "of the old cost was on lines that are gone" in ui.text
