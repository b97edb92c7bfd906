"""Seeded random keys, clicks and sizes over every view. The sanitizers do most of the judging."""
import os
import random

import pytest

from stepper.fixtures import stepped
from stepper.intel_pt import record_trace
from support.builder import BRANCH_ANY, BRANCH_STACK, CALLCHAIN, branch
from support.busy_server import build, server
from support.false_sharing import false_sharing
from support.program import Program
from support.screen import Explorer
from support.service import service
from support.tool import need_feature

STEPS = int(os.environ.get("PERFDRILL_RANDOM_STEPS", 600))
SEEDS = int(os.environ.get("PERFDRILL_RANDOM_SEEDS", 2))
NAMED = """Up Down Down Down Left Right Right PgUp PgDn Home End Enter Enter Esc Esc Esc Tab Shift-Tab
    Backspace Space"""
KEYS = [chr(code) for code in range(33, 127) if chr(code) != "q"] + NAMED.split() * 3 + list("123456789") * 2
SIZES = [(1, 1), (2, 1), (1, 30), (3, 3), (9, 5), (200, 2), (20, 8), (41, 12), (80, 24), (80, 24), (200, 50)]
# The keys that lead from the Report to each view, and its tab; and the views that only some recordings have.
VIEWS = {"1": "Report", "2": "Annotate", "3": "Script", "4": "Tree", "5": "Calls", "6": "Flame",
         "7": "Health"}
TIME_VIEWS = {"8": "Threads", "88": "Chart"}
OTHER_VIEWS = {"trace": {"33": "Script"}, "memory": {"8": "Cache lines", "88": "Threads"},
               "stacks": TIME_VIEWS, "build": TIME_VIEWS, "waiting": TIME_VIEWS | {"9": "Spans"}}


def branches():
    app = Program("main", "名前", "leaf")
    data = app.recording(CALLCHAIN | BRANCH_STACK, events=("cycles", "instructions"),
                         branch_sample_type=BRANCH_ANY)
    data.group(*data.events)
    for i in range(20):
        app.stack(data, "main;" + "名前;" * (i * 7) + "leaf", event=data.events[i % 2], period=i,
                  branches=[branch(app.at("leaf", 8), app.at("main"), cycles=i),
                            branch(app.at("main"), app.at("leaf"))])
    return ["-i", data.write()]


def trace():
    need_feature("libipt")
    return ["-i", record_trace(stepped("recursive"))[0].write()]


RECORDINGS = {
    "stacks": lambda: ["-i", service()],
    "diff": lambda: ["diff", service("old.data"), service("new.data", rehashes=0)],
    "branches": branches,
    "memory": lambda: ["--mem-mode", "-i", false_sharing(os.getcwd()).write()],
    "trace": trace,
    "waiting": lambda: ["-i", server()],
    "build": lambda: ["-i", build()],
    "demo": lambda: ["demo"],
}


def random_step(ui, chance):
    kind = chance.random()
    if kind < 0.04:
        ui.resize(*chance.choice(SIZES))
    elif kind < 0.14:
        verb = chance.choice(["press", "press", "drag", "release", "wheel-up", "wheel-down"])
        # Clear of the last row, where a click could quit.
        ui.send(f"{verb} {chance.randrange(90)} {chance.choice([0, 2, 3, 5, 6, 8, 9, 10, 13, 17, 22])}")
    elif kind < 0.16:
        ui.press("Esc", "Esc", "U")
    else:
        ui.press(chance.choice(KEYS))


def go_to(ui, keys, title):
    ui.patient = True
    ui.resize(80, 24)
    ui.press("Esc", "Esc", "U", "1", *keys)
    assert ui.in_role("active-tab")[0].endswith(title)


@pytest.mark.threads
@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("recording", RECORDINGS)
def test_random_input_never_breaks_the_explorer(recording, seed):
    chance = random.Random(f"{recording} {seed}")
    views = VIEWS | OTHER_VIEWS.get(recording, {})
    with Explorer(*RECORDINGS[recording]()) as ui:
        for keys, title in views.items():
            go_to(ui, keys, title)
            for size in SIZES[:5]:
                ui.resize(*size)
                ui.press(chance.choice(["Down", "Up", "PgDn", "End", "Right", "+"]))
            for _ in range(STEPS // len(views)):
                ui.patient = chance.random() < 0.6
                random_step(ui, chance)
        go_to(ui, "1", "Report")
