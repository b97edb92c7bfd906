"""`diff` of more than two synthetic recordings, with -F and -o."""
import pytest

from support.program import Program
from support.reference import assert_as_perf
from support.tool import run

COUNTS = {"a": dict(parse=60, emit=30, gone=10), "b": dict(parse=33, emit=90, fresh=77),
          "c": dict(parse=20, emit=2, fresh=3)}


@pytest.fixture(autouse=True)
def recordings():
    app = Program("parse", "emit", "gone", "fresh")
    for name, counts in COUNTS.items():
        data = app.recording()
        for function, count in counts.items():
            data.sample(app.at(function), count=count, period=100)
        data.write(name)


def rows(*words):
    return [line.split(",") for line in run("diff", "-t,", "-s", "sym", *words).stdout.splitlines()
            if not line.startswith("#")]


@pytest.mark.parametrize("flags", ["-c delta-abs", "-c delta -o 2", "-c delta-abs -o 0", "-F -p",
                                   "-F -c ratio", "-F -c wdiff:1,2"])
def test_perfs_columns_are_perfs(flags):
    assert_as_perf("diff", *flags.split(), *COUNTS)


def test_each_recording_is_compared_with_the_first():
    assert rows(*COUNTS)[0] == "-,7700,+7700,new,worse,300,+300,new,noise,[.] fresh".split(",")


@pytest.mark.parametrize("order, first", [(0, "parse"), (1, "fresh"), (2, "parse")])
def test_the_order_follows_one_recording(order, first):
    assert rows("-o", order, *COUNTS)[0][-1] == f"[.] {first}"


def test_a_formula_gives_its_column():
    assert rows("-F", "-c", "ratio", "a", "b")[0] == ["30.00%", "3.000000", "9000 / 3000", "[.] emit"]


@pytest.mark.parametrize("flag, told", [("-o3", "0 to 2"), ("--fail-above=5", "two recordings"),
                                        ("--tui", "text")])
def test_what_takes_other_recordings_is_refused(flag, told):
    assert told in run("diff", flag, *COUNTS, status=2).stderr
