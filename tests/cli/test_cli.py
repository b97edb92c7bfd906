"""The command line, its limits, and the configuration."""
import re
from pathlib import Path

import pytest

from support.builder import CALLCHAIN
from support.caps import capped
from support.program import Program
from support.config import PERFCONFIG, configure
from support.tool import run


@pytest.fixture(autouse=True)
def recording():
    app = Program("main", "hot", "cold")
    data = app.recording(CALLCHAIN)
    app.stack(data, "main;hot", count=9)
    app.stack(data, "main;cold")
    return data.write()


@pytest.mark.parametrize("words", [
    "report --sort=sym --show-nr-samples --call-graph=none --no-children",
    "report -nssym -gnone --no-chil",
    "report --sor sym --show-nr -g none --children --no-children -i perf.data",
    "--buildid-dir none --workers=1 report -s dso -s sym -n --no-call-graph --no-children",
    "perf.data -n -s sym -g none --no-children",
    "-n -s sym -g none --no-children -- perf.data",
])
def test_spellings(words):
    assert run(*words.split()).stdout == run(*"report -s sym -n -g none --no-children".split()).stdout


def test_bare_g_takes_no_flag_for_its_value():
    assert run("report", "-g", "-n").stdout == run("report", "-n").stdout


def test_standard_input(recording):
    expected = run("report").stdout
    data = recording.read_bytes()
    recording.unlink()
    assert run("report", stdin=data).stdout == run("report", "-i", "-", stdin=data).stdout == expected


@pytest.mark.parametrize("words, cause", [
    ("report --nonsense", "unknown option --nonsense"),
    ("report -Z", "unknown option -Z"),
    ("report --gtk", "--gtk is not supported"),
    ("report --sho", "ambiguous"),
    ("report -stdio", "two dashes"),
    ("report --sort", "needs a value"),
    ("report --stdio=1", "takes no value"),
    ("report -s nothing", "'nothing'"),
    ("report -s symbol_from", "branch mode"),
    ("report -g sideways", "'sideways'"),
    ("report --percent-limit 101", "0 to 100"),
    ("report --workers 0", "--workers"),
    ("report --time soon", "--time"),
    ("report -p (", "--parent"),
    ("report -w 99999", "widths"),
    ("report --mem-mode -b", "choose one"),
    ("report one two", "'two'"),
    ("reprot", "neither a command nor a file"),
])
def test_wrong_usage(words, cause):
    done = run(*words.split(), status=2)
    assert cause in done.stderr and done.stderr.count("\n") == 1 and not done.stdout


def test_missing_file():
    assert "gone.data" in run("gone.data", status=1).stderr


@pytest.mark.parametrize("flag", ["--symfs", "--vmlinux", "--kallsyms"])
def test_missing_source_of_symbols(flag):
    assert f"{flag} gone: No such file" in run("report", flag, "gone", status=1).stderr


SETTINGS = "[defaults]\nshow-nr-samples = yes\n[report]\nsort = sym\nchildren = false\n"


@pytest.mark.parametrize("text", [
    SETTINGS, SETTINGS.replace("\n", "\r\n"), SETTINGS.replace("\n", "\r"), "\ufeff" + SETTINGS,
    SETTINGS.upper(), SETTINGS.replace("\n", "  \n\n\t"), SETTINGS.replace("-", "_").rstrip(),
    SETTINGS.replace("sym", '"sym"').replace("yes", "yes  # why"),
], ids="plain crlf cr bom upper spaces underscores quotes".split())
def test_configuration_as_people_save_it(text):
    expected = run("report", "-n", "-s", "sym", "--no-children").stdout
    configure(text)
    assert run("report").stdout == expected


def test_flags_override_our_file_which_overrides_perfs():
    configure("[report]\nsort_order = comm\n", PERFCONFIG)
    assert "# Children      Self  Command\n" in run("report").stdout
    configure("[report]\nsort = dso\n")
    assert "# Children      Self  Shared Object\n" in run("report").stdout
    assert "# Children      Self  Command\n" in run("report", "-s", "comm").stdout


