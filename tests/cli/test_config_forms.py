"""Comments, quotes, `~/` and long lines mean the same in every file of settings."""
import os
from pathlib import Path

import pytest

from support.config import PERFCONFIG, configure
from support.program import Program
from support.screen import Explorer
from support.tool import run

LONG = "app::Table<" + ", ".join(["std::basic_string<char>"] * 30) + ">::find"


@pytest.fixture(autouse=True)
def recording():
    app = Program("main", LONG, "odd ; name # here")
    data = app.recording()
    for function in app.functions:
        data.sample(app.at(function))
    return data.write()


def functions():
    return [line.split("] ", 1)[1].strip() for line in run("report").stdout.splitlines() if "[.]" in line]


@pytest.mark.parametrize("value, expected", [
    ("main", "main"), ("main  # why", "main"), ("main ; why", "main"), ('"main" # why', "main"),
    ("'main'", "main"), ('"odd ; name # here" ; why', "odd ; name # here"), (f"{LONG} # why", LONG)])
def test_a_value_loses_its_quotes_and_comment(value, expected):
    configure(f"[report] # rows\nfocus = {value}\nsort = comm,sym\n")
    assert functions() == [expected]


def test_a_long_line_of_perfs_file_counts():
    configure(f'[report]\n\tsort_order = "{" " * 300}pid" # why\n'
              f'[other "{"x" * 300}"]\nsort_order = sym\n', PERFCONFIG)
    done = run("report")
    assert "Pid:Command" in done.stdout and "Symbol" not in done.stdout


@pytest.mark.parametrize("value", ["~/my data", '"~/my data" # there'])
def test_a_path_may_start_at_home(recording, value):
    Path(recording).rename(Path(os.environ["HOME"], "my data"))
    configure(f"[defaults]\ninput = {value}\n")
    assert "main" in functions()


def test_a_value_may_start_with_the_comment_mark():
    configure("[report]\nfield-separator = # # why\n")
    assert "#[.] main" in run("report").stdout


def test_themes_and_keymaps_take_the_same_forms():
    configure('[theme]\nbase = "dark" # mine\n[colors]\nselected = \'bold red\'' + " " * 300 + "# loud\n",
              "my theme")
    configure('[global]\nhelp = "F5"  # not ?\nheader = # no key at all\n', "keymaps/mine")
    configure('[ui]\ntheme = "~/.config/perfdrill/my theme"  # here\nkeymap = mine # too\n'
              'mouse = "no" # off\n'
              "[colors]\ndim = 8 # grey\n[keys]\nback = Q # leave\n")
    with Explorer() as ui:
        assert "F5 help" in ui.lines[-1] and "Q quit" in ui.lines[-1]
        ui.press("i")
        assert "i does nothing here" in ui.text


@pytest.mark.parametrize("keys, key", [
    ("#", "#"), ("? #", "#"), ("? # F5", "F5"), ("\" '", "'"), ('" F5 "', '"')])
def test_the_marks_are_still_keys(keys, key):
    configure(f"[keys]\nhelp = {keys}\n")
    with Explorer() as ui:
        ui.press(key)
        assert "Keys, and their actions" in ui.text
