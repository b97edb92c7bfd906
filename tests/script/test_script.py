"""The text of `script`: its fields, flags and filters, pipes, and files from `perf stat record`."""
import os
import select
import subprocess

import pytest

from support import builder as b
from support.caps import capped
from support.elf import Elf
from support.script_data import BASE, HASH, MAIN, PARSE, app_recording, script, words_of
from support.tool import PERFDRILL, need_programs, run
from support.tracing import start_stat, stat_round

SECOND = 10**9


def three_samples(fields=b.CALLCHAIN | b.CPU):
    data = app_recording(fields)
    data.comm(10, "worker", tid=11)
    data.sample(HASH + 4, callers=[PARSE + 9, MAIN + 5], period=70, time=2 * SECOND + 1500, cpu=3)
    data.sample(PARSE, callers=[MAIN + 5], period=5, time=3 * SECOND, tid=11)
    data.sample(0x999, time=5 * SECOND)
    return data


def test_default_text_without_stacks():
    data = three_samples(b.CPU)
    assert script(data).replace(data.app, "app").splitlines() == [
        "             app      10 [003]     2.000001:         70 cycles:            401204 hash+0x4 (app)",
        "          worker      11 [000]     3.000000:          5 cycles:            401100 parse+0x0 (app)",
        "             app      10 [000]     5.000000:          1 cycles:               999 [unknown] "
        "([unknown])"]


def test_default_text_with_stacks():
    data = three_samples(b.CALLCHAIN)
    assert script(data).split("\n\n")[0] == (
        "app      10     2.000001:         70 cycles: \n"
        f"\t          401204 hash+0x4 ({data.app})\n"
        f"\t          401109 parse+0x9 ({data.app})\n"
        f"\t          401005 main+0x5 ({data.app})")


@pytest.mark.parametrize("first", [True, False])
def test_each_event_decides_on_its_own_stacks(first):
    data = app_recording(b.CALLCHAIN * first)
    other = data.event("instructions", b.CALLCHAIN * (not first))
    for event in (data.events[0], other)[::1 if first else -1]:
        data.sample(HASH, callers=[MAIN + 5], event=event)
    assert script(data, "-F", "ip,sym") == ("\n\t          401200 hash\n\t          401005 main\n\n"
                                            "           401200 hash\n")


@pytest.mark.parametrize("flags, first_line", [
    ("-F pid,tid", "     10/10      "),
    ("-F COMM,,Misc", "             app U     "),
    ("-F time --ns", "    2.000001500: "),
    ("-G -F ip,sym,symoff", "           401204 hash+0x4"),
    ("-G -F -comm,-time,-dso,-ip,+pid", "     10/10      [003]         70 cycles: "),
    ("-F comm -F +period -F hw:-comm", "        70 "),
    ("-F sw:comm -F hw:cpu", "[003] "),
])
def test_fields(flags, first_line):
    assert script(three_samples(), *flags.split()).splitlines()[0] == first_line


def test_offset_in_the_object():
    data = three_samples(0)
    assert words_of(script(data, "-F", "ip,dsoff"))[0] == f"401204 ({data.app}+0x1204)"


@pytest.mark.parametrize("flags, status, message", [
    ("-F colour", 2, "no field 'colour'; there are comm, pid"),
    ("-F comm,+tid", 2, "+ or -"),
    ("-F gpu:comm", 2, "hw, sw, trace"),
    ("-F +addr", 1, "'cycles' have no field 'addr': record with -d"),
    ("-F +tod", 1, "record with -k"),
    ("--reltime --deltatime", 2, "either"),
    ("--xed", 2, "xed"),
    ("stray", 2, "'stray'"),
])
def test_refusals(flags, status, message):
    done = run("script", "-i", three_samples().write(), *flags.split(), status=status)
    assert message in done.stderr and not done.stdout


