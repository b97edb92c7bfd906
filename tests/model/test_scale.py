"""Synthetic recordings that are small but could be costly, and the model's limits. Each runs under
a cap on memory, and one on CPU time that a quadratic pass would break."""
import json
import re
import resource
import struct
from pathlib import Path

import pytest
from support import builder, cfi
from support.builder import CALLCHAIN, CPU, KERNEL_START, READ, READ_GROUP, READ_ID, WEIGHT, Recording
from support.caps import capped
from support.elf import Elf
from support.false_sharing import false_sharing
from support.program import START, Program
from support.tool import is_sanitized, run

MOST = 2**64 - 1
BODY, SAMPLED_ADDRESS, MAPPED_RANGE, OUTERMOST_CALLER = 8, 16, 16, -8  # offsets in records


def within_caps(*words, **options):
    caps = capped(memory_mb=600)

    def tighten(usual=caps["preexec_fn"]):
        usual()
        if not is_sanitized():
            resource.setrlimit(resource.RLIMIT_CPU, (4, 4))
    return run(*words, "--workers", 1, **caps | dict(preexec_fn=tighten), **options)


def rows(*flags):
    text = within_caps("report", "--stdio", "-q", "--no-children", "-g", "none", *flags).stdout
    return [line.split() for line in text.splitlines() if line.strip()]


def write_with_copies(data, offset, layout, values):
    """DATA, and a copy of its last record for each of VALUES, which go at OFFSET in it."""
    last, field = data.encode(data.entries[-1]), struct.Struct("<" + layout)
    before, after = last[:offset], last[offset:][field.size:]
    data.raw(b"".join(before + field.pack(*each) + after for each in values))
    data.write()


@pytest.mark.parametrize("command, expected", [
    (("report", "--fold-recursion", "--no-children", "-g", "none"), "100.00%"),
    (("export", "--fold-recursion", "--max-stack", 1, "--samples", "--format", "jsonl"), '["wide"]'),
    (("annotate", "wide"), "100.00")], ids=["shape", "single", "annotate"])
def test_deep_stacks_that_repeat_nothing(command, expected):
    depth = 8000
    data = Recording()
    data.event("cycles", CALLCHAIN)
    data.mmap(1, START, 0x10000, str(Path(Elf().function("wide", 0x1000, depth + 8).write("app")).resolve()))
    first = START + 0x1008 if command[0] == "annotate" else 2 * START
    data.sample(START + 0x1000, callers=range(first, first + depth))
    write_with_copies(data, OUTERMOST_CALLER, "Q", zip(range(1, 60)))
    assert expected in within_caps(*command).stdout


def test_each_of_many_events_passes_only_over_its_own_samples():
    app = Program("work")
    data = app.recording(CPU | builder.BRANCH_STACK, events=[f"e{number}" for number in range(2500)])
    for event in data.events:
        data.sample(app.at("work"), event=event, branches=[builder.branch(1, 2)])
    write_with_copies(data, SAMPLED_ADDRESS, "Q", zip(range(1, 100_000)))
    for flags in ("--no-branch-stack -s dso", "--no-branch-stack -s cpu -c app", "-b -s dso_from"):
        assert sum(int(row[1]) for row in rows("-n", *flags.split())) == 2500 + 99_999


def test_a_file_of_large_windows_is_read_whole():
    app = Program("first", "second")
    data = app.recording(builder.RAW)
    data.sample(app.at("first"), raw=bytes(20_004))
    write_with_copies(data, SAMPLED_ADDRESS, "Q", [(app.at("first"),), (app.at("second"),)] * 4300)
    assert Path("perf.data").stat().st_size > 160 << 20
    for workers in (1, 2, 5):
        text = run("report", "--stdio", "-qn", "-s", "sym", "--workers", workers).stdout
        assert [line.split()[1::2] for line in text.splitlines() if line.strip()] == [
            ["4301", "first"], ["4300", "second"]]
    Path("perf.data").unlink()


