"""perf's rarer flags, keys and columns, and `mem report`. The recordings are synthetic unless they are
the public ones. Each case names words that must be printed, and is then compared with perf."""
import pytest

from support.builder import Recording, branch
from support.perf_format import (ADDR, BRANCH_CALL_STACK, BRANCH_HW_INDEX, BRANCH_STACK, CALLCHAIN,
                                 CODE_PAGE_SIZE, CPU, DATA_PAGE_SIZE, DATA_SRC, PHYS_ADDR, TRANSACTION,
                                 WEIGHT_STRUCT)
from support.program import Program
from support.reference import assert_as_perf, perf, words_of
from support.tool import need_shared, run
from support.tracing import Tracing


def source(operation, level, snoop, tlb):
    return operation | (2 | {1: 8, 12: 16, 13: 128}[level]) << 5 | snoop << 19 | tlb << 26 | level << 33


def accesses():
    app = Program("get", "put")
    data = app.recording(ADDR | DATA_SRC | WEIGHT_STRUCT | PHYS_ADDR | DATA_PAGE_SIZE | CODE_PAGE_SIZE
                         | TRANSACTION)
    data.sample(app.at("get"), count=3, addr=0x7000, data_src=source(2, 1, 4, 10), weight=(10, 4, 2),
                phys_addr=0x1000, data_page_size=4096, code_page_size=4096, transaction=2 | 4 | 32)
    data.sample(app.at("get", 4), addr=0x7040, data_src=source(2, 13, 8, 20), weight=(250, 9, 3),
                phys_addr=0x1040, data_page_size=2 << 20, code_page_size=4096, transaction=2 | 4 | 32)
    data.sample(app.at("put"), count=2, addr=0x7080, data_src=source(4, 12, 16, 26), weight=(60, 1, 7),
                phys_addr=0x1080, data_page_size=2 << 20, code_page_size=1 << 30, transaction=1 | 0xff << 32)
    return data


def threads():
    app = Program("main")
    data = app.recording(CPU)
    data.topology([0, 0, 1, 1])
    for pid, name, count in ((11, "worker-1/7", 1), (12, "worker-22/8", 2), (13, "boss", 5)):
        app.start(data, pid, name)
        if pid > 11:
            data.namespaces(pid, [(4, 0xf000 + pid)] * 7)
        data.sample(app.at("main"), count=count, cpu=pid - 10)
    for pid, value in ((11, 700), (12, 123456789), (11, 50)):
        data.record("READ", data.pack("ii", pid, pid) + data.words(value, data.events[0].id), pid=pid)
    return data


def phases():
    app = Program("before", "during", "after", "mark")
    data = app.recording(events=("cycles", "begin", "end"))
    work, begin, end = data.events
    for function, event, count in (("before", work, 1), ("mark", begin, 1), ("during", work, 2),
                                   ("mark", end, 1), ("after", work, 4), ("mark", begin, 1),
                                   ("during", work, 1)):
        data.sample(app.at(function), event=event, count=count)
    return data


def recursion():
    app = Program("main", "walk", "visit", "leaf")
    data = app.recording(CALLCHAIN)
    app.stack(data, "main;walk;visit;walk;leaf", count=3)
    app.stack(data, "main;leaf")
    return data


def deep_calls():
    """Four registers, and calls six deep."""
    names = "f0 f1 f2 f3 f4 f5 f6".split()
    app = Program(*names)
    data = app.recording(BRANCH_STACK | CALLCHAIN,
                         branch_sample_type=1 | BRANCH_CALL_STACK | BRANCH_HW_INDEX)
    data.feature("CPU_PMU_CAPS", data.pack("I", 1) + data.string("branches") + data.string("4"))
    for depth in (3, 5, 6):
        calls = [branch(app.at(names[i], 8), app.at(names[i + 1])) for i in reversed(range(depth))]
        data.sample(app.at(names[depth], 4), callers=[], branches=calls[:4], hw_index=depth % 4, period=depth)
    return data


def tracepoint():
    data = Recording()
    tracing = Tracing(data)
    event = tracing.event("demo:tick", ["int level"], '"at %d dB", REC->level')
    tracing.sample(event, 7)
    tracing.sample(tracing.event("demo:tock", ["int pitch"], '"pitch=%d", REC->pitch'), 440)
    return data