@pytest.mark.parametrize("flags, times", [
    ("--reltime", "0.000000: 0.999998: 2.999998:"),
    ("--deltatime", "0.000000: 0.999998: 2.000000:"),
    ("--tid 11", "3.000000:"),
    ("-c app", "2.000001: 5.000000:"),
    ("-C 3", "2.000001:"),
    ("-S parse", "3.000000:"),
    ("-d app", "2.000001: 3.000000:"),
    ("--focus parse", "2.000001: 3.000000:"),
    ("--focus main --exclude hash", "3.000000:"),
    ("--time 2.5,4", "3.000000:"),
    ("--time 50%-100%", "5.000000:"),
])
def test_times_and_filters_from_a_pipe(flags, times):
    done = run("script", "-i", "-", "-F", "time", *flags.split(), stdin=three_samples().to_bytes(pipe=True))
    assert done.stdout.split() == times.split()


def test_max_stack():
    assert script(three_samples(), "-F", "ip", "--max-stack", 2).split() == [
        "401204", "401109", "401100", "401005", "999"]


def test_deep_stacks_are_whole():
    data = app_recording(b.CALLCHAIN)
    data.sample(HASH, callers=[PARSE + 9] * 500)
    assert script(data, "-F", "ip,sym").count("parse") == 500


def test_a_return_address_is_named_by_its_call():
    data = app_recording(b.CALLCHAIN)
    data.sample(HASH, callers=[HASH])
    assert words_of(script(data, "-F", "ip,sym,symoff")) == ["401200 hash+0x0", "401200 parse+0x100"]


def test_kept_text_follows_new_mappings_and_threads():
    data = app_recording(b.CALLCHAIN)
    data.sample(HASH, callers=[MAIN + 5])
    data.mmap(10, 0x900000, 0x1000, "/unrelated")
    data.sample(PARSE, callers=[MAIN + 5])
    data.sample(PARSE, callers=[MAIN + 5], pid=10 + 64)
    data.mmap(10, BASE, 0x2000, "/other")
    data.sample(HASH, callers=[MAIN + 5])
    assert [line.split()[-1] for line in words_of(script(data, "-F", "ip,dso"))] == (
        [f"({data.app})"] * 4 + ["([unknown])"] * 2 + ["(/other)"] * 2)


def test_names_stay_text():
    data = b.Recording()
    data.event("e\x1b[2J")
    data.comm(10, b"a\nb\xff")
    data.mmap(10, BASE, 0x1000, "/x\x07")
    data.sample(BASE)
    assert words_of(script(data, "-F", "comm,event,ip,dso", "--show-task-events")) == [
        r"a\x0ab\xff PERF_RECORD_COMM: a\x0ab\xff:10/10", r"a\x0ab\xff e\x1b[2J: 400000 (/x\x07)"]


def test_wide_and_escaped_event_names_line_up():
    data = b.Recording()
    for name in "ab", "漢字", "\x07":
        data.sample(BASE, event=data.event(name))
    assert script(data, "-F", "event").splitlines() == ["  ab: ", "漢字: ", "\\x07: "]


@pytest.mark.parametrize("fields", ["ip,dso", "brstack,dso", "brstackinsn"])
def test_the_text_of_one_sample_is_limited(fields):
    data = b.Recording()
    data.event("cycles", b.CALLCHAIN | b.BRANCH_STACK)
    data.mmap(10, 0x900000, 0x1000, "/" + "x" * 60000)
    data.mmap(10, BASE, 0x6000, str(Elf().function("nops", 0x1000, code=b"\x90" * 17000).write("app")))
    jump = b.branch(MAIN + 16000, MAIN) if "insn" in fields else b.branch(0x900000, 0x900000)
    data.sample(MAIN, pid=10, callers=[0x900001] * 2000, branches=[jump] * 2000)
    text = script(data, "-F", fields, **capped(200))
    assert 16 << 20 < len(text) < 17 << 20 and text.endswith("this sample's text is too long\n\n")
    assert fields != "ip,dso" or text.split()[0] == f"{MAIN:x}"


def test_a_stack_of_much_text_is_whole_and_in_order():
    data = b.Recording()
    data.event("cycles", b.CALLCHAIN)
    data.mmap(10, BASE, 0x1000, "/" + "x" * 4000)
    data.sample(BASE, pid=10, callers=range(BASE + 1, BASE + 300), count=2)
    assert script(data, "-F", "ip,dso").split()[::2] == [f"{BASE + n:x}" for n in range(300)] * 2


