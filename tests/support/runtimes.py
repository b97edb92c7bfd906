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
def need_python():
    root = shutil.which("pyenv") and Path(shutil.which("pyenv")).parents[1]
    asking = "import sysconfig; print(sysconfig.get_config_var('PY_HAVE_PERF_TRAMPOLINE'))"
    others = glob.glob(f"{root}/versions/3.1[2-9]*/bin/python")
    for name in ["python3", *(f"python3.{minor}" for minor in range(12, 20)), *sorted(others)]:
        if shutil.which(name) and output_of(name, "-c", asking) == "1\n":
            return name
    pytest.skip("Python 3.12 or later is not installed")


def need_java_17():
    need_programs("java", "javac")
    if int(re.search(r"\d+|$", output_of("java", "--version"))[0] or 0) < 17:
        pytest.skip("Java 17 or later is not installed")
