"""`cp new app` while the explorer is open."""
import os
import shutil
import time
from pathlib import Path

import pytest
from support.elf import Elf
from support.names import compile_inlining, sampled, tool
from support.screen import Explorer

RECORDED = Elf().function("hot", 0x3000, code=bytes.fromhex("0f31" "c3"))  # rdtsc; ret
LONGER = Elf().function("new", 0x3000, code=bytes.fromhex("0fa2" "c3")).function("more", 0x9000)  # cpuid
SHORTER = Elf().function("new", 0x400)


def overwrite(path, new):
    inode = os.stat(path).st_ino
    shutil.copyfile(new, path)
    assert os.stat(path).st_ino == inode
    time.sleep(0.02)  # the file is looked at only once in a tick of the clock


@pytest.mark.parametrize("new", [LONGER, SHORTER])
def test_the_recorded_code_is_still_shown(new):
    sampled(RECORDED.write("app"), 0x3000).write("perf.data")
    with Explorer() as ui:
        assert ui.row("hot")
        overwrite("app", new.write("new"))
        ui.press("a")
        assert "rdtsc" in ui.text and ui.row("hot  app")


@pytest.mark.parametrize("new", [LONGER, SHORTER])
def test_without_room_for_a_copy_the_code_is_said_to_be_gone(new):
    sampled(RECORDED.write("app"), 0x3000).write("perf.data")
    with Explorer(env={"TMPDIR": "absent"}, size=(200, 24)) as ui:
        assert ui.row("hot")
        overwrite("app", new.write("new"))
        ui.press("a")
        assert "is gone" in ui.text
        assert "cpuid" not in ui.text
        ui.press("1")
        assert ui.row("hot")


@pytest.mark.parametrize("dwarf_size, line", [(0, "prog.c:2"), (9 << 20, "carrier+")])
def test_lines_that_are_read_afterwards_are_the_recorded_ones_or_none(dwarf_size, line):
    spot = compile_inlining(output="app")
    Path("padding").write_bytes(bytes(dwarf_size))
    tool("objcopy", "--add-section", ".debug_padding=padding", "app")
    sampled("app", spot).write("perf.data")
    with Explorer("--no-inline") as ui:
        assert ui.row("carrier")
        overwrite("app", SHORTER.write("new"))
        ui.run("sort sym,srcline")
        assert line in ui.row("carrier")
