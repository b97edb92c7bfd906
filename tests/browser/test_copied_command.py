"""Whatever keys are pressed, the command that `y` copies shows the same rows."""
import os
import random
import re
import shlex

import pytest

from support.builder import BRANCH_ANY, BRANCH_STACK, CALLCHAIN, branch
from support.busy_server import server
from support.config import PERFCONFIG, configure
from support.false_sharing import false_sharing
from support.program import Program
from support.screen import Explorer
from support.service import service
from support.tool import run

SEEDS = int(os.environ.get("PERFDRILL_RANDOM_SEEDS", 1))
ROUNDS = 10

# Each move is keys, and then perhaps the answer to the prompt that they open.
MOVING = ["Down", "Down Down", "Up", "End", "Home", "Esc", "U"]
ANYWHERE = [*MOVING, *"dkfxXRMnF%u", "Tab",
            *((":", line) for line in ("time 20%-70%", "add-filter tid 11", "add-filter cpu 0")),
            *(("/", text) for text in ("a", "parse|walk", '"e"', "^[a-l]", "Vec<", "it's", "")),
            *(("L", limit) for limit in ("4.5", "0.00001", "20", "0"))]
IN_VIEW = {
    "1": [*ANYWHERE, *"<>>IHHbbgON" * 2, "s Down Down Enter Esc", "s Enter Esc", "o Down Enter Esc",
          "o End Enter Esc",
          *(("S", keys) for keys in ("comm,sym", "overhead_children,dso", "+pid", "", "colour"))],
    "2": [*MOVING[:5], *"s%bBI<>tkljJoOfc"],
    "3": [*MOVING, *"fxRMn", "Tab", (":", "time 20%-70%")],
    "4": [*ANYWHERE, *"IIIIHH"],
    "5": ANYWHERE,
    "6": [*ANYWHERE, *"IIII"],
    "7": [*MOVING, (":", "add-filter tid 11")],
    "8": [*MOVING, *"ssooDD", "k", (":", "add-filter cpu 0,2")],
    "9": [*MOVING, "Enter", "Enter", "Tab", "z", ("s", "20ms"), (":", "time 20%-70%")],
    "T": [*MOVING, *"++-<>f*zWwr", "Right", "Enter"],
    "C": [*MOVING, *"++-<>zWwfxX", "Right", "Enter", "Enter"],
    "W": [*MOVING, *"wwwWWzfxXH", "Tab"],
}


def group_with_branches():
    app = Program("main", "parse", "leaf")
    data = app.recording(CALLCHAIN | BRANCH_STACK, events=("cycles", "instructions"),
                         branch_sample_type=BRANCH_ANY)
    data.group(*data.events)
    for i in range(21):
        app.stack(data, ["main", "main;parse", "main;parse;leaf"][i % 3], event=data.events[i % 2],
                  period=1 + (i * i if i % 3 == i % 2 else i),
                  branches=[branch(app.at("leaf", 8), app.at("main"), cycles=i % 4),
                            branch(app.at("parse"), app.at("leaf"))])
    return data.write()


def accesses(path="perf.data"):
    return false_sharing(os.getcwd()).write(path)


def configured():
    configure("[defaults]\nhierarchy = yes\nsort = pid,sym\npercent-limit = 5\nexclude = walk\n"
              "symbol-filter = a\nfold-recursion = yes\ninverted = yes\nbottom-up = yes\nview = tree\n")
    return ["report", "-i", service()]


# The command, and the views to visit.
COMMANDS = {
    "report": (lambda: ["report", "-i", service("it's.data"), "-n", "--max-stack=3"], "11134567"),
    "configured": (configured, "11146"),
    "branches": (lambda: ["report", "-i", group_with_branches()], "11114"),
    "blocks": (lambda: ["report", "-i", group_with_branches(), "--total-cycles"], "1"),
    "history": (lambda: ["report", "-i", group_with_branches(), "--branch-history"], "114"),
    "memory": (lambda: ["report", "--mem-mode", "-i", accesses()], "118"),
    "diff": (lambda: ["diff", service("old.data"), service("new.data", rehashes=0)], "111456"),
    "diff of accesses": (lambda: ["diff", accesses("old.data"), accesses("new.data")], "118"),
    "waiting": (lambda: ["report", "-i", server()], "WW469TTCC"),
    "c2c": (lambda: ["c2c", "-i", accesses(), "--show-all", "--no-source", "-c", "pid,iaddr"], "8881"),
    "annotate": (lambda: ["annotate", "-i", accesses(), "read_total", "--no-group"], "2221"),
}


