"""Generated code's names read on screen as in their language, and stay as written in text."""
from pathlib import Path

import pytest
from support.program import Program
from support.screen import Explorer
from support.tool import run

GENERATED = 0x7000000
LIST = "class [System.Private.CoreLib]System.Collections.Generic.List`1<int32>"
NAMES = {
    "JS:*dedupe /srv/my app/app.js:2:16": "dedupe  app.js:2",
    "JS:^get total file:///srv/cart/index.mjs:9:3": "get total  cart/index.mjs:9",
    "JS:~ node:internal/fs/utils:1:1": "(anonymous)  node:internal/fs/utils:1",
    "py::Job.run:/srv/jobs.py": "Job.run  jobs.py",
    "py::_load:<frozen importlib._bootstrap>": "_load  <frozen importlib._bootstrap>",
    "long[] com.shop.Cart$Line.total(java.util.List, int[])": "Cart$Line.total(List, int[])  com.shop",
    f"instance int32[] [Shop] Acme.Cart::Sum({LIST},string[])[QuickJitted]":
        "Cart.Sum(List`1<int32>,string[])  Acme",
    "Builtin:ArrayMap": "Builtin:ArrayMap",
    "StubRoutines (2)": "StubRoutines (2)",
}


@pytest.fixture(autouse=True)
def recording():
    data = Program("main").recording()
    data.mmap(10, GENERATED, 0x10000, "//anon")
    lines = []
    for i, name in enumerate(NAMES):
        lines.append(f"{GENERATED + 16 * i:x} 10 {name}\n")
        data.sample(GENERATED + 16 * i, count=20 - i)
    Path("perf-10.map").write_text("".join(lines))
    data.write("perf.data")


def test_the_screen_has_the_languages_names():
    with Explorer(size=(120, 24)) as explorer:
        shown = explorer.text
    assert [name for name in NAMES.values() if f" {name}" not in shown] == []


@pytest.mark.parametrize("name", ["py::Job.run:/srv/jobs.py", "Job.run"])
def test_text_keeps_the_symbol_and_filters_take_both(name):
    rows = run("report", "--stdio", "-q", "-s", "sym", "-S", name).stdout.strip()
    assert rows.endswith("[.] py::Job.run:/srv/jobs.py") and "\n" not in rows
