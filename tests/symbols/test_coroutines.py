import subprocess

from support.tool import ROOT, need_recording, run


def test_a_coroutines_stack_is_whole_and_raises_no_warning():
    need_recording()
    subprocess.run(["cc", "-O1", "-static", "-o", "prog", ROOT / "tests/programs/coroutine.c"], check=True)
    subprocess.run("perf record -qN -e cpu-clock:u -F 999 --call-graph dwarf -o perf.data ./prog".split(),
                   check=True)
    done = run("export", "--format", "folded")
    assert "prog;__start_context;work " in done.stdout
    assert "unwind tables" not in done.stderr
