"""Memory samples: `report --mem-mode` and `c2c`, on synthetic recordings."""
import random
import re
import subprocess
from pathlib import Path

import pytest
from support import builder
from support.false_sharing import CODE, COUNTERS, HEAP, data_source, false_sharing
from support.names import address_of, offset_of, rows, tool
from support.screen import Explorer
from support.tool import need_programs, run


def table_rows(text):
    """What is left of c2c's text without headings and rules, as words."""
    return [line.split() for line in text.splitlines()
            if re.search(r"\d", line) and not line.startswith("#") and "memory nodes" not in line]


def c2c(*flags):
    return run("c2c", "--stdio", *flags).stdout


def lines_of(text):
    """The address and the HITM count of each line."""
    table = text.split("Shared Data Cache Line Table")[1].split("Pareto")[0]
    return [(int(row[1], 16), int(row[5])) for row in table_rows(table)]


def access(data, address, *source, count=1, **fields):
    data.sample(CODE + 0x1083, addr=address, data_src=data_source(*source), count=count,
                **{"pid": 10, **fields})


def test_memory_keys():
    false_sharing(".").write("perf.data")
    found = rows("perf.data", "symbol_daddr,dso_daddr,mem,snoop,locked,tlb", "--mem-mode")
    assert "[.] counters+0x8 app L1 hit None Yes L1 hit" in found
    assert "[.] 0x00007f0000000160 anon L3 hit HitM No L1 hit" in found
    assert {"[.] counters+0x0", "[.] 0x00007f0000000140"} < set(rows("perf.data", "dcacheline", "--mem-mode"))


def test_a_variable_in_the_anonymous_part_of_bss_has_its_name():
    Path("prog.c").write_text("char zeroed[1 << 16]; int main(void) {}")
    tool("gcc", "-no-pie", "-o", "prog", "prog.c")
    start = address_of("prog", "__data_start") & ~0xfff
    data = builder.Recording()
    data.event("loads", builder.ADDR | builder.DATA_SRC | builder.WEIGHT)
    offset = offset_of("prog", "__data_start") & ~0xfff
    data.mmap(10, start, 0x1000, str(Path("prog").absolute()), offset, prot=3)
    data.mmap(10, start + 0x1000, 0x20000, "//anon", prot=3)
    for distance in (0x8000, 0x18000):
        access(data, address_of("prog", "zeroed") + distance, "load", "L1", weight=1)
    assert [row[:6] for row in rows(data, "symbol_daddr", "--mem-mode")] == ["[.] 0x", "[.] ze"]
    assert "[.] zeroed+0x8000" in rows(data, "symbol_daddr", "--mem-mode")


def test_lines_are_ranked_by_hitm_loads_and_open_to_their_sites():
    false_sharing(".").write("perf.data")
    text = c2c("-NN", "--no-source")
    assert lines_of(text) == [(COUNTERS, 60), (HEAP + 0x140, 15), (0x1000, 3)]
    for row in ("0.00% 100.00% 0.00% 0.00% 0.00% 0x0 N/A 0 0x401083 0 107 0 40 2 [.] read_total app 0{0-1}",
                "0.00% 0.00% 100.00% 100.00% 0.00% 0x10 N/A 0 0x4010c3 0 0 0 30 2 [.] add_hit app 0{1} 1{3}",
                "75.00% read_total <- tally <- main", "25.00% read_total <- main"):
        assert row.split() in table_rows(text)
    assert lines_of(c2c("--cpu", "2")) == [(COUNTERS, 20)]


@pytest.mark.parametrize("flags", [[], ["-N"], ["-NN"], ["-d", "lcl"], ["-d", "rmt"], ["-d", "peer"],
                                   ["-c", "pid,tid,dso"], ["--stats"]])
