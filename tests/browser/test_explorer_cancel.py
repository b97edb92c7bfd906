"""Slow work shows its progress, and Esc cancels it."""
import os

import pytest

from support.config import configure
from support.screen import Explorer
from support.service import deep_recursion, service


@pytest.mark.threads
@pytest.mark.parametrize("keys", ["x", "H", "4", "a", "r", "x 6"])
def test_esc_cancels_a_query_and_leaves_the_screen_as_it_was(keys):
    with Explorer("-i", service()) as ui:
        before = ui.lines
        ui.send("hold 1")
        ui.press(*keys.split())
        ui.watch_for("Esc cancel")
        ui.press("Esc")
        ui.send("hold 0")
        assert ui.lines == before[:-1] + [" Cancelled"]
        ui.press("y")
        assert ui.clipboard == "perfdrill report -i perf.data --select=hash_buf"


@pytest.mark.threads
def test_esc_cancels_printing_and_leaves_no_file():
    with Explorer(*deep_recursion()) as ui:
        files = sorted(os.listdir())
        ui.press("E", "Home")
        before = ui.lines
        ui.press("p")
        ui.watch_for("Printing")
        assert ui.lines[:-1] == before[:-1] and ui.lines[-1].endswith("Esc cancel")
        ui.patient = False
        ui.press("1", "Esc")
        ui.patient = True
        assert ui.lines == before[:-1] + [" Cancelled"] and sorted(os.listdir()) == files


def test_text_typed_ahead_of_a_prompt_does_not_quit():
    configure("[keys]\nquit = Q\n")
    with Explorer(*deep_recursion()) as ui:
        ui.press("E", "Home", "p")
        ui.watch_for("Printing")
        ui.patient = False
        ui.press("/", "Q", "Esc")
        ui.patient = True
        assert ui.lines[-1] == " Cancelled"
