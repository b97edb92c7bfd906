"""The scripts in tools/."""
import subprocess
from pathlib import Path

from support.tool import ROOT


def test_the_include_check_names_a_layer_that_reaches_up():
    Path("src/model").mkdir(parents=True)
    Path("src/model/a.c").write_text('#include "base/vec.h"\n#include "script/x.h"\n#include <curses.h>\n')
    done = subprocess.run([ROOT / "tools/check-includes", "src"], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stdout.splitlines() == ["src/model/a.c:2: model may not include script/x.h",
                                        "src/model/a.c:3: only ui may use curses"]