CASES = [
    (accesses, "report -s transaction", "66.67% TX SYNC CON"),
    (accesses, "report -s code_page_size", "33.33% 1024M"),
    (accesses, "report -s ins_lat", "50.00% 12"),
    (accesses, "report -s p_stage_cyc", "33.33% 14"),
    (accesses, "report -F overhead,weight1,weight2,weight3,sym", "66.67% 70.0 5.2 2.2 [.] get"),
    (accesses, "report -F weight,ins_lat,retire_lat,sym", "60.0 1.0 7.0 [.] put"),
    (accesses, "report -s sym,weight1", "33.33% [.] put 60.0"),
    (accesses, "report --mem-mode -s data_page_size", "92.50% 2M"),
    (accesses, "report --mem-mode -s phys_daddr", "62.50% [.] 0x0000000000001040"),
    (accesses, "report --mem-mode -s symbol_iaddr", "62.50% [.] get - -"),
    (accesses, "report --mem-mode -F overhead,op,cache,sym", "70.00% 70.0% 0.0% 7.5% 0.0% 62.5% [.] get"),
    (accesses, "report --mem-mode -F overhead,memory,snoop,dtlb,sym",
     "# Overhead RAM Other Hit HitM Miss L1-Hit L?-Hit Miss Symbol"),
    (accesses, "mem report -s mem", "62.50% 1 RAM hit"),
    (accesses, "mem -p report --data-page-size -s sym", "30.00% 2 [.] put [.] 0x0000000000001080 2M"),
    (threads, "report -s comm_nodigit", "37.50% worker-<N>/<N>"),
    (threads, "report -s cgroup_id", "25.00% 4/0xf00c"),
    (threads, "report -s time --ns", "100.00% 1.000000000"),
    (threads, "report -T -s comm", "11 11 750"),
    (threads, "report --socket-filter 1 -s comm", "25.00% worker-22/8"),
    (threads, "report -m --demangle-kernel --ignore-vmlinux --disable-order --addr2line /bin/true "
              "--addr2line-style libdw --unwind-style libdw --samples 5 --showcpuutilization -s sym",
     "100.00% 0.00% 100.00% [.] main"),
    (phases, "report -s sym -n --switch-on begin --switch-off end", "100.00% 3 [.] during"),
    (phases, "report -s sym -n --switch-on begin", "57.14% 4 [.] after"),
    (phases, "report -s sym -n --switch-on begin --switch-off end --show-on-off-events",
     "100.00% 2 [.] mark"),
    (recursion, "report --no-children -s sym -g folded --ignore-callees ^wal", "75.00% walk;main"),
    (deep_calls, "report --no-children -s sym -g folded --stitch-lbr --no-branch-stack",
     "42.86% f6;f5;f4;f3;f2;f1;f0"),
    (tracepoint, "report --raw-trace", "100.00% 7"),
    (tracepoint, "report -s trace_fields", "# Overhead level"),
    (tracepoint, "report --raw-trace -s trace", "100.00% level=7"),
]


@pytest.mark.parametrize("recording, command, line", CASES, ids=[case[1] for case in CASES])
def test_a_line_and_then_all_as_perf(recording, command, line):
    recording().write("perf.data")
    words = [*command.split(), "--stdio"]
    assert line.split() in words_of(run(*words).stdout)
    assert_as_perf(*words)


@pytest.mark.parametrize("name, command", [
    ("weight_struct.data", "mem report -s mem,snoop,tlb"),
    ("weight_struct.data", "report --mem-mode -F overhead,op,cache,memory,snoop,dtlb,dso"),
    ("weight_struct.data", "report --mem-mode -F overhead,weight1,dso"),
    ("ctx_switch_namespaces-4.14.data", "report -s cgroup_id")])
def test_a_public_recording_as_perf(name, command):
    assert_as_perf(*command.split(), "--stdio", "-f", "-i", need_shared(f"recordings/public/{name}"))


def test_mem_report_lists_each_access():
    accesses().write("perf.data")
    words = ("mem", "report", "-D", "-x,", "-p", "--data-page-size")
    lines = run(*words).stdout.splitlines()
    assert lines[-1].startswith("10,10,0x401100,0x7080,0x0000000000001080,2M,60,")
    assert lines[-1].endswith(":put")
    assert lines == perf(*words).stdout.splitlines()


def test_switching_off_needs_no_switching_on():
    phases().write("perf.data")
    assert run("script", "--switch-off", "end", "-F", "ip,sym").stdout.split()[1::2] == [
        "before", "mark", "during", "during"]


def test_ignored_callees_leave_every_kind_of_answer():
    recursion().write("perf.data")
    assert "main;walk 3" in run("export", "--format", "folded", "--ignore-callees", "walk").stdout
    assert "visit" not in run("script", "--ignore-callees", "walk").stdout
    assert ["75.00%", "75.00%", "[.]", "walk"] in words_of(
        run("report", "-s", "sym", "--ignore-callees", "walk").stdout)


def test_only_shares_are_coloured_and_as_in_perf():
    threads().write("perf.data")
    words = ("report", "--stdio", "-s", "comm", "-n", "--stdio-color", "always")
    assert "\033[31m  62.50%\033[m" in run(*words).stdout
    assert "\033" not in run(*words[:-1], "auto").stdout
    assert_as_perf(*words)


def test_a_count_for_each_line():
    threads().write("perf.data")
    assert ["12", "12", "cycles", "0", "123456789"] in words_of(run("report", "-T", "--pretty", "raw").stdout)


@pytest.mark.parametrize("command, told", [
    ("report --switch-on nothing", "no event 'nothing'"), ("script --switch-off nothing", "no event"),
    ("report --socket-filter 0", "socket"), ("report -F cache", "--mem-mode"),
    ("report --ignore-callees (", "--ignore-callees"), ("mem record true", "perf mem record"),
    ("mem report", "no memory accesses")])
def test_what_cannot_be_answered_is_refused(command, told):
    phases().write("perf.data")
    done = run(*command.split(), status=None)
    assert done.returncode and told in done.stderr
