"""A synthetic recording with one sample for each instruction that gdb stepped, and what gdb read there."""
import json
import os
import platform
import re
import struct
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from stepper.steps import parse_map
from support.builder import REGS_USER, STACK_USER, Recording
from support.marked import RUSTUP
from support.tool import need_programs, run

PROGRAMS = Path(__file__).resolve().parents[1] / "data/programs"
PID = 4000


def build(folder, compiler, source, *flags):
    need_programs(compiler)
    program = Path(folder, "program")
    subprocess.run([compiler, "-g", *flags, "-o", program, PROGRAMS / source], check=True, cwd=folder,
                   env={**os.environ, **RUSTUP})
    return program


def step_with_gdb(program, main="main"):
    """Returns the recording's path and the steps. The Nth sample is that of thread PID + N."""
    need_programs("gdb")
    if platform.machine() != "x86_64":
        pytest.skip("single-stepping needs x86-64")
    log = program.with_name("steps.json")
    done = subprocess.run(["gdb", "-nx", "-batch", "-iex", "set auto-load off",
                           "-iex", "set debug-file-directory /nonexistent",
                           "-x", Path(__file__).with_name("gdb_stepper.py"), program], text=True,
                          capture_output=True, env={**os.environ, "STEPS_OUT": str(log), "STEPS_MAIN": main})
    if "ptrace" in done.stderr or "Python scripting is not supported" in done.stderr:
        pytest.skip("gdb cannot single-step here")
    assert log.exists(), done.stderr
    steps, data = json.loads(log.read_text())["steps"], recording_beside(program)
    for index, step in enumerate(steps):
        add_step(data, step, index)
    return data.write(program.with_name("perf.data")), steps


def recording_beside(path):
    """An empty one, of the process that was stepped in PATH's folder."""
    stepped = json.loads(Path(path).with_name("steps.json").read_text())
    data = Recording()
    mask = sum(1 << int(number) for number in stepped["steps"][0]["registers"])
    data.event("cpu-clock", REGS_USER | STACK_USER, sample_regs_user=mask, sample_stack_user=2048)
    data.comm(PID, "program")
    for mapping in map(parse_map, stepped["maps"]):
        data.mmap(PID, mapping.start, mapping.end - mapping.start, mapping.path, mapping.offset)
    return data


def add_step(data, step, index, changed_registers=None):
    registers = {int(number): value for number, value in step["registers"].items()}
    data.sample(registers[8], tid=PID + index, period=1000, regs=registers | (changed_registers or {}),
                stack=bytes.fromhex(step["stack"]))


def shown_values(path, names):
    """For each step, {name: what perfdrill shows}."""
    shown = {}
    for first in range(0, len(names), 20):
        some = names[first:first + 20]
        keys = ",".join(["pid", *("exact:" + name for name in some)])
        report = run("report", "-i", path, "--stdio", "--no-children", "-g", "none", "-t", "\t",
                     "-F", keys).stdout
        for line in report.splitlines():
            if line.strip() and not line.startswith("#"):
                thread, *values = (cell.strip() for cell in line.split("\t"))
                shown.setdefault(int(thread.split(":")[0]) - PID, {}).update(zip(some, values))
    return shown


def agrees(ours, readings):
    if not isinstance(readings[0], list):
        unescaped = re.sub(rb"\\x(..)", lambda byte: bytes([int(byte[1], 16)]), ours.encode())
        return ours in readings or unescaped.decode("latin-1") in readings
    number, size = readings[0]
    form = "f" if size == 4 else "d"
    return struct.pack(form, float(ours)) == struct.pack(form, number) or number != number and "nan" in ours


@dataclass
class Comparison:
    equal: int = 0
    beyond_dump: int = 0  # gdb read them from other memory
    missed: list = field(default_factory=list)
    wrong: list = field(default_factory=list)
    only_ours: list = field(default_factory=list)

    @property
    def share(self):
        return self.equal / (self.equal + len(self.missed) + len(self.wrong))


def compare_with_gdb(path, steps):
    names = sorted({name for step in steps for name in step["variables"]})
    result = Comparison()
    for index, values in shown_values(path, names).items():
        for name, ours in values.items():
            readings, is_in_dump = steps[index]["variables"].get(name, (None, False))
            case = (hex(steps[index]["registers"]["8"]), name, ours, readings)
            if ours in ("-", "unavailable", "{...}"):
                result.missed += [case] * is_in_dump
                result.beyond_dump += bool(readings and not is_in_dump)
            elif not readings:
                result.only_ours.append(case)
            elif agrees(ours, readings):
                result.equal += 1
            else:
                result.wrong.append(case)
    return result
