"""Unfolding keeps little, and a query that memory cannot hold fails by itself."""
import random

import pytest

from support.builder import CALLCHAIN
from support.caps import capped
from support.program import Program
from support.screen import Explorer
from support.tool import is_sanitized


def test_a_row_unfolds_further_after_another_was_unfolded():
    app = Program(*"main a b c d e f leaf other".split())
    data = app.recording(CALLCHAIN)
    for stack, period in [("main;e;c;a;leaf", 400), ("main;f;c;a;leaf", 200), ("main;d;a;leaf", 150),
                          ("main;e;c;b;leaf", 130), ("main;a;other", 70), ("main;b;other", 50)]:
        app.stack(data, stack, period=period)
    data.write()

    def unfolded(interrupted):
        with Explorer("--no-children", "-g", "callee", size=(100, 40)) as ui:
            ui.press("Home", "+", "Down", "+")
            if interrupted:
                ui.move_to("other")
                ui.press("+", "+")
            ui.press("Home", "Down", "Down", "+")
            return ui.print()

    plain = unfolded(False)
    assert "40.0%" in plain and "20.0%" in plain and unfolded(True) == plain


@pytest.mark.skipif(is_sanitized(), reason="sanitizers need more address space")
def test_the_explorer_goes_on_after_a_query_ran_out_of_memory():
    names = [f"f{n}" for n in range(4000)]
    app = Program(*names)
    data = app.recording(CALLCHAIN)
    app.stack(data, ";".join(names))
    with Explorer("-i", data.write(), "--workers=1", "--children", **capped(memory_mb=600)) as ui:
        rows = ui.lines[3:10]
        ui.press("E")  # each of 4,000 rows has a chain of up to 4,000 frames
        ui.watch_for("Out of memory")  # a query that is stopping is not waited for
        assert ui.lines[3:10] == rows
        ui.press("+")
        assert ui.lines[3:10] != rows


def test_printing_keeps_nothing_of_the_runs_that_it_shows():
    chance = random.Random(1)
    names = [f"f{n}" for n in range(100)]
    app = Program(*names)
    data = app.recording(CALLCHAIN, sample_max_stack=1000)
    for _ in range(400):
        app.stack(data, ";".join(chance.sample(names, 100)))
    with Explorer("-i", data.write(), "--workers=1", "--children", **capped(memory_mb=500)) as ui:
        ui.press("E")
        assert ui.print().count("f") > 1_000_000
