"""Imported profiles in every command and view, and beside recordings. All are synthetic."""
import random
import re
from pathlib import Path

import pytest
from support import builder as b
from support.exports import STACK_READERS, json_lines
from support.foreign import Pprof, service, v8_profile
from support.program import Program
from support.screen import Explorer
from support.tool import run


@pytest.fixture(params=["pprof", "folded", "cpuprofile"])
def imported(request):
    content = {"pprof": service().plain(), "folded": b"main;parse 3\nmain;emit 1\n",
               "cpuprofile": v8_profile()}
    Path("imported").write_bytes(content[request.param])
    return "-i", "imported"


def recording(stacks, event="cpu-clock", path="perf.data"):
    app = Program(*sorted({name for stack in stacks for name in stack.split(";")}))
    data = app.recording(b.CALLCHAIN, events=(event,))
    for stack, period in stacks.items():
        app.stack(data, stack, period=period)
    return str(data.write(path))


def test_every_export_has_the_same_total(imported):
    event = json_lines(*imported)[0]["event"]
    assert len({sum(reader(*imported, "--event", event).values()) for reader in STACK_READERS}) == 1


def test_every_sort_key_and_form_of_report(imported):
    keys = "comm,pid,tgid,dso,sym,srcline,srcfile,parent,cpu,socket,time,file,symoff,addr,labels,cgroup"
    for flags in ["--sort", keys], ["--hierarchy"], ["--header", "-v"], ["--group"], ["--fold-recursion"]:
        assert "%" in run("report", "--stdio", *flags, *imported).stdout


@pytest.mark.parametrize("command, reason", [
    (["script"], "export --samples"), (["report", "--stats"], "no perf records"),
    (["report", "--tasks"], "no perf records"), (["report", "--stdio", "--mem-mode"], "no memory accesses"),
    (["report", "--stdio", "-b"], "no branch stacks"), (["c2c", "report", "--stdio"], "memory"),
])
def test_commands_without_data_say_why(imported, command, reason):
    assert reason in run(*command, *imported, status=1).stderr


def test_script_knows_a_piped_import():
    assert "folded stacks" in run("script", "-i", "-", stdin=b"a;b 1\n", status=1).stderr


def test_random_keys_in_the_explorer(imported):
    chance = random.Random(1)
    keys = [*"123456789aefghiklnstTzZ+E", "Enter", "Down", "Down", "Tab", "Escape"]
    with Explorer(*imported) as screen:
        assert "%" in screen.text
        for key in chance.choices(keys, k=120):
            screen.press(key)
            assert screen.lines[0].strip()


def test_the_explorer_shows_bytes_and_says_what_is_missing():
    profile = Pprof("space/bytes")
    profile.sample(["main", "grow"], 2_500_000)
    with Explorer("-i", profile.write()) as screen:
        assert "Bytes" in screen.text and "2.50 MB" in screen.row("grow")
        for key, reason in ("t", "name no thread"), ("T", "have no times"), ("a", "neither source lines"):
            screen.press(key)
            assert reason in " ".join(screen.text.split()) and "perf record" not in screen.text


def foreign(kind, stacks):
    profile = Pprof()
    app = profile.mapping("/elsewhere/app")
    for stack, period in stacks.items():
        profile.sample([profile.location((profile.function(name), 0),
                                         mapping=app) for name in stack.split(";")],
                       1, period)
    Path("stacks").write_text("".join(f"{stack} {period}\n" for stack, period in stacks.items()))
    return profile.write() if kind == "pprof" else "stacks"


@pytest.mark.parametrize("kind", ["folded", "pprof"])
@pytest.mark.parametrize("order", [1, -1])
def test_merged_and_diffed_with_a_recording_of_the_same_unit(kind, order):
    paths = [recording({"main;parse": 300, "main;emit": 100}),
             foreign(kind, {"main;parse": 500, "main": 7})][::order]
    inputs = "-i", paths[0], "-i", paths[1]
    rows = json_lines(*inputs, "--sort", "sym")
    assert {row["symbol"]: row["period"] for row in rows if row["event"] == rows[0]["event"]} == {
        "parse": 800, "emit": 100, "main": 7}
    [line] = [line for line in run("diff", "--stdio", *paths).stdout.splitlines() if "parse" in line]
    assert re.findall(r"\b[35]00\b", line) == ["300", "500"][::order]


def test_merged_files_are_annotated_together():
    first, second = service(), Pprof()
    app = second.mapping("/opt/app", 0x400000, 0x500000)
    parse = second.function("main.parse", "/src/app.go", 20)
    second.sample([second.location((parse, 27), mapping=app, address=0x402060)], 9, 90_000_000)
    listing = run("annotate", "--stdio", "-i", first.write("a"), "-i", second.write("b"), "main.parse").stdout
    assert re.search(r"50\.00 +27\b", listing) and re.search(r"22\.22 +25\b", listing)


def test_other_units_stay_apart():
    paths = recording({"main": 300}, "cycles"), foreign("pprof", {"main": 500})
    assert "no sampled event in common" in run("diff", "--stdio", *paths, status=1).stderr
