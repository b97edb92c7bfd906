"""Finds the runtimes that can name their functions for perf, or skips the test."""
import functools
import glob
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from .tool import need_programs


def output_of(*words):
    return subprocess.run(words, capture_output=True, text=True).stdout


@functools.cache
def pythons():
    """One of each version that is installed, by (major, minor)."""
    root = shutil.which("pyenv") and Path(shutil.which("pyenv")).parents[1]
    asking = "import sys; print('%d %d' % sys.version_info[:2]); print(sys.executable)"
    named = [shutil.which(f"python{version}") for version in ["2", "3", *(f"3.{n}" for n in range(12, 20))]]
    found = {}
    for path in [*glob.glob(f"{root}/versions/*/bin/python"), *named]:
        if path and "/shims/" not in path and (said := output_of(path, "-c", asking).splitlines()):
            found.setdefault(tuple(map(int, said[0].split())), said[1])
    return found


def need_pythons():
    """Those that name their functions."""
    return [path for version, path in sorted(pythons().items()) if version >= (3, 12)] or pytest.skip(
        "Python 3.12 or later is not installed")


def need_python():
    return need_pythons()[0]


def need_java_17():
    need_programs("java", "javac")
    if int(re.search(r"\d+|$", output_of("java", "--version"))[0] or 0) < 17:
        pytest.skip("Java 17 or later is not installed")
