"""Running the perf that perfdrill follows, to compare with what it prints.

That is $PERFDRILL_PERF, ~/.cache/current-perf/perf or the installed one, whichever is new enough.
"""
import functools
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.tool import run

FOLLOWED = (7, 2)
CANDIDATES = (os.environ.get("PERFDRILL_PERF"), Path.home() / ".cache/current-perf/perf", "perf")


@functools.cache
def perfs():
    """Each perf of this machine, with its version."""
    found = {}
    for path in filter(None, (shutil.which(name) for name in CANDIDATES if name)):
        said = subprocess.run([path, "--version"], capture_output=True, text=True).stdout
        if match := re.search(r"(\d+)\.(\d+)", said):
            found[path] = tuple(map(int, match.groups()))
    return found


def current_perf():
    for path, version in perfs().items():
        if version >= FOLLOWED:
            return path
    pytest.skip("perf %d.%d is not installed" % FOLLOWED)


def perf(*words, status=0):
    done = subprocess.run([current_perf(), *map(str, words)], capture_output=True, text=True,
                          errors="replace", stdin=subprocess.DEVNULL, timeout=120)
    assert status in (None, done.returncode), done.stderr
    return done


def installed_script(name, monkeypatch):
    """The path of one of perf's Python scripts, whose folder becomes $PERF_EXEC_PATH."""
    for folder in (Path(current_perf()).parent / "root/usr/lib/perf-core", Path("/usr/lib/perf-core"),
                   Path("/usr/libexec/perf-core")):
        if (script := folder / "scripts/python" / name).exists():
            monkeypatch.setenv("PERF_EXEC_PATH", str(folder))
            return script
    pytest.skip(f"perf's {name} is not installed")


def words_of(text):
    """The words of each line, without the rules under headings and the closing tip."""
    return [line.split() for line in text.splitlines() if line.strip("#. ") and "(Tip: " not in line]


def assert_as_perf(*words):
    """Both print the same, but for padding. Returns perfdrill's text."""
    ours = run(*words).stdout
    assert words_of(ours) == words_of(perf(*words).stdout)
    return ours