def test_a_block_of_code_past_the_limit_is_passed_over():
    data = b.Recording()
    data.event("cycles", b.BRANCH_STACK)
    data.mmap(10, BASE, 0x6000, str(Elf().function("nops", 0x1000, code=b"\x90" * 17000).write("app")))
    for size in 16000, 16400:
        data.sample(MAIN + size, pid=10, branches=[b.branch(MAIN + size, MAIN), b.branch(MAIN, MAIN)])
    assert script(data, "-F", "brstackinsn", **capped(200)).count("insn: 90") == 1 + 16001 + 1


@pytest.mark.parametrize("field, text", [
    ("brstack", " 0x401109/0x401005/M/X/A/7/RET/-  0x401103/0x401109/P/-/-/2/COND/- "),
    ("brstacksym", "parse+0x9/main+0x5/M/X/A/7/RET/- parse+0x3/parse+0x9/P/-/-/2/COND/- "),
    ("brstackoff", " 0x1109/0x1005/M/X/A/7/RET/-  0x1103/0x1109/P/-/-/2/COND/- "),
])
def test_branch_stacks(field, text):
    data = app_recording(b.BRANCH_STACK)
    data.sample(MAIN + 5, branches=[
        b.branch(PARSE + 9, MAIN + 5, mispredicted=1, in_tx=1, aborted=1, cycles=7, type=6),
        b.branch(PARSE + 3, PARSE + 9, predicted=1, cycles=2, type=1)])
    assert script(data, "-F", field) == text + "\n"


def test_the_code_between_branches():
    data = app_recording(b.BRANCH_STACK)
    data.sample(PARSE + 9, branches=[b.branch(PARSE + 3, PARSE + 9, predicted=1, cycles=2),
                                     b.branch(PARSE + 9, PARSE, cycles=5)])
    assert words_of(script(data, "-F", "brstackinsn")) == [
        "parse+9:", "0000000000401109 insn: c3 # 5 cycles [5]", "0000000000401100 insn: 55",
        "0000000000401101 insn: 31 c0", "0000000000401103 insn: 75 04 # PRED 2 cycles [7] 1.50 IPC",
        "0000000000401109 insn: c3"]


def test_the_sampled_instruction():
    data = app_recording()
    data.sample(PARSE + 3)
    data.sample(0x999)
    assert words_of(script(data, "-F", "insn,insnlen,disasm")) == [
        "ilen: 2 insn: 75 04 jne 0x401109 <parse+0x9>", "ilen: 0"]


def test_registers():
    data = app_recording(b.REGS_INTR | b.REGS_USER, attr=dict(sample_regs_intr=0x101, sample_regs_user=0x80))
    data.sample(HASH, intr_regs={0: 0x2a, 8: HASH}, regs={7: 0x7ff0})
    assert script(data, "-F", "iregs,uregs") == " ABI:2    AX:0x2a    IP:0x401200  ABI:2    SP:0x7ff0 \n"


@pytest.mark.parametrize("source, words", [
    (0x10268100142, "|OP LOAD|LVL L1 hit|SNP None|TLB L1 or L2 hit|LCK No|BLK  N/A"),
    (0x1e05080021, "|OP N/A|LVL N/A|SNP N/A|TLB N/A|LCK N/A|BLK  N/A"),
    (0x2800884, "|OP STORE|LVL L3 miss|SNP HitM|TLB N/A|LCK Yes|BLK  N/A"),
    (2 | 2 << 5 | 13 << 33 | 1 << 37 | 2 << 38 | 6 << 40 | 2 << 43,
     "|OP LOAD|LVL Remote node, same socket RAM hit|SNP Peer|TLB N/A|LCK No|BLK  Data Addr"),
])
def test_memory_fields(source, words):
    data = app_recording(b.ADDR | b.DATA_SRC | b.WEIGHT_STRUCT | b.PHYS_ADDR | b.DATA_PAGE_SIZE, "mem-loads")
    data.sample(HASH, addr=0xbeef, data_src=source, weight=(225, 9, 0), phys_addr=0xabc,
                data_page_size=1 << 21)
    assert script(data, "-F", "-comm,-tid,-time,-period,-event,-ip") == (
        f"{0xbeef:16x}{source:16x} {words}{225:16}{9:16}{0:16}{0xabc:16x} 2M\n")


