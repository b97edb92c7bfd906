"""The commands take the same question, and answer it alike."""
import csv
import os
import re

import pytest

from support.builder import CALLCHAIN
from support.false_sharing import false_sharing
from support.marked import build, record
from support.program import Program
from support.service import service
from support.tool import run


def symbols(*words):
    return re.findall(r"^[^#].*\[\.\] (\S+)", run(*words, "--stdio").stdout, re.M)


@pytest.fixture
def pair(hermetic):
    service("perf.data.old")
    service(changes={"worker;walk;walk;walk": 70}, rehashes=0)


def test_diff_and_export_take_the_sort_of_report(pair):
    assert run("diff", "-s", "overhead,sym").stdout == run("diff", "-s", "sym").stdout
    assert run("diff", "-s", "+cpu").stdout == run("diff", "-s", "dso,symbol,cpu").stdout
    assert symbols("diff", "-s", "overhead_children,sym") == symbols("diff", "--children", "-s", "sym")
    lines = run("export", "--format=csv", "-s", "overhead_children,sym").stdout.splitlines()
    assert next(csv.DictReader(lines))["symbol"] == "worker"


@pytest.mark.parametrize("command", ["report", "diff", "export --format=csv"])
def test_a_wrong_key_gets_one_message(pair, command):
    assert "--sort: no sort key or column is called 'hue'" in run(*command.split(), "-shue", status=2).stderr


@pytest.mark.parametrize("flags, first", [
    ("report -s sym --order-by sample", "walk"), ("report -s sym --order-by sym", "Vec<char>::push"),
    ("report -H --order-by overhead_children", "walk"),
    ("diff", "walk"), ("diff --order-by overhead@0", "hash_buf")])
def test_order_by(pair, flags, first):
    assert symbols(*flags.split())[0] == first


def test_the_verdict_is_about_the_rows_that_are_asked_for(pair):
    errors = run("diff", "-H", "-s", "comm,sym", "--fail-above", 10, status=1).stderr
    assert re.findall("regression: (.*) grew", errors) == ["pool", "pool walk"]
    run("diff", "--symbol-regex", "parse|hash", "--fail-above", 10)


def test_event_chooses_a_table_of_the_report():
    app = Program("first", "second")
    data = app.recording(CALLCHAIN, events=("cycles:u", "instructions:u"))
    for event, name in zip(data.events, app.functions):
        app.stack(data, name, event=event)
    data.write()
    assert symbols("report") == ["first", "second"]
    assert symbols("report", "--event", "instructions") == ["second"]
    assert "cycles:u, instructions:u" in run("report", "--event", "nothing", status=1).stderr


def test_who_gets_the_self_of_inlined_code():
    source = "static inline INLINED void inner(void) { MARK(a); }\nint main(void) { inner(); }\n"
    record(build("gcc", {"main.c": source}, "-O1", "-g"), {"a": 20})

    def takers(command, *flags):
        lines = run(*command.split(), "--inline", "-s", "sym", *flags).stdout.splitlines()
        return [re.search("inner|main", line)[0] for line in lines
                if re.match(r" +100.00% +(100.00% +)?\[| .* noise |[^,]*,[^,]*,20,", line)
                and re.search("inner|main", line)]

    assert takers("report --no-children -g none") == ["main"]
    assert takers("report --no-children -g none", "--charge-inlined") == ["inner"]
    for command in ("diff perf.data perf.data", "export --format=csv"):
        assert takers(command) == ["inner"]
        assert takers(command, "--no-charge-inlined") == takers(command, "--no-inline") == ["main"]


@pytest.mark.parametrize("command", ["report", "annotate", "c2c", "diff perf.data perf.data"])
def test_header_asks_for_text_where_the_explorer_would_open(command):
    false_sharing(os.getcwd()).write()
    output = run(*command.split(), "--header", env={"PERFDRILL_SCRIPT": "/dev/null"}).stdout
    assert output.startswith("# ========")
