"""Names from a recording stay text, and keep the columns of every text report aligned."""
import unicodedata

import pytest
from support import builder as b
from support import exports
from support.caps import capped
from support.elf import Elf
from support.false_sharing import data_source
from support.tool import run

CODE = 0x400000
NAMES = [b"plain", b"\x1b[2J\x07", b"new\nline\r\t", b"bad\xff\xc2\x9b", "漢字".encode(),
         "e\u0301\u202e".encode(), "a,b│c".encode()]


def record(names):
    """Each name is that of a command, of its binary and of the function in that."""
    data = b.Recording(hostname=names[1], cmdline=names)
    fields = b.ADDR | b.DATA_SRC | b.WEIGHT | b.CPU | b.CALLCHAIN | b.BRANCH_STACK
    data.group(data.event("load\x1b[2J\n", fields), data.event("漢\x07", fields), name="\x1b]0;")
    for pid, name in enumerate(names, 10):
        start = CODE + 0x1000 + pid * 0x40
        binary = Elf(base=CODE).function(name, start, code=b"\x48\x8b\x07" * 4 + b"\xc3")
        path = bytes(binary.write(f"{pid}")) + b"-" + name[:40]
        binary.write(path.decode(errors="surrogateescape"))
        data.comm(pid, name[:40])
        data.mmap(pid, CODE, 0x3000, path, build_id=binary.build_id)
        data.sample(start, addr=CODE + 0x2000, weight=9, data_src=data_source("load", "L3", "hitm"),
                    callers=[start + 3], branches=[b.branch(start + 6, start, cycles=5)] * 2)
    data.write()
    data.write("perf.data.old")


def cells(text):
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) == "W") for c in text)


def table(words):
    return [line for line in run(*words.split(), **capped(512)).stdout.splitlines() if "%" in line[:40]]


@pytest.mark.parametrize("words", [
    "report --header -I --no-branch-stack", "report --stats", "report --mmaps", "report -b", "report -H",
    "report --branch-history", "report --total-cycles", "report --mem-mode", "report -g folded,srcline -t ,",
    "c2c -c pid,tid,iaddr", "diff -s comm,dso,sym", "annotate -l", "annotate --stdio2", "buildid-list",
    "report -c nobody -S a", "export --format csv --event nothing"])
def test_names_stay_text(words):
    record(NAMES)
    done = run(*words.split(), "-v", status=None)
    text = done.stdout + done.stderr
    assert done.returncode == ("nothing" in words) and "\\x1b" in text and "\nline" not in text
    assert not [c for c in text if unicodedata.category(c) in ("Cc", "Cf") and c not in "\n\t"]


@pytest.mark.parametrize("words", [
    "report --no-branch-stack -g none -s comm,dso,sym,cpu", "report -b -s comm,dso_to,symbol_to,abort",
    "report --no-branch-stack -g none -s sym,cpu -w 0,0,7", "report --total-cycles",
    "c2c -g none -c tid,iaddr", "diff -c delta -s comm,dso,sym,cpu"])
def test_columns_stay_aligned(words):
    record(NAMES)
    rows = table(words)[-len(NAMES):]
    assert len(rows) == len(NAMES) and len({cells(row.rstrip()) for row in rows}) == 1


def test_the_rule_under_a_listings_heading_is_as_wide_as_the_heading():
    record(NAMES)
    heading, rule, *_ = run("annotate", "漢字").stdout.splitlines()
    assert "漢字" in heading and len(rule) == cells(heading) + 1


@pytest.mark.parametrize("separator", [",", "│", "漢"])
@pytest.mark.parametrize("words", [
    "report --no-branch-stack -g none", "report --total-cycles", "diff -c delta -s comm,sym"])
def test_no_name_holds_the_separator(words, separator):
    record(NAMES)
    counts = [row.count(separator) for row in table(f"{words} -t {separator}")]
    assert len(counts) >= len(NAMES) and len(set(counts)) == 1 and counts[0] > 1


@pytest.mark.parametrize("words", [
    "report --no-branch-stack -g none -s sym,comm", "c2c -g none", "diff -c delta -s sym,comm",
    "report --total-cycles"])
def test_one_huge_name_does_not_widen_every_row(words):
    record([b"short", b"x" * 50000])
    *others, longest = sorted(table(words), key=len)
    assert "x" * 50000 in longest and len(others[-1]) < 2500


def test_a_function_may_read_like_its_command():
    name = "0x0000000000000010"
    data = b.Recording()
    data.comm(10, name)
    data.mmap(10, 0x1000, 0x1000, "/folder/")
    data.sample(0x1010, period=3)
    data.write()
    assert exports.pprof_stacks() == {(name, name): 3}
