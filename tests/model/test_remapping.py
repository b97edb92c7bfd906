"""What was learnt of an address outlasts a mapping only if that means the same there."""
import pytest
from support.builder import CALLCHAIN, Recording
from support.names import rows, stacks
from support.program import SIZE, START, Program
from support.tool import run


@pytest.mark.parametrize("shift, later", [(0, ["b", "a"]), (SIZE, ["c", "b"])], ids=["same", "shifted"])
def test_one_file_mapped_over_itself(shift, later, tmp_path):
    app = Program("a", "b", "c")
    data = app.recording(CALLCHAIN)
    app.stack(data, "a;b", period=1)
    data.mmap(10, START, 1 << 20, str(tmp_path / "app"), offset=shift)
    app.stack(data, "a;b", period=2)
    assert stacks(data) == [["b", "a"], later]
    folded = run("export", "--format", "folded", "-i", "perf.data").stdout
    assert len(folded.splitlines()) == 1 + bool(shift) and ";".join(reversed(later)) in folded


def test_a_mapping_that_grows_names_what_was_unmapped(tmp_path):
    app = Program("a", "b", "c")
    data = app.recording(CALLCHAIN)
    data.comm(11, "app")
    for length in 0x1000 + SIZE, 0x1000 + 3 * SIZE:
        data.mmap(11, START, length, str(tmp_path / "app"))
        app.stack(data, "a;c", pid=11, tid=11)
    assert stacks(data) == [["[unknown]", "a"], ["c", "a"]]
    assert "[.] c" in rows("perf.data", "sym")


def test_a_stray_word_is_not_taken_for_the_bytecode_of_a_jit():
    data = Recording()
    data.event("cpu-clock")
    data.mmap(1, 0x7000000, 0x1000, "//anon")
    data.sample(0x1a0001000008c000, pid=1, tid=1)
    assert "([unknown])" in run("script", "-F", "ip,dso", "-i", data.write()).stdout