def test_the_numbers_are_those_of_perf(flags):
    need_programs("perf")
    data = false_sharing(".", callchains=False)
    chance = random.Random(7)
    for _ in range(300):
        level = chance.choice(["L1", "LFB", "L3", "RAM", "remote RAM", "remote cache"])
        access(data, COUNTERS + 8 * chance.randrange(16), chance.choice(["load", "store"]), level,
               chance.choice(["none", "hit", "hitm"]), chance.random() < 0.8,
               cpu=chance.randrange(4), weight=100)
    data.write("perf.data")
    flags = ["--no-source", "--full-symbols", *flags]
    theirs = subprocess.run(["perf", "c2c", "report", "--stdio", "-i", "perf.data", *flags],
                            capture_output=True, text=True)
    if "Load HIT Local Peer" not in theirs.stdout:
        pytest.skip("perf is too old")
    assert sorted(table_rows(c2c(*flags))) == sorted(table_rows(theirs.stdout))


def test_the_line_size_comes_from_the_recording():
    data = false_sharing(".")
    access(data, COUNTERS + 64, "load", "L3", "hitm", count=5)
    data.write("perf.data")
    assert {(COUNTERS, 60), (COUNTERS + 64, 5)} < set(lines_of(c2c()))
    assert (COUNTERS, 65) in lines_of(c2c("--double-cl"))
    data.feature("CLN_SIZE", data.pack("I", 128))
    data.write("perf.data")
    assert (COUNTERS, 65) in lines_of(c2c())


def test_processes_share_a_line_only_through_shared_memory():
    data = false_sharing(".")
    for pid, start in ((20, 0x10000), (21, 0x50000)):
        data.mmap(pid, start, 0x1000, "/dev/shm/ring", prot=3, flags=1, inode=7)
        data.mmap(pid, 0x90000, 0x1000, "//anon", prot=3)
        access(data, start + 8, "load", "L3", "hitm", count=100, pid=pid)
        access(data, 0x90000, "load", "L3", "hitm", count=70, pid=pid)
    data.write("perf.data")
    assert lines_of(c2c())[:3] == [(0x10000, 200), (0x90000, 70), (0x90000, 70)]


def test_levels_given_only_as_numbers_and_physical_addresses():
    data = builder.Recording()
    data.event("loads", builder.ADDR | builder.DATA_SRC | builder.PHYS_ADDR)
    data.feature("MEM_TOPOLOGY", data.words(1, 1 << 20, 2, 0, 4, 4, 0b0011, 1, 4, 4, 0b1100))
    data.sample(1, addr=0x1000, phys_addr=2 << 20, data_src=2 | 16 << 19 | 3 << 33, count=3)
    data.write("perf.data")
    assert ["0", "0x1000", "1", "1", "100.00%", "3", "3", "0"] in [row[:8] for row in table_rows(c2c())]


@pytest.mark.parametrize("event, fields", [
    ("cycles", 0), ("cpu-clock", builder.ADDR | builder.DATA_SRC),
    ("cycles", builder.ADDR | builder.DATA_SRC | builder.STACK_USER)])
def test_a_recording_without_memory_samples_says_how_to_get_them(event, fields):
    data = builder.Recording()
    data.event(event, fields)
    data.sample(1)
    data.write("perf.data")
    assert "perf c2c record" in run("c2c", status=1).stderr


def test_from_a_line_to_its_writer_and_on_to_annotate():
    false_sharing(".").write("perf.data")
    with Explorer("c2c") as ui:
        assert ui.selected.split()[:6] == ["76.9%", "60", "30", "4", "0x402000", "counters+0x0"]
        ui.press("Enter")
        assert "read_total" in ui.selected and "0-1" in ui.selected
        ui.press("Enter")
        assert "75.0%" in ui.row("read_total ← tally ← main")
        ui.move_to("write")
        assert "0x10" in ui.selected and "1,3" in ui.selected
        ui.press("a")
        assert "add_hit" in ui.text and "incq" in ui.text
        ui.press("Esc", "Esc", "s")
        assert "Lcl HITM" in ui.text and ui.selected.split()[:2] == ["76.9%", "40"]
