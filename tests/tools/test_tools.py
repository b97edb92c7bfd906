"""The scripts in tools/."""
import subprocess
from pathlib import Path

import pytest

from support.tool import ROOT


def check_includes(path, header):
    file = Path("src", path)
    file.parent.mkdir(parents=True)
    file.write_text(f'#include "base/vec.h"\n#include "{header}"\n')
    done = subprocess.run([ROOT / "tools/check-includes", "src"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (bool(done.stdout), "")
    return done.stdout


@pytest.mark.parametrize("part, header", [
    ("model/rows", "script/fields/x.h"), ("model/filter", "model/rows/x.h"), ("trace", "annotate/x.h"),
    ("symbols/elf", "perfdata/x.h"), ("symbols/elf", "symbols/dwarf/x.h"), ("model/rows", "ui/x.h"),
    ("print/text", "print/export/x.h"), ("script/fields", "script/stream/x.h"), ("base", "../cli/x.h"),
    ("browser/kit", "browser/views/report/x.h"), ("browser/views/report", "browser/shell/x.h"),
    ("browser/views/report", "browser/views/annotate/x.h")])
def test_the_include_check_names_what_points_the_wrong_way(part, header):
    assert check_includes(f"{part}/a.c", header) == f"src/{part}/a.c:2: {part} may not include {header}\n"


@pytest.mark.parametrize("part, header", [
    ("model/rows", "model/filter/x.h"), ("browser/views/new", "browser/kit/x.h"), ("cli", "bundle/x.h"),
    ("browser/shell", "browser/views/new/x.h"), ("print/text", "symbols/unwind/x.h"), ("ui", "curses.h")])
def test_the_include_check_passes_the_right_way(part, header):
    assert not check_includes(f"{part}/a.c", header)


@pytest.mark.parametrize("path, header, message", [
    ("cli/a.c", "curses.h", "only ui may use curses"), ("new/a.c", "x.h", "new has no place"),
    ("model/new/a.c", "x.h", "model/new has no place"), ("model/a.c", "x.h", "model/a.c has no place")])
def test_the_include_check_knows_every_folder_and_who_draws(path, header, message):
    assert message in check_includes(path, header)
