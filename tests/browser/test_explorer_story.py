"""A new user finds and fixes a short slow phase of a real program, pressing only keys that the
screen offers."""
import os
import re
import subprocess

import pytest

from support.screen import Explorer
from support.tool import ROOT, need_programs, need_recording


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    need_recording()
    need_programs("cc")
    paths = []
    for version in ("SLOW", "FIXED"):
        folder = tmp_path_factory.mktemp(version)
        subprocess.run(["cc", "-O0", "-g", f"-D{version}", ROOT / "tests/programs/slow_phase.c", "-o",
                        "server"],
                       cwd=folder, check=True)
        subprocess.run(["perf", "record", "-qgN", "-e", "cpu-clock:u", "./server"], cwd=folder, check=True,
                       env={**os.environ, "HOME": str(folder)})
        paths.append(folder / "perf.data")
    return paths


def choose(ui, word):
    """Presses the key that the tabs or the hints give for WORD."""
    ui.press(re.search(rf"(\S+) {word}\b", ui.lines[0] + " " + ui.lines[-1])[1])


@pytest.fixture
def in_the_phase(recordings):
    with Explorer("-i", recordings[0]) as ui:
        for word in ("time", "busiest", "keep"):
            choose(ui, word)
        yield ui


def test_the_timeline_finds_the_phase(in_the_phase):
    strip = in_the_phase.row(" 0s")
    assert 4 < strip.index("[") < strip.index("]") and "checksum" not in in_the_phase.selected


def test_the_phase_has_its_own_hot_function(in_the_phase):
    assert "is_duplicate" in in_the_phase.selected


def test_calls_names_its_main_caller(in_the_phase):
    ui = in_the_phase
    choose(ui, "Calls")
    assert "is_duplicate" in ui.selected and "load_keys" in ui.lines[ui.lines.index(ui.row("Callers")) + 1]


def test_annotate_lands_on_its_hottest_line(in_the_phase):
    choose(in_the_phase, "annotate")
    choose(in_the_phase, "source")
    assert "found |= (keys[i] * 31" in in_the_phase.selected


def test_the_diff_shows_the_gain(recordings):
    with Explorer("diff", *recordings) as ui:
        assert re.search(r"▸ +-[\d.]+ m?s ", ui.row("is_duplicate")) and "noise" not in ui.row("is_duplicate")
