"""The rarer flags of `annotate`, and those about the kernel's image, beside perf on synthetic recordings."""
import re

import pytest

from support.builder import KERNEL, KERNEL_START, Recording
from support.elf import Elf
from support.listings import Compiled, mapped, rows
from support.names import cache_entry
from support.reference import assert_as_perf, perf
from support.tool import run


@pytest.fixture
def group(tmp_path):
    """One event in both functions, one in neither, and one only in `leaf`."""
    program = Compiled(tmp_path)
    data = mapped(program.path, events=("cycles", "branch-misses", "instructions"))
    data.group(*data.events)
    data.sample(program.at("spin", "shr"), pid=1, count=7)
    data.sample(program.at("spin", "call"), pid=1)
    data.sample(program.at("leaf", "xor"), pid=1)
    data.sample(program.at("leaf", "ret"), pid=1, event=data.events[2])
    data.write()


@pytest.mark.parametrize("flags, columns", [
    ("spin", 3), ("--skip-empty spin", 1), ("--skip-empty leaf", 2), ("--skip-empty -d spin", 2),
    ("-m --demangle-kernel --ignore-vmlinux --addr2line /bin/true spin", 3)])
def test_the_columns_of_a_group(group, flags, columns):
    ours, theirs = ([row[:2] for row in rows(tool("annotate", "--stdio", *flags.split()).stdout)]
                    for tool in (run, perf))
    assert ours == theirs and {len(costs) for costs, _ in ours} == {columns}


@pytest.mark.parametrize("flag, shown", [("--skip-empty", 2), ("--no-skip-empty", 3)])
def test_the_report_of_a_group(group, flag, shown):
    text = assert_as_perf("report", "--stdio", "-s", "sym", flag)
    assert re.search(r".*\] spin", text)[0].count("%") == shown


def test_shares_are_coloured(group):
    ours, theirs = (re.findall(r"(\033\[\d+m) *([\d.]+)\033", tool(
        "annotate", "--stdio", "--stdio-color", "always", "spin").stdout) for tool in (run, perf))
    assert ours == theirs and ("\033[31m", "87.50") in ours


@pytest.mark.parametrize("flags, name", [([], "from_image"), (["--ignore-vmlinux"], "from_kallsyms")])
def test_an_image_of_the_kernel_is_used_unless_it_is_ignored(flags, name):
    image = Elf(base=KERNEL_START - 0x400).function("_text", KERNEL_START, 0)
    image.function("from_image", KERNEL_START + 0x1000, code=b"\x90\xc3")
    image.write("vmlinux")
    cache_entry("cache", image.build_id).write_text(
        f"{KERNEL_START:x} T _text\n{KERNEL_START + 0x1000:x} T from_kallsyms\n")
    data = Recording()
    data.event("cycles")
    data.kernel(KERNEL_START)
    data.build_id("[kernel.kallsyms]", image.build_id, KERNEL)
    data.sample(KERNEL_START + 0x1000)
    data.write()
    words = ["--stdio", "-k", "vmlinux", *flags]
    assert f"[k] {name}" in run("report", "--buildid-dir", "cache", *words).stdout
    # Without the image, perf takes this machine's names.
    for tool in (run, perf):
        assert ("from_image" in tool("report", *words).stdout) == (not flags)
        assert ("nop" in tool("annotate", "-s", "from_image", *words, status=None).stdout) == (not flags)
