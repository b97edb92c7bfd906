"""The rarer flags and fields of `script`, and what it gives Python, beside perf."""
import ast
import os
import re
from pathlib import Path

import pytest
from stepper.fixtures import stepped
from stepper.intel_pt import record_trace

from support import builder as b
from support.elf import Elf
from support.listings import Compiled
from support.reference import assert_as_perf, installed_script, perf
from support.script_data import HASH, MAIN, PARSE, app_recording, script, words_of
from support.tool import need_feature, run
from support.tracing import Tracing


def with_stacks():
    data = app_recording(b.CALLCHAIN | b.CPU)
    faults = data.event("page-faults", b.CALLCHAIN | b.CPU)
    data.sample(HASH, callers=[PARSE + 9, MAIN + 5], count=2)
    data.fork(10, 10, 11, 10)
    data.comm(10, "a-long-threads", 11)
    data.switch(True, tid=11)
    data.sample(MAIN + 2, callers=[], event=faults, tid=11)
    data.fork(12, 10)
    data.comm(12, "other", exec=True)
    data.sample(0x77, callers=[])
    return data


@pytest.mark.parametrize("flags", ["--stop-bt parse,absent", "--stop-bt hash", "-L -G", "-a"])
def test_flags(flags):
    with_stacks().write()
    assert "hash" in assert_as_perf("script", *flags.split())


def test_memory_fields():
    data = app_recording(b.WEIGHT_STRUCT | b.DATA_PAGE_SIZE | b.CODE_PAGE_SIZE)
    data.sample(HASH, weight=(31, 7, 5), data_page_size=2 << 20, code_page_size=4096)
    data.write()
    assert assert_as_perf("script", "-F", "weight,ins_lat,retire_lat,data_page_size,code_page_size").split() \
        == ["31", "7", "5", "2M", "4K"]


def test_bpf_output():
    data = app_recording(b.RAW, "bpf-output", attr=dict(type=1, config=10))
    data.sample(HASH, raw=b"hello, world" + bytes(8))
    data.write()
    assert '"hello, world"' in assert_as_perf("script")


def test_each_event_gets_a_file():
    with_stacks().write()
    names = ["perf.data.cycles.dump", "perf.data.page-faults.dump"]
    done = run("script", "--per-event-dump")
    ours = [Path(name).read_text() for name in names]
    assert done.stdout == "" and "(3 samples)" in done.stderr and ours[0].count("hash") == 2
    perf("script", "--per-event-dump")
    assert list(map(words_of, ours)) == [words_of(Path(name).read_text()) for name in names]


def test_an_events_name_cannot_lead_its_file_elsewhere():
    data = app_recording(event="../cpu/x\n/")
    data.sample(HASH)
    script(data, "--per-event-dump")
    assert [path.name for path in Path().glob("*.dump")] == ["perf.data..._cpu_x\\x0a_.dump"]


def test_kernel_paths():
    data = app_recording()
    data.kernel()
    data.kernel(b.KERNEL_START + (1 << 28), 0x1000, "/lib/modules/6.1/ext4.ko")
    data.sample(b.KERNEL_START + (1 << 28) + 8)
    data.write()
    assert "([ext4])" in run("script", "-F", "ip,dso").stdout
    assert "(/lib/modules/6.1/ext4.ko)" in assert_as_perf("script", "-F", "ip,dso", "--show-kernel-path")


@pytest.mark.parametrize("flags", ["-F ip,brstackinsn,brcntr", "-v -F ip,brstackinsn,brcntr",
                                   "-F ip,brstackinsnlen"])
def test_the_code_between_branches(flags):
    attr = dict(branch_sample_type=b.BRANCH_ANY | b.BRANCH_COUNTERS)
    data = app_recording(b.BRANCH_STACK, attr=attr, cpuid="GenuineIntel,6,85,4")
    data.group(data.events[0], data.event("instructions", b.BRANCH_STACK, **attr))
    data.pmus(cpu=4)
    data.feature("CPU_PMU_CAPS", data.pack("I", 2) + b"".join(
        map(data.string, ["branch_counter_nr", "4", "branch_counter_width", "2"])))
    data.sample(PARSE + 9, branch_counters=[3 | 2 << 2, 0],
                branches=[b.branch(PARSE + 3, PARSE + 9, cycles=3), b.branch(PARSE + 9, PARSE)])
    data.write()
    text = assert_as_perf("script", *flags.split())
    assert any(mark in text for mark in ("br_cntr: AAA+BB", "br_cntr: cycles 3+ instructions 2", "ilen: 2"))


