"""`script -s` and `-g python`."""
import ast
import os
import signal
import subprocess
from pathlib import Path

import pytest

from support import builder as b
from support.script_data import HASH, MAIN, PARSE, app_recording, script, words_of
from support.tool import PERFDRILL, need_feature, need_programs, run
from support.tracing import Tracing, start_stat, stat_round

PERFS_SCRIPTS = Path("/usr/lib/perf-core/scripts/python")


@pytest.fixture(autouse=True)
def python(monkeypatch):
    need_feature("python")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    # Python never frees all that it allocates.
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")


def run_script(data, code, *words, **options):
    Path("test.py").write_text(code)
    return run("script", "-qi", data.write(), "-s", "test.py", *words, **options)


def printed(data, code, *words, **options):
    """What the script printed, as one Python value for each line."""
    return list(map(ast.literal_eval, run_script(data, code, *words, **options).stdout.splitlines()))


def one_sample():
    data = app_recording(b.CALLCHAIN | b.BRANCH_STACK | b.CPU)
    data.sample(PARSE + 1, callers=[MAIN + 5], period=7, cpu=2, time=2 * 10**9,
                branches=[b.branch(MAIN, PARSE, mispredicted=1, cycles=3)])
    return data


def traced(fields=("int ret", "char name[4]", "u8 mac[2]", "u32 mode"), name="sys:exit"):
    need_feature("libtraceevent")
    data = app_recording(event=None)
    tracing = Tracing(data)
    event = tracing.event(name, list(fields), '"%s", __print_flags(REC->mode, "|", {1, "R"}, {2, "W"})')
    tracing.sample(event, -2, b"ab", b"\1\0", 3, time=2 * 10**9 + 5, cpu=1)
    return data


def test_the_program_is_not_linked_to_python():
    need_programs("ldd")
    assert "python" not in subprocess.check_output(["ldd", PERFDRILL], text=True)


def test_begin_end_arguments_and_extension_modules():
    code = ("import os, sys, _struct, _ctypes\nprint(sys.argv)\n"
            "def trace_begin(): print(repr(__name__))\n"
            "def process_event(sample): print(1)\n"
            "def trace_end(): print(repr(os.environ['PERF_EXEC_PATH']))\n")
    assert printed(one_sample(), code, "--", "-x", "y", env={"PERF_EXEC_PATH": "/opt/perf"}) == [
        ["test.py", "-x", "y"], "__main__", 1, "/opt/perf"]


def test_a_sample():
    data = one_sample()
    whole, = printed(data, "def process_event(whole): print(whole)")
    assert whole.items() >= dict(ev_name="cycles", comm="app", symbol="parse", symoff=1, dso=data.app,
                                 dso_map_start=0x400000).items()
    assert {key: whole["sample"][key] for key in ("pid", "cpu", "ip", "time", "period", "cpumode")} == dict(
        pid=10, cpu=2, ip=PARSE + 1, time=2 * 10**9, period=7, cpumode=b.USER)
    assert whole["callchain"][1] == {"ip": MAIN + 5, "sym_off": 5, "dso": data.app,
                                     "sym": dict(start=0x1000, end=0x1100, binding=1, name="main")}
    assert whole["brstacksym"] == [{"from": "main+0x0", "to": "parse+0x0", "pred": "M", "in_tx": "-",
                                    "abort": "-"}]
    assert (whole["brstack"][0]["cycles"], whole["brstack"][0]["to_dsoname"]) == (3, data.app)


def test_names_are_as_recorded_but_for_invalid_utf8():
    data = b.Recording()
    data.comm(10, b"\xffx\t")
    data.sample(HASH)
    assert run_script(data, "def process_event(whole): print(whole['comm'])").stdout == "\\xffx\t\n"


def test_a_generated_script_prints_names_as_text():
    need_feature("libtraceevent")
    data = b.Recording()
    tracing = Tracing(data)
    event = tracing.event("x:say", ["__data_loc char[] s"], '""')
    data.comm(10, "\x1b[2J")
    tracing.sample(event, "a\tb\n\r\x9bc".encode())
    run("script", "-i", data.write(), "-g", "python")
    line = script(data, "-s", "perf-script.py").splitlines()[1]
    assert line.startswith(r"\x1b[2J") and line.endswith(r"s=a\tb\n\r\x9bc")