def test_readings_of_the_last_of_many_events():
    data = Recording()
    events = [data.event(f"e{number}", READ, read_format=READ_ID | READ_GROUP) for number in range(4000)]
    data.sample(1, read=[(value, events[-1].id) for value in range(1, 4001)])
    write_with_copies(data, SAMPLED_ADDRESS, "Q", [(1,)] * 299)
    assert rows("-n", "-s", "local_weight") == [["100.00%", "1200000", "0"]]


def test_a_long_line_of_forks_shares_its_mappings():
    app = Program("work")
    data = app.recording()
    for number in range(500):
        data.mmap(10, 2 * START + 0x1000 * number, 0x1000, f"/absent/{number}.so")
    data.sample(app.at("work"), pid=50_000, time=2 * data.now)
    data.fork(11, 10, time=data.now - 1)
    write_with_copies(data, BODY, "4i", ((pid, pid - 1) * 2 for pid in range(12, 50_001)))
    assert rows("-s", "comm,sym") == [["100.00%", "app", "[.]", "work"]]


def test_many_mappings_that_cut_into_one_another():
    data = Recording()
    data.sample(0x800, time=2 * data.now)
    data.mmap(1, 0, 1 << 40, "/absent/wide.so", time=data.now - 1)
    write_with_copies(data, MAPPED_RANGE, "QQ", ((page << 12, 3 << 12) for page in range(100_000, 0, -2)))
    assert rows("-s", "dso") == [["100.00%", "wide.so"]]


def test_periods_may_add_up_to_the_largest_number_and_no_further():
    app = Program("work")
    data = app.recording(WEIGHT | builder.ADDR | builder.DATA_SRC)
    for period in (2**63 - 1, 2**63 - 1, 1):
        app.stack(data, "work", period=period, weight=2**63 - 1)
    data.write()
    assert rows("-F", "period", "-s", "weight") == [[str(MOST), str(MOST)]]
    assert "weights add up" in within_caps("report", "--mem-mode", status=1).stderr
    app.stack(data, "work", period=1)
    data.write()
    assert "perf.data: its samples' periods add up" in within_caps("report", status=1).stderr
    assert len(within_caps("script", "-F", "period").stdout.split()) == 4


@pytest.mark.parametrize("fields", [0, READ], ids=["periods", "counters"])
def test_a_negative_period_is_damage(fields):
    data = Recording()
    data.event("cycles", fields)
    for value in (MOST, 5):
        data.sample(1, period=value, read=value)
    data.write()
    assert rows("-F", "period", "-s", "comm")[0][0] == "5"
    assert "50% of samples are damaged" in within_caps("report").stderr


def test_extreme_times():
    data = Recording()
    for period, time in enumerate((1, 2**63, MOST - 1), 1):
        data.sample(1, period=period, time=time)
    data.write()
    assert rows("-F", "time,period", "-s", "time", "--time-quantum", "1s") == [
        ["0.000000", "1"], ["9223372036.000000", "2"], ["18446744073.000000", "3"]]
    for span, period in (("0%-40%", "1"), ("40%-60%", "2"), ("1%/100", "3"), ("18446744073s,", "3")):
        assert rows("-F", "period", "-s", "comm", "--time", span)[0][0] == period


def test_cpus_past_the_limit_are_unknown():
    data = Recording()
    data.event("cycles", CPU)
    for cpu in (65534, 65535, 2**31 - 1):
        data.sample(1, cpu=cpu)
    data.write()
    assert [row[1:] for row in rows("-n", "-s", "cpu")] == [["2", "-001"], ["1", "65534"]]
    assert [row[1:] for row in rows("-n", "-s", "cpu", "-C", "0-70000")] == [["1", "65534"]]


def test_filters_at_their_limits():
    names = [f"f{number}" for number in range(65)]
    app = Program(*names)
    data = app.recording(CALLCHAIN)
    app.stack(data, ";".join(names[:64]))
    app.stack(data, ";".join(names[:63]))
    data.write()
    flags = [f"--focus={name}" for name in names]
    assert rows("-s", "sym", *flags[:64]) == [["50.00%", "[.]", "f63"]]
    assert "limit of 64" in within_caps("report", *flags, status=2).stderr
    with open("names", "wb") as file:
        file.truncate((64 << 20) + 1)
    assert re.search("names.*limit", within_caps("report", "-S", "file://names", status=2).stderr)


