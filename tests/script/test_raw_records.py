"""-D, the records that `script` can show, and `evlist`, beside perf."""
import os
import re
import subprocess
from pathlib import Path

import pytest

from support import builder as b
from support.reference import assert_as_perf, perf
from support.screen import Explorer
from support.script_data import HASH, MAIN, PARSE, app_recording, script
from support.tool import need_recording, run
from support.whole_system import busy_day

FIELDS = (b.CALLCHAIN | b.CPU | b.ADDR | b.BRANCH_STACK | b.REGS_INTR | b.WEIGHT_STRUCT | b.DATA_SRC |
          b.PHYS_ADDR | b.TRANSACTION | b.DATA_PAGE_SIZE | b.CODE_PAGE_SIZE | b.STACK_USER)


def many_records(**form):
    data = app_recording(FIELDS, attr=dict(sample_regs_intr=0x81, sample_stack_user=16), **form)
    now = data.now
    for late in (9, 3, 12, 11, 15):
        data.sample(HASH, callers=[PARSE + 9, MAIN + 5], time=now + late, cpu=1, addr=0xbeef, stack=bytes(16),
                    branches=[b.branch(PARSE + 3, HASH, mispredicted=1, cycles=4, type=4)], transaction=5,
                    intr_regs={0: 42, 7: 9}, weight=(31, 2, 3), data_src=0x142, phys_addr=0x7000,
                    data_page_size=2 << 20, code_page_size=4096)
        if late in (3, 11):
            data.finished_round()
    data.fork(11, 10)
    data.switch(True, True)
    data.lost(4)
    data.throttle()
    data.aux(1, 2, 5)
    data.itrace_start(10)
    data.text_poke(b.KERNEL_START + 32, b"\1\2", bytes(range(20)))
    data.event_update(data.events[0], "cycles", "u", 2.5)
    data.time_conv(3, 4, 5)
    data.exit(11, 10)
    return data


def records_in(text):
    """Without perf's notes on what its command has no use for, and what follows the records."""
    text = re.sub(r"(?m)^: unhandled!\n|: unhandled!$|^#.*\n", "", text)
    return re.sub(r"\n+", "\n", text).partition("\nAggregated stats")[0]


@pytest.mark.parametrize("words", ["report -D", "annotate -D", "script -D -F tid,time,ip -G",
                                   "script --dump-unsorted-raw-trace -F tid,time,ip -G",
                                   "script --show-round-events --show-text-poke-events -F tid,time"])
def test_the_text_is_perfs(words):
    many_records().write()
    text = run(*words.split()).stdout
    assert records_in(text) == records_in(perf(*words.split()).stdout)
    assert text.count("PERF_RECORD_FINISHED_ROUND") == 2 and "New bytes: 10 11 12 13" in text


def test_diff_and_sched_dump_as_perf_does():
    many_records().write("old")
    os.rename(busy_day(), "day")
    for words in ("diff -D old old", "sched -D -i day latency"):
        ours, theirs = (re.findall(r"(?m)^.*PERF_RECORD_[A-Z_2]+", tool(*words.split()).stdout)
                        for tool in (run, perf))
        assert ours == theirs != []


@pytest.mark.parametrize("big_endian", [False, True])
def test_offsets_lead_to_the_bytes(big_endian):
    content = Path(many_records(big_endian=big_endian).write()).read_bytes()
    found = re.findall(r"(?m)^(0x\w+)@perf.data .*\n\.\n.*\n((?:\.  .*\n)+)", run("report", "-D").stdout)
    assert len(found) == 21
    for offset, lines in found:
        shown = bytes.fromhex("".join(line[9:57] for line in lines.splitlines()))
        assert content[int(offset, 16):].startswith(shown)


@pytest.mark.parametrize("form", [dict(pipe=True), dict(threads=2), dict(compress=2)], ids=str)
def test_every_form_has_the_same_records(form):
    def described(path):
        return sorted(re.findall(r"RECORD_(?:SAMPLE|MMAP|FORK|TEXT).*", run("report", "-Di", path).stdout))

    data = many_records()
    assert described(data.write("other", **form)) == described(data.write()) != []


def test_diff_dumps_each_recording_and_a_bad_record_is_named():
    data = many_records()
    data.raw(data.pack("IHH", b.RECORDS["COMM"], 0, 8))
    data.record(99, bytes(8))
    data.comm(10, "a\x1b[2J")
    text = run("diff", "-D", data.write("old"), data.write("new")).stdout
    assert text.count("PERF_RECORD_COMM: malformed") == text.count("PERF_RECORD_UNKNOWN") == 2
    assert "@old " in text and "@new " in text and "\x1b" not in text


def test_the_pane_shows_the_raw_record():
    path = many_records().write()
    first = re.search(r".*PERF_RECORD_SAMPLE", run("report", "-D").stdout)[0]
    with Explorer("-i", path, size=(120, 70)) as ui:
        ui.press("3", "A", "D")
        assert first in ui.text and "0000:  09 00 00 00" in ui.text
        ui.press("D")
        assert first not in ui.text and "Stack" in ui.text


def test_deferred_callchains_can_stay_apart():
    data = app_recording(b.CALLCHAIN, attr=dict(defer_callchain=1))
    data.sample(b.KERNEL_START, callchain=[b.CONTEXT_KERNEL, b.KERNEL_START], deferred=77)
    data.deferred(77, [HASH, MAIN + 5])
    data.write()
    assert "4d (cookie)" in assert_as_perf("script", "--no-merge-callchains", "-F", "tid,ip,sym")
    assert "cookie" not in assert_as_perf("script", "--merge-callchains", "-F", "tid,ip,sym")
    assert "(deferred)" in script(data, "-D")


@pytest.fixture
def real_group():
    need_recording()
    perf("record", "-qNo", "perf.data", "-k", "mono", "-e", "{cpu-clock:u,page-faults:u}", "-e",
         "task-clock/period=1000000/u", "-g", "sh", "-c", "i=0; while [ $i -lt 9000 ]; do i=$((i+1)); done")


def test_a_real_recording(real_group):
    for flags in ("", "-v", "-g", "-F", "-F --trace-fields"):
        assert run("evlist", *flags.split()).stdout == perf("evlist", *flags.split()).stdout != ""
    assert "neither" in run("evlist", "-gv", status=2).stderr
    assert records_in(run("report", "-D").stdout) == records_in(perf("report", "-D").stdout)
    assert re.match(r"\d{4}-\d\d-\d\d ", assert_as_perf("script", "-F", "tod,event"))


def test_kernel_maps():
    if subprocess.run(["grep", "-qm1", "^0*[1-9a-f][0-9a-f]* T", "/proc/kallsyms"]).returncode:
        pytest.skip("the kernel hides its addresses")
    ours, theirs = run("buildid-list", "-m").stdout, perf("buildid-list", "-m").stdout
    assert ours.split()[:2] == theirs.split()[:2] and len(ours.splitlines()) == len(theirs.splitlines())
