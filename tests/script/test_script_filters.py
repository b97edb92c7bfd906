"""A filter does the same to a stream as to a profile, and says when it names nothing."""
import random
from collections import Counter
from pathlib import Path

import pytest

from support.builder import CALLCHAIN, CPU
from support.program import Program
from support.screen import Explorer
from support.tool import need_feature, run

FUNCTIONS = ("main", "walk", "sort<int>", "sort<long>", "copy", "map<a, b>::at", "operator<")


@pytest.fixture(autouse=True)
def recording():
    app = Program(*FUNCTIONS)
    data = app.recording(CALLCHAIN | CPU)
    chance = random.Random(1)
    for i in range(200):
        path = ["main", *chance.choices(FUNCTIONS[1:], k=chance.randint(1, 7))]
        app.stack(data, ";".join(path), period=1, cpu=i % 3, time=2 * 10**9 + i * 10**7)
    data.write()


def exported(*flags):
    lines = (line.rsplit(" ", 1) for line in run("export", "--format", "folded", *flags).stdout.splitlines())
    return Counter({stack.removeprefix("app;"): int(count) for stack, count in lines})


def streamed(*flags):
    samples = run("script", "-F", "ip,sym", *flags).stdout.strip().split("\n\n")
    return Counter(";".join(line.split(None, 1)[1] for line in reversed(sample.strip().splitlines()))
                   for sample in samples)


FLAGS = [
    "--hide walk", "--hide walk --hide main", "--hide-dso app", "--fold-recursion", "--merge-templates",
    "--merge-templates --fold-recursion",
    "--merge-templates --hide sort<>", "--merge-templates -S sort<>",
    "--hide copy --fold-recursion --max-stack 2", "--focus walk --max-stack 1", "--focus walk --hide walk",
    "--exclude copy --cpu 1 --time 10%-50%,40%-70% --fold-recursion"]


@pytest.mark.parametrize("flags", FLAGS)
def test_script_and_export_give_the_same_stacks(flags):
    assert streamed(*flags.split()) == exported(*flags.split()) != exported()
    assert not warnings("script", *flags.split())


def test_without_stacks_the_caller_stands_for_a_hidden_function():
    lines = run("script", "-GF", "ip,sym", "--hide", "copy").stdout.splitlines()
    leaves = Counter(stack.split(";")[-1] for stack in exported("--hide", "copy").elements())
    assert Counter(line.split(None, 1)[1] for line in lines) == leaves


def test_a_python_script_gets_rewritten_stacks():
    need_feature("python")
    Path("stacks.py").write_text(
        "def process_event(event):\n"
        "    print(';'.join(f['sym']['name'] for f in event['callchain'][::-1]))\n")
    flags = "--hide", "walk", "--merge-templates", "--fold-recursion"
    done = run("script", "-s", "stacks.py", *flags, env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert Counter(done.stdout.splitlines()) == exported(*flags)


def warnings(*words):
    return [line.split("warning: ")[1] for line in run(*words).stderr.splitlines() if "warning: --" in line]


@pytest.mark.parametrize("command", ["report", "script"])
@pytest.mark.parametrize("flag, value, expected", [
    ("--hide", "nothing", "--hide 'nothing' matches no function"),
    ("--exclude", "nothing", "--exclude 'nothing' matches no function"),
    ("--hide-dso", "libz.so", "--hide-dso 'libz.so' matches no object"),
    ("--comms", "app,bash", "--comms 'bash' matches no command"),
    ("-S", "map<a, b>::at,map<a, c>::at", "--symbols 'map<a, c>::at' matches no sampled function"),
    ("-S", "operator<,lost,walk,gone", "--symbols 'lost', 'gone' match no sampled function"),
    ("--hide", "main", None), ("-S", "walk,map<a, b>::at,operator<,copy", None)])
def test_a_name_that_matches_nothing_gets_a_warning(command, flag, value, expected):
    assert warnings(command, flag, value) == ([expected] if expected else [])
    assert not warnings(command, "-q", flag, value)


def test_the_lines_of_a_list_are_checked_one_by_one():
    Path("list").write_bytes(b"\xef\xbb\xbfwalk\r\n\r\nwalker\r\n")
    assert warnings("report", "-S", "file://list") == ["--symbols 'walker' matches no sampled function"]
    Path("list").write_text("walk\n" + "".join(f"f{i}\n" for i in range(25)))
    assert "'f9' and 15 more match no" in warnings("report", "-S", "file://list")[0]


def test_the_explorer_warns_once_and_suggests():
    with Explorer("--hide", "wal") as ui:
        assert "--hide 'wal' matches no function; did you mean 'walk'?" in ui.text
        ui.run("add-filter hide copy")
        assert "matches no" not in ui.text
        ui.run("add-filter exclude nothing")
        assert "--exclude 'nothing' matches no function" in ui.text
