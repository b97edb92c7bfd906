"""The Annotate view, key by key."""
import os
import subprocess
from pathlib import Path

import pytest
from support.builder import BRANCH_STACK, CALLCHAIN, branch
from support.elf import Elf
from support.listings import BASE, SPIN, Compiled, mapped
from support.screen import Explorer

# 0: vpmovmskb; 4: je c; 6: call callee; b: nop; c: jne 0; e: call *%rax; 10: ret
LOOP = bytes.fromhex("c5fdd7c8" "7406" "e8f5000000" "90" "75f2" "ffd0" "c3")
START, CALLEE = BASE + 0x1000, BASE + 0x1100


def record_loop(name="loop"):
    binary = Elf().function(name, 0x1000, code=LOOP).function("callee", 0x1100, code=b"\x90\x31\xc0\xc3")
    data = mapped(binary.write("prog"), CALLCHAIN)
    data.sample(START + 0xb, pid=1, period=10, count=6, callers=[])
    data.sample(START + 4, pid=1, period=10, count=3, callers=[])
    data.sample(START, pid=1, period=1, count=10, callers=[])
    data.sample(CALLEE + 1, pid=1, period=25, callers=[START + 0xb])
    data.write("perf.data")


@pytest.fixture
def ui():
    record_loop()
    with Explorer("annotate", "--tui") as explorer:
        yield explorer


def words(text):
    return " ".join(text.split())


def test_a_lands_on_the_hottest_instruction_and_tab_walks_down_the_ranks():
    record_loop()
    with Explorer() as ui:
        ui.press("a")
        assert "80.0% self  100.0% inclusive" in ui.row("loop  prog")
        seen = []
        for key in ("Tab", "Tab", "Tab", "Shift-Tab", "H"):
            seen.append(words(ui.selected))
            ui.press(key)
        assert seen == ["48.00 nop", "24.00 ┌─ ↓ je c", "8.00 0: vpmovmskb %ymm0,%ecx",
                        "20.00 → call callee", "8.00 0: vpmovmskb %ymm0,%ecx"]
        assert "nop" in ui.selected
        assert (ui.role_of("24.00"), ui.role_of(" 8.00")) == ("heat-hottest", "heat-hot")
        assert words(ui.row("Incl.")) == "Self Incl."


def test_a_jump_has_an_arrow_and_can_be_followed_and_returned_from(ui):
    ui.move_to("je")
    assert "│" in ui.row("callee") and "└→" in ui.row("jne")
    ui.press("j")
    assert "└→" not in ui.text
    ui.press("Right")
    assert "jne" in ui.selected
    ui.press("Left")
    assert "je " in ui.selected


def test_a_call_leads_to_its_function_which_becomes_the_selected_one(ui):
    ui.move_to("callee")
    ui.press("Enter")
    assert ui.row("callee  prog") and "xor" in ui.selected
    ui.press("Esc")
    assert "call      callee" in ui.selected
    ui.press("Enter", "1")
    assert "callee" in ui.selected


def test_an_indirect_call_says_where_to_look(ui):
    ui.move_to("*%rax")
    ui.press("Enter")
    assert "only known as it runs" in ui.lines[-1]


def test_keys_step_through_the_functions(ui):
    ui.press(">")
    assert ui.row("callee  prog")
    ui.press(">")
    assert "No colder function" in ui.lines[-1]
    ui.press("<")
    assert ui.row("loop  prog")


@pytest.mark.parametrize("keys, expected", [
    ("t", "30 ↓ je c"), ("tt", "3 ↓ je c"), ("b", "15.00 ↓ je c"),
    ("o", "24.00 1004: ↓ je 100c <loop+0xc>"), ("f", "24.00 1004: ↓ je 100c"), ("OO", "24.00 4: ↓ je c"),
    ("O", "20.00 6: → call callee"), ("J", "1 c: ↑ jne 0"), ("B", "24.00 74 06 ↓ je c"),
    ("I", "8.00 0: vpmovmskb ecx,ymm0")])
def test_toggles(ui, keys, expected):
    assert expected not in map(words, ui.lines)
    ui.press(*keys)
    assert expected in map(words, ui.lines)


def test_percentages_are_of_the_function_or_of_everything(ui):
    ui.press(">")
    assert words(ui.selected).startswith("100.00")
    ui.press("%")
    assert words(ui.selected).startswith("20.00")


