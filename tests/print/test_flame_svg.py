"""The size of the SVG flame graph, and that of a diff. The stacks are synthetic."""
import random
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support.call_scene import CallScene
from support.exports import export, svg_boxes
from support.tool import run


def drawn(stacks):
    Path("stacks").write_text("".join(f"{';'.join(stack)} {count}\n" for stack, count in stacks))
    return export("svg", "-i", "stacks", "--roots", "none")


def height(text):
    return int(ElementTree.fromstring(text).get("height"))


@pytest.mark.parametrize("towers, depth, name", [
    (100, 200, "f" * 400), (2, 1000, "<" * 1500), (1, 50_000, "f"), (1, 1, "a" + "\u0301" * 6_000_000)],
    ids=["many", "long names", "deep", "no width"])
def test_it_stays_small(towers, depth, name):
    text = drawn(([f"t{tower}"] + [name] * depth, 1) for tower in range(towers))
    assert len(text.encode()) < 10_000_000 and height(text) < 20_000
    assert ("boxes are left out" in text) == (depth > 1)
    boxes = svg_boxes(text)
    assert sum(box.name.startswith("t") for box in boxes) == towers
    assert min(box.y for box in boxes) < 80


def test_hairlines_add_no_height():
    chance = random.Random(1)
    hairs = [(["main", f"h{number}", *chance.choices("ab", k=500)], 1) for number in range(5)]
    wide = [(["main", "parse", "lookup"], 5000)]
    text = drawn(wide + hairs)
    assert height(text) == height(drawn(wide))
    assert "h3" in {box.name for box in svg_boxes(text)} and "left out" not in text
    assert "left out" in drawn(wide + [([f"h{number}", *"abcd"], 1) for number in range(1000)])


def test_an_address_keeps_its_end():
    boxes = svg_boxes(drawn([(["0x00007f12345678ab"], 40), (["0x0000000000001a2b"], 60), (["rest"], 1080)]))
    assert {box.name: box.caption for box in boxes[1:3]} == {
        "0x00007f12345678ab": "…8ab", "0x0000000000001a2b": "0x1a2b"}


def record(path, comm="app", **counts):
    scene = CallScene(["main", "steady", "slower", "gone", "fresh"], comms=[comm])
    for name, count in counts.items():
        scene.sample(f"main;{name}", count)
    scene.write(path)


def compared(*words):
    run("diff", *words, "--output", "diff.svg")
    return {box.name: box for box in svg_boxes(Path("diff.svg").read_text())}


def hue(box):
    return {"hsl(4": "red", "hsl(215": "blue", "#e2e2e2": "grey"}[box.colour.split(",")[0]]


def test_a_diff_shows_what_is_worse_better_gone_and_new():
    record("old", steady=200, slower=100, gone=80)
    record("new", "renamed", steady=205, slower=600, fresh=295)
    boxes = compared("old", "new")
    assert {name: (hue(box), round(box.width)) for name, box in boxes.items()} == {
        "all": ("red", 1180), "main": ("red", 1180), "steady": ("grey", 205), "slower": ("red", 600),
        "gone": ("blue", 80), "fresh": ("red", 295)}
    assert re.search(r"100 ms → 600 ms, \+500 ms ±.*, worse", boxes["slower"].title)
    assert "renamed" in compared("old", "new", "--roots", "command")


def test_a_diff_of_shares():
    record("old", steady=100, slower=300)
    record("new", steady=300, slower=900)
    boxes = compared("old", "new", "--shares")
    assert {hue(box) for box in boxes.values()} == {"grey"} and "25.00% → 25.00%" in boxes["steady"].title


def test_a_diff_of_sets_is_of_one_run_and_allows_for_their_spread():
    for side, costs in ("old", (700, 1000, 1300)), ("new", (900, 1500)):
        for number, cost in enumerate(costs):
            record(f"{side}-{number}", steady=cost)
    box = compared("--old", "old-*", "--new", "new-*")["steady"]
    assert "1.00 s → 1.20 s" in box.title and hue(box) == "grey"
    assert hue(compared("old-1", "new-1")["steady"]) == "red"
