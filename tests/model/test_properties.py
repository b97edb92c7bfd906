"""What must hold for any recording, tried on random ones with fixed seeds."""
import collections
import random
import re

import pytest
from support import builder as b
from support.builder import Recording
from support.program import Program
from support.tool import run

FUNCTIONS = [f"f{number}" for number in range(12)]
COMMANDS = [("report", "--stdio", "-n"), ("report", "--stdio", "--no-children", "--sort", "pid,cpu,sym"),
            ("script",), ("export", "--format", "folded")]
seeded = pytest.mark.parametrize("seed", range(3))


def random_recording(seed, big_endian=False, samples=300, padding=0):
    """A recording, and each sample's stack and period. Stacks recurse, processes fork and change
    their names, and each CPU's records are written apart."""
    chance, app, data = random.Random(seed), Program(*FUNCTIONS), Recording(big_endian)
    data.event("cycles", b.CALLCHAIN | b.CPU | b.RAW)
    app.start(data)
    first, pids, truth = len(data.entries), [10], []
    for _ in range(samples):
        where = dict(cpu=chance.randrange(4))
        if chance.random() < 0.05:
            data.fork(pids[-1] + 1, chance.choice(pids), **where)
            pids.append(pids[-1] + 1)
        if chance.random() < 0.03:
            data.comm(chance.choice(pids), f"name{chance.randrange(4)}", **where)
        stack = chance.choices(FUNCTIONS[:chance.randint(2, 12)], k=chance.randint(1, 9))
        truth.append((stack, chance.randint(1, 10**6)))
        app.stack(data, ";".join(stack), pid=chance.choice(pids), period=truth[-1][1],
                  raw=bytes(padding), **where)
    data.entries[first:] = sorted(data.entries[first:], key=lambda entry: -entry.where["cpu"])
    return data, truth


def results(path, *flags):
    return [run(*command, "-i", path, *flags).stdout for command in COMMANDS]


@seeded
def test_the_form_of_a_recording_changes_no_result(seed):
    expected = results(random_recording(seed)[0].write())
    assert all("f1" in text for text in expected)
    forms = [(True, {}), (False, dict(pipe=True)), (False, dict(compress=1)), (False, dict(threads=3)),
             (True, dict(pipe=True, compress=2))]
    for number, (big_endian, form) in enumerate(forms):
        data, _ = random_recording(seed, big_endian)
        assert results(data.write(f"{number}.data", **form)) == expected, form


@seeded
@pytest.mark.threads
def test_the_number_of_workers_changes_no_result(seed):
    path = random_recording(seed, samples=600, padding=20000)[0].write()
    assert results(path, "--workers", 1) == results(path, "--workers", 4)


@seeded
def test_self_sums_to_the_total_and_children_stays_within_it(seed):
    data, truth = random_recording(seed)
    own, within = collections.Counter(), collections.Counter()
    for stack, period in truth:
        own[stack[-1]] += period
        within.update(dict.fromkeys(stack, period))
    report = run("report", "--stdio", "-g", "none", "--sort", "sym", "--show-total-period",
                 "-i", data.write()).stdout
    rows = re.findall(r"^ +([\d.]+)% +([\d.]+)% +(\d+) +\[\.\] (\w+)", report, re.M)
    total = int(re.search(r"Event count \(approx.\): (\d+)", report)[1])
    assert total == own.total() == sum(int(period) for _, _, period, _ in rows)
    assert {name for *_, name in rows} == set(within)
    for children, share, period, name in rows:
        assert float(share) <= float(children) <= 100 and int(period) == own[name]
        assert float(children) == pytest.approx(100 * within[name] / total, abs=0.0051)
