"""A diff of Python and JavaScript whose scripts moved or were edited. All recordings are synthetic."""
import json
from pathlib import Path

from support.builder import CALLCHAIN, Recording
from support.tool import run

CODE = 0x7e0000000000


def record(path, pid, counts):
    """A function with a count of 0 is listed, and not sampled."""
    data = Recording()
    data.event("cpu-clock", CALLCHAIN)
    data.comm(pid, "app")
    data.mmap(pid, CODE, 0x10000, "//anon")
    lines = (f"{CODE + 16 * i:x} 10 {name}\n" for i, name in enumerate(counts))
    Path(f"perf-{pid}.map").write_text("".join(lines))
    for i, count in enumerate(counts.values()):
        for _ in range(count):
            data.sample(CODE + 16 * i, pid=pid)
    data.write(path)


def pairs(old, new):
    record("old.data", 4000001, old)
    record("new.data", 4000002, new)
    text = run("diff", "--format=jsonl", "-s", "sym", "old.data", "new.data").stdout
    rows = map(json.loads, text.splitlines())
    return {row["symbol"]: (row["old_samples"], row["new_samples"]) for row in rows}


def test_two_checkouts():
    def names(root, *counts):
        files = "util.py", "pkg/util.py", "zoo/util.py"
        return {f"py::run:{root}/{file}": count for file, count in zip(files, counts)}

    assert pairs(names("/old", 1, 2, 3), names("/srv/new", 4, 5, 6)) == {
        "py::run:/srv/new/util.py": (1, 4), "py::run:/srv/new/pkg/util.py": (2, 5),
        "py::run:/srv/new/zoo/util.py": (3, 6)}


def test_lines_that_moved():
    old = {"JS:*work /a.js:3:14": 1, "JS:~ /a.js:8:5": 0, "JS:* /a.js:9:5": 2, "JS:* /a.js:10:5": 3}
    new = {"JS:^work /a.js:5:14": 4, "JS:* /a.js:11:6": 5, "JS:* /a.js:12:6": 6, "JS:~ /a.js:13:6": 0}
    assert pairs(old, new) == {"JS:work /a.js:5:14": (1, 4), "JS: /a.js:11:6": (0, 5),
                               "JS: /a.js:12:6": (2, 6), "JS: /a.js:13:6": (3, 0)}


def test_a_new_closure_leaves_the_others_to_be_matched_by_position():
    old = {"JS:* /old/a.js:2:5": 1, "JS:* /old/a.js:9:5": 2}
    new = {"JS:* /new/a.js:2:5": 3, "JS:* /new/a.js:4:5": 4, "JS:* /new/a.js:11:5": 5}
    assert pairs(old, new) == {"JS: /new/a.js:2:5": (1, 3), "JS: /new/a.js:4:5": (0, 4),
                               "JS: /new/a.js:11:5": (0, 5), "JS: /old/a.js:9:5": (2, 0)}


def test_namesakes_that_both_runs_know_stay_apart():
    first, second = "py::<module>:/a/__init__.py", "py::<module>:/b/__init__.py"
    assert pairs({first: 1, second: 0}, {first: 0, second: 2}) == {first: (1, 0), second: (0, 2)}


def test_another_script_or_a_doubtful_one_is_not_paired():
    old = {"py::f:/old/a.py": 1, "py::g:/x/b.py": 2, "py::g:/y/b.py": 3}
    new = {"py::f:/new/data.py": 4, "py::g:/z/b.py": 5}
    assert sorted(pairs(old, new).values()) == [(0, 4), (0, 5), (1, 0), (2, 0), (3, 0)]
