"""Samples of --off-cpu, branch counters in groups, and simpleperf's tracing records. All are synthetic."""
import re
import struct

import pytest
from support.builder import (ADDR, BRANCH_STACK, CALLCHAIN, CONTEXT_USER, DATA_SRC, KERNEL, RAW, WEIGHT,
                             Recording)
from support.program import Program
from support.screen import Explorer
from support.tool import run

TOTALS = 2**64 - 2**32
BRANCH_COUNTERS = 1 << 19


def off_cpu(inside_raw, big_endian=False):
    """1 s of CPU, a wait of 900 ms in its middle, and 100 ms of short waits."""
    app = Program("main", "spin", "long_wait", "short_wait")
    data = Recording(big_endian=big_endian)
    data.event("cpu-clock")
    waits = data.event("offcpu-time", RAW if inside_raw else CALLCHAIN, type=1, config=10)
    app.start(data)
    for i in range(1, 101):
        data.sample(app.at("spin"), time=10**9 + i * 10**7, period=10**7)
    for name, period, time in ("long_wait", 9 * 10**8, 12 * 10**8), ("short_wait", 10**8, TOTALS):
        chain = [CONTEXT_USER, app.at(name, 4), app.at("main", 8)]
        if inside_raw:
            raw = data.pack("ii", 10, 10) + data.words(period, len(chain), *chain, 0) + bytes(4)
            data.sample(cpumode=KERNEL, event=waits, pid=77, time=time, raw=raw)
        else:
            data.sample(chain[1], event=waits, time=time, period=period, callchain=chain)
    return data


@pytest.mark.parametrize("inside_raw, big_endian", [(False, False), (True, False), (True, True)])
def test_waits_have_their_thread_period_and_stack(inside_raw, big_endian):
    off_cpu(inside_raw, big_endian).write("perf.data")
    folded = run("export", "--format", "folded", "--event", "offcpu-time").stdout
    assert "main;long_wait 900000000\n" in folded and "main;short_wait 100000000\n" in folded
    assert run("export", "--format", "folded", "--event", "waiting").stdout == folded
    cut = run("export", "--format", "folded", "--event", "waiting", "--time", "1.1,1.5").stdout
    assert cut == "app;main;long_wait 100000000\n"


@pytest.mark.parametrize("inside_raw", [False, True])
def test_totals_stay_off_the_timeline(inside_raw):
    off_cpu(inside_raw).write("perf.data")
    assert run("script", "-F", "event", "--time", "50%-100%").stdout.count("cpu-clock") == 50
    rows = run("report", "--stdio", "-n", "--no-children", "-s", "sym", "--time", "50%-100%").stdout
    assert re.search(r" 50  \[\.\] spin", rows) and "wait" not in rows.split("spin")[-1]


def test_the_explorer_shows_totals():
    off_cpu(True).write("perf.data")
    with Explorer("--event", "offcpu-time") as explorer:
        assert "short_wait" in explorer.text


def test_a_wait_whose_chain_overruns_its_raw_data_is_left_out():
    data = off_cpu(True)
    data.sample(event=data.events[1], time=TOTALS + 1, raw=data.words(0, 5, 2**61, 0) + bytes(4))
    data.write("perf.data")
    assert "are damaged" in run("report", "--stdio").stderr


@pytest.mark.parametrize("asker", [0, 1])
def test_any_member_of_a_group_may_ask_for_branch_counters(asker):
    data = Recording()
    events = [data.event(name, BRANCH_STACK | WEIGHT, branch_sample_type=8 | BRANCH_COUNTERS * (i == asker))
              for i, name in enumerate(["cycles", "instructions"])]
    data.group(*events)
    for event in events:
        body = data.words(event.id, 0x1000, 7 << 32 | 7, 10**9, 1, 1, 0x1000, 0x2000, 0, 3, 250)
        data.raw(struct.pack("<IHH", 9, 2, 8 + len(body)) + body)
    data.write("perf.data")
    assert run("script", "-F", "weight").stdout.split() == ["250", "250"]


@pytest.mark.parametrize("kind", [66, 32777])
def test_simpleperf_keeps_tracepoint_formats_inside_their_record(kind):
    described = b"name: tick\nID: 7\nformat:\n"
    tracing = (b"\x17\x08Dtracing0.5\0\0\x08" + struct.pack("<I", 4096) + b"header_page\0" + bytes(8)
               + b"header_event\0" + bytes(12) + struct.pack("<I", 1) + b"clock\0"
               + struct.pack("<IQ", 1, len(described)) + described + bytes(8))
    data = Recording()
    data.event(None, type=2, config=7)
    data.record(kind, struct.pack("<I", len(tracing)) + tracing.ljust(188, b"\0"))
    data.sample(0x1000, count=50)
    data.write("perf.data")
    done = run("script", "-F", "event")
    assert done.stdout.split() == ["clock:tick:"] * 50 and "incomplete" not in done.stderr


@pytest.mark.parametrize("kind, is_memory", [(2, False), (4, True)])
def test_a_tracepoint_is_no_memory_event_though_perf_asks_for_its_data_source(kind, is_memory):
    data = Recording()
    data.event("sched:sched_waking", ADDR | DATA_SRC, type=kind)
    data.sample(0x1000)
    data.write("perf.data")
    with Explorer(size=(120, 24)) as explorer:
        assert ("Cache lines" in explorer.lines[0]) == is_memory