def test_a_page_faults_address_is_named():
    data = app_recording(b.ADDR | b.CGROUP, "page-faults")
    data.cgroup(7, "/web")
    data.sample(MAIN, addr=HASH + 1, cgroup=7)
    assert words_of(script(data, "-F", "addr,sym,symoff,cgroup")) == ["401201 hash+0x1 /web"]


def test_other_records():
    data = b.Recording()
    data.comm(10, "app", exec=True)
    data.mmap(10, BASE, 0x1000, "/app", offset=0x2000, device=(8, 1), inode=5)
    data.fork(12, 10)
    data.switch(out=True, preempted=True)
    data.lost(42)
    data.exit(12, 10)
    shown = {"task": ["app PERF_RECORD_COMM exec: app:10/10", "app PERF_RECORD_FORK(12:12):(10:10)",
                      "app PERF_RECORD_EXIT(12:12):(10:10)"],
             "mmap": ["app PERF_RECORD_MMAP2 10/10: [0x400000(0x1000) @ 0x2000 08:01 5 0]: r-xp /app"],
             "switch": ["app PERF_RECORD_SWITCH OUT preempt"], "lost": ["app PERF_RECORD_LOST lost 42"]}
    for kind, lines in shown.items():
        assert words_of(script(data, "-F", "comm", f"--show-{kind}-events")) == lines


def in_source(folder, end=b"\r\n"):
    """A recording with two samples in line 2 of lib.c, and their address."""
    need_programs("cc", "nm")
    (folder / "lib.c").write_bytes(end.join([
        b"\xef\xbb\xbfstatic inline __attribute__((always_inline)) void inner(void)",
        b'{ __asm__("mark: nop"); }', b"void outer(void) { inner(); }", b""]))
    subprocess.run(["cc", "-g", "-O1", "-shared", "-fPIC", "-o", "lib.so", "lib.c"], check=True)
    mark = next(int(line.split()[0], 16) for line in subprocess.check_output(["nm", "lib.so"], text=True)
                .splitlines() if line.endswith(" mark"))
    subprocess.run(["objcopy", "-N", "mark", "lib.so"], check=True)
    data = b.Recording()
    data.event("cycles", b.CALLCHAIN)
    data.mmap(10, 0, 0x10000, str(folder / "lib.so"))
    data.sample(mark, pid=10, count=2)
    return data, mark


def test_source_stays_text_and_a_huge_or_special_file_gives_none(tmp_path):
    data, _ = in_source(tmp_path)
    words = ("-GF", "srccode")
    (tmp_path / "lib.c").write_bytes(b"\n\ta\x1b[2J\xff\n")
    assert script(data, *words).strip() == "|2        \ta\\x1b[2J\\xff"
    os.truncate("lib.c", (64 << 20) + 1)
    assert not script(data, *words, **capped(200)).strip()
    os.remove("lib.c")
    os.mkfifo("lib.c")
    assert not script(data, *words, timeout=30).strip()


@pytest.mark.parametrize("end", [b"\r\n", b"\r"])
def test_source_lines_and_inlined_frames(tmp_path, end):
    data, mark = in_source(tmp_path, end)
    assert words_of(script(data, "-F", "ip,sym,srcline", "--inline"))[:4] == [
        f"{mark:x} inner", "lib.c:2 (inlined)", f"{mark:x} outer", "lib.c:3"]
    line = [f"{mark:x}", f"{tmp_path}/lib.c:2"]
    assert words_of(script(data, "-GF", "ip,srcline,srccode", "--full-source-path")) == [
        *line, '|2 { __asm__("mark: nop"); }', *line]


