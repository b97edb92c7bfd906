"""Cost by a variable's value, held against gdb at every instruction of small programs."""
import re
from pathlib import Path

import pytest

from support.builder import Recording
from support.live import Piped
from support.screen import Explorer
from support.stepped_values import add_step, build, compare_with_gdb, recording_beside, step_with_gdb
from support.tool import run

BUILDS = ["gcc values.c -O0", "clang values.c -O0", "clang values.c -O2", "g++ values.cc -O2",
          "clang++ values.cc -O2", "rustc values.rs -Copt-level=0", "rustc values.rs -O"]


def check_against_gdb(path, steps):
    result = compare_with_gdb(path, steps)
    print(f"{result.equal} equal, {len(result.missed)} missed: {result.share:.1%}")
    assert not result.wrong and result.equal > 500 and result.share >= 0.9


@pytest.mark.parametrize("command", BUILDS)
def test_values_are_those_of_gdb(tmp_path, command):
    main = "values::main" if command.startswith("rustc") else "main"
    check_against_gdb(*step_with_gdb(build(tmp_path, *command.split()), main))


@pytest.fixture(scope="module")
def stepped(tmp_path_factory):
    return step_with_gdb(build(tmp_path_factory.mktemp("values"), "gcc", "values.c", "-O2"))


def test_values_of_optimised_gcc_code_are_those_of_gdb(stepped):
    check_against_gdb(*stepped)


def samples_by(path, key, *flags):
    text = run("report", "-i", path, "--stdio", "--no-children", "-g", "none", "-F", f"sample,{key}",
               *flags).stdout
    return {label: int(count) for count, label in re.findall(r"^ +(\d+) +(\S.*?) *$", text, re.M)}


def test_kinds_of_values(stepped):
    path, _ = stepped
    assert {"CSV", "XML"} <= samples_by(path, "value:format").keys()
    assert {'"urgent"', '"globex"'} <= samples_by(path, "value:label").keys()
    assert {"true", "false"} <= samples_by(path, "value:encode::last").keys()
    assert {"0.1", "2.5"} <= samples_by(path, "value:job->weight").keys()
    assert {"-4", "9"} <= samples_by(path, "value:job.level").keys()
    assert {"'a'", "'g'"} <= samples_by(path, "value:job.tenant[0]").keys()


def test_the_arguments_of_a_call_are_not_taken_for_those_of_a_tail_call(stepped):
    assert "42" not in samples_by(stepped[0], "value:forward::tag")


def test_the_filter_keeps_what_the_key_counts(stepped):
    path, _ = stepped
    rows = samples_by(path, "exact:rows")
    numbers = {label: count for label, count in rows.items() if label.isdigit()}
    assert len(numbers) > 1
    for condition, kept in [("rows=2", {"2"}), ("rows>2", {"3"}), ("rows<=2", {"2"}), ("rows!=2", {"3"}),
                            ("rows=2,3", {"2", "3"}), ("rows=1..<3", {"2"})]:
        assert samples_by(path, "exact:rows", "--value", condition) == {n: numbers[n] for n in kept}
    assert samples_by(path, "value:label", "--value", "label=urgent").keys() == {'"urgent"'}
    assert "not a condition" in run("report", "-i", path, "--value", "rows", status=2).stderr


def test_many_numbers_fall_into_ranges_that_the_filter_takes(stepped, tmp_path):
    path, steps = stepped
    entry = next(step for step in steps if step["variables"].get("consume::amount"))
    data = stepped_again(path, entry, range(1000, 2000, 5)).write(tmp_path / "many.data")
    assert samples_by(data, "value:amount") == {f"{n}..{n + 99}": 20 for n in range(1000, 2000, 100)}
    assert len(samples_by(data, "exact:amount", "--value", "amount=1100..1199")) == 20
    data = stepped_again(path, entry, [-7, *(2**n for n in range(40))]).write(tmp_path / "wide.data")
    rows = samples_by(data, "value:amount")
    assert rows["-10..-2"] == 1 and rows["1000..9999"] == 4


def stepped_again(path, step, first_arguments):
    data = recording_beside(path)
    for argument in first_arguments:
        add_step(data, step, 0, {5: argument % 2**64})
    return data


def test_the_explorer_lists_variables_and_splits_by_one(stepped):
    with Explorer("-i", stepped[0], "-s", "sym", "--no-inline") as ui:
        ui.run("filter ^encode")
        ui.press("v")
        assert re.search(r"format +\d+% +enum format", ui.row("enum format"))
        ui.press("Enter")
        assert ui.row("CSV") and ui.row("XML") and ui.row("encode::format")
        value = re.search("CSV|XML", ui.selected)[0]
        ui.press("=")
        assert ui.row(f"format={value}")
        ui.press("Esc", "Esc")
        assert "encode" in ui.selected


def test_a_split_by_value_outlasts_a_live_refresh(stepped):
    data = recording_beside(stepped[0])

    def add_all():
        for index, step in enumerate(stepped[1]):
            add_step(data, step, index)
        data.finished_round()

    add_all()
    with Piped(data, "-s", "sym", "--no-inline") as ui:
        ui.run("filter ^encode")
        ui.press("v", "Enter")
        value, before = re.search("CSV|XML", ui.selected)[0], ui.text
        add_all()
        ui.send_more()
        assert ui.text != before and value in ui.selected
        ui.press("=")
        add_all()
        ui.send_more()
        assert ui.row(f"format={value}")
        ui.press("Esc", "Esc")
        assert "encode" in ui.selected


def test_the_script_pane_shows_arguments(stepped):
    with Explorer("-i", stepped[0], "--view", "script", "--value", "factor=3", size=(120, 40)) as ui:
        assert ui.row('format=CSV, rows=2, label="urgent", last=') and ui.row("rows=2, factor=3")
        before = set(Path().iterdir())
        ui.press("p")
        assert ui.text
        printed, = (path.read_text() for path in set(Path().iterdir()) - before)
        assert "Stack" in printed and "urgent" not in printed


def test_values_are_printed_only_when_asked_for(stepped):
    for command in (["report", "--stdio"], ["script"], ["export", "--format", "folded"]):
        assert "globex" not in run(*command, "-i", stepped[0]).stdout


def test_a_recording_without_registers_says_what_to_record(tmp_path):
    data = Recording()
    data.sample(0x1000)
    done = run("report", "-i", data.write(tmp_path / "perf.data"), "--stdio", "-s", "value:rows")
    assert "unavailable" in done.stdout and "--call-graph dwarf" in done.stderr