def test_the_assembly_between_branches():
    """A perf without a disassembler prints the bytes, so only what surrounds them is compared."""
    data = app_recording(b.BRANCH_STACK, attr=dict(branch_sample_type=b.BRANCH_ANY),
                         cpuid="GenuineIntel,6,85,4")
    data.sample(PARSE + 9, branches=[b.branch(PARSE + 3, PARSE + 9, cycles=3), b.branch(PARSE + 9, PARSE)])
    data.write()
    ours, theirs = (tool("script", "-F", "ip,brstackdisasm").stdout for tool in (run, perf))
    instruction = re.compile(r"(?m)(?<=[0-9a-f]{16}\t)[^#\n]*")
    assert words_of(instruction.sub("", ours)) == words_of(instruction.sub("", theirs))
    assert [text.strip() for text in instruction.findall(ours)] == [
        "ret", "push %rbp", "xor %eax,%eax", f"jne {PARSE + 9:#x}", "ret"]


def test_a_metric_is_perfs(monkeypatch):
    """Of one reading, since perf divides the totals. An unknown CPU keeps it to the common formulas."""
    monkeypatch.setenv("PERF_CPUID", "GenuineIntel-0-0-0")
    counted = dict(read_format=b.READ_ID | b.READ_GROUP)
    data = app_recording(b.READ | b.CPU, attr=counted)
    # With fewer events, perf finds none of them.
    for name, kind, config in (("instructions", 0, 1), ("cpu-clock", 1, 0), ("branches", 0, 4),
                               ("branch-misses", 0, 5)):
        data.event(name, b.READ | b.CPU, type=kind, config=config, **counted)
    data.group(*data.events)
    data.sample(HASH, read=[1000, 2500, 500, 200, 10])
    data.write()
    line = re.compile(r"10 \[000\]\s+metric: +([\d.]+) (.*insn_per_cycle)")
    ours, theirs = ({(float(value), name) for value, name in line.findall(
        tool("script", "-F", "tid,cpu,event,metric").stdout)} for tool in (run, perf))
    assert ours == theirs == {(2.5, "instructions  insn_per_cycle")}


def test_metrics_are_ratios_of_the_changes():
    data = app_recording(b.READ, attr=dict(read_format=b.READ_ID | b.READ_GROUP))
    for name, kind, config in (("instructions", 0, 1), ("cpu-clock", 1, 0)):
        data.event(name, b.READ, read_format=b.READ_ID | b.READ_GROUP, type=kind, config=config)
    data.group(*data.events)
    data.sample(HASH, read=[1000, 2500, 500])
    data.sample(HASH, read=[3000, 3000, 1000])
    assert [line for line in words_of(script(data, "-F", "tid,metric")) if "metric" in line] == [
        "10 metric: 2.50 instructions insn_per_cycle", "10 metric: 2.00 GHz cycles_frequency",
        "10 metric: 0.25 instructions insn_per_cycle", "10 metric: 4.00 GHz cycles_frequency"]


def test_filters_take_the_names_of_namesakes():
    need_feature("libiberty")
    binary = Elf().function("_Z4worki", 0x1000, 0x100).function("_Z4workdl", 0x1100, 0x100)
    data = app_recording()
    data.mmap(10, 0x800000, 0x2000, str(binary.write("overloads")), build_id=binary.build_id)
    data.sample(0x801000)
    data.sample(0x801100)
    assert script(data, "-F", "ip", "-S", "work(int)").split() == ["801000"]
    assert script(data, "-F", "ip", "--exclude", "work(int)").split() == ["801100"]
    assert script(data, "-F", "ip", "-S", "work").split() == ["801000", "801100"]


@pytest.fixture
def trace():
    need_feature("libipt")
    record_trace(stepped("recursive"), per_cpu=True)[0].write()


def test_graph_function(trace):
    assert "is_even" in assert_as_perf("script", "--call-trace", "-F", "-dso", "--graph-function", "is_odd")
    # perf leaves out the returns of the function and of those that it calls itself.
    text = run("script", "--call-ret-trace", "--graph-function", "fibonacci").stdout
    flags = re.findall(r"  (call|return) ", text)
    assert flags.count("call") == flags.count("return") > 10


@pytest.mark.parametrize("words, said", [
    ("-g perl", "Perl"), ("-g x.pl", "Perl"), ("-s x.pl", "Perl"), ("-F vcpu", "guests"), ("--xed", "--xed"),
    ("--guest-code", "--guest-code"), ("record x", "perf script record"), ("report", "name a script"),
    ("report absent", "no script 'absent'")])
def test_what_is_lacking_is_refused_by_name(words, said):
    with_stacks().write()
    done = run("script", *words.split(), status=None)
    assert done.returncode and said in done.stderr


@pytest.fixture
def python(monkeypatch):
    need_feature("python")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")


def test_a_script_is_generated_under_its_name(python):
    with_stacks().write()
    run("script", "-g", "mine.py")
    assert "hash" in run("script", "-s", "mine.py").stdout