def test_search_goes_both_ways_and_wraps(ui):
    ui.press("/")
    ui.answer("call")
    assert "*%rax" in ui.selected and ui.in_role("match") == ["call" * 2]
    ui.press("n")
    assert "callee" in ui.selected
    ui.press("N", "/")
    ui.answer("jne 0")
    assert "jne" in ui.selected
    ui.press("/")
    ui.answer("CALL")
    assert "Not in this listing" in ui.text


def test_printing_keeps_the_view_as_it_stands_and_never_overwrites(ui):
    Path("loop.annotation").write_text("mine")
    ui.press("t", "t", "p")
    assert "Printed to loop.1.annotation" in ui.lines[-1]
    lines = Path("loop.1.annotation").read_text().splitlines()
    assert lines[2].split() == ["Samples", "Incl."] and len(lines) == 10
    assert lines[3].endswith("vpmovmskb %ymm0,%ecx") and lines[4].endswith("je        c")
    assert Path("loop.annotation").read_text() == "mine"


def test_any_symbol_makes_a_safe_file_name():
    record_loop("../a/b\n" + "é" * 300)
    with Explorer("annotate", "--tui") as ui:
        ui.press("P")
        assert "Printed to" in ui.text
    assert len([name for name in os.listdir() if name.endswith(".annotation") and name.isprintable()]) == 1


def test_a_failed_write_is_reported(tmp_path):
    record_loop()
    os.mkdir("gone")
    os.chdir("gone")
    with Explorer("annotate", "--tui", "-i", tmp_path / "perf.data") as ui:
        assert ui.row("loop  prog")
        os.rmdir(tmp_path / "gone")
        ui.press("p")
        assert "Not printed" in ui.lines[-1]


def test_a_missing_binary_is_explained():
    record_loop()
    os.remove("prog")
    with Explorer("annotate", "--tui") as ui:
        ui.press("Enter", "s", "Tab", "n", "Esc", "c", "Right")
        assert "There is no listing" in ui.text and "--symfs" in ui.text


def test_a_group_has_whole_names_where_there_is_room_and_one_inclusive_column():
    binary = Elf().function("loop", 0x1000, code=LOOP).function("callee", 0x1100)
    data = mapped(binary.write("prog"), CALLCHAIN, ("cycles", "instructions", "cache-misses"))
    data.group(*data.events)
    for event in data.events:
        data.sample(CALLEE, pid=1, period=1, callers=[START + 0xb], event=event)
    data.write("perf.data")
    with Explorer("annotate", "--tui", "loop") as ui:
        assert words(ui.row("Incl.")) == "cycles instruc cache-m Incl."
        ui.resize(120, 30)
        assert words(ui.row("Incl.")) == "cycles instructions cache-misses Incl."


def test_timing_is_in_the_title_and_beside_each_instruction():
    data = mapped(Elf().function("f", 0x1000, code=b"\x90\x90\x90\xc3").write("prog"), BRANCH_STACK)
    for cycles in (2, 6):
        data.sample(START, pid=1, branches=[branch(START + 3, BASE, cycles=cycles), branch(BASE, START + 1)])
    data.write("perf.data")
    with Explorer("annotate", "--tui", "f") as ui:
        assert "IPC 0.75  coverage 75.0%" in ui.text and words(ui.row("ret")) == "0.75 4 ← ret"
        ui.press("c")
        assert words(ui.row("← ret")) == "0.75 4 (2/6) ← ret"


def test_source_and_assembly_are_linked_both_ways(tmp_path):
    Compiled(tmp_path).record()
    with Explorer("annotate", "--tui", "spin", size=(100, 30)) as ui:
        assert "$0x4d" in ui.selected and ui.row("(mix, inlined at spin.c:17)")
        ui.press("Enter")
        assert words(ui.selected) == "60.00 60.00 6 return x * 2654435761u + 77;"
        ui.move_to("leaf();")
        ui.press("Enter")
        assert "30.00 • → call leaf" in words(ui.selected)
        ui.press("Left")
        assert "leaf();" in ui.selected
        ui.press("s")
        assert "call" in ui.selected and "spin.c" not in ui.text
        ui.press("l")
        assert ui.selected.endswith("// spin.c:18")
        ui.press("l", "s", "k")
        assert "leaf();" in ui.text and "spin.c:18" not in ui.text


