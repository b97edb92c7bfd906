"""Under random stacks of filters, every view and every export shows the same costs: those that a
plain model of the filters gives."""
import random
import re
from collections import Counter, namedtuple
from pathlib import Path

import pytest
from support import exports
from support.call_scene import CallScene, without_recursion
from support.screen import Explorer
from support.tool import run

# Every cost is under 1000 of these, so the screen shows it exactly, and over 0.5%, so `E` unfolds it.
MS = 1_000_000
OWN, LIBRARY = ["parse", "eval", "box<int>", "box<char>"], ["hash", "copy"]
COMMS = ["app", "helper"]
Sample = namedtuple("Sample", "comm cpu time stack ms")


def object_of(name):
    return "lib.so" if name in LIBRARY else "app"


def record(chance):
    scene, samples = CallScene(["main", *OWN], LIBRARY, comms=COMMS), []
    for index in range(120):
        stack = ("main", *chance.choices(OWN + LIBRARY, k=chance.randrange(5)))
        sample = Sample(chance.choice(COMMS), chance.randrange(3), 2 + index, stack, chance.randint(5, 8))
        scene.sample(stack, period=sample.ms * MS, comm=sample.comm, cpu=sample.cpu, time=sample.time * 10**9)
        samples.append(sample)
    scene.write()
    return samples


def choose_filters(chance):
    """Tests of samples, and changes to stacks in the order that they apply; each with its flags."""
    focus, unwanted, hidden, leaf = chance.sample(["parse", "eval", *LIBRARY], 4)
    comm, cpu, start = chance.choice(COMMS), chance.randrange(3), chance.randrange(2, 40)
    tests = [
        (["--comms", comm], lambda s: s.comm == comm),
        (["--cpu", f"{cpu},{(cpu + 1) % 3}"], lambda s: s.cpu != (cpu + 2) % 3),
        (["--time", f"{start}.5,{start + 70}.5"], lambda s: start < s.time <= start + 70),
        (["--dsos", "app"], lambda s: object_of(s.stack[-1]) == "app"),
        (["--symbols", f"main,{leaf},{focus}"], lambda s: s.stack[-1] in ("main", leaf, focus)),
        (["--focus", focus], lambda s: focus in s.stack),
        (["--focus-dso", "lib.so"], lambda s: any(name in LIBRARY for name in s.stack)),
        (["--exclude", unwanted], lambda s: unwanted not in s.stack)]
    changes = [
        (["--hide", hidden], lambda stack: [name for name in stack if name != hidden]),
        (["--hide-dso", "lib.so"], lambda stack: [name for name in stack if name not in LIBRARY]),
        (["--merge-templates"], lambda stack: [re.sub("<.*>", "<>", name) for name in stack]),
        (["--fold-recursion"], without_recursion)]
    return chance.sample(tests, chance.randrange(4)), [change for change in changes if chance.random() < 0.4]


def expected_stacks(samples, tests, changes):
    stacks = Counter()
    for sample in samples:
        if all(test(sample) for _, test in tests):
            stack = sample.stack
            for _, change in changes:
                stack = change(stack)
            stacks[sample.comm, *stack] += sample.ms * MS
    return stacks


class Costs:
    """What the views should show of STACKS, in milliseconds."""

    def __init__(self, stacks):
        self.own, self.inclusive, self.own_by_path, self.by_path = Counter(), Counter(), Counter(), Counter()
        for (_, *stack), period in stacks.items():
            self.own[stack[-1]] += period // MS
            self.own_by_path[tuple(stack)] += period // MS
            self.inclusive.update(dict.fromkeys(stack, period // MS))
            self.by_path.update({tuple(stack[:depth + 1]): period // MS for depth in range(len(stack))})
        self.total = self.own.total()


def printed(ui):
    ui.press("p")
    assert ui.text
    (path,) = Path().glob("perfdrill-*.txt")
    lines = path.read_text().splitlines()[2:]
    path.unlink()
    return lines


def check_rows(flags, costs):
    for rows in exports.csv_lines("-s", "sym", *flags), exports.json_lines("-s", "sym", *flags):
        assert +Counter({row["symbol"]: int(row["period"]) // MS for row in rows}) == costs.own
        assert {row["symbol"]: int(row["children_period"]) // MS for row in rows} == costs.inclusive
    text = run("report", "--stdio", "-q", "-g", "none", "--no-children", "-F", "period,sym", *flags).stdout
    assert {row[2]: int(row[0]) // MS for row in map(str.split, text.splitlines()) if row} == costs.own


def check_report(ui, costs):
    rows = [re.search(r"([\d.]+)% +(?:([\d.]+) ms|-) +(\S+)", line) for line in printed(ui)]
    assert +Counter({row[3]: float(row[2] or 0) for row in rows}) == costs.own
    assert {row[3]: float(row[1]) for row in rows} == pytest.approx(
        {name: 100 * ms / costs.total for name, ms in costs.inclusive.items()}, abs=0.051)


def check_tree(ui, costs):
    ui.press("4", "E")
    found, path = {}, []
    for line in printed(ui):
        row = re.search(r"([\d.]+) ms\W+(\S+)", line)
        path = [step for step in path if step[0] < row.start(2)] + [(row.start(2), row[2])]
        found[tuple(name for _, name in path)] = float(row[1])
    assert found == costs.by_path


def check_calls(ui, costs, name):
    ui.press("1")
    ui.move_to(f" {name} ")
    ui.press("5")
    lines = printed(ui)
    callers, (centre,), callees = (
        [float(ms) for ms in re.findall(r"([\d.]+) ms", part)]
        for part in "\n".join(["Callers", *lines]).split("\n\n"))
    assert centre == costs.inclusive[name]
    assert max(callers + callees, default=0) <= centre
    assert sum(f" {name} " in f"{line} " for line in lines) == 1, "recursion lies within the function"


def check_flame(ui, costs, chance):
    boxes = {(path[-1], ms, costs.own_by_path[path]) for path, ms in costs.by_path.items()}
    ui.press("6")
    for key in ["Up"] * 6 + chance.choices(["Down", "Down", "Right", "Up"], k=12):
        ui.press(key)
        times = [float(ms) for ms in re.findall(r"([\d.]+) ms", ui.lines[-2])] + [0]
        assert (ui.lines[-3].split()[0], *times[:2]) in boxes | {("all", costs.total, 0)}


@pytest.mark.parametrize("seed", range(16))
def test_totals_agree(seed):
    chance = random.Random(seed)
    samples = record(chance)
    stacks = None
    while not stacks:
        tests, changes = choose_filters(chance)
        stacks = expected_stacks(samples, tests, changes)
    flags = [word for words, _ in chance.sample(tests + changes, len(tests + changes)) for word in words]
    costs = Costs(stacks)

    for read in exports.STACK_READERS:
        assert read(*flags) == stacks, read.__name__
    check_rows(flags, costs)
    with Explorer("--percentage", "relative", *flags, size=(160, 40)) as ui:
        check_report(ui, costs)
        check_tree(ui, costs)
        check_calls(ui, costs, chance.choice(sorted(costs.inclusive)))
        check_flame(ui, costs, chance)