def test_a_generated_script_has_perfs_handlers(python):
    data = b.Recording()
    tracing = Tracing(data)
    tracing.sample(tracing.event("demo:tick", ["int level"], '"at %d dB", REC->level'), 7)
    data.write()
    run("script", "-g", "ours.py")
    perf("script", "-g", "perfs.py")
    ours, theirs = ([argument.arg for node in ast.parse(Path(name).read_text()).body
                     if getattr(node, "name", "") == "demo__tick" for argument in node.args.args]
                    for name in ("ours.py", "perfs.py"))
    assert ours[:-1] == theirs[:-1] and "level" in ours  # the last is the whole sample


def test_installed_scripts_run_through_their_wrappers(python, monkeypatch):
    folder = Path("core/scripts/python").resolve()
    (folder / "bin").mkdir(parents=True)
    (folder / "bin/echo-report").write_text(
        '#!/bin/sh\n# description: says its words\n# args: [word]\n'
        'perf script -s "$PERF_EXEC_PATH"/scripts/python/echo.py -- "$@"\n')
    (folder / "echo.py").write_text("import sys\ndef process_event(s): print(s['ev_name'], sys.argv[1:])\n")
    monkeypatch.setenv("PERF_EXEC_PATH", str(folder.parents[1]))
    os.rename(with_stacks().write(), "it's here")
    assert run("script", "-i", "it's here", "--tid", "11", "report", "echo", "--ns", "a $b").stdout == \
        "page-faults ['--ns', 'a $b']\n"
    assert "records" in run("script", "echo", status=2).stderr
    assert "echo [word] says its words" in words_of(assert_as_perf("script", "--list"))


EXPORT = """
perf_db_export_mode = perf_db_export_calls = perf_db_export_callchains = True
for table in ("evsel machine thread comm comm_thread dso symbol branch_type sample call_path call_return "
              "context_switch").split():
    globals()[table + "_table"] = lambda *row, table=table: print(table, *map(repr, row))
def synth_data(*row): print("synth", *row[:2])
def trace_begin(): print("begin")
def trace_end(): print("end")
"""


def test_the_database_export_has_perfs_rows(python):
    with_stacks().write()
    Path("export.py").write_text(EXPORT)
    text = assert_as_perf("script", "-s", "export.py")
    assert all(f"\n{table} " in text for table in ("comm_thread 3", "call_path 4", "context_switch 1"))


def test_the_database_export_pairs_calls_as_perf_does(python, trace):
    """Symbols are left out, since perf prefers other aliases; so are the ids that it makes up for events."""
    Path("export.py").write_text(EXPORT)
    ours, theirs = ([re.sub(r"^(sample .*)( \S+){3}$", r"\1", line) for line in done.stdout.splitlines()
                     if not line.startswith("symbol")]
                    for done in (tool("script", "--itrace=bp", "-s", "export.py") for tool in (run, perf)))
    assert ours == theirs and sum(line.startswith("call_return") for line in ours) > 100


# In place of Qt, which perf's own Python may lack: prints each statement with its values.
QT_SQL = """
class Anything:
    def __getattr__(self, name): return lambda *words: self
QSqlDatabase = Anything()
class QSqlQuery(Anything):
    def __init__(self, database): self.values = []
    def prepare(self, statement): self.prepared = statement
    def addBindValue(self, value): self.values.append(value)
    def next(self): return False
    def exec_(self, statement=None):
        print("SQL", statement or self.prepared, self.values)
        self.values = []
        return True
"""


def test_perfs_own_export_to_sqlite_gets_perfs_rows(python, monkeypatch):
    installed = installed_script("export-to-sqlite.py", monkeypatch)
    Path("PySide2").mkdir()
    Path("PySide2/__init__.py").touch()
    Path("PySide2/QtSql.py").write_text(QT_SQL)
    monkeypatch.setenv("PYTHONPATH", os.getcwd())
    with_stacks().write()
    ours, theirs = (re.findall("SQL.*", tool("script", "-s", installed, "new.db", "all", "calls",
                                             "callchains").stdout) for tool in (run, perf))
    assert ours == theirs and sum("INSERT INTO samples" in line for line in ours) == 5


def test_a_failing_table_handler_ends_the_export(python):
    with_stacks().write()
    Path("export.py").write_text(EXPORT + "def dso_table(*row): raise ValueError('full')\n")
    done = run("script", "-s", "export.py", status=1)
    assert "failed in dso_table" in done.stderr and "\nsample " not in done.stdout


def test_every_frame_with_a_line_has_it(python, tmp_path):
    Compiled(tmp_path).record()
    Path("lines.py").write_text("def process_event(sample):\n"
                                "    print([frame.get('sym_srcline') for frame in sample['callchain']])\n")
    text = run("script", "-s", "lines.py").stdout
    assert ".c:" in text and "None" not in text
    # perf looks up a caller by its return address, which may lie on the next line.
    ours, theirs = ([(len(lines), Path(lines[0]).name) for lines in map(ast.literal_eval, out.splitlines())]
                    for out in (text, perf("script", "-s", "lines.py").stdout))
    assert ours == theirs