@pytest.mark.parametrize("name", ["perf-script.py", "./perf-script.py"])
def test_the_standard_library_is_not_sought_in_the_current_folder(name):
    version = run_script(one_sample(), "import sys\nprint('%d.%d' % sys.version_info[:2])").stdout.strip()
    for file in "os.py", "encodings/__init__.py":
        path = Path(f"lib/python{version}/{file}")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("raise SystemExit(9)")
    run("script", "-i", one_sample().write(), "-g", "python")
    assert "symbol=parse" in script(one_sample(), "-s", name)


def test_a_script_finds_its_own_modules():
    Path("mine.py").write_text("answer = 42")
    assert printed(one_sample(), "import mine\nprint(mine.answer)") == [42]


def test_a_script_in_the_current_folder_comes_before_one_of_perfs():
    Path("perf/scripts/python").mkdir(parents=True)
    Path("perf/scripts/python/test.py").write_text("print('installed')")
    assert run_script(one_sample(), "print('mine')", env={"PERF_EXEC_PATH": "perf"}).stdout == "mine\n"


@pytest.mark.parametrize("size", [1, 100_000])
def test_a_closed_or_full_output(size):
    Path("test.py").write_text(f"def process_event(whole): print('x' * {size})")
    command = [PERFDRILL, "script", "-i", one_sample().write(), "-s", "test.py"]
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
    with open("/dev/full", "w") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1 and b"No space left" in done.stderr


def test_the_context_module():
    Path.home().joinpath(".perfconfig").write_text("[mine]\nkey = value\n")
    code = ("from perf_trace_context import *\n"
            "def process_event(whole):\n"
            "    c = perf_script_context\n"
            "    print((perf_sample_insn(c), perf_sample_srccode(c), common_pc(c),\n"
            "           perf_config_get('mine.key'), perf_set_itrace_options(c, 'b')))\n")
    assert printed(one_sample(), code) == [(b"\x31\xc0", (None, 0, None), -1, "value", 1)]


def test_tracepoint_handlers():
    code = ("from perf_trace_context import *\n"
            "def sys__exit(event, context, cpu, s, ns, pid, comm, chain, ret, name, mac, mode{}):\n"
            "    print((event, cpu, s, ns, pid, comm, chain, ret, name, bytes(mac), mode,\n"
            "           common_flags(context), common_pc(context){}))\n")
    expected = ("sys__exit", 1, 2, 5, 10, "app", [], -2, "ab", b"\1\0", 3, 1, 2)
    assert printed(traced(), code.format("", "")) == [expected]
    assert printed(traced(), code.format(", whole", ", whole['ev_name']")) == [(*expected, "sys:exit")]


def test_unhandled_tracepoints():
    code = "def trace_unhandled(event, context, fields): print((event, fields['ret'], fields['common_comm']))"
    assert printed(traced(), code) == [("sys__exit", -2, "app")]


def test_context_switches():
    data = app_recording()
    data.switch(out=True, other=(7, 8), time=5 * 10**9)
    assert printed(data, "def context_switch(time, cpu, *rest): print((time, *rest[:7]))") == [
        (5 * 10**9, 10, 10, 7, 8, -1, True, False)]


def counted():
    data = b.Recording()
    cycles, instructions = data.event("cycles:u"), data.event("instructions:u")
    start_stat(data, cpus=[-1], threads=[77])
    stat_round(data, 10**9, [(cycles, 0, 0, 300, 9, 9), (instructions, 0, 0, 200, 9, 9)])
    return data


def test_stat_handlers():
    code = "def stat__cycles_u(*values): print(values)\ndef stat__interval(time): print(time)"
    assert printed(counted(), code) == [(-1, 77, 10**9, 300, 9, 9), 10**9]


@pytest.mark.parametrize("code, where", [
    ("1 / 0", "its top level"), ("def trace_begin(): 1 / 0", "trace_begin"),
    ("def process_event(whole): 1 / 0\ndef trace_end(): print('no')", "process_event"),
    ("def trace_end(): 1 / 0", "trace_end"),
])
def test_an_exception(code, where):
    done = run_script(one_sample(), code, status=1)
    assert "Traceback" in done.stderr and "ZeroDivisionError" in done.stderr and not done.stdout
    assert done.stderr.endswith(f"test.py failed in {where}\n")


