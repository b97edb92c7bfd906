"""Exporting and importing again keeps every total. The recordings are synthetic and seeded."""
import random
from collections import Counter

import pytest
from support.builder import CALLCHAIN
from support.call_scene import CallScene
from support.exports import PprofExport, export, folded_stacks, json_lines
from support.foreign import Pprof, service
from support.schedule import KERNEL_NAMES, Schedule

SEEDS = pytest.mark.parametrize("seed", range(3))
EVENTS = {"cpu-clock": "cpu", "page-faults": "page-faults", "task-clock": "task-clock"}  # and their types


def record(chance):
    """Returns the periods by event and stack."""
    scene = CallScene("abcd", "ef", comms=("app", "helper"))
    events = {"cpu-clock": scene.event, **{name: scene.data.event(name, CALLCHAIN) for name in [*EVENTS][1:]}}
    stacks = {name: Counter() for name in events}
    for _ in range(150):
        name, comm = chance.choice([*events]), chance.choice([*scene.pids])
        path = chance.choices("abcdef", k=chance.randint(1, 7))
        count, period = chance.randint(1, 3), chance.randint(1, 10**9)
        scene.sample(path, count, period, comm, event=events[name])
        stacks[name][(comm, *path)] += count * period
    scene.write()
    return stacks


def rows(*flags):
    """By event, every row's four costs."""
    found = {}
    for row in json_lines("--sort", "comm,pid,dso,sym", *flags):
        key = row["comm"], row["pid"].split(":")[0], row["dso"], row["symbol"]
        found.setdefault(row["event"], {})[key] = [
            row[column] for column in ("samples", "period", "children_samples", "children_period")]
    return found


@SEEDS
def test_pprof_keeps_every_row_of_every_event(seed):
    stacks = record(random.Random(seed))
    export("pprof", "-o", "exported")
    before, after = rows(), rows("-i", "exported")
    for event, kind in EVENTS.items():
        assert after[kind] == before[event]
        assert folded_stacks("-i", "exported", "--event", kind) == stacks[event]
    export("pprof", "-i", "exported", "-o", "again")
    assert rows("-i", "again") == after


@SEEDS
@pytest.mark.parametrize("kind", ["folded", "pprof"])
def test_every_form_keeps_every_stack(seed, kind):
    chance = random.Random(seed)
    record(chance)
    for roots in "none", "command", "process", "thread":
        flags = ["--event", chance.choice([*EVENTS]), "--roots", roots, *chance.choice([
            ["--lines"], ["--fold-recursion"], ["--hide", "b"], ["--max-stack", 2], ["--own-code"]])]
        export(kind, *flags, "-o", "exported")
        assert folded_stacks("-i", "exported", "--roots", "none") == folded_stacks(*flags) != {}


@SEEDS
def test_derived_events_keep_every_stack(seed):
    chance, run = random.Random(seed), Schedule("main", "parse", "fetch")
    run.start(10, at=0)
    run.fork(11, 10, at=0.5, name="pool", thread=True)
    run.enter(11, at=0.6, cpu=1)
    for now in range(1, 200, 10):
        sleeper, waker = chance.sample([10, 11], 2)
        for tid in sleeper, waker:
            run.tick(tid, chance.choice(["main;parse", "main;fetch;memcpy"]), at=now, cpu=tid - 10)
        run.leave(sleeper, chance.choice(["main;fetch;read", "main;nanosleep"]), at=now + 1, cpu=sleeper - 10)
        run.wake(sleeper, at=now + chance.uniform(2, 7), by=waker, cpu=waker - 10)
        run.enter(sleeper, at=now + 8, cpu=sleeper - 10)
    run.write()
    flags = [*KERNEL_NAMES, *[[], ["--own-code"], ["--time", "10%-70%"]][seed]]
    export("pprof", *flags, "-o", "exported")
    for event in "wall", "waiting", "critical-path":
        stacks = folded_stacks(*flags, "--event", event)
        assert folded_stacks("-i", "exported", "--event", event) == stacks != {}
        export("folded", *flags, "--event", event, "-o", "stacks")
        assert folded_stacks("-i", "stacks") == stacks


def test_an_import_comes_out_as_it_went_in():
    path = service().write()
    profile = PprofExport("-i", path)
    assert profile.types == [("cpu", "nanoseconds"), ("samples", "count")]
    for keys in "sym,srcline", "label:route,label:tenant":
        assert json_lines("-i", "profile.pb.gz", "-s", keys) == json_lines("-i", path, "-s", keys)
    assert {one.address for one in profile.locations.values()} == {0x1010, 0x2080, 0x2010, 0x2040}


def test_a_function_with_lines_in_two_files_is_one():
    profile = Pprof()
    profile.sample([profile.location((profile.function("run", "/src/ops.inc"), 3))], 1, 10)
    profile.sample([profile.location((profile.function("run", "/src/vm.c", 20), 25))], 1, 30)
    export("pprof", "-i", profile.write(), "-o", "exported")
    assert export("folded", "-q", "-i", "exported") == "run 40\n"
    assert export("folded", "-q", "-i", "exported", "--lines") == "run (ops.inc:3) 10\nrun (vm.c:25) 30\n"


def test_namesakes_stay_apart():
    profile = Pprof()
    for path, period in ("a.cc", 1), ("b.cc", 2):
        profile.sample([profile.location((profile.function("init", path, 5, "_ZL4initv"), 6))], 1, period)
    export("pprof", "-i", profile.write(), "-o", "exported")
    assert folded_stacks("-i", "exported") == {("init (a.cc)",): 1, ("init (b.cc)",): 2}
    assert not any(one.lines[0][0].linkage for one in PprofExport("-i", "exported").locations.values())


def test_events_of_one_name_stay_apart():
    scene = CallScene(["main"], event="cycles")
    scene.sample("main", 2, 5).sample("main", 3, 7, event=scene.data.event("cycles", CALLCHAIN)).write()
    assert [sample.values for sample in PprofExport().samples] == [
        {"samples": 2, "cycles": 10, "cycles#3": 21, "cycles#3_samples": 3}]