def test_workers_and_recordings_at_their_limits():
    data = Recording()
    data.sample(1)
    data.write()
    assert rows("-n", "-s", "comm", *["-i", "perf.data"] * 255) == [["100.00%", "255", ":1"]]
    assert "255" in within_caps("report", *["-i", "perf.data"] * 256, status=1).stderr
    assert "100.00%" in run("report", "--workers", 1000, **capped()).stdout


def test_a_live_pipe_holds_a_limited_number_of_samples_for_their_callchains():
    app = Program("work")
    data = app.recording(CALLCHAIN, defer_callchain=1)
    data.sample(KERNEL_START, deferred=1, tid=11, count=4097)
    data.sample(KERNEL_START, deferred=2, tid=12)
    data.deferred(2, [app.at("work")], tid=12)
    data.deferred(3, [app.at("work")], tid=13)
    content = data.to_bytes(pipe=True)
    content += content[data.spans[-1][1]:] * 60_000
    samples = within_caps("script", "-i", "-", "-F", "tid,ip,sym", stdin=content).stdout.split("\n\n")
    assert [index for index, sample in enumerate(samples) if "work" in sample] == [2]
    assert len(samples) - 1 == 4098


def test_unwinding_stops_at_its_limit():
    elf = Elf().function("again", 0x1000)
    elf.section(".eh_frame", cfi.frames(elf, 16, [(0x1000, 0x10, cfi.cfa(7, 8) + cfi.saved(16, -8))]))
    data = Recording()
    data.event("cycles", builder.STACK_USER | builder.REGS_USER, sample_regs_user=7 << 6,
               sample_stack_user=60000)
    data.mmap(1, START, 0x10000, str(Path(elf.write("app")).resolve()))
    data.sample(START + 0x1004, regs={7: 0x7000, 8: START + 0x1004, 6: 0},
                stack=data.words(START + 0x1008) * 7000)
    data.write()
    done = within_caps("export", "--samples", "--format", "jsonl")
    assert json.loads(done.stdout)["stack"] == ["again"] * 4096 and "depth limit" in done.stderr


@pytest.mark.parametrize("length, folded", [(64, True), (65, False)])
def test_the_longest_loop_that_a_branch_history_folds(length, folded):
    app = Program("loop")
    data = app.recording(builder.BRANCH_STACK)
    data.sample(app.at("loop"), branches=[builder.branch(app.at("loop", step), app.at("loop", step + 1))
                                          for step in range(length)] * 2)
    data.write()
    assert ("iter:1" in within_caps("report", "--branch-history", "--max-stack", 500).stdout) == folded


@pytest.mark.parametrize("node, shown", [(63, "63{2}"), (64, "0{2}")])
def test_the_highest_numa_node(node, shown):
    false_sharing(".", sockets=(0, 0, node, node)).write("perf.data")
    assert shown in within_caps("c2c", "--stdio", "-NN").stdout.split()


@pytest.mark.threads
def test_many_stacks_are_merged_on_two_threads():
    side = 120
    lines = (f"main;a{a};b{b};leaf 1\n" for a in range(side) for b in range(side))
    Path("many.folded").write_text("".join(lines))
    report = run("report", "--stdio", "-i", "many.folded", "-s", "sym", "-g", "none", "-t", ",", "-q",
                 "--workers", 2, "--hide", "leaf").stdout
    shares = {name.split()[-1]: (children.strip(), own.strip())
              for children, own, name in (line.split(",") for line in report.splitlines() if line)}
    assert shares == {"main": ("100.00%", "0.00%"), **{f"a{n}": ("0.83%", "0.00%") for n in range(side)},
                      **{f"b{n}": ("0.83%", "0.83%") for n in range(side)}}
