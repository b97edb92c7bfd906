"""What Health tells of runtimes whose functions have no names, on synthetic recordings."""
import struct
from pathlib import Path

import pytest
from support.builder import CALLCHAIN, REGS_USER, STACK_USER, Recording
from support.program import Program
from support.tool import run

GENERATED = 0x7000000


def told(binary, cmdline, is_started=True, callers=None):
    app = Program("interpret", name=binary)
    data = Recording(cmdline=("perf", "record", *cmdline))
    data.event("cycles", CALLCHAIN if callers else 0)
    data.comm(10, binary, exec=is_started)
    app.start(data)
    data.mmap(10, GENERATED, 0x10000, "//anon")
    data.sample(app.at("interpret") if "python" in binary else GENERATED, count=30,
                **({"callers": callers} if callers else {}))
    data.write("perf.data")
    return run("report", "--stdio").stderr


@pytest.mark.parametrize("binary", ["python3.13", "node", "libjvm.so", "libcoreclr.so"])
def test_a_command_is_to_be_recorded_by_us(binary):
    assert "fix: run `perfdrill record -- ./start 'a b'`\n" in told(binary, ["-g", "--", "./start", "a b"])


@pytest.mark.parametrize("binary, command", [
    ("python3.13", "`PYTHONPERFSUPPORT=1 /"), ("node", "`NODE_OPTIONS='--perf-basic-prof "),
    ("libjvm.so", "`jcmd 10 Compiler.perfmap`"), ("libcoreclr.so", "`DOTNET_PerfMapEnabled=1 /")])
def test_an_attached_process_gets_its_runtimes_command(binary, command):
    said = told(binary, ["-p", "10", "--", "sleep", "1"], is_started=False)
    assert command in said and "sleep" not in said


def test_an_old_python_is_called_so():
    said = told("libpython3.11.so.1.0", ["python3", "app.py"])
    assert "100% of samples are in Python's" in said and "too old" in said and "-- python3 app.py`" in said


def test_python_with_its_functions_is_healthy():
    Path("perf-10.map").write_text(f"{GENERATED:x} b py::work:/app.py\n")
    assert "Python" not in told("python3.13", ["python3"], callers=[GENERATED + 6])


@pytest.mark.parametrize("size", [11, 15, 8, 12])
def test_stacks_pass_through_pythons_trampolines(size):
    Path("perf-10.map").write_text(
        f"{GENERATED:x} {size:x} py::inner:/app.py\n{GENERATED + 16:x} {size:x} py::outer:/app.py\n")
    app = Program("main")
    data = app.recording(CALLCHAIN | REGS_USER | STACK_USER, sample_regs_user=0x1c0)
    data.mmap(10, GENERATED, 0x10000, "//anon")
    after_call = 6 if size in (11, 8) else 10
    data.sample(GENERATED + after_call, callchain=[], regs={6: 1, 7: 0x7ff000, 8: GENERATED + after_call},
                stack=struct.pack("<8Q", 1, GENERATED + 16 + after_call, 1, app.at("main", 8), 0, 0, 0, 0))
    data.write("perf.data")
    assert "main;py::outer:/app.py;py::inner:/app.py " in run("export", "--format", "folded").stdout
