"""Runs each cmocka test of tests/unit in a process of its own."""
import subprocess

import pytest
from support.tool import BUILD

RUNNER = BUILD / "tests/unit/run"


def names():
    if not RUNNER.exists():
        return [pytest.param("", marks=pytest.mark.skip(reason="built without cmocka"))]
    return subprocess.check_output([RUNNER, "--list"], text=True).split()


@pytest.mark.parametrize("name", names())
def test_unit(name):
    done = subprocess.run([RUNNER, name], capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"OK ] {name}" in done.stdout
