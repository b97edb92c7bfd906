"""Themes and keys from the configuration."""
import re

import pytest

from support.screen import Explorer
from support.service import service
from support.config import configure
from support.tool import ROOT


def refusal():
    ui = Explorer("-i", service())
    assert ui.close() != 0
    return ui.errors


def test_vi_keys_move_and_what_they_displace_stays_reachable():
    configure("[ui]\nkeymap = vi\n")
    with Explorer("-i", service()) as ui:
        ui.press("j", "j", "k")
        assert "rehash" in ui.selected
        ui.press("K")
        assert "No sample passes" in ui.text


def test_vi_keys_leave_the_timeline_and_menus_their_own():
    configure("[ui]\nkeymap = vi\n")
    with Explorer("-i", service(), size=(80, 8)) as ui:
        ui.press("T", "PgDn")
        assert "pool 11" in ui.text and "app 10" not in ui.text
        ui.press("Esc", "s", "Space")
        assert "[ ] symbol" in ui.selected


@pytest.mark.parametrize("saved", [
    "[keys]\nfunction.filter = F3 a\nback = Q\n",
    "\ufeff\r\n[KEYS]\r\n\r\n  Function.Filter = f3 a\r\n  BACK=Q ; not q\r\n",
    "[keys]\rfilter = F3 a\rback = Q"])
def test_rebinding_shows_in_the_hints(saved):
    configure(saved)
    with Explorer("-i", service()) as ui:
        assert "F3 filter" in ui.lines[-1] and "Q quit" in ui.lines[-1] and "a annotate" not in ui.lines[-1]
        ui.press("q", "a")
        assert "Filter:" in ui.lines[-1]


def test_a_keymap_file_as_windows_saves_it():
    configure("[ui]\nkeymap = mine\n")
    configure("\ufeff# Mine\r\n\r\n[GLOBAL]\r\n  Down = CTRL-n  \r\n", "keymaps/mine")
    with Explorer("-i", service()) as ui:
        ui.press("Ctrl-N")
        assert "rehash" in ui.selected


@pytest.mark.parametrize("kind", ["theme", "keymap"])
@pytest.mark.parametrize("text, cause", [("\n" * (2**20 + 1), "mine"), ("x" * 200, "mine:1: expected")],
                         ids=["file", "line"])
def test_a_theme_or_keymap_that_is_too_large_or_no_ini_is_refused(kind, text, cause):
    configure(f"[ui]\n{kind} = mine\n")
    configure(text, f"{kind}s/mine")
    assert cause in refusal()


@pytest.mark.parametrize("text, cause", [
    ("[keys]\n\nfly = x\n", ":3: no action is called 'fly'"),
    ("[keys]\nprint = Hyper-P\n", ":2: no key is called 'Hyper-P'"),
    ("[ui]\ntheme = sepia\n", ":2: 'sepia' is none of the themes: dark, light"),
    ("[ui]\nmouse = maybe\n", ":2: expected yes or no"),
    ("[colors]\nselected = white on\n", ":2: a color must follow 'on'"),
    ("[colors]\nselected = 256\n", ":2: unexpected '256'"),
    ("[colours]\nbar = red\n", ":2: no section is called [colours]")])
def test_a_wrong_line_is_named(text, cause):
    assert f"{configure(text)}{cause}" in refusal()


@pytest.mark.parametrize("text, cause", [
    ("[theme]\nbase = light\n[colors]\nsparkle = red\n", ":4: no role is called 'sparkle'"),
    ("[colors]\nbar red\n", ":2: expected [section] or name = value"),
    ("[colors]\nbar = red\n".encode("utf-16"), ":1: holds NUL bytes")])
def test_a_wrong_line_in_a_theme_is_named(text, cause):
    configure("[ui]\ntheme = mine\n")
    assert f"{configure(text, 'themes/mine')}{cause}" in refusal()


def test_every_shipped_theme_loads_by_name_and_as_a_file():
    with Explorer("-i", service()) as ui:
        for theme in (ROOT / "themes").iterdir():
            for name in (theme.name.upper(), theme):
                ui.run(f"theme {name}")
                assert "? help" in ui.lines[-1]


def test_the_dark_theme_gives_every_role_a_style():
    roles = re.findall(r'X\(\w+, "([\w-]+)"\)', (ROOT / "src/ui/role.h").read_text())
    assert sorted(roles) == sorted(re.findall(r"^([\w-]+) =", (ROOT / "themes/dark").read_text(), re.M))
