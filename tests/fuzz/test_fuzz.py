"""Replays the fuzzers' seeds, and every input that once showed a fault (fuzz/regressions/TARGET)."""
import os
import subprocess
from pathlib import Path

import pytest
from fuzz import seeds
from support.tool import BUILD

REGRESSIONS = Path(__file__).parent / "regressions"


@pytest.mark.parametrize("target", seeds.all_seeds())
def test_replay(target):
    seeds.write(Path.cwd())
    inputs = [*Path("seeds", target).iterdir(), *REGRESSIONS.glob(f"{target}/*")]
    done = subprocess.run([BUILD / "tests/fuzz/replay", *inputs], env={**os.environ, "FUZZ_TARGET": target},
                          stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
    errors = done.stderr.decode(errors="replace")
    assert done.returncode == 0, errors[-4000:]
    assert errors.count("replaying ") == len(inputs) > 0
