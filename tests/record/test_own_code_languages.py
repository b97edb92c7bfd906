"""From one `record` to a planted slow function and its line in three keys, in each language."""
import os
import pwd
import re
import subprocess

import pytest
from support.runtimes import need_java_17, need_python
from support.screen import Explorer
from support.tool import ROOT, need_programs, need_recording, run

SOURCES = ROOT / "tests/programs/own"
# The compiler, if any, and the command.
PROGRAMS = {
    "app.c": ("gcc -O2 -g -o app", "./app"),
    "app.cc": ("g++ -O2 -g -o app", "./app"),
    "app.rs": ("rustc -O -g -o app", "./app"),
    "app.go": ("go build -o app", "./app"),
    "app.py": (None, "PYTHON SOURCE"),
    "app.js": (None, "node SOURCE"),
    "App.java": ("javac -J-XX:TieredStopAtLevel=1 -d .", "java -XX:TieredStopAtLevel=1 App"),
}
WITHOUT_LINES = ("app.py",)


def record(name, *flags, compiler=None):
    need_recording()
    usual, command = PROGRAMS[name]
    if name == "App.java":
        need_java_17()
    if usual:
        words = (compiler or usual).split()
        need_programs(words[0])
        if subprocess.run([words[0], "version" if words[0] == "go" else "--version"],
                          capture_output=True).returncode:
            pytest.skip(f"{words[0]} has no toolchain")
        subprocess.run([*words, SOURCES / name], check=True)
    words = [need_python() if word == "PYTHON" else SOURCES / name if word == "SOURCE" else word
             for word in command.split()]
    need_programs(words[0])
    run("record", "--no-open", "-N", "--no-bpf-event", "-F", "499", *flags, "--", *words)


def slow_line(name):
    return next(number for number, line in enumerate((SOURCES / name).read_text().splitlines(), 1)
                if re.search("[/*#] slow", line))


@pytest.fixture(autouse=True)
def toolchains(monkeypatch):
    """They lie in the real home folder, which the tests replace."""
    for variable, folder in (("RUSTUP_HOME", ".rustup"), ("GOCACHE", ".cache/go-build")):
        monkeypatch.setenv(variable, os.environ.get(variable, f"{pwd.getpwuid(os.getuid()).pw_dir}/{folder}"))


@pytest.mark.parametrize("name", PROGRAMS)
def test_three_keys_reach_the_slow_function_and_its_line(name):
    record(name)
    with Explorer("-i", "perf.data") as ui:
        assert "u own code" in ui.lines[-1]
        ui.press("u")
        # A runtime's start and its compiler may cost more, on a loaded machine.
        while re.search(r"\[(JVM|Node|Python|ld-)", ui.selected):
            ui.press("Down")
        assert "dedupe" in ui.selected
        if name not in WITHOUT_LINES:
            assert re.search(rf"({name}:|line ){slow_line(name)}\b", ui.selected)
            ui.press("a")
            assert ui.selected.split()[2] == str(slow_line(name)) and "stl_" not in ui.text


def test_main_opens_on_a_line_of_the_users_and_text_has_that_of_its_callee():
    record("app.cc", "-g")
    with Explorer("-i", "perf.data", "--select=main", "--view=annotate") as ui:
        assert "shop::dedupe(items)" in ui.selected
    rows = run("report", "--stdio", "-q", "--own-code", "--no-children", "-g", "none", "-s", "srcline").stdout
    assert rows.split()[1] == f"app.cc:{slow_line('app.cc')}"


@pytest.mark.parametrize("name, compiler, stack", [
    ("app.c", "gcc -O2 -g -static -o app", "app;main;dedupe"),
    ("app.rs", "rustc -O -o app", "app;app::main;app::dedupe")])
def test_libraries_are_known_when_linked_in_or_without_sources(name, compiler, stack):
    record(name, compiler=compiler)
    lines = run("export", "-q", "--format=folded", "--own-code").stdout.splitlines()
    assert max(lines, key=lambda line: int(line.split()[-1])).split()[0] == stack
