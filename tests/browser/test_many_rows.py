"""Under a key that makes about a row for each sample, rows are made as the cursor comes to them."""
import random

import pytest

from support.builder import CALLCHAIN
from support.program import Program
from support.screen import Explorer

WORDS = ["-s", "time,sym", "--time-quantum", "1ms"]
# It leaves every row in, but needs all to be made.
WHOLE = [*WORDS, "--percent-limit", "0.0000000001"]


@pytest.fixture
def many_rows():
    chance = random.Random(1)
    names = [f"f{n}" for n in range(30)]
    app = Program("main", *names)
    data = app.recording(CALLCHAIN)
    for n in range(10_000):
        app.stack(data, ";".join(["main", *chance.choices(names, k=2)]), time=10**9 + n * 200_000,
                  period=chance.randrange(1000, 1100))
    data.write()


def screens(words, keys):
    with Explorer(*words, size=(100, 40)) as ui:
        shown = []
        for key in keys:
            ui.press(key)
            shown.append((ui.lines[2:-1], ui.selected))
        return shown, ui.print().splitlines()[1:]


@pytest.mark.parametrize("keys", [["+", "Down", "Down", "*"], ["PgDn"] * 12 + ["+"], ["End", "Up", "+"],
                                  ["O", "O"]])
def test_the_screen_and_its_print_are_those_of_all_rows(many_rows, keys):
    shown, printed = screens(WORDS, keys)
    assert len(printed) > 15_000 and (shown, printed) == screens(WHOLE, keys)


def test_times_stay_whole_on_a_narrow_screen():
    name = "a_long_name_" * 6
    app = Program(name)
    data = app.recording(CALLCHAIN)
    for n in range(2):
        app.stack(data, name, time=1234567 * 10**9 + n * 10**6)
    data.write("perf.data")
    with Explorer(*WORDS) as ui:
        assert "1234567.000000" in ui.text and "1234567.001000" in ui.text
