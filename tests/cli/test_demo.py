import re

import pytest
from support.tool import run


def test_the_demo_has_names_stacks_and_source_without_perf():
    done = run("demo", "--stdio", "--no-children", "-s", "sym", "-g", "folded,5,caller", env={"PATH": ""})
    assert re.search(r"^ +5\d\.\d\d%  \[\.\] hash_buf", done.stdout, re.M)
    assert "_start;main;serve;worker;handle;lookup;hash_buf" in done.stdout
    assert done.stderr == ""
    assert "16777619U" in run("demo", "annotate", "--stdio2", "--source", "hash_buf").stdout


def test_the_branch_demo_shows_ipc():
    assert re.search(r"\d\.\d\d  \[ *\d+\.\d%\]", run("demo", "branches", "--stdio", "-s", "symbol").stdout)


@pytest.mark.parametrize("words", ["-q demo --stdio", "demo -q --stdio", "demo --stdio -q"])
def test_the_demo_takes_the_general_flags(words):
    assert "#" not in run(*words.split(), "-g", "none").stdout


def test_an_unknown_demo_is_wrong_usage():
    assert "service or branches" in run("demo", "nothing", status=2).stderr
