"""Diffs of sets of synthetic runs, and a diff's exports."""
import csv
import io
import json
import random
import re
from pathlib import Path

import pytest
from support.program import Program
from support.screen import Explorer
from support.tool import run

MS = 1_000_000


def record(path, functions=("steady", "parse"), start=10**9, **costs):
    """One sample for each millisecond."""
    app = Program(*functions)
    is_command = costs.pop("command", True)
    data = app.recording(events=("cpu-clock",), enable_on_exec=is_command)
    data.feature("CMDLINE", data.strings(["perf", "record", *["./app"] * is_command, "-p", "10"]))
    for name, count in costs.items():
        for _ in range(count):
            start += MS
            data.sample(app.at(name, 4), period=MS, time=start)
    Path(path).parent.mkdir(exist_ok=True)
    data.write(path)


def record_set(folder, parse, steady=200):
    for number, cost in enumerate(parse):
        record(f"{folder}/run-{number}.data", steady=steady, parse=cost)


def judge(*words, status=0):
    return run("diff", "--stdio", "--fail-above", 5, *words, status=status)


def test_a_change_within_the_spread_of_the_runs_is_noise():
    record_set("old", (700, 1000, 1300))
    record_set("new", (900, 1200, 1500))
    assert "one run a side" in judge("old/run-1.data", "new/run-1.data", status=1).stderr
    done = judge("--old", "old", "--new", "new")
    assert done.stderr == ""
    # sqrt(2 * 300^2 / 3) ms, times 3.495, which t with 4 degrees of freedom passes with a chance of 2.5%.
    assert "# Change: +200 ms ±856 ms (+17%), noise" in done.stdout
    assert "# Old: 1.20 s a run in 3600 samples, old/run-0.data and 2 more" in done.stdout
    assert re.search(r"1.00 s +1.20 s +\+200 ms +±9\d\d ms +\+20% +noise .* parse", done.stdout)


def test_a_change_beyond_it_fails_whatever_the_number_of_runs():
    record_set("old", (100, 110, 90))
    record_set("new", (400, 390, 410, 400, 400))
    errors = judge("old", "new", status=1).stderr
    assert "the total grew by 100.0%" in errors and "parse grew by 100.0%" in errors
    assert "steady" not in errors
    assert "parse grew by 100.0%" in judge("--old", "old/*.data", "--new", "new/run-0.data",
                                           "--new", "new/run-[34].data", status=1).stderr
    shares = run("diff", "--shares", "old", "new").stdout
    assert re.search(r"33.33% +66.67% +\+33.\d\d% +±\d+.\d\d% .* parse", shares)


def test_one_run_is_held_against_the_spread_of_the_other_side():
    record_set("old", (700, 1000, 1300, 1000, 1000))
    record("far.data", steady=200, parse=3000)
    record("near.data", steady=200, parse=1400)
    judge("--old", "old", "--new", "near.data")
    judge("--old", "old", "--new", "far.data", status=1)


def test_many_rows_do_not_add_up_to_false_verdicts():
    chance = random.Random(1)
    names = [f"f{number}" for number in range(150)]
    for side in ("old", "new"):
        for number in range(4):
            record(f"{side}/{number}.data", names, **{name: chance.randrange(1, 30) for name in names})
    assert not re.search("worse|better", run("diff", "old", "new").stdout)


def test_one_run_a_side_says_that_the_spread_is_unknown():
    record("a.data", parse=100)
    done = judge("a.data", "a.data")
    assert "# One run a side: the spread between runs is unknown" in done.stdout
    assert "--fail-above passed, but with one run a side the spread" in done.stderr


def test_a_folder_gives_only_its_finished_runs():
    record_set("old", (100, 100))
    record_set("new", (100, 100))
    Path("new/run-0.data.side").mkdir()
    Path("new/unfinished").write_text("cut")
    Path("none").mkdir()
    assert "new/run-0.data and 1 more" in run("diff", "--old", "old", "--new", "new/run*").stdout
    assert "new/run-0.data and 1 more" in run("diff", "old", "new/").stdout
    record("new/run-0.data.old", parse=900)
    assert "new/run-0.data and 1 more" in run("diff", "--old", "old", "--new", "new/*").stdout
    assert "new/run-0.data.old" in run("diff", "--old", "old", "--new", "new/*.old").stdout
    assert "none: no recording is there" in run("diff", "old", "none", status=1).stderr
    assert "put a pattern in quotes" in run("diff", "--old", "a", "b", "--new", "c", status=2).stderr
    assert "need each other" in run("diff", "--old", "old", status=2).stderr


@pytest.mark.parametrize("steady, parse, command, is_steady", [
    (600, 1800, True, True), (200, 2200, True, False), (200, 2200, False, True), (210, 630, True, False)])
def test_a_steady_load_of_another_length_suggests_shares(steady, parse, command, is_steady):
    record("old.data", steady=200, parse=600, command=command)
    record("new.data", steady=steady, parse=parse, command=command)
    assert ("compare them with --shares" in run("diff", "old.data", "new.data").stdout) == is_steady
    assert "--shares" not in run("diff", "--shares", "old.data", "new.data").stdout
    with Explorer("diff", "old.data", "new.data") as ui:
        assert ("steady load" in ui.text) == is_steady


def test_the_explorer_shows_one_run_of_each_set():
    record_set("old", (100, 110, 90))
    record_set("new", (400, 390, 410, 400, 400))
    with Explorer("diff", "old", "new", size=(120, 24)) as ui:
        assert "300 ms → 600 ms" in ui.text
        assert re.search(r"\+300 ms .* 100 ms +400 ms", ui.row("parse")) and "same" in ui.row("steady")
        ui.press("4")
        assert re.search(r"\+300 ms .* 100 ms +400 ms", ui.row("parse"))


def test_tables_hold_the_numbers_of_the_text():
    record_set("old", (100, 110, 90))
    record_set("new", (400, 390, 410))
    judge("old", "new", "--output", "diff.csv", status=1)
    rows = list(csv.DictReader(io.StringIO(Path("diff.csv").read_text())))
    lines = run("diff", "old", "new", "--format", "jsonl").stdout.splitlines()
    assert [json.loads(line, parse_int=str, parse_float=str) for line in lines] == rows
    objects = list(map(json.loads, lines))
    first = objects[0]
    assert [first[name] for name in ("symbol", "old", "new", "verdict")] == [
        "parse", 100 * MS, 400 * MS, "worse"]
    assert 0 < first["change_low"] < first["change"] == 300 * MS < first["change_high"]
    assert (first["old_runs"], first["old_total"], first["change_percent"]) == (3, 300 * MS, 100)


def test_names_stay_text_in_markdown():
    name = "a|b`c`@team<img>\\|\x1b"
    record("old.data", [name], **{name: 10})
    record("new.data", [name], **{name: 100})
    text = run("diff", "old.data", "new.data", "--format", "markdown", "-s", "sym").stdout
    assert "| `` a\\|b`c`@team<img>\\x5c\\|\\x1b `` | 10.0 ms | 100 ms | +90.0 ms |" in text
    assert "| ±31.5 ms | 10x | **worse** |" in text
    assert "- One run a side" in text


def test_a_large_regression_is_caught_though_its_runs_vary_more():
    record_set("old", (70, 100, 130), steady=0)
    record_set("new", (240, 300, 400), steady=0)
    assert "the total grew" in judge("old", "new", status=1).stderr
