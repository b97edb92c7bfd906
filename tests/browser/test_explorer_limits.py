"""The explorer's rows of docs/limits.md, on synthetic recordings."""
import pytest

from support.builder import CALLCHAIN, CPU
from support.caps import capped
from support.program import Program
from support.screen import Explorer
from support.service import service


def explore(data, *words, **options):
    return Explorer("-i", data.write(), "--workers=1", *words, **options, **capped(memory_mb=1500))


def test_lanes_and_the_menu_of_threads_hold_the_busiest():
    app = Program("a")
    data = app.recording(CPU)
    for n in range(1100):
        app.stack(data, "a", tid=100 + n, cpu=n, period=5000 - n)
    with explore(data) as ui:
        ui.press("T")
        assert " 611 " in ui.print().splitlines()[2 + 512] and "+588" in ui.print()
        ui.press("Tab", *["PgDn"] * 80)
        assert ui.row("CPU 511").endswith("+588")
        ui.press("Esc", "t", "End")
        assert " 1099 " in ui.selected
        ui.press("Esc")
        ui.run("add-filter tid 1199")
        assert " 1 sample " in ui.lines[1]


def test_small_chains_wait_to_be_unfolded_and_small_boxes_to_be_zoomed_to():
    app = Program("main", "big", "small", "tiny", "under")
    data = app.recording(CALLCHAIN)
    for stack, period in ("big", 9900), ("small", 60), ("small;tiny;under", 40):
        app.stack(data, "main;" + stack, period=period)
    with explore(data, "--view=tree") as ui:
        ui.press("E")
        assert "tiny" in ui.text and "under" not in ui.text
        ui.move_to("tiny")
        ui.press("+")
        assert "under" in ui.text
        ui.press("Up", "6", "Down")
        assert "small  app" in ui.lines[-3]
        ui.press("Enter")
        assert "▏under" in ui.text


def test_one_long_name_does_not_pad_every_printed_row():
    app = Program("x" * 50000, *(f"f{n}" for n in range(100)))
    data = app.recording()
    for name in app.functions:
        app.stack(data, name)
    with explore(data) as ui:
        printed = ui.print()
        assert "x" * 50000 + "\n" in printed and len(printed) < 200000


def test_views_open_on_the_first_by_name_of_equally_hot_functions():
    app = Program("b", "a", "c")
    data = app.recording()
    for name in app.functions:
        app.stack(data, name)
    with explore(data, "--view=calls") as ui:
        assert ui.selected.endswith(" a  app")


@pytest.mark.parametrize("width, expected", [
    (80, " 1 Report  2 Annotate  3 Script  4 Tree  5 Calls  6 Flame  7 Health "),
    (54, " 1 Rep 2 Ann 3 Scr 4 Tre 5 Cal 6 Fla 7 Health"), (33, " 1  2  3  4  5  6  7 Health"),
    (14, " 5 6 7 Health")])
def test_the_tab_bar_gives_way_and_keeps_the_active_tab(width, expected):
    with Explorer("-i", service(), size=(width, 24)) as ui:
        ui.press("7")
        assert ui.lines[0].startswith(expected)
