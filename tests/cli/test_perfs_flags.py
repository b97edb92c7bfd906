"""Every flag in the help of this machine's perfs is either taken or refused by name."""
import re
import subprocess

import pytest

from support.reference import perfs
from support.tool import run

# perf's command, which is also typed after `perfdrill`.
COMMANDS = [
    "report",
    "annotate",
    "diff",
    "c2c report",
    "mem report",
    "buildid-list",
    "script",
    "evlist",
    "sched",
    "sched timehist",
    "sched latency",
]

FLAG = re.compile(r"^ {4}(?:(-\w)(?:, )?| {4})(--[\w-]+)?(\[=| <)?", re.M)


def flags_in_help(command):
    """Each spelling of each flag, and whether it needs a value."""
    flags = {}
    for path in perfs():
        done = subprocess.run([path, *command.split(), "-h"], capture_output=True, text=True)
        for letter, name, value in FLAG.findall(done.stdout + done.stderr):
            flags |= dict.fromkeys(filter(None, (letter, name)), value == " <")
    return flags


def is_unknown(command, *words):
    """The flag after WORDS is none of ours, so nothing is run unless they took it for their value."""
    told = run(*command.split(), *words, "--end-of-the-flags", status=None).stderr
    return bool(re.search(f"(unknown option|is ambiguous|did you mean).*{re.escape(words[0])}\\b"
                          f"|{re.escape(words[0])} is ambiguous", told))


def test_an_unknown_flag_is_noticed():
    assert is_unknown("report", "--no-such-flag") and is_unknown("mem report", "-Z")


@pytest.mark.parametrize("command", COMMANDS)
def test_no_flag_of_perf_is_unknown(command):
    if not perfs():
        pytest.skip("perf is not installed")
    flags = flags_in_help(command)
    assert set(flags.values()) == {True, False}, "the help was not understood"
    assert [flag for flag, has_value in flags.items() if is_unknown(command, flag, *["1"] * has_value)] == []
