"""`report --stdio`: its layout and numbers, on synthetic recordings and beside perf on a real one."""
import re
import subprocess
from textwrap import dedent

import pytest

from support.builder import CALLCHAIN, CPU, KERNEL_START, Recording
from support.names import START, compile_inlining, sampled
from support.program import Program
from support.tool import need_recording, run


@pytest.fixture
def app():
    return Program("main", "parse", "lookup", "hash", "rare")


@pytest.fixture
def stacks(app):
    """1,000 samples: 600 in hash, 200 in parse, 196 in lookup and 4 in rare."""
    data = app.recording(CALLCHAIN | CPU)
    for path, count in {"main;parse;hash": 450, "main;lookup;hash": 150, "main;parse": 200,
                        "main;lookup": 196, "main;lookup;rare": 4}.items():
        app.stack(data, path, count=count, period=10)
    data.write()


@pytest.fixture
def two_commands(app):
    data = app.recording()
    app.stack(data, "hash", count=5)
    app.stack(data, "parse", count=2)
    app.start(data, 11, "helper")
    app.stack(data, "hash", count=3)
    data.write()


def report(*words):
    return run("report", "--stdio", *words).stdout


def body(*words):
    """What -q prints, without the spaces at the ends of lines."""
    return re.sub(r" +$", "", report("-q", *words), flags=re.M).rstrip("\n") + "\n"


def rows(*words):
    return [" ".join(line.split()) for line in body("-g", "none", *words).splitlines() if line]


def test_layout(two_commands):
    assert report("-n").startswith(dedent("""\
        # To display the perf.data header info, please use --header/--header-only options.
        #
        #
        # Total Lost Samples: 0
        #
        # Samples: 10  of event 'cycles'
        # Event count (approx.): 10
        #
        # Overhead       Samples  Command  Shared Object  Symbol   \n\
        # ........  ............  .......  .............  .........
        #
            50.00%             5  app      app            [.] hash
            30.00%             3  helper   app            [.] hash
            20.00%             2  app      app            [.] parse


        #
        """))


def test_children_come_first_and_can_be_turned_off(stacks):
    assert rows("-s", "sym") == ["100.00% 0.00% [.] main", "65.00% 20.00% [.] parse",
                                 "60.00% 60.00% [.] hash", "35.00% 19.60% [.] lookup", "0.40% 0.40% [.] rare"]
    assert rows("-s", "overhead,sym")[0] == "60.00% 60.00% [.] hash"
    assert rows("-s", "sym", "--no-children")[0] == "60.00% [.] hash"


def test_graph_hides_small_branches(stacks):
    assert body("-s", "dso,sym", "main") == """\
   100.00%     0.00%  app            [.] main
            |
            ---main
               |
               |--65.00%--parse
               |          |
               |           --45.00%--hash
               |
                --35.00%--lookup
                          |
                           --15.00%--hash
"""
    assert "--0.40%--rare" in body("-g", "graph,0.1", "main")


def test_fractal_shares_are_of_the_parent(stacks):
    assert body("-s", "sym", "--no-children", "-g", "fractal,30", "hash") == """\
    60.00%  [.] hash
            |
            |--75.00%--parse
            |          main
             --25.00%--[...]
"""


@pytest.mark.parametrize("words, lines", [
    ("folded", ["45.00% hash;parse;main", "15.00% hash;lookup;main"]),
    ("folded,count,caller", ["450 main;parse;hash", "150 main;lookup;hash"]),
    ("folded,0,1,period", ["4500 hash;parse;main"]),
    ("flat,20", ["45.00%", "hash", "parse", "main"]),
])
def test_lists_of_chains(stacks, words, lines):
    printed = body("--no-children", "-g", words, "-S", "hash").splitlines()[1:]
    assert [line.strip() for line in printed if line] == lines


def test_outermost_caller_is_kept_when_sorting_by_symbol(stacks):
    assert "---main\n" in body("--no-children", "-s", "sym", "-G", "hash")


def test_callers_come_before_callees_of_equal_cost():
    app = Program("a", "b", "c", "d")
    data = app.recording(CALLCHAIN)
    app.stack(data, "c;a;d;b")
    data.write()
    assert re.findall(r"\[\.\] (\w)", report()) == ["b", "c", "a", "d"]


def test_margins_stay_right_in_a_deep_graph():
    app = Program("walk", "leaf")
    data = app.recording(CALLCHAIN)
    for depth in range(1, 41):
        app.stack(data, "walk;" * depth + "leaf", period=1)
    data.write()
    forks = [line.index("--") for line in body("walk").splitlines() if line.endswith("%--walk")]
    assert forks == [16 + 11 * depth for depth in range(39)]


