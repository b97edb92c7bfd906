"""Folded stacks and V8's profiles, all synthetic but for one that Node writes of itself."""
import json
import re
import subprocess
from pathlib import Path

import pytest
from support.exports import folded_stacks, json_lines
from support.foreign import v8_node, v8_profile
from support.tool import need_programs, run

CLEAN = "main;parse;operator new(unsigned long) 30\nmain;parse 12\nmain;walk;walk 7\nidle 1\n"
STACKS = {("main", "parse", "operator new(unsigned long)"): 30, ("main", "parse"): 12,
          ("main", "walk", "walk"): 7,
          ("idle",): 1}


def saved(content):
    Path("profile").write_bytes(content.encode() if isinstance(content, str) else content)
    return "-i", "profile"


def by_key(key, *flags):
    report = run("report", "--stdio", "-q", "-g", "none", "--no-children", "-n", "--show-total-period",
                 "--sort", key, *flags).stdout
    rows = (line.split(None, 3) for line in report.splitlines() if line.strip())
    return {row[3].strip(): (int(row[1]), int(row[2])) for row in rows}


@pytest.mark.parametrize("text", [
    CLEAN, CLEAN.rstrip(), CLEAN.replace("\n", "\r\n"), CLEAN.replace("\n", "\r"), "\ufeff" + CLEAN,
    "\n\n" + CLEAN.replace("\n", "  \n \n  "), "# taken on Monday 12\n" + CLEAN,
    CLEAN.replace(" 12", "\t12.0"),
    CLEAN.replace(";", " ; "), CLEAN.replace(" 12", " 5\n\ufeffmain;parse; 7\nnever 0"), CLEAN + "\x1a",
])
def test_folded_stacks_as_people_save_them(text):
    assert folded_stacks(*saved(text)) == STACKS


def test_folded_stacks_from_a_pipe_beyond_what_is_sniffed():
    text = "main;" + "long" * 100_000 + " 1\n" + CLEAN * 20_000
    lines = run("export", "--format", "folded", "-i", "-", stdin=text.encode()).stdout.splitlines()
    assert sum(int(line.rsplit(" ", 1)[1]) for line in lines) == 1 + 50 * 20_000


def test_marks_of_other_tools():
    flags = saved("run (a.py:3);step (a.py:9);read_[k] 2\nrun (a.py:4);step (a.py:10) 5\n"
                  "run (a.py:4);x_[j] 1\n")
    assert by_key("sym", *flags) == {"[k] read": (2, 2), "[.] step (a.py)": (5, 5), "[.] x": (1, 1)}
    assert by_key("srcline", *flags)["a.py:10"] == (5, 5)


def test_counts_with_a_large_common_divisor_are_periods():
    assert by_key("sym", *saved("a;b 750000\na;c 500000\n")) == {"[.] b": (3, 750000), "[.] c": (2, 500000)}


@pytest.mark.parametrize("content, message", [
    (CLEAN + "main;lost\n", "line 5: it ends in `main;lost`, and not in a space and a whole number"),
    ("stack count\r\n" + CLEAN, "line 1: it ends in `count`"),
    ("a;b 1\na;c 1,234\n", "line 2: it ends in `1,234`"),
    ("a;b 1.000\n", "line 1: it ends in `1.000`"),
    ("a;b 1\na;c -4\n", "line 2: it ends in `-4`"),
    (f"a;b {1 << 63}\n", "line 1: its count is past the limit"),
    ("a;b 1 2\na;c 3 4\n", "line 2: it ends in two counts"),
    (CLEAN * 20 + "a\0;b 1\n", "line 81: it holds a NUL byte"),
    ("a;" * (1 << 20) + "b 1\n", "line 1: more than the limit of 1048576 frames"),
    (CLEAN.encode("utf-16"), "the text is UTF-16"),
    ("Dear reader; this is no profile.\nNor this.\n", "not a perf recording"),
    (v8_profile()[:300], "malformed JSON"),
    ('{"a":' + "[" * 3000, "line 1, column 2053: malformed JSON: maximum parsing depth"),
    ('{"traceEvents": []}', "it is JSON, but not a .cpuprofile"),
    (v8_profile(samples=[3, 3, 9, 4, 3]), "samples[2]: no node has the id 9"),
    (v8_profile(timeDeltas=[1]), "timeDeltas: it has 1 entries for 5 samples"),
    (v8_profile(timeDeltas=[1, 1e300, 1, 1, 1]), "timeDeltas[1]: it leads to a time before 0 or past"),
    (v8_profile(startTime=None), "startTime: it is no number"),
    (v8_profile(nodes=[{"id": 1}]), "nodes[0]: it has no callFrame"),
    (v8_profile(nodes=[v8_node(1, "a"), v8_node(1, "b")]), "nodes[1]: an earlier node has its id"),
    (v8_profile(nodes=[v8_node(1, "a", 1, (2,)), v8_node(2, "b", 2, (1,))]),
     "nodes[0]: its parents go round"),
], ids=lambda value: str(value)[:30])
def test_damage_is_told_with_its_place(content, message):
    errors = run("report", "--stdio", *saved(content), status=1).stderr
    assert errors.startswith("perfdrill: profile: ") and message in errors


def test_v8_samples_last_until_the_next_in_time():
    flags = saved(b"\xef\xbb\xbf" + v8_profile())
    samples = [(line["stack"][-1].split(" (")[0], line["period"]) for line in json_lines("--samples", *flags)]
    assert samples == [("work", 100_000), ("work", 200_000), ("(anonymous)", 300_000),
                       ("(garbage collector)", 300_000), ("work", 500_000)]
    assert len(by_key("sym", *flags, "--time", "0s,0.00035s")) == 2


def test_v8_lines_scripts_and_namesakes():
    flags = saved(v8_profile())
    lines = by_key("srcline", *flags)
    assert (lines["my app.js:12"][0], lines["my app.js:14"][0]) == (2, 1)
    assert by_key("dso", *flags) == {"my app.js": (4, 1_100_000), "[V8]": (1, 300_000)}
    [(outer, inner)] = [stack for stack in folded_stacks(*flags) if "anonymous" in stack[-1]]
    assert outer != inner


def test_v8_hits_share_the_time_where_samples_are_not_listed():
    assert by_key("sym", *saved(v8_profile(samples=[], timeDeltas=[])))["[.] work"] == (3, 900_000)


def test_node_profile():
    need_programs("node")
    script = "function spin() { for (const end = Date.now() + 60; Date.now() < end;); }\nspin();\n"
    Path("spin.js").write_text(script)
    subprocess.run(["node", "--cpu-prof", "--cpu-prof-name=node.cpuprofile", "spin.js"], check=True)
    written = json.loads(Path("node.cpuprofile").read_text())
    report = run("report", "--stdio", "-i", "node.cpuprofile").stdout
    assert int(re.search(r"# Samples: (\d+)(K?)", report)[1]) > 0
    assert len(json_lines("--samples", "-i", "node.cpuprofile")) == len(written["samples"])


def test_brackets_in_a_folded_name_or_path_leave_the_file_whole():
    Path("pairs.txt").write_text("m;f (a) (x.py:3) 5\nm;g (old (2).py:4) 7\n")
    shown = run("report", "--stdio", "-i", "pairs.txt", "-g", "none", "-s", "srcline").stdout
    assert "  x.py:3" in shown and "  old (2).py:4" in shown
