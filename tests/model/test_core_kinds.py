"""perf opens an event once for each kind of core. The recordings are synthetic."""
import csv

import pytest

from support.builder import Recording
from support.exports import folded_stacks
from support.perf_format import CALLCHAIN
from support.program import Program
from support.screen import Explorer
from support.tool import run

INTEL = ("cpu_atom/cycles/P", "cpu_core/cycles/P")


def record(names, path="perf.data"):
    """Each event has `main;hot`, between and after the others' samples; the first also has `main;start`."""
    app, data = Program("main", "start", "hot", "work"), Recording()
    events = [data.event(name, CALLCHAIN) for name in names]
    app.start(data)
    app.stack(data, "main;start", event=events[0], period=1)
    for number, event in enumerate(events, 1):
        app.stack(data, "main;hot", event=event, period=1, count=3 * number)
    app.stack(data, "main;work", event=events[0], period=1, count=2)
    data.write(path)


def table(*flags):
    rows = csv.DictReader(run("export", "--format", "csv", *flags).stdout.splitlines())
    return {(row["event"], row["symbol"]): (int(row["samples"]), float(row["percent"])) for row in rows
            if int(row["samples"])}


@pytest.mark.parametrize("names, whole", [
    (INTEL, "cycles:P"), (("cpu_core/cycles:ppp/", "cpu_atom/cycles:ppp/"), "cycles:ppp"),
    (("armv8_cortex_a53/cycles/", "armv8_cortex_a72/cycles/"), "cycles")])
def test_exports_hold_the_sum_unless_one_kind_is_named(names, whole):
    record(names)
    assert {stack[-1]: cost for stack, cost in folded_stacks().items()} == {"start": 1, "hot": 9, "work": 2}
    assert table()[whole, "hot"] == (9, 75) and {event for event, _ in table()} == {whole}
    assert table("--event", names[1]) == {(names[1], "hot"): (6, 100)}
    assert table("--event", "cycles", "--sort", "symbol,time")[whole, "hot"] == (9, 75)
    assert folded_stacks("--event", names[0])["app", "main", "hot"] == 3


@pytest.mark.parametrize("names", [("cpu_atom/event=0x3c/", "cpu_core/event=0x3c/"),
                                   ("cpu_atom/cycles/u", "cpu_core/cycles/k"),
                                   ("uncore_imc_0/clockticks/", "uncore_imc_1/clockticks/")])
def test_events_that_may_count_different_things_stay_apart(names):
    record(names)
    assert {event for event, _ in table()} == set(names)


def test_the_text_report_keeps_perfs_table_for_each():
    record(INTEL)
    headings = [line for line in run("report", "--stdio").stdout.splitlines() if line.startswith("# Samples")]
    assert [heading.split("'")[1] for heading in headings] == list(INTEL)


def test_a_diff_compares_the_sum_also_with_a_machine_of_one_kind():
    record(INTEL, "hybrid.data")
    record(["cycles:P"], "plain.data")
    for files in ("hybrid.data", "hybrid.data"), ("plain.data", "hybrid.data"), ("hybrid.data", "plain.data"):
        done = run("diff", "--stdio", *files)
        assert "cycles:P" in done.stdout and "only" not in done.stderr
        (row,) = (line for line in done.stdout.splitlines() if line.endswith("[.] hot"))
        assert row.split()[:2] == [{"hybrid.data": "9", "plain.data": "3"}[file] for file in files]


def test_the_explorer_opens_on_the_sum_and_offers_each_kind():
    record(INTEL)
    with Explorer() as ui:
        assert "cycles:P  12 samples" in ui.lines[1] and "75.0%" in ui.row("hot")
        ui.run("event")
        ui.move_to("cpu_core")
        ui.press("Enter")
        assert "cpu_core/cycles/P  6 samples" in ui.lines[1] and "100.0%" in ui.row("hot")
