"""`record --repeat`, with the real perf."""
import os
from pathlib import Path

import pytest
from support.tool import need_recording, run

RECORD = ("record", "--no-open", "-N", "-g", "--no-bpf-event")


def recordings(folder):
    return sorted(name for name in os.listdir(folder) if not name.endswith(".side"))


def test_runs_go_into_a_folder_and_an_earlier_set_becomes_old():
    need_recording()
    run(*RECORD, "--repeat", 2, "--", "sh", "-c", "echo >>count")
    assert Path("count").read_text() == "\n\n"
    run(*RECORD, "-o", "perf.runs/", "--repeat=1", "true")
    assert recordings("perf.runs.old") == ["run-001.data", "run-002.data"]
    assert sorted(os.listdir("perf.runs")) == ["run-001.data", "run-001.data.side"]
    assert "side folder" not in run("report", "--stdio", "-i", "perf.runs.old/run-002.data").stderr


def test_a_failed_run_ends_the_series_and_stays_out_of_the_set():
    need_recording()
    done = run(*RECORD, "--repeat", 5, "-o", "set", "--", "sh", "-c", "mkdir once || exit 7", status=7)
    assert "run 2 failed" in done.stderr and recordings("set") == ["run-001.data", "unfinished"]


@pytest.mark.parametrize("mine", ["set", "set/notes", "set.old/notes"])
def test_other_files_are_never_replaced(mine):
    if mine.startswith("set.old"):
        Path("set").mkdir()
        Path("set/run-001.data").touch()
    Path(mine).parent.mkdir(exist_ok=True)
    Path(mine).write_text("mine")
    assert "name another folder" in run(*RECORD, "--repeat", 2, "-o", "set", "true", status=1).stderr
    assert Path(mine).read_text() == "mine"


@pytest.mark.parametrize("words", ["--repeat 0 true", "--repeat 101 true", "--repeat 2 --switch-output true"])
def test_what_cannot_be_repeated_is_refused(words):
    assert "--repeat" in run("record", *words.split(), status=2).stderr
