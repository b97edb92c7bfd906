"""Tracepoints: their text, their fields as sort keys, and formats that cannot be trusted."""
import lzma
import re

import pytest

from support import builder as b
from support.script_data import HASH, MAIN, app_recording, script, words_of
from support.tool import need_feature, need_shared, run
from support.tracing import Tracing

SWITCH_FIELDS = ["char comm[8]", "int next_pid", "u32 state", "__data_loc char[] file"]
SWITCH_FORMAT = ('"comm=%s next_pid=%d state=%s file=%s", REC->comm, REC->next_pid, '
                 'REC->state ? __print_flags(REC->state, "|", {1, "S"}, {2, "D"}) : "R", __get_str(file)')


@pytest.fixture(autouse=True)
def library():
    need_feature("libtraceevent")


def switches(extra=0, **form):
    data = app_recording(event=None, **form)
    tracing = Tracing(data)
    switch = tracing.event("sched:switch", SWITCH_FIELDS, SWITCH_FORMAT, extra)
    for comm, pid, state in [(b"a b", -1, 3), (b"c", 20, 0), (b"c", 20, 0)]:
        tracing.sample(switch, comm, pid, state, b"/etc/x", ip=HASH, callers=[MAIN + 5])
    return data


@pytest.mark.parametrize("big_endian", [False, True])
@pytest.mark.parametrize("pipe", [False, True])
def test_text(big_endian, pipe):
    text = run("script", "-i", "-", stdin=switches(big_endian=big_endian).to_bytes(pipe=pipe)).stdout
    assert words_of(text)[:2] == [
        "app 10 [000] 1.000003: sched:switch: comm=a b next_pid=-1 state=S|D file=/etc/x",
        "app 10 [000] 1.000004: sched:switch: comm=c next_pid=20 state=R file=/etc/x"]


def test_stacks_follow_the_text():
    lines = words_of(script(switches(b.CALLCHAIN)))
    assert lines[0].endswith("file=/etc/x") and [line.split()[1] for line in lines[1:3]] == [
        "hash+0x0", "main+0x5"]


def test_kernel_addresses_and_constant_strings(tmp_path):
    data = b.Recording()
    tracing = Tracing(data, strings='0x1000 : "idle"\n0x2000 : "\ngarbage\n0x3000 :\n')
    event = tracing.event("x:call", ["u64 site", "u64 why"], '"%pS %s", REC->site, REC->why')
    data.kernel()
    tracing.sample(event, b.KERNEL_START + 0x104, 0x1000)
    (tmp_path / "kallsyms").write_text(f"{b.KERNEL_START:x} T _text\n{b.KERNEL_START + 0x100:x} T kfree\n"
                                       f"{b.KERNEL_START + 0x200:x} T _etext\n")
    assert script(data, "-F", "trace", "--kallsyms", "kallsyms") == "kfree+0x4 idle\n"


@pytest.mark.parametrize("key, rows", [
    ("trace", ["2 comm=c next_pid=20 state=R file=/etc/x", "1 comm=a b next_pid=-1 state=S|D file=/etc/x"]),
    ("next_pid", ["2 20", "1 -1"]),
    ("switch.comm,state", ["2 c R", "1 a b S|D"]),
    ("sched:switch.state/raw,switch.file", ["2 0 /etc/x", "1 3 /etc/x"]),
])
def test_sort_keys(key, rows):
    text = run("report", "-i", switches().write(), "--stdio", "-qn", "--sort", key).stdout
    assert [line.split(" ", 1)[1] for line in words_of(text)] == rows


def test_an_unknown_field_is_no_key():
    assert "switch.colour" in run("report", "-i", switches().write(), "-s", "switch.colour", status=2).stderr


def lone_tracepoint(printed, edit=lambda text: text, value=0):
    data = b.Recording()
    tracing = Tracing(data)
    event = tracing.event("x:odd", ["u32 n", "u8 buf[2]"], printed, edit=edit)
    sound = tracing.event("x:sound", ["int n"], '"fine %d", REC->n')
    tracing.sample(event, value, b"\1\2")
    tracing.sample(sound, 7)
    return data


@pytest.mark.parametrize("printed, value", [
    ('"%d", 1 / REC->n', 0),
    ('"%d", REC->n % 0', 1),
    ('"%s", __print_hex(REC->buf, REC->n)', 2**31 - 1),
    ('"%s", __print_array(REC->buf, REC->n, 8)', 2**31 - 1),
    ('"%d", REC->buf[REC->n]', 2**31 - 1),
    ('"%*d", REC->n, 1', 2**31 - 1),
    ('"%*ph", REC->n, REC->buf', 2**31 - 1),
    ('"%2000000000d", REC->n', 1),
    ('"%d", REC->absent', 1),
])
def test_a_dangerous_format_gives_bare_fields(printed, value):
    assert words_of(script(lone_tracepoint(printed, value=value), "-F", "trace")) == [
        f"n={value} buf=ARRAY[01, 02]", "fine 7"]


def test_modest_lengths_are_followed():
    data = lone_tracepoint('"%s %*d", __print_hex(REC->buf, REC->n), REC->n, 1', value=2)
    assert script(data, "-F", "trace") == "01 02  1\nfine 7\n"


def test_a_string_that_starts_beyond_the_sample():
    change = "u8 buf[2];\toffset:12;\tsize:2", "char buf[];\toffset:900;\tsize:0"
    data = lone_tracepoint('"%s", REC->buf', lambda text: text.replace(*change))
    assert words_of(script(data, "-F", "trace")) == ["n=0 buf=ARRAY[]", "fine 7"]


def test_a_field_outside_the_sample_reads_as_zero():
    data = lone_tracepoint('"%d", REC->n', lambda text: text.replace("offset:8", "offset:2000000000"), 5)
    assert words_of(script(data, "-F", "trace")) == ["n=0 buf=ARRAY[01, 02]", "fine 7"]


@pytest.mark.parametrize("printed, edit", [
    ('"%s", __print_flags(REC->n, "", {1 / 0, "x"})', str),
    ('"%d", ' + "(" * 200_000 + "1", str),
    ('"%d", 1', lambda text: text.replace("format:", "formal;")),
], ids=["division", "nesting", "syntax"])
def test_a_malformed_format_spares_the_others(printed, edit):
    done = run("script", "-i", lone_tracepoint(printed, edit).write(), "-F", "event,trace")
    assert words_of(done.stdout)[1] == "x:sound: fine 7"
    assert words_of(done.stdout)[0] != "x:odd:" or "format of x:odd is missing or malformed" in done.stderr


def test_cut_formats_are_reported():
    data = switches()
    data.feature("TRACING_DATA", Tracing(data).tracing_data()[:40])
    done = run("script", "-i", data.write())
    assert "formats are cut short" in done.stderr and done.stdout.count("sched:switch") == 3


@pytest.mark.parametrize("machine", ["arm64", "armhf", "ppc64le", "s390x"])
def test_against_native_perf(machine):
    folder = need_shared(f"recordings/cross/{machine}")
    native = lzma.decompress((folder / "expected/tracepoint.script.txt.xz").read_bytes()).decode()
    ours = run("script", "-qfG", "-i", folder / "tracepoint.data").stdout
    texts = [re.findall(r" ((?:sched|raw_syscalls):\w+: .*)", text) for text in (ours, native)]
    assert texts[0] == texts[1] and len(texts[0]) > 1000