@pytest.mark.parametrize("text, cause", [
    ("[report]\n\nsrot = sym\n", ":3: [report] has no setting called 'srot'"),
    ("[report]\nchildren = perhaps\n", ":2: children: 'perhaps'"),
    ("[report]\njust words\n", ":2: expected"),
    ("[reprot]\nsort = sym\n", ":2: no section is called [reprot]"),
    ("[defaults]\n\nsymfs = gone\n", ":3: --symfs gone"),
    ("sort = sym\n", ":1: 'sort' needs a section"),
    (SETTINGS.encode("utf-16"), "UTF-8"),
])
def test_wrong_configuration_names_file_and_line(text, cause):
    path = configure(text)
    errors = run("report", status=1).stderr
    assert str(path) in errors and cause in errors


def test_perfconfig_in_gits_syntax():
    expected = run(*"report --no-children --percent-limit 20 -g folded,caller".split()).stdout
    configure('[colors]\n\ttop = red, default\n[man "x"]\n\tbare\n[Report]\n\tchildren = "false" # why\n'
              "\tpercent-limit = 20\n\tqueue-size = 0\n[call-graph]\n\trecord-mode = fp\n"
              "\tprint-type = folded\n\torder = caller\n", PERFCONFIG)
    done = run("report")
    assert (done.stdout, done.stderr) == (expected, "")


@pytest.mark.parametrize("text, place", [
    ("[report]\nchildren = perhaps\n", ".perfconfig:2:"),
    ("[report]\nchildren = no\n".encode("utf-16"), ".perfconfig: holds NUL")])
def test_wrong_value_in_perfconfig_only_warns(text, place):
    configure(text, PERFCONFIG)
    assert place in run("report").stderr


@pytest.mark.parametrize("name", ["sort", "sort_order", "fields"])
def test_a_wrong_key_is_traced_to_its_line(name):
    path = configure(f"[report]\n{name} = colour\n")
    assert f"{path}:2: the keys 'colour'" in run("report", status=2).stderr
    assert str(path) not in run("report", "--" + name.removesuffix("_order"), "size,colour", status=2).stderr


def test_a_configured_order_that_is_not_used_is_not_checked():
    configure("[report]\nsort_order = symbol_from\n")
    assert "Command" in run("report", "-s", "comm").stdout
    assert "Source Symbol" in run("demo", "branches").stdout


def test_a_recording_named_to_diff_replaces_the_configured_ones():
    for name in ("perf.data.old", "a.data", "b.data"):
        Path(name).write_bytes(Path("perf.data").read_bytes())
    configure("[defaults]\ninput = a.data\ninput = b.data\n")
    assert re.findall(r"samples, (.*)", run("diff").stdout) == ["a.data", "b.data"]
    assert re.findall(r"samples, (.*)", run("diff", "perf.data").stdout) == ["perf.data.old", "perf.data"]


def test_a_named_recording_replaces_the_configured_one(recording):
    expected = run("report", "-n").stdout
    recording.rename("mine.data")
    configure("[defaults]\ninput = mine.data\n")
    for words in ("report", "report -i mine.data", "mine.data"):
        assert run(*words.split(), "-n").stdout == expected
    run("diff", "mine.data", "mine.data")


def test_an_oversized_configuration_is_refused():
    configure("#" * (2 << 20))
    assert "larger than the limit" in run("report", status=1, **capped(256)).stderr


def many_events(count):
    app = Program("work")
    data = app.recording(events=[f"e{index}" for index in range(count)])
    for event in data.events:
        app.stack(data, "work", event=event)
    data.write()


def test_thousands_of_events_are_printed():
    many_events(4200)
    assert run("report", "--stdio", "-g", "none").stdout.count("# Samples: 1 ") == 4200


def test_too_many_events_are_refused():
    many_events(47000)
    for words in ("report", "annotate", "export --format csv", "diff perf.data perf.data"):
        assert "47000 events are more than the" in run(*words.split(), status=1, **capped(512)).stderr
    assert "e46999,app" in run("export", "--format", "csv", "--event", "e46999").stdout


def test_too_many_recordings_are_refused():
    assert "at most 255" in run("report", *["-iperf.data"] * 256, status=1, **capped(256)).stderr


@pytest.mark.parametrize("command", ["report", "diff", "export --format csv"])
def test_too_many_keys_are_refused(command):
    Path("perf.data.old").write_bytes(Path("perf.data").read_bytes())
    keys = """comm dso symbol srcline addr pid tgid dso_size symbol_size symoff srcfile parent cpu socket time
        cgroup weight local_weight mem snoop tlb locked blocked dcacheline symbol_daddr""".split()
    assert "at most 24" in run(*command.split(), "-s", ",".join(keys), status=2, **capped(256)).stderr