def test_missing_symbols_are_warned_of():
    data = b.Recording()
    data.mmap(10, BASE, 0x1000, "/gone/app")
    data.sample(BASE, pid=10)
    assert "/gone/app" in run("script", "-i", data.write()).stderr
    assert not run("script", "-i", data.write(), "-F", "time").stderr


def test_a_pipe_is_printed_as_it_arrives():
    data = app_recording()
    for _ in range(3):
        data.sample(HASH)
        data.finished_round()
    with subprocess.Popen([PERFDRILL, "script", "-i", "-"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as child:
        child.stdin.write(data.to_bytes(pipe=True))
        child.stdin.flush()
        assert select.select([child.stdout], [], [], 60)[0]
        assert b"hash+0x0" in child.stdout.readline()
        child.stdin.close()
        assert child.stdout.read().count(b"hash") == 2


def test_a_closed_or_full_output():
    path = three_samples().write()
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([PERFDRILL, "script", "-i", path], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
    with open("/dev/full", "w") as full:
        done = subprocess.run([PERFDRILL, "script", "-i", path], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1 and done.stderr.count(b"\n") == 1 and b"No space left" in done.stderr


@pytest.mark.parametrize("big_endian", [False, True])
@pytest.mark.parametrize("pipe", [False, True])
def test_stat_file(big_endian, pipe):
    data = b.Recording(big_endian=big_endian)
    cycles, unnamed = data.event("cycles"), data.event(None, type=9, config=1)
    data.event_update(unnamed, name="uncore/reads/")
    start_stat(data, cpus=[2, 5], threads=[-1])
    stat_round(data, 1000, [(unnamed, 0, 0, 7, 10, 10), (cycles, 1, 0, 30, 10, 5), (cycles, 0, 0, 9, 10, 0)])
    stat_round(data, 2000, [(cycles, 1, 0, 34, 20, 15)])
    assert run("script", "-i", "-", stdin=data.to_bytes(pipe=pipe)).stdout.splitlines() == [
        "CPU   THREAD             VAL             ENA             RUN            TIME EVENT",
        "  2       -1               0              10               0            1000 cycles",
        "  5       -1              60              10               5            1000 cycles",
        "  2       -1               7              10              10            1000 uncore/reads/",
        "  5       -1               4              10              10            2000 cycles"]


def test_counts_of_unknown_places_and_impossible_sizes():
    data = b.Recording()
    cycles, most = data.event("cycles"), 2**64 - 1
    start_stat(data, cpus=[], threads=[])
    stat_round(data, 1, [(cycles, 2**32 - 1, 2**32 - 1, most, most, 1)])
    stat_round(data, 0, [(cycles, 2**32 - 1, 2**32 - 1, 0, 0, 0)])
    assert words_of(script(data, **capped(200)))[1:] == [f"-1 -1 {most} {most} 1 1 cycles",
                                                         "-1 -1 0 0 0 0 cycles"]


@pytest.mark.threads
def test_several_workers_print_the_same():
    """Some megabytes, in rounds whose CPUs overlap in time."""
    data = app_recording(b.CALLCHAIN | b.CPU)
    for index in range(4000):
        time = 2 * SECOND + index // 1000 * 500 + index % 500
        data.sample(HASH + index % 7, callers=[PARSE + index % 3] * (100 + index % 50), time=time,
                    cpu=index // 500 % 2)
    data.comm(10, "renamed", time=2 * SECOND + 900)
    words = ["script", "-i", data.write(), "--ns", "--show-task-events", "-F", "comm,cpu,time,ip"]
    alone, shared = (run(*words, "--workers", count).stdout for count in (1, 2))
    assert alone.count("[00") == 4002 and shared == alone


@pytest.mark.parametrize("flag", ["--call-trace", "--call-ret-trace", "--insn-trace"])
def test_a_trace_flag_says_when_there_is_no_trace(flag):
    path = three_samples().write()
    assert "has no hardware trace" in run("script", "-i", path, flag).stderr
    assert "hardware trace" not in run("script", "-i", path).stderr
