"""Tree, Calls, Flame, the timeline, stacked filters and diffs, on synthetic recordings."""
import re

import pytest

from support.call_scene import CallScene
from support.screen import Explorer
from support.service import service
from support.tool import run


@pytest.fixture
def ui():
    with Explorer("-i", service()) as explorer:
        yield explorer


def shares(line):
    return re.findall(r"[\d.]+%", line)


def test_tree_opens_at_the_selected_function(ui):
    ui.press("4")
    assert "hash_buf" in ui.selected and shares(ui.selected) == ["30.0%", "30.0%"]
    assert shares(ui.row("parse")) == ["45.0%", "15.0%"] and shares(ui.row("worker")) == ["26.0%"]
    ui.press("C")
    assert "main" in ui.selected and "handle" not in ui.text
    ui.press("Down", "*")
    assert "walk" in ui.selected and ui.text.count("walk") == 3
    ui.press("1")
    assert "walk" in ui.selected


def test_tree_names_the_object_where_it_changes_and_wherever_there_is_room(ui):
    ui.press("4", "E")
    assert ui.selected.endswith("hash_buf  app") and ui.row("parse").endswith("parse")
    ui.resize(56, 24)
    assert ui.row("library").endswith("library  libx.so")
    ui.resize(120, 24)
    assert ui.row("parse").endswith("parse  app")


def test_a_long_name_leaves_room_for_its_object():
    scene = CallScene(["main"], ["long_name_" * 9]).sample(["main", "long_name_" * 9])
    with Explorer("-i", scene.write(), "--view=tree") as ui:
        assert ui.selected.endswith("name_  lib.so")


def test_tree_bottom_up_and_filtered(ui):
    ui.press("4", "I", "+")
    assert "Bottom-up" in ui.text and shares(ui.selected) == ["40.0%"]
    assert shares(ui.row("lookup")) == ["10.0%"]
    ui.press("I", "/")
    ui.answer("hash_b")
    assert shares(ui.row("main")) == ["30.0%"] and "rehash" not in ui.text


def test_calls_centres_and_goes_back(ui):
    ui.move_to("handle")
    ui.press("5")
    order = [name for line in ui.lines[3:-1] for name in re.findall(r"main|worker|handle|parse|lookup", line)]
    assert order == ["main", "worker", "handle", "parse", "lookup"]
    assert shares(ui.row("main")) == ["45.0%", "81.8%"] and shares(ui.selected) == ["55.0%", "100.0%"]
    ui.press("Down", "+")
    assert shares(ui.row("hash_buf"))[0] == "30.0%"
    ui.press("Enter")
    assert "parse" in ui.selected and "Self 15.0%, 150 ms" in ui.text
    ui.press("Esc")
    assert "handle" in ui.selected and "Calls" in ui.in_role("active-tab")[0]
    ui.press("Up")
    assert "main" in ui.selected and "lookup" in ui.print()


def test_calls_counts_recursion_once(ui):
    ui.move_to("walk")
    ui.press("5")
    assert shares(ui.selected)[0] == "12.0%" and shares(ui.row("worker")) == ["12.0%", "100.0%"]
    assert "No callees; Self 12.0%" in ui.text and ui.text.count("walk") == 1


def box_width(ui, name):
    return len(re.search(f"▏{name}[^▏]*", ui.row(f"▏{name}").ljust(100))[0])


def test_flame_boxes_are_as_wide_as_their_cost(ui):
    ui.resize(100, 24)
    ui.press("6")
    assert [box_width(ui, name) for name in ("all", "main", "handle", "rehash")] == [100, 74, 45, 20]
    assert ui.selected == "▏hash_buf" and "30.0% 300 ms" in ui.lines[-2]
    assert ui.in_role("flame-marked") == ["▏hash_buf"]
    assert ui.role_of("main") == ui.role_of("rehash") != ui.role_of("▏li")
    ui.press("Up", "Up", "Enter")
    assert box_width(ui, "handle") == 100 and "worker" not in ui.text
    ui.press("Esc", "Right")
    assert "rehash  app" in ui.lines[-3]
    ui.press("I")
    assert box_width(ui, "hash_buf") == 40 and ui.selected == "▏rehash"


def test_flame_search_gives_the_matched_share(ui):
    ui.press("6", "/")
    ui.answer("parse|hash_buf")
    assert "matched 55.0% 550 ms" in ui.lines[-2]
    ui.press("Home", "N")
    assert ui.selected == "▏parse" and "▏lookup" in ui.print()


