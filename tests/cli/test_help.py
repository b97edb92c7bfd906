"""The help, the manual and the completions, which are made from the commands' tables."""
import os
import re
import select
import subprocess
from pathlib import Path

import pytest
from support.tool import BUILD, need_programs, run

COMMANDS = "report annotate script diff c2c buildid-list export bundle record demo".split()


@pytest.mark.parametrize("command", COMMANDS)
def test_help(command):
    page = run(command, "--help").stdout
    assert page.startswith(f"Usage: perfdrill {command}") and page == run("help", command).stdout
    assert max(map(len, page.splitlines())) < 80
    assert f"\n  {command} " in run("--help").stdout


def test_version_tells_the_features():
    page = run("--version").stdout
    features = dict(re.findall(r"^  (\w+) +(on|off) ", page, re.M))
    assert re.match(r"perfdrill \d", page) and "libipt" in features
    for name, state in features.items():
        assert (f"#define HAVE_{name.upper()} 1" in (BUILD / "config.h").read_text()) == (state == "on")


def test_manual_has_every_flag_and_sort_key():
    need_programs("groff")
    done = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou", BUILD / "man/perfdrill.1"],
                          capture_output=True, text=True, check=True)
    assert not done.stderr and not re.search(r"^ *@\w+@$", done.stdout, re.M)
    for command in COMMANDS:
        for flag in re.findall(r"^ +(?:-\w, )?(--[\w\[\]-]+)", run(command, "-h").stdout, re.M):
            assert flag in done.stdout
    assert re.search(r"^ +symbol_from\b", done.stdout, re.M) and "(:quit)" in done.stdout
    assert all(name in done.stdout for name in ("report.children", "annotate.use_offset", "ipc_lbr"))


SHELLS = {
    "bash": (["bash", "--norc", "--noprofile"], f"source '{BUILD}/man/perfdrill'"),
    "zsh": (["zsh", "-f"], f"fpath=('{BUILD}/man' $fpath); autoload -U compinit; compinit -u -D"),
}
# What is typed before Tab, and the last word of the command that results.
COMPLETIONS = {
    "rep": "report",
    "dem": "demo",
    "help ann": "annotate",
    "report --hier": "--hierarchy",
    "report --no-chi": "--no-children",
    "script --hier": "--hier",
    "report -s comm,srcf": "comm,srcfile",
    "report --percentage=rel": "--percentage=relative",
    "script --insn-trace=dis": "--insn-trace=disasm",
    "c2c -d pe": "peer",
    "my": "my run.data",
    "annotate -i my\\ r": "my run.data",
    "diff 'my r": "my run.data",
    "report --input=my": "--input=my run.data",
    "report -i ~/ho": "HOME/home.data",
    "demo bra": "branches",
    "demo --hier": "--hierarchy",
    "demo annotate --stdio2 --print-l": "--print-line",
    "record -F 99 -- sha256s": "sha256sum",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_completion_in_a_terminal(shell):
    need_programs(shell, "setsid")
    command, setup = SHELLS[shell]
    Path("my run.data").touch()
    Path("demo").mkdir()
    Path.home().joinpath("home.data").touch()
    terminal, other_end = os.openpty()
    process = subprocess.Popen(["setsid", "-c", *command], stdin=other_end, stdout=other_end,
                               stderr=other_end, env=os.environ | {"TERM": "vt100", "PS1": "READY"})

    def wait_for(mark):
        shown = b""
        while mark not in shown:
            assert select.select([terminal], [], [], 60)[0], shown
            shown += os.read(terminal, 4096)

    try:
        # Keys that are typed ahead would reach the shell as a line, so each waits for a prompt.
        wait_for(b"READY")
        note_last_word = 'perfdrill() { echo "${@: -1}" >>words; PS1="<$((++count))>"; }'
        for count, line in enumerate([f"{setup}; {note_last_word}; perfdrill first",
                                      *(f"perfdrill {typed}\t" for typed in COMPLETIONS)], 1):
            os.write(terminal, f"{line}\n".encode())
            wait_for(f"<{count}>".encode())
    finally:
        process.kill()
        process.wait()
        os.close(terminal)
        os.close(other_end)
    words = Path("words").read_text().replace(str(Path.home()), "HOME").splitlines()[1:]
    assert dict(zip(COMPLETIONS, words)) == COMPLETIONS
