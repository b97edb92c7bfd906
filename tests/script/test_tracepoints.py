"""Tracepoints: their text, their fields as sort keys, and formats that cannot be trusted."""
import lzma
import os
import re
from pathlib import Path

import pytest

from support import builder as b
from support.caps import capped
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
    ('"%.*s", REC->n, REC->buf', 2**31),
    ('"%.*s", 0 - REC->n, REC->buf', 1),
    ('"\\%d %*d", REC->n, 1', 2**31 - 1),
    ('"%c %*d", REC->n, 1, 1', 2**31 - 1),
    ('"% d %*d", REC->n, 1', 2**31 - 1),
    ('"%q %2000000000d", REC->n', 1),
    ('"%s", __get_cpumask(n)', 0),
    ('"%ls", REC->buf', 1),
    ('"%s", REC->n ? __get_bitmask(buf) : ""', 1),
    ('"%s", __print_array(REC->buf, REC->n, 8)', 30000),
    ('"' + "%1000d" * 5 + '"' + ", 1" * 5, 1),
    ('"%d"' + ", 1" * 129, 1),
    ('"%d", ' + "(int)" * 200 + "1", 1),
], ids=lambda value: str(value)[:50])
def test_a_dangerous_format_gives_bare_fields(printed, value):
    assert words_of(script(lone_tracepoint(printed, value=value), "-F", "trace", **capped(500))) == [
        f"n={value} buf=ARRAY[01, 02]", "fine 7"]


def test_modest_lengths_are_followed():
    data = lone_tracepoint('"%s %*d", __print_hex(REC->buf, REC->n), REC->n, 1', value=2)
    assert script(data, "-F", "trace") == "01 02  1\nfine 7\n"


@pytest.mark.parametrize("printed, text", [
    ('"%s", __print_array(__get_dynamic_array(s), __get_dynamic_array_len(s) / 4, 1)', "97"),
    ('"%*phC", __get_dynamic_array_len(s), __get_dynamic_array(s)', "61:62:63:00"),
    ('"%d%% %.*s", 6, (int)__get_dynamic_array_len(s) - 2, __get_str(s)', "6% ab"),
    ('"%s", __print_hex(__get_dynamic_array(s), REC->n > 2 ? 2 : REC->n)', "61 62"),
    ('"%.5s", __get_cpumask(s)', "0,5-6"),
    ('"[%*s]", (REC->n & 3) * 2, ""', "[  ]"),
])
def test_computed_lengths_are_followed(printed, text):
    data = b.Recording()
    tracing = Tracing(data)
    tracing.sample(tracing.event("x:odd", ["u32 n", "__data_loc char[] s"], printed), 1501, b"abc")
    assert script(data, "-F", "trace").replace("{0x61}", "97") == text + "\n"  # the library's versions differ


def test_overlapping_fields_give_bounded_text():
    data = b.Recording()
    tracing = Tracing(data)
    fields = "".join(f"\tfield:u8 f{n}[];\toffset:8;\tsize:0;\tsigned:0;\n" for n in range(500))
    event = tracing.event("x:odd", ["u8 buf[2000]"], '"%d", REC->absent',
                          edit=lambda text: text.replace("\nprint fmt", fields + "\nprint fmt"))
    tracing.sample(event, b"x" * 2000)
    text = script(data, "-F", "trace", **capped(500))
    assert text.endswith("...\n") and 20000 < len(text) < 21000


@pytest.mark.parametrize("fields, padding, is_shown", [(508, 200_000, True), (509, 0, False),
                                                       (1, 256 << 10, False)])
def test_the_limits_of_a_format(fields, padding, is_shown):
    data = b.Recording()
    tracing = Tracing(data)
    event = tracing.event("x:big", [f"u8 f{n}" for n in range(fields)], '"%d",' + " " * padding + "7")
    tracing.sample(event, *[0] * fields)
    done = run("script", "-i", data.write(), "-F", "trace", **capped(500))
    assert (done.stdout, "malformed" in done.stderr) == ("7\n" if is_shown else "\n", not is_shown)


@pytest.mark.parametrize("crashes, text", [(7, "fine\n"), (8, "\n")])
def test_the_limit_on_formats_that_crash_the_library(crashes, text):
    data = b.Recording()
    tracing = Tracing(data)
    for number in range(crashes):
        tracing.event(f"x:e{number}", ["u32 n"], '"%d", ' + "(" * 250_000 + "1")
    tracing.sample(tracing.event("x:sound", [], '"fine"'))
    assert script(data, "-F", "trace", **capped(500)) == text


def test_no_plugin_of_the_library_is_opened(tmp_path):
    """Opening one of these would block."""
    for folder in tmp_path, Path.home() / ".local/lib/traceevent/plugins":
        folder.mkdir(parents=True, exist_ok=True)
        os.mkfifo(folder / "plugin_sched_switch.so")
    assert "state=S|D" in script(switches(), env={"TRACEEVENT_PLUGIN_DIR": str(tmp_path)}, timeout=30)


def test_its_text_stays_text():
    data = b.Recording()
    tracing = Tracing(data, strings='0x1 : "\x07"\n')
    event = tracing.event("x:odd", ["u64 why", "__data_loc char[] s"],
                          '"\\r %s %s", REC->why, __get_str(s)')
    tracing.sample(event, 1, b"a\nb\x1b")
    assert script(data, "-F", "trace") == "\\x0d \\x07 a\\x0ab\\x1b\n"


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
