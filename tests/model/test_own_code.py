"""--own-code, patterns and packages, on synthetic recordings."""
import json
import re
from pathlib import Path

import pytest

from support.builder import CALLCHAIN
from support.config import configure
from support.jit import CODE, PID, Jitdump, jit_recording
from support.program import Program
from support.screen import Explorer
from support.tool import run

KERNEL = 0xffffffff81000100
STACKS = {"_start;main;parse;std::sort;memcmp": 40, "_start;main;parse;kernel": 10, "_start;main;parse": 5,
          "_start;main;std::sort;compare": 20, "_start;main;zip::deflate": 15,
          "start_thread;pool_run;memcmp": 7, "kernel": 3}


def shop(path="perf.data", changes=None):
    """A program that calls the C library, a system library and the kernel."""
    app = Program("_start", "main", "parse", "compare", "std::sort", "zip::deflate")
    data = app.recording(CALLCHAIN, events=("cpu-clock",))
    places = {name: app.at(name, 8) for name in app.functions} | {"kernel": KERNEL}
    Path("usr/lib").mkdir(parents=True, exist_ok=True)
    for number, (file, names) in enumerate({"libc.so.6": ("memcmp", "start_thread"),
                                            "usr/lib/libpool.so": ("pool_run",)}.items(), 1):
        library = Program(*names, name=file)
        data.mmap(10, library.at(names[0]) + (number << 24), 0x1000, str(Path(file).resolve()), offset=0x1000)
        places |= {name: library.at(name, 8) + (number << 24) for name in names}
    for stack, count in (STACKS | (changes or {})).items():
        *callers, leaf = [places[name] for name in stack.split(";")]
        data.sample(leaf, callers=callers[::-1], count=count, period=1_000_000)
    return data.write(path)


def folded(path, *flags):
    lines = run("export", "-q", "-i", path, "--format=folded", *flags).stdout.splitlines()
    return {re.sub("^(app|vm);", "", line.rsplit(" ", 1)[0]): int(line.split()[-1]) for line in lines}