def way_to(view):
    """Several views take turns on 8."""
    return {"8": "78", "T": "78", "C": "788", "W": "1"}.get(view, view)


def rows_of(ui, view):
    """All of the view, unfolded in the same way, without the title."""
    ui.press(*["C", "E"] * (view in "145W"))
    return ui.print().splitlines()[1:]


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("command", COMMANDS)
def test_random_keys_are_reproduced(command, seed):
    chance = random.Random(f"{command} {seed}")
    words, views = COMMANDS[command]
    pressed, answers = [], set()
    with Explorer(*words(), size=(200, 40)) as ui:
        for _ in range(ROUNDS):
            view = chance.choice(views)
            if chance.random() < 0.7:  # or the filters would soon leave nothing
                ui.press("1", "U", "L")
                ui.answer("0")
            for move in chance.choices(IN_VIEW[view], k=4):
                pressed += [view, move]
                keys, answer = (move, None) if isinstance(move, str) else move
                ui.press(*way_to(view), *keys.split())
                if answer is not None:
                    ui.answer(answer)
                    ui.press(*["Esc"] * (answer == "colour"))
            ui.press(*way_to(view))
            expected = rows_of(ui, view)
            ui.press("y")
            copied = shlex.split(ui.clipboard)[1:]
            with Explorer(*copied, size=(200, 40)) as again:
                assert rows_of(again, view) == expected, f"{ui.clipboard} after {pressed}"
            run(*copied, "--stdio")
            answers.add(tuple(expected))
    assert len(answers) > ROUNDS // 3


def copied_text(ui):
    ui.press("y")
    return run(*shlex.split(ui.clipboard)[1:], "--stdio").stdout


def symbols(text):
    return re.findall(r"^[^#].*\[\.\] (\S+)", text, re.M)


@pytest.mark.parametrize("command", ["report", "diff"])
def test_a_search_gives_the_same_rows_as_text(command):
    words = ["-i", service()] if command == "report" else [service("old.data"), service(rehashes=0)]
    with Explorer(command, *words) as ui:
        ui.press("/")
        ui.answer("pars.|rehash")
        assert sorted(symbols(copied_text(ui))) == ["parse", "rehash"]
        ui.press("H")
        assert sorted(symbols(copied_text(ui))) == ["parse", "rehash"]


@pytest.mark.parametrize("text, names", [("parse|walk", []), ("vec", []), ("<int>", ["Vec<int>::push"])])
def test_symbol_filter_is_a_substring_on_screen_too(text, names):
    words = ["report", "-i", service(), "--symbol-filter", text]
    assert symbols(run(*words).stdout) == names
    with Explorer(*words) as ui:
        assert re.findall(r"Vec<\S+|\bwalk\b(?= +app)", ui.text) == names
        ui.press("y")
        assert f"--symbol-filter={text}" in shlex.split(ui.clipboard)


def test_an_order_by_a_key_reaches_the_text():
    with Explorer("-i", service(), "-s", "sym") as ui:
        ui.press("<")
        names = symbols(copied_text(ui))
        assert len(names) == 11 and names == sorted(names)


def test_c2c_keeps_its_flags():
    flags = ["--display=rmt", "--coalesce=tid,iaddr", "--double-cl", "--show-all", "--no-source"]
    with Explorer("c2c", "-i", accesses(), *flags) as ui:
        assert copied_text(ui) == run("c2c", *flags).stdout != run("c2c").stdout


def test_the_list_of_samples_stays_that_of_its_function():
    with Explorer("-i", service(), "--select=handle", size=(200, 40)) as ui:
        ui.press("3", "Down", "Down", "y")
        assert ui.clipboard.endswith("--view=script --select=handle")


def test_flags_that_open_the_recording_are_copied_and_others_are_not():
    configure("[report]\nchildren = perhaps\n", PERFCONFIG)
    opening = ["--force", "--symfs=/", "--no-identity-check", "--no-demangle", "--full-source-path",
               "--unwinder=libunwind", "--itrace=i5us", "--max-stack=9", "--time-quantum=2ms", "--parent=^w"]
    with Explorer("-i", service(), *opening, "--workers=1", "-v", "--tui", "--skip-empty") as ui:
        ui.press("y")
        assert sorted(shlex.split(ui.clipboard)[4:]) == sorted([*opening, "--select=hash_buf"])
    assert ui.errors.count("perhaps") == 1