def test_an_inlined_function_is_shown_in_its_hottest_host(tmp_path):
    program = Compiled(tmp_path, SPIN.replace("energy ^= 0x5a", "energy = mix(energy)"))
    for hot, cold in (("spin", "leaf"), ("leaf", "spin")):
        data = mapped(program.path, CALLCHAIN)
        data.sample(program.at(hot, r"add +\$0x4d"), pid=1, count=3, callers=[])
        data.sample(program.at(cold, r"add +\$0x4d"), pid=1, count=2, callers=[])
        data.sample(program.at(hot, "ret"), pid=1, count=4, callers=[])
        data.write("perf.data")
        with Explorer("--inline") as ui:
            ui.move_to("mix")
            ui.press("a")
            assert ui.row(f" {hot}  spin") and "$0x4d" in ui.selected


def test_source_follows_the_assembly_of_a_large_binary(tmp_path):
    program = Compiled(tmp_path)
    os.truncate(program.path, 40 << 20)
    program.record()
    with Explorer() as ui:
        ui.press("a")
        assert "$0x4d" in ui.selected and ui.row("2654435761u")


def test_an_address_of_a_stripped_binary_opens_its_whole_function(tmp_path):
    program = Compiled(tmp_path)
    program.record()
    subprocess.run(["strip", program.path], check=True)
    with Explorer() as ui:
        ui.press("a")
        assert "$0x4d" in ui.selected and "70.0% self" in ui.text
        ui.move_to("call")
        ui.click_on("call")
        assert "xor" in ui.selected
        ui.press("s")
        assert "build with -g" in ui.lines[-1]


def test_keys_go_on_to_the_samples_and_back(ui):
    ui.press(">", "r")
    assert "Script" in ui.in_role("active-tab")[0] and "callee" in ui.selected
    ui.press("2")
    assert ui.row("callee  prog")


def test_a_wide_screen_shows_the_lines_instructions_beside_it(tmp_path):
    Compiled(tmp_path).record()
    with Explorer("annotate", "--tui", "--listing=source", "spin", size=(200, 50)) as ui:
        ui.move_to("energy >>= 9")
        assert "shr" in ui.in_role("marked")[0]


def test_moved_sources_can_be_found_without_a_restart(tmp_path):
    program = Compiled(tmp_path / "was")
    program.record()
    program.source.rename("spin.c")
    with Explorer("annotate", "--tui", "spin") as ui:
        assert "S find sources" in ui.lines[-1] and "2654435761u" not in ui.text
        ui.press("S")
        ui.answer(".")
        assert "2654435761u" in ui.text


@pytest.mark.parametrize("old_source_survives", [True, False])
def test_a_diff_compares_lines_that_have_moved(tmp_path, old_source_survives):
    old = Compiled(tmp_path / "old")
    old.record("old.data", mixing=400, shifting=100, in_leaf=50, period=10**6, event="cpu-clock")
    source = "/* one */\n/* two */\n" + SPIN
    if old_source_survives:
        source = source.replace("    energy >>= 9;", "    /* three */\n    energy >>= 9;")
    else:
        old.source.unlink()
    new = Compiled(tmp_path / "new", source)
    new.record("new.data", mixing=100, shifting=100, in_leaf=50, period=10**6, event="cpu-clock")
    with Explorer("diff", "--tui", "old.data", "new.data") as ui:
        ui.move_to("spin")
        ui.press("a")
        assert words(ui.row("2654435761u")).startswith("400 ms 100 ms -300 ms")
        assert words(ui.row("energy >>= 9")).startswith("100 ms 100 ms")
        ui.press("Home")
        assert "better" == ui.role_of("-300 ms")


def test_a_diff_follows_lines_by_their_code_when_the_old_source_is_gone(tmp_path):
    old = Compiled(tmp_path / "old")
    old.record("old.data", mixing=400, shifting=100, in_leaf=50, period=10**6, event="cpu-clock")
    old.source.unlink()
    new = Compiled(tmp_path / "new", SPIN.replace("    for (", "    energy = 0;\n\n\n    for ("))
    new.record("new.data", mixing=100, shifting=70, in_leaf=20, period=10**6, event="cpu-clock")
    with Explorer("diff", "--tui", "--view=annotate", "--select=spin", "old.data", "new.data") as ui:
        assert words(ui.row("energy >>= 9")).startswith("100 ms 70.0 ms")
        assert words(ui.row("leaf();")).startswith("50.0 ms 20.0 ms")