def milliseconds(*flags):
    return {stack: period // 1_000_000 for stack, period in folded(shop(), *flags).items()}


OWN = {"main;parse": 55, "main;compare": 20, "main;zip::deflate": 15, "[libpool.so]": 7, "[kernel]": 3}


def test_libraries_and_the_kernel_go_to_their_caller_or_to_a_row_of_their_own():
    assert milliseconds("--own-code") == OWN


def test_script_shows_the_same_stacks():
    samples = run("script", "-i", shop(), "--own-code", "-F", "ip,sym").stdout.strip().split("\n\n")
    stacks = [";".join(line.split()[1] for line in reversed(sample.strip().splitlines()))
              for sample in samples]
    assert {stack: stacks.count(stack) for stack in stacks} == OWN


@pytest.mark.parametrize("flags, count", [
    ("--own-code -S parse", 55), ("--own-code -S memcmp", 47),
    ("--own-code -d app", 90), ("--hide memcmp -S parse,std::sort", 5)])
def test_filters_of_the_sampled_code_follow_its_self_in_script_too(flags, count):
    assert sum(milliseconds(*flags.split()).values()) == count
    assert len(run("script", "-q", "-i", shop(), "-F", "tid", *flags.split()).stdout.split()) == count


def test_a_flat_report_and_a_diff_have_them():
    rows = run("report", "--stdio", "-q", "-i", shop(), "--own-code", "--no-children", "-gnone", "-ssym")
    assert rows.stdout.split()[:3] == ["55.00%", "[.]", "parse"]
    with Explorer("diff", shop("old.data"), shop("new.data", {"_start;main;parse;kernel": 110}),
                  "--own-code") as ui:
        assert "+100 ms" in ui.selected and "parse" in ui.selected and "memcmp" not in ui.text


@pytest.mark.parametrize("flags, gone, come", [
    (["--library", "zip::"], "main;zip::deflate", {"main": 15}),
    (["--own", "libpool"], "[libpool.so]", {"pool_run": 7}),
    (["--library", "z*", "--own", "zip::def"], None, {}),
    (["--own", "std::sort"], "main;compare", {"main;std::sort;compare": 20, "main;parse;std::sort": 40,
                                              "main;parse": 15})])
def test_patterns_move_the_border(flags, gone, come):
    assert milliseconds("--own-code", *flags) == {key: OWN[key] for key in OWN if key != gone} | come


def test_the_configuration_has_patterns_too():
    configure("[defaults]\nlibrary = zip::\nown-code = yes\n")
    assert milliseconds()["main"] == 15
    with Explorer("-i", shop()) as ui:
        ui.press("y")
        assert "--clear-filters --library=zip:: --own-code" in ui.clipboard


def test_filters_take_regular_expressions():
    assert set(milliseconds("--focus-regex", "^(zip|pool)")) == {"_start;main;zip::deflate",
                                                                 "start_thread;pool_run;memcmp"}
    assert sum(milliseconds("--exclude-regex", "^std::|cmp$").values()) == 33
    assert milliseconds("--hide-regex", "^_|::")["main;compare"] == 20
    assert "no regular expression" in run("export", "--hide-regex", "a(", status=2).stderr
    assert "matches no function" in run("report", "--stdio", "-i", shop(), "--hide-regex", "^x").stderr


def test_the_hints_offer_a_key_and_rows_unfold_to_library_calls():
    with Explorer("-i", shop()) as ui:
        assert "u own code" in ui.lines[-1]
        ui.press("u", "+")
        assert "55.0%" in ui.selected and "parse" in ui.selected and "u own code" not in ui.lines[-1]
        assert ui.row("std::sort").endswith("40.0% std::sort → memcmp") and "10.0% 0x" in ui.text
        ui.press("I")
        assert ui.row("└─").endswith("55.0% main")
        ui.press("I", "I", "C")
        ui.move_to("[libpool.so]")
        ui.press("+")
        assert "7.0% start_thread → pool_run → memcmp" in ui.text
        ui.press("4")
        assert "_start" not in ui.text and "90.0%" in ui.row("main")
    with Explorer("-i", shop(changes={"_start;main;parse": 500})) as ui:
        assert "own code" not in ui.text


def test_the_menu_says_why_and_changes_it():
    with Explorer("-i", shop(), size=(100, 40)) as ui:
        ui.press("m")
        assert "Library code: the C library" in ui.text and "/libc.so.6" in ui.text
        ui.press("End", "Enter", "m")
        assert "Own code: its object matches --own" in ui.text
        ui.press("Esc", "u")
        assert "47.0%" in ui.row("memcmp")


def test_a_key_groups_by_package():
    with Explorer("-i", shop()) as ui:
        ui.press("N")
        ui.move_to("zip")
        ui.press("+")
        assert "15.0%" in ui.row("zip::deflate") and "47.0%" in ui.row("[libc.so.6]")
        ui.press("N")
        assert "Package" not in ui.text


def generated(*names):
    """Each calls the next."""
    dump = Jitdump()
    for number, name in enumerate(names):
        dump.load(5, name, CODE + 0x100 * number, bytes(0x100))
    data = jit_recording(dump.write())
    *callers, leaf = [CODE + 0x100 * number + 8 for number in range(len(names))]
    data.sample(leaf, callers=callers[::-1], pid=PID, tid=PID, time=10)
    return data.write()


def package(path):
    return run("report", "--stdio", "-q", "-i", path, "--no-children", "-g", "none", "-s",
               "package").stdout.split(None, 1)[1].strip()


@pytest.mark.parametrize("own, libraries, name", [
    ("py::dedupe:/srv/app.py", ["py::_find_and_load:<frozen importlib._bootstrap>",
                                "py::loads:/usr/lib/python3.12/json/__init__.py",
                                "py::sum:/srv/.venv/lib/python3.12/site-packages/numpy/core/x.py"], "numpy"),
    ("JS:*dedupe /srv/app.js:2:1", ["Builtin:ArrayMap", "JS:~join node:path:9:1",
                                    "JS:^get /srv/node_modules/@acme/http/index.js:4:1"], "@acme/http"),
    ("int com.shop.Cart.dedupe(int)", ["Interpreter", "jbyte_disjoint_arraycopy",
                                       "void java.util.concurrent.Phaser.arrive()"], "java.util.concurrent")])
def test_a_runtime_keeps_only_the_functions_of_the_user(own, libraries, name):
    path = generated(*libraries, own, *libraries)
    [stack] = folded(path, "--own-code")
    assert "dedupe" in stack and ";" not in stack
    assert package(path) == name


def imported(name, file):
    """A V8 profile can give any name a file."""
    frames = [("(root)", ""), ("caller", "/src/caller.c"), (name, file)]
    nodes = [{"id": i + 1, "callFrame": {"functionName": its, "url": url, "lineNumber": 1, "columnNumber": 1},
              "children": [i + 2] * (i < 2)} for i, (its, url) in enumerate(frames)]
    Path("a.cpuprofile").write_text(json.dumps(
        {"nodes": nodes, "startTime": 0, "endTime": 2000, "samples": [3, 3], "timeDeltas": [0, 1000]}))
    return "a.cpuprofile"


@pytest.mark.parametrize("name, file, is_own, its_package", [
    ("std::__detail::_Executor<char>::run", "/opt/gcc/include/c++/13/bits/regex.tcc", False, "std"),
    ("boost::asio::detail::poll", "/usr/include/boost/asio.hpp", False, "boost::asio"),
    ("shop::orders::Book<std::string>::match", "/src/shop/include/book.h", True, "shop::orders"),
    ("<alloc::vec::Vec<T> as core::ops::Drop>::drop", "/rustc/59/library/alloc/src/vec.rs", False, "alloc"),
    ("<alloc::vec::Vec<T> as shop::Total>::total", "/src/shop/src/lib.rs", True, "shop"),
    ("<&mut serde::De as serde::Any>::any", "/home/u/.cargo/registry/src/x/serde/de.rs", False, "serde"),
    ("net/http.(*conn).serve", "/opt/toolchain/src/net/http/server.go", False, "net/http"),
    ("go.uber.org/zap.New", "/home/u/go/pkg/mod/go.uber.org/zap@v1.2.0/log.go", False, "go.uber.org/zap"),
    ("go.acme.org/shop.Total", "/src/shop/total.go", True, "go.acme.org/shop"),
    ("shop/internal/sort.Stable[go.shape.int]", "/src/shop/internal/sort/s.go", True, "shop/internal/sort"),
    ("java/util/HashMap.put", "", False, "java/util")])
def test_sources_and_names_tell_whose_code_it_is(name, file, is_own, its_package):
    path = imported(name, file)
    assert list(folded(path, "--own-code")) == ["caller" + f";{name}" * is_own]
    assert package(path) == its_package


def test_filters_take_source_paths():
    path = imported("parse", "/src/gen/parser.c")
    assert list(folded(path, "--hide-source", "gen/*.c")) == ["caller"]
    assert list(folded(path, "--own-code", "--library", "./gen/")) == ["caller"]
    assert list(folded(path, "--focus-source", "parser.c")) == ["caller;parse"]
    assert run("export", "-i", path, "--format=folded", "--exclude-source", "/gen/", status=None).stdout == ""