def test_hierarchy(two_commands):
    assert "#    Overhead  Command / Symbol\n" in report("--hierarchy", "-s", "comm,sym")
    assert body("--hierarchy", "-s", "comm,sym") == """\
    70.00%     app
       50.00%     [.] hash
       20.00%     [.] parse
    30.00%     helper
       30.00%     [.] hash
"""
    assert rows("-H", "-s", "{comm,dso},sym", "--percent-limit", "60") == [
        "70.00% app app", "no entry >= 60.00%"]
    assert rows("-H", "-s", "comm,sym", "pars") == ["20.00% app", "20.00% [.] parse"]


@pytest.mark.parametrize("words, expected", [
    ("-F sample,sym", ["8 [.] hash", "2 [.] parse"]),
    ("-F comm,period -s sym", ["app 5 [.] hash", "helper 3 [.] hash", "app 2 [.] parse"]),
    ("-F +period -s comm", ["70.00% 7 app", "30.00% 3 helper"]),
    ("-s comm --show-cpu-utilization", ["70.00% 0.00% 70.00% app", "30.00% 0.00% 30.00% helper"]),
    ("-s comm,sym --percent-limit 30", ["50.00% app [.] hash", "30.00% helper [.] hash"]),
    ("-s comm,sym -c helper", ["30.00% [.] hash"]),
    ("-s comm,sym -c helper --percentage relative", ["100.00% [.] hash"]),
    ("-s comm --symbol-filter ars --percentage relative", ["100.00% app [.] parse"]),
    ("-s comm,sym -w 0,3,6", ["50.00% app [.] ha", "30.00% hel [.] ha", "20.00% app [.] pa"]),
    ("-s comm -t p", ["70.00% pa..", "30.00% phel.er"]),
])
def test_columns_and_limits(two_commands, words, expected):
    assert rows(*words.split()) == expected


def test_parent(stacks):
    assert rows("--no-children", "-s", "sym", "-p", "^look", "-x") == [
        "19.60% [.] lookup lookup", "15.00% [.] hash lookup", "0.40% [.] rare lookup"]


def test_unresolved_rows_can_be_hidden(app):
    data = app.recording()
    app.stack(data, "hash")
    data.sample(0x1234)
    data.write()
    assert "50.00% [.] 0x0000000000001234" in rows("-s", "sym")
    assert rows("-s", "sym", "-U") == ["100.00% [.] hash"]


@pytest.mark.parametrize("recorded_as_group", [False, True])
def test_groups(app, recorded_as_group):
    data = app.recording(events=("cycles", "instructions", "cache-misses"))
    if recorded_as_group:
        data.group(*data.events)
    for function, counts in {"hash": (3, 1), "parse": (1, 4)}.items():
        for event, count in zip(data.events, counts):
            app.stack(data, function, count=count, event=event)
    data.write()
    together = ["75.00% 20.00% [.] hash", "25.00% 80.00% [.] parse"]
    apart = ["75.00% [.] hash", "25.00% [.] parse", "80.00% [.] parse", "20.00% [.] hash"]
    assert rows("-s", "sym") == (together if recorded_as_group else apart)
    assert rows("-s", "sym", "--no-group") == apart
    assert rows("-s", "sym", "--group", "--group-sort-idx", "1") == together[::-1]
    assert rows("-s", "sym", "--group", "--no-skip-empty")[0] == "75.00% 20.00% 0.00% [.] hash"


def test_hostile_names_keep_columns_aligned():
    app = Program("plain", "\x1b[2Jx\ny", "漢字")
    data = app.recording(CALLCHAIN)
    for count, function in enumerate(app.functions, 1):
        app.stack(data, "plain;" + function, count=count)
    data.write()
    assert "\x1b" not in report()
    assert body("--no-children", "-g", "none", "-s", "sym,comm").splitlines() == [
        "    50.00%  [.] 漢字           app",
        "    33.33%  [.] \\x1b[2Jx\\x0ay  app",
        "    16.67%  [.] plain          app"]


def test_name_before_exec_is_cut_as_in_perf_unless_that_hides_a_difference(app):
    data = app.recording()
    for name in ("launcher-a", "app"):
        app.start(data, 10, name)
        app.stack(data, "hash")
    data.write()
    assert rows("-F", "comm") == ["app", "launche"]
    assert rows("-F", "comm", "-t", ",") == ["app", "launcher-a"]
    for name in ("launcher-b", "app"):
        app.start(data, 10, name)
        app.stack(data, "hash")
    data.write()
    assert rows("-F", "comm") == ["app", "launcher-a", "launcher-b"]


