"""Running the program under test, and skipping tests whose needs this machine lacks."""
import functools
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PERFDRILL_BUILD", ROOT / "build"))
PERFDRILL = BUILD / "perfdrill"
SHARED = Path(os.environ.get("PERFDRILL_SHARED", ROOT.parent / "shared"))


def run(*words, status=0, stdin=b"", env=None, timeout=120, **options):
    """Runs perfdrill and checks its exit status, unless that is None. Output must be UTF-8."""
    done = subprocess.run([PERFDRILL, *map(str, words)], input=stdin, capture_output=True,
                          env={**os.environ, **(env or {})}, timeout=timeout, **options)
    errors = done.stderr.decode(errors="replace")
    assert "Sanitizer" not in errors and "runtime error:" not in errors, errors
    assert done.returncode >= 0 and status in (None, done.returncode), (done.returncode, errors)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done


def need_programs(*names):
    for name in names:
        if not shutil.which(name):
            pytest.skip(f"{name} is not installed")


def need_feature(name):
    """NAME as in `configure --without-NAME`."""
    if f"#define HAVE_{name.upper()} 1" not in (BUILD / "config.h").read_text():
        pytest.skip(f"built without {name}")


def need_shared(path):
    """A path in the folder of reference recordings, which lies beside the checkout."""
    if not (SHARED / path).exists():
        pytest.skip("the reference recordings are absent")
    return SHARED / path


def is_sanitized():
    return bool(re.search(r"^CFLAGS = .*-fsanitize", (BUILD / "Makefile").read_text(), re.M))


@functools.cache
def _may_record():
    with tempfile.TemporaryDirectory() as folder:
        command = ["perf", "record", "-qN", "-e", "cpu-clock:u", "-o", f"{folder}/data", "true"]
        return subprocess.run(command, capture_output=True).returncode == 0


def need_recording():
    need_programs("perf")
    if not _may_record():
        pytest.skip("no permission to record")