def test_timeline_range_moves_and_the_view_follows(ui):
    ui.press("T")
    assert [line.split()[0] for line in ui.lines[2:6]] == ["all", "hash_buf", "app", "pool"]
    ui.press("Right")
    assert "rehash" not in ui.text
    ui.press(*["Right"] * 18)
    assert "rehash" in ui.selected and "100.0%" in ui.selected and "[" in ui.lines[2]
    ui.press("Tab")
    assert "CPU 1" in ui.print()
    ui.press("Enter")
    assert "CPU 1" not in ui.text and "rehash" in ui.selected
    ui.press("Esc")
    assert "100 samples" in ui.lines[1]


def test_timeline_finds_when_the_function_ran(ui):
    ui.resize(50, 24)
    ui.move_to("rehash")
    ui.press("T")
    lane = ui.row("rehash")
    assert re.fullmatch(r" rehash +[▁-▇]{5,8}", lane)
    ui.press("f")
    assert float(shares(ui.selected)[0][:-1]) > 85
    ui.press("Esc")
    assert "1.00 s CPU" in ui.lines[1]


def test_no_peak_is_chosen_before_the_lanes_are_known(ui):
    ui.send("hold 1")
    ui.press("T", "f")
    assert "not ready yet" in ui.lines[-1] and not ui.in_role("breadcrumb")


def test_a_range_is_typed_after_equals_and_digits_still_switch_views(ui):
    ui.press("T", "=")
    ui.type("400ms,590ms")
    ui.press("Enter", "4")
    assert "20 samples" in ui.lines[1] and ui.in_role("active-tab") == ["4 Tree"]


def test_a_drag_selects_a_range_that_text_reproduces(ui):
    for step in ("press 32 2", "drag 36 2", "drag 42 2", "release 42 2"):
        ui.send(step)
    assert "rehash" in ui.selected and "100.0%" in ui.selected
    count = re.search(r"(\d+) samples", ui.lines[1])[1]
    text = run("report", "--stdio", "-n", "--no-children", "--time",
               ui.in_role("breadcrumb")[0].split()[-1]).stdout
    assert re.search(rf"100.00% +{count} .*rehash", text)
    ui.run("time soon")
    assert "soon" in ui.in_role("error")[0]


def test_filters_stack(ui):
    ui.resize(120, 24)
    ui.press("X")
    assert "parse" in ui.selected and shares(ui.selected)[0] == "45.0%"
    ui.press("M")
    assert shares(ui.row("Vec<>::push"))[0] == "9.0%"
    ui.press("x")
    assert "55 samples" in ui.lines[1] and ui.lines[1].count("›") == 2
    ui.move_to("walk")
    ui.press("f", "R", "4")
    assert "12 samples" in ui.lines[1] and sum("walk" in line for line in ui.lines[3:]) == 1
    ui.press("U")
    assert not ui.in_role("breadcrumb")
    ui.press("Esc", "Esc", "*")
    assert sum("walk" in line for line in ui.lines[3:]) == 3


@pytest.fixture
def diff():
    old = service("old.data", scale=10)
    new = service("new.data", {"main;handle;parse": 25, "worker;walk;walk;walk": 13}, rehashes=0, scale=10)
    with Explorer("diff", old, new) as explorer:
        yield explorer


def test_diff_ranks_by_absolute_change(diff):
    assert "1.00 s → 910 ms" in diff.lines[1]
    assert re.search(r"-200 ms .*gone +200 ms +- .*rehash", diff.selected)
    assert re.search(r"\+100 ms .*\+67%", diff.row("parse")) and diff.role_of("+100 ms") == "worse"
    assert "noise" in diff.row("walk") and diff.role_of("+10.0 ms") == "noise"
    assert "same" in diff.row("hash_buf")
    diff.press("%")
    assert "+3.96%" in diff.row("hash_buf")


def test_diff_names_both_files_or_else_the_new_one(diff):
    assert diff.lines[0].endswith("  new.data")
    diff.resize(120, 24)
    assert diff.lines[0].endswith("old.data → new.data")


def test_diff_in_calls_and_flame(diff):
    diff.move_to("main")
    diff.press("5")
    assert "-200 ms" in diff.row("rehash") and "+100 ms" in diff.row("handle")
    diff.press("6", "Home")
    assert "▏-rehash" in "".join(diff.in_role("flame-better"))
    assert "▏+parse" in "".join(diff.in_role("flame-worse")) and diff.role_of("worker") == "flame-plain"