def test_workers_change_nothing(stacks):
    assert report("--workers", "1", "-g", "graph,0") == report("--workers", "4", "-g", "graph,0")


def test_repeated_inputs_are_merged(two_commands):
    assert rows("-i", "perf.data", "-i", "perf.data", "-F", "sample,sym") == ["16 [.] hash", "4 [.] parse"]


def test_recording_without_samples(app):
    app.recording().write()
    assert "perf.data has no samples" in run("report").stderr


@pytest.mark.parametrize("words", ["report", "annotate", "export --format csv", "diff perf.data perf.data"])
def test_counts_of_perf_stat_point_to_script(words):
    data = Recording()
    data.feature("STAT", b"")
    data.write()
    assert "`perfdrill script` prints them" in run(*words.split(), status=None).stderr


@pytest.mark.parametrize("words", [
    "report -b", "report --mem-mode", "report -s symbol_from", "report -C 0", "c2c", "c2c record",
    "script --call-trace", "record -o - true"])
def test_a_pasted_hint_cannot_record_the_whole_system(two_commands, words):
    said = run(*words.split(), status=None, env={"PATH": "/nowhere"}).stderr
    hints = re.findall(r"`(perf (?:\w+ )?record[^`|]*)", said)
    assert hints and all(hint.strip().endswith(" COMMAND") for hint in hints)


def test_tasks_and_mmaps():
    data = Recording()
    data.kernel(KERNEL_START)
    data.comm(10, "sh")
    data.mmap(10, 0x1000, 0x2000, "/bin/sh", offset=0x3000, inode=77)
    data.fork(12, 10)
    data.comm(12, "make")
    data.comm(11, "other")
    data.write()
    assert [line for line in report("--tasks").splitlines() if "swapper" not in line] == [
        "#      pid      tid     ppid  comm",
        "        10       10       -1 | sh",
        "        12       12       10 |  make",
        "        11       11       -1 | other"]
    assert report("--mmaps").count(" 1000-3000 r-xp 00003000 77 /bin/sh\n") == 2


def test_real_recording_has_perfs_rows():
    need_recording()
    subprocess.run(["perf", "record", "-qN", "-e", "cpu-clock:u", "--", "sh", "-c",
                    "i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done"], check=True)
    words = ["--stdio", "-q", "-n", "--show-total-period", "-s", "comm,dso"]
    theirs = subprocess.run(["perf", "report", *words], capture_output=True, text=True, check=True).stdout
    assert "%" in theirs and report(*words).split() == theirs.split()


@pytest.mark.parametrize("words, advice", [
    (["-c", "AP"], "no sample passes --comms 'AP'; did you mean 'app'?"),
    (["-d", "ap"], "no sample passes --dsos 'ap'; did you mean 'app'?"),
    (["-S", "hash(char const*)"], "; did you mean 'hash'?"),
    (["-S", "main"], "no sample passes --symbols 'main'; it only calls others, so try --focus"),
    (["--focus", "a"], "; did you mean 'hash' or 'main' or 'rare'?"),
    (["-c", "app", "--pid", "99"], "no sample passes --pid '99'\n"),
    (["--time", "9000,9001"], "a bare number is seconds since boot"),
    (["-S", "rare", "--focus", "parse"], "each filter keeps some samples, but no sample passes them all"),
])
def test_filters_that_leave_nothing_say_why(stacks, words, advice):
    assert advice in run("report", *words).stderr
    assert run("report", "-q", *words).stderr == ""


def test_a_cpu_filter_says_when_no_cpu_was_recorded(two_commands):
    assert "perf record --sample-cpu" in run("report", "-C", "0").stderr
    assert run("report", "-c", "helper").stderr == ""


def test_the_line_that_calls_inlined_code_has_it_among_its_children():
    spot = compile_inlining()
    sampled("prog", spot).write()
    assert rows("--inline", "-s", "srcline") == [
        "100.00% 100.00% prog.c:2", "100.00% 0.00% prog.c:3", "100.00% 0.00% prog.c:4"]
    assert "100.00% 100.00% [.] carrier prog.c:2" in rows("--inline", "-s", "sym,srcline")


def test_a_caller_stands_at_its_own_line_above_inlined_frames():
    spot = compile_inlining()
    data = sampled("prog")
    data.sample(0x10, callers=[START + spot + 1])
    data.write()
    assert {"100.00% 0.00% [.] carrier prog.c:4", "100.00% 0.00% [.] outer (inlined) prog.c:3",
            "100.00% 0.00% [.] inner (inlined) prog.c:2"} < set(rows("--inline", "-s", "sym,srcline"))
