"""Where the commands write: full disks, closed pipes, and files that must stay whole."""
import os
import subprocess
from pathlib import Path

import pytest
from support.builder import WEIGHT
from support.caps import capped
from support.false_sharing import false_sharing
from support.program import Program
from support.tool import PERFDRILL, is_sanitized, need_feature, run

PRINTING = ["report", "report --stats", "report --mmaps", "report --header-only", "annotate", "script", "c2c",
            "diff perf.data perf.data", "buildid-list", "export --format svg", "export --format pprof",
            "export --format csv --samples", "demo", "--help", "--version"]
WRITING = ["export -o out.svg", "bundle -o out.svg"]


@pytest.fixture(autouse=True)
def recording():
    data = false_sharing("bin")
    data.write()
    return data


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def start(words, **streams):
    if "bundle" in words:
        need_feature("libarchive")
    streams = dict(stdout=subprocess.PIPE, stderr=subprocess.PIPE) | streams
    return subprocess.run([PERFDRILL, *words.split()], stdin=subprocess.DEVNULL, text=True, **streams)


@pytest.mark.parametrize("words", PRINTING)
def test_a_full_disk_is_an_error(words):
    with open("/dev/full", "w") as full:
        done = start(words, stdout=full)
    assert done.returncode == 1 and "cannot write to standard output: No space left" in done.stderr


@pytest.mark.parametrize("words", PRINTING)
def test_a_reader_may_stop_early(words, closed_pipe):
    done = start(words, stdout=closed_pipe)
    assert done.returncode == 0 and "cannot write" not in done.stderr


def test_a_closed_standard_output_is_an_error():
    done = start("report", preexec_fn=lambda: os.close(1))
    assert done.returncode == 1 and "cannot write to standard output" in done.stderr


def test_a_closed_standard_error_changes_no_output(closed_pipe):
    whole = start("export --format folded")
    assert whole.stderr and start("export --format folded", stderr=closed_pipe).stdout == whole.stdout
    assert start("export -o a.folded", stdout=closed_pipe, stderr=closed_pipe).returncode == 0
    assert start("export -o b.folded", preexec_fn=lambda: os.close(2)).returncode == 0
    assert Path("a.folded").read_text() == Path("b.folded").read_text() == whole.stdout


@pytest.mark.parametrize("command", ["export --format svg", "bundle"])
def test_a_pipe_that_o_names_must_take_everything(command, closed_pipe):
    done = start(f"{command} -o /dev/fd/{closed_pipe}", pass_fds=[closed_pipe])
    assert done.returncode == 1 and "Broken pipe" in done.stderr


def test_a_verdict_outlives_the_reader(closed_pipe):
    app = Program("work")
    for path, count in (("fast", 100), ("slow", 200)):
        data = app.recording()
        app.stack(data, "work", count=count)
        data.write(path)
    assert start("diff --fail-above 5 fast slow", stdout=closed_pipe).returncode == 1
    assert start("diff --fail-above 5 slow fast", stdout=closed_pipe).returncode == 0


@pytest.mark.parametrize("words", [*WRITING, "script -g python"])
def test_a_file_that_does_not_fit_leaves_the_old_one(words):
    Path("out.svg").write_text("precious")
    before = sorted(os.listdir())
    done = start(words, **capped(file_bytes=100))
    assert done.returncode == 1 and "File too large" in done.stderr
    assert Path("out.svg").read_text() == "precious" and sorted(os.listdir()) == before


@pytest.mark.parametrize("words", WRITING)
def test_a_folder_that_even_root_cannot_write_to(words):
    done = start(words.replace("out.svg", "/proc/out.svg"))
    assert done.returncode == 1 and "cannot write /proc/out.svg" in done.stderr


@pytest.mark.parametrize("command", ["export --format csv", "bundle"])
@pytest.mark.parametrize("flags", [
    "-o link", "-i parts/ -o parts/data.1", "-i parts/data -o parts/data.0", "-o bin/app",
    "--kallsyms names -o names"])
def test_o_never_replaces_an_input(recording, command, flags):
    recording.write("parts", threads=2)
    Path("link").symlink_to("perf.data")
    Path("names").write_text("ffffffff81000000 T _text\n")
    output = Path(flags.split()[-1])
    before = output.read_bytes()
    assert run(*command.split(), *flags.split(), status=None).returncode
    assert output.read_bytes() == before


def test_o_never_replaces_standard_input():
    with open("perf.data") as source:
        done = subprocess.run([PERFDRILL, *"export --format csv -i - -o perf.data".split()], stdin=source,
                              capture_output=True)
    assert done.returncode == 2


@pytest.mark.parametrize("path, name", [("perf.data", b"perf.data"), ("app", b"a binary")])
def test_a_file_cut_while_it_is_in_use_fails(path, name):
    if path == "app" and is_sanitized():
        pytest.skip("the sanitizer takes SIGBUS")
    app = Program(*(f"function_{index:0200}" for index in range(1000)))
    data = app.recording(WEIGHT, events=("cycles", "instructions"))
    for event in data.events:
        for function in app.functions:
            app.stack(data, function, event=event, weight=3)
    data.write()
    with subprocess.Popen([PERFDRILL, *"report -i perf.data -s sym,local_weight".split()],
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as report:
        report.stdout.read(1)  # the first table does not fit the pipe
        os.truncate(path, 1000)
        errors = report.communicate()[1]
    assert report.returncode == 1 and name in errors
