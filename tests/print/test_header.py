"""The texts of --header and --stats."""
import os
from pathlib import Path

import pytest
from support import builder as b
from support.builder import Recording
from support.caps import capped
from support.tool import run


def described(big_endian=False):
    data = Recording(big_endian, hostname="box\x1b[2J", cmdline=["perf", "record", "it's"])
    leader = data.event("cycles", b.CALLCHAIN, ids=[7, 8], freq=1, sample_period=4000, precise_ip=2)
    data.group(leader, data.event("mine", type=9, config=0x1cd, config1=3), name="pair")
    data.topology([0, 1])
    data.pmus(cpu=4, uncore=9)
    data.feature("SAMPLE_TIME", data.words(1_500_000_000, 1_750_000_000))
    data.feature("MEM_TOPOLOGY", data.words(1, 1 << 30, 1, 0, 70, 70, 0b1101, 0b11))
    data.feature("CLOCK_DATA", data.pack("IIQQ", 1, 1, 86400_000_005_000, 7_000_000_001))
    data.feature("PMU_CAPS", data.pack("II", 1, 1) + b"".join(map(data.string, ("branches", "32", "core"))))
    info = data.pack("II8sIIQ32x16s24xIIQQ", 1, 42, b"\xab" * 8, 0, 0, 0, b"filter", 1, 1, 0, 8)
    data.feature("BPF_PROG_INFO", data.pack("IIIQ", 1, len(info), 12, 0b11000) + info
                 + data.pack("QI", 0xc000, 54))
    data.feature(99, b"later")
    return data


def header(path, *flags):
    return run("report", "--header-only", "-i", path, *flags, env={"TZ": "UTC"}).stdout.splitlines()


@pytest.mark.parametrize("pipe", [False, True])
@pytest.mark.parametrize("big_endian", [False, True])
def test_header(big_endian, pipe):
    path = described(big_endian).write(pipe=pipe)
    os.utime(path, (0, 0))
    lines = header(path, "-I")
    assert lines[:2] == ["# ========", "# captured on    : Thu Jan  1 00:00:00 1970"]
    assert [line for line in lines[6:] if line not in ("#", lines[0]) and "missing" not in line] == [
        "# hostname : box\\x1b[2J", "# os release : 6.1.0-synthetic", "# arch : x86_64",
        "# nrcpus online : 2", "# nrcpus avail : 2", "# cmdline : perf record it\\'s ",
        "# event : name = cycles, , id = { 7, 8 }, type = 0 (PERF_TYPE_HARDWARE), size = 128, "
        "config = 0 (PERF_COUNT_HW_CPU_CYCLES), { sample_period, sample_freq } = 4000, "
        "sample_type = IP|TID|TIME|CALLCHAIN|PERIOD|IDENTIFIER, read_format = ID, freq = 1, "
        "precise_ip = 2, sample_id_all = 1",
        "# event : name = mine, , id = { 101 }, type = 9 (uncore), size = 128, config = 0x1cd, "
        "{ sample_period, sample_freq } = 1, sample_type = IP|TID|TIME|PERIOD|IDENTIFIER, "
        "read_format = ID, sample_id_all = 1, { bp_addr, config1 } = 0x3",
        "# sibling sockets : 0", "# sibling sockets : 1", "# sibling threads : 0", "# sibling threads : 1",
        "# CPU 0: Core ID 0, Socket ID 0", "# CPU 1: Core ID 1, Socket ID 1",
        "# node0 meminfo  : total = 1048576 kB, free = 524288 kB", "# node0 cpu list : 0",
        "# node1 meminfo  : total = 1048576 kB, free = 524288 kB", "# node1 cpu list : 1",
        "# pmu mappings: cpu = 4, uncore = 9", "# group: pair{cycles,mine}",
        "# time of first sample : 1.500000", "# time of last sample : 1.750000",
        "# sample duration :    250.000 ms",
        "# memory nodes (nr 1, block size 0x40000000):", "#    0 [5G]: 0,2-3,64-65",
        "# bpf_prog_info 42: bpf_prog_abababababababab_filter addr 0xc000 size 54",
        "# clockid: monotonic (1)",
        "# reference time: 1970-01-02 00:00:00.000005 = 86400.000005 (TOD) = 7.000000001 (monotonic)",
        "# core pmu capabilities: branches=32", "# unknown features, skipped: 1"]


def test_the_short_header_names_what_it_leaves_out():
    lines = header(described().write())
    assert "# CPU_TOPOLOGY info available, use -I to display" in lines
    assert not any("sibling" in line for line in lines)
    assert lines[-3].startswith("# missing features: TRACING_DATA BUILD_ID VERSION CPUDESC ")


def test_stats():
    data = Recording()
    data.event("cycles"), data.event("idle")
    branches = data.event("branches")
    data.comm(1, "app")
    data.sample(count=4), data.sample(event=branches)
    data.lost_samples(12, event=branches)
    data.record(200)
    assert run("report", "--stats", "-i", data.write()).stdout == """
Aggregated stats:
               TOTAL events:          8
                COMM events:          1  (12.5%)
              SAMPLE events:          5  (62.5%)
        LOST_SAMPLES events:          1  (12.5%)
             UNKNOWN events:          1  (12.5%)
cycles stats:
              SAMPLE events:          4
branches stats:
              SAMPLE events:          1
        LOST_SAMPLES events:         12
"""


def test_stats_count_a_sample_for_each_counter_that_moved():
    data = Recording()
    data.group(data.event("cycles", b.READ, read_format=b.READ_ID | b.READ_GROUP), data.event("branches"))
    for counters in ([10, 5], [20, 5], [30, 6]):
        data.sample(read=counters)
    assert run("report", "--stats", "-i", data.write()).stdout.split()[-10:] == (
        "cycles stats: SAMPLE events: 3 branches stats: SAMPLE events: 2".split())


def test_many_pmus_and_many_events_are_not_quadratic():
    data = Recording(attr_size=64)
    data.feature("PMU_MAPPINGS", data.pack("I", 1 << 21) + data.pack("II", 99, 0) * (1 << 21))
    attrs = (data.attr_bytes(data.event("mine", type=98)) + data.words(0, 0)) * 30000
    content = data.to_bytes()
    Path("perf.data").write_bytes(content[:24] + data.words(len(content), len(attrs)) + content[40:] + attrs)
    assert run("report", "--header-only", **capped()).stdout.count("type = 98") == 30000
