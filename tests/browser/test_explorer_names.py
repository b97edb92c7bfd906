"""Hostile names stay text: on every screen, in printed files, and in the command that `y` copies."""
import os
import subprocess
import unicodedata
from pathlib import Path

import pytest

from support.builder import CALLCHAIN
from support.program import Program
from support.screen import Explorer

NAMES = ["\x1b[2Jgone\x07", "two\nlines\r", "名前の関数" * 9, b"bad\xff\x9b", "\u0301\u202eturned",
         "../it's $(touch owned) `touch owned` \\'; touch owned; '!!"]


def hostile():
    """Each name calls the next, in a thread, an object and an event with names as bad."""
    app = Program(*NAMES, name="a\x1b]0;p\np名")
    data = app.recording(CALLCHAIN, events=("e\x1b[1m\nvent",))
    data.comm(10, "t\n\x1b[H名", tid=11)
    for index, name in enumerate(NAMES):
        for tid in (10, 11):
            data.sample(app.at(name), callers=[app.at(caller, 8) for caller in reversed(NAMES[:index])],
                        tid=tid, count=len(NAMES) - index)
    return data.write()


def width(text):
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) == "W") for c in text)


def is_text(text):
    return all(line.isprintable() for line in text.split("\n"))


@pytest.mark.parametrize("keys", ["E", "Down 2", "3 A", "4 E", "End 5 E", "6", "7", "T", "i", "V", "m", "t",
                                  "H E", "f Down x", "d r"])
def test_every_screen_and_printed_file_is_text(keys):
    with Explorer("-i", hostile()) as ui:
        files = set(os.listdir())
        ui.press(*keys.split())
        assert is_text(ui.text) and max(map(width, ui.lines)) <= 80
        assert len({width(line) for line in ui.lines if line.endswith(("│", "┐", "┘"))}) <= 1
        ui.press("p")
        assert is_text(ui.text)
    for name in set(os.listdir()) - files:
        assert name.isascii() and name.isprintable() and is_text(Path(name).read_bytes().decode())


def test_the_samples_columns_stay_aligned():
    with Explorer("-i", hostile(), size=(150, 50)) as ui:
        ui.press("3", "A", "v")
        rows = [line for line in ui.lines if line.startswith(" 0.0")]
        assert len(rows) == 42 and len({width(row[:row.rindex("  ")]) for row in rows}) == 1


def test_a_newline_in_a_name_does_not_break_a_notice():
    with Explorer("-i", hostile(), "--select", NAMES[1], "--exclude", NAMES[1], "--view=calls") as ui:
        assert "two\\x0alines\\x0d under" in ui.row("No sample of this event")


def test_a_shell_gets_each_name_back_from_the_copied_command():
    with Explorer("-i", hostile()) as ui:
        for name in NAMES:
            ui.press("y", "Down")
            assert is_text(ui.clipboard)
            words = subprocess.run(["bash", "-c", "perfdrill() { printf '%s\\0' \"$@\"; }; " + ui.clipboard],
                                   capture_output=True, check=True).stdout.split(b"\0")
            assert words[-2] == b"--select=" + os.fsencode(name)
        assert "'\\\\''\\''; touch" in ui.clipboard and not os.path.exists("owned")