def test_a_script_may_exit():
    assert run_script(one_sample(), "import sys\nprint('bye')\nsys.exit(3)", status=3).stdout == "bye\n"


def test_a_script_that_exits_leaves_no_unpacked_bundle():
    need_feature("libarchive")
    run("bundle", "-i", one_sample().write(), "-o", "all.tar.zst")
    Path("scratch").mkdir()
    Path("test.py").write_text("import os\nraise SystemExit(2 + len(os.listdir('scratch')))")
    run("script", "-i", "all.tar.zst", "-s", "test.py", env={"TMPDIR": "scratch"}, status=3)
    assert not os.listdir("scratch")


def test_a_forked_child_that_exits_leaves_the_bundle_open():
    need_feature("libarchive")
    run("bundle", "-i", one_sample().write(), "-o", "all.tar.zst")
    Path("scratch").mkdir()
    Path("test.py").write_text("import os\nif not os.fork(): raise SystemExit\n"
                               "os.wait()\nprint(len(os.listdir('scratch')))")
    assert run("script", "-i", "all.tar.zst", "-s", "test.py", env={"TMPDIR": "scratch"}).stdout == "1\n"


def test_scripts_that_cannot_run():
    assert "absent.py: No such file" in run("script", "-i", one_sample().write(), "-s", "absent.py",
                                            status=1).stderr


@pytest.mark.parametrize("exec_path", ["", "/nonexistent"], ids=["usual", "without perf"])
@pytest.mark.parametrize("fields, name, line", [
    (("int ret", "char name[4]", "u8 mac[2]", "u32 mode"), "sys:exit", "sys__exit ret=-2 name=ab"),
    (("int from", "char whole[4]", "u8 from[2]", "u32 mode"), "9p-x\nimport this:exit",
     "_p_x_import_this__exit from_0=-2 whole_1=ab"),
], ids=["plain", "odd names"])
def test_a_generated_script_runs(exec_path, fields, name, line):
    data = traced(fields, name)
    assert "wrote perf-script.py" in run("script", "-i", data.write(), "-g", "python").stderr
    lines = words_of(script(data, "-s", "perf-script.py", env={"PERF_EXEC_PATH": exec_path}))
    assert lines[0] == "in trace_begin" and lines[2:] == ["in trace_end"]
    assert lines[1].startswith(f"app 10 2.000000005 {line}") and lines[1].endswith("mode=R | W")


def test_generating_overwrites_nothing():
    Path("perf-script.py").write_text("mine")
    run("script", "-i", one_sample().write(), "-g", "python")
    assert Path("perf-script.py").read_text() == "mine"
    assert "cycles period=7 symbol=parse" in script(one_sample(), "-s", "perf-script.1.py")


def test_our_util_module():
    code = "from Util import *\nprint((nsecs_str(nsecs(2, 5)), strerror(-2), bool(syscall_name(1))))"
    assert printed(one_sample(), code, env={"PERF_EXEC_PATH": "/nonexistent"}) == [
        ("    2.000000005", "ENOENT", True)]


@pytest.mark.skipif(not PERFS_SCRIPTS.exists(), reason="perf's scripts are not installed")
@pytest.mark.parametrize("name, recording, output", [
    ("stackcollapse.py", one_sample, "app;main;parse 1"),
    ("stat-cpi.py", counted, "1.000000: cpu -1, thread 77 -> cpi 1.500000 (300/200)"),
])
def test_perfs_scripts_by_name(name, recording, output):
    assert words_of(script(recording(), "-s", name)) == [output]


def test_ctrl_c_behind_a_recorder_still_gives_the_summary():
    data = app_recording()
    for _ in range(3):
        data.sample(HASH)
        data.finished_round()
    Path("test.py").write_text("def process_event(whole): print('sample')\ndef trace_end(): print('summary')")
    with subprocess.Popen([PERFDRILL, "script", "-i", "-", "-s", "test.py"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as child:
        child.stdin.write(data.to_bytes(pipe=True))
        child.stdin.flush()
        assert child.stdout.readline() == b"sample\n"
        child.send_signal(signal.SIGINT)
        child.stdin.close()
        assert child.stdout.read().endswith(b"summary\n")
    assert child.returncode == 0
