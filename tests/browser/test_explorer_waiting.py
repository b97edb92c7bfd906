"""Waiting on screen: the Report's pane and keys, and the Threads, Chart and Spans views."""
import re
import shlex

import pytest

from support.busy_server import build, server
from support.schedule import KERNEL_NAMES, Schedule
from support.screen import Explorer
from support.service import service


def explore(path, *flags, **options):
    return Explorer("-i", path, *KERNEL_NAMES, *flags, **options)


def words(line):
    return " ".join(line.split())


def lane(line):
    return re.search(r"[█▁-▇▒▓░·]+$", line.rstrip())[0]


def test_the_report_tells_states_calls_and_wakers():
    with explore(server()) as ui:
        assert words(ui.lines[1]) == "wall 2.80 s in 4 threads 1.00 s elapsed 0.6 CPUs busy"
        assert words(ui.row("handle")).endswith("14.3% ░ 400 ms handle pthread_mutex_lock")
        assert words(ui.row(" parse")).endswith("21.4% ██ 600 ms parse")
        assert "█ running  ▒ queued  ▓ disk  ░ sleeping" in ui.text
        ui.move_to("handle")
        assert words(ui.row(" self ")) == "self ░ 100% sleeping 100% in pthread_mutex_lock"
        assert words(ui.row("called from")) == "called from 100% serve ← main"
        assert words(ui.row("woken by")) == "woken by 100% flush in flusher ← flusher"
        assert ui.role_of("░") == "sleeping"
        ui.resize(200, 50)
        assert words(ui.row("handle")).endswith("handle pthread_mutex_lock flush in flusher")


def test_the_pane_counts_a_call_from_all_of_its_callers():
    run = Schedule("main", "head", "body")
    run.start(10, at=0)
    for name, start, end in (("head", 0, 40), ("body", 40, 100)):
        run.leave(10, f"main;{name};read", at=start)
        run.enter(10, at=end)
    run.exit(10, at=100)
    with explore(run.write(), "--view=tree", "--select=main") as ui:
        assert words(ui.row("in all")) == "in all ░ 100% sleeping 100% in read"


def test_a_bar_is_split_by_state():
    run = Schedule("main", "work")
    run.start(10, at=0)
    run.tick(10, "main;work", at=5)
    run.leave(10, "main;work", at=20, state="R")
    run.enter(10, at=50)
    run.leave(10, "main;work;read", at=50, state="D")
    run.enter(10, at=60)
    run.leave(10, "main;work;read", at=60)
    run.enter(10, at=100)
    run.exit(10, at=100)
    with explore(run.write()) as ui:
        assert "██▒▒▒▓░░░░" in ui.row(" work")
        assert words(ui.row("woken by")) == "woken by a timer, a device or another program"
        ui.press("w")
        assert "No recorded thread ended these waits" in ui.text and "wall" in ui.lines[1]


def test_one_key_goes_from_waker_to_waker_and_esc_comes_back():
    with explore(server()) as ui:
        ui.move_to("handle")
        assert "w wakers" in ui.lines[-1]
        ui.press("w")
        assert ui.lines[1].split()[:3] == ["wakers", "400", "ms"] and "flush" in ui.selected
        assert words(ui.row(" wakes ")) == "wakes 100% handle in app ← serve ← main"
        ui.press("w")
        assert "through flush" in ui.text and "reply" in ui.selected
        ui.press("w")
        assert "The chain ends here" in ui.text and "thread 12" in ui.text
        assert ui.lines[1].split()[0] == "wall" and "nanosleep" in ui.row(" query")
        ui.press("Esc", "Esc", "Esc")
        assert ui.lines[1].split()[:3] == ["wall", "2.80", "s"] and "handle" in ui.selected


def waits_through_a_helper():
    """main waits by itself for 10 ms, through fetch and a helper for 60, and in that helper for 30."""
    run = Schedule("main", "fetch", "helper", "ring", "serve", "knock")
    run.start(10, at=0)
    run.fork(11, 10, at=0, thread=True)
    run.enter(11, at=0, cpu=1)
    for path, waker, start, end in (("main", "ring", 0, 10), ("main;fetch;helper", "serve", 10, 70),
                                    ("main;helper", "knock", 70, 100)):
        run.leave(10, f"{path};read", at=start)
        run.wake(10, at=end, by=11, stack=waker, cpu=1)
        run.enter(10, at=end)
    run.exit(10, at=100)
    return run.write()


@pytest.mark.parametrize("flags, row, waker, ms", [
    ("--own-code --library helper", "fetch", "serve", 60), ("--hide helper", "fetch", "serve", 60),
    ("--hide helper", "main", "knock", 40), ("--ignore-callees fetch", "fetch", "serve", 60),
    ("--ignore-callees fetch", "helper", "knock", 30)])
def test_the_wakers_are_those_of_the_row_that_a_filter_gave_the_waits(flags, row, waker, ms):
    with explore(waits_through_a_helper(), *flags.split()) as ui:
        ui.move_to(f" {row}")
        ui.press("w")
        assert ui.lines[1].split()[:3] == ["wakers", f"{ms}.0", "ms"] and waker in ui.selected
        ui.press("W")
        assert ui.lines[1].split()[:3] == ["critical-path", "100", "ms"]


def test_a_search_for_the_wait_does_not_hide_its_wakers():
    with explore(server(), "--symbol-filter=handle") as ui:
        ui.press("w")
        assert "flush" in ui.selected
        ui.press("Esc")
        assert '/"handle"' in ui.text


def test_the_keys_for_the_critical_path_and_idle_threads():
    with explore(server()) as ui:
        assert "W critical path  z hide idle" in ui.lines[-1] and " doze" in ui.text
        ui.press("z")
        assert " doze" not in ui.text and "1.80 s" in ui.lines[1] and "z hide idle" not in ui.text
        ui.press("z", "W")
        assert ui.lines[1].split()[:3] == ["critical-path", "1.00", "s"]
        assert "40.0%" in ui.row(" query") and "60.0%" in ui.row(" parse") and " doze" not in ui.text
        ui.press("W")
        assert ui.lines[1].split()[0] == "wall"


@pytest.mark.parametrize("key", "wWz")
def test_a_cpu_recording_says_what_to_record(key):
    with Explorer("-i", service()) as ui:
        assert "wakers" not in ui.text
        ui.press(key)
        assert "perfdrill record --wall" in words(ui.text)


def test_the_timeline_spreads_a_wait_over_its_length():
    with explore(server(), "--symbols=handle") as ui:
        strip = ui.lines[2][4:-7]
        assert strip.count("▇") in range(25, 29) and strip.index("▇") in range(39, 43)


def test_a_listed_wait_has_its_state_length_and_waker():
    with explore(server(), "--select=handle", size=(120, 40)) as ui:
        ui.press("3")
        row = words(ui.row("sleeping  "))
        assert row == "0.600000 10 400 ms sleeping handle flush in flusher pthread_mutex_lock"
        assert "wall, sleeping for 400 ms, woken by flush in flusher" in ui.text
        assert "Woken by flusher 11" in ui.text


def test_threads_open_on_the_long_step_of_a_build():
    with explore(build()) as ui:
        assert "8 threads" in ui.lines[-1]
        ui.press("8")
        rows = [words(line[:49]) for line in ui.lines[4:8]]
        assert rows == ["make -j2 1.00 s 2 ns", "├ cc -c small.c 100 ms -", "◆ ├ cc parser.c … 700 ms 700 ms",
                        "◆ └ ld -o app 300 ms 300 ms"]
        assert "parser.c" in ui.selected
        assert "/usr/bin/cc -O2 '-DNAME=a b' -Iinclude/deep -c parser.c -o parser.o" in ui.text
        assert [lane(line) for line in ui.lines[4:8]] == ["░" * 30, "███", "█" * 21, "███▓▓▓███"]
        ui.press("*")
        assert "ld -o app" in ui.selected
        ui.press("/")
        ui.answer("small")
        assert "small.c" in ui.selected
        assert "-Iinclude/deep -c parser.c" in ui.print()


def test_threads_zoom_and_pan_by_the_time_filter_in_one_step():
    with explore(build(), "--view=threads") as ui:
        ui.press("End", "f")
        assert "0.7s,1s" in ui.text and "small.c" not in ui.text
        assert lane(ui.row("ld -o")) == "█" * 10 + "▓" * 10 + "█" * 10
        ui.press("Left")
        assert "0.55s,0.85s" in ui.text
        ui.press("Esc")
        assert "small.c" in ui.text and "0.55s" not in ui.text


def test_a_thread_opens_to_its_stacks_in_time_order():
    with explore(server(), "--view=threads") as ui:
        ui.move_to("app 10")
        ui.press("Enter")
        assert "Chart" in ui.in_role("active-tab")[0]
        assert ui.row("▏parse").index("▏handle") == 48
        assert ui.row("▏pthread_mutex_lock")[48:] == "▏pthread_mutex_lock" + "░" * 13
        ui.press("Right", "Down")
        assert "woken by flush in flusher" in ui.text and "0.60s to 1.00s  400 ms  ░ 100% sleeping" in ui.text
        ui.press("Enter")
        assert ui.row("▏handle").index("▏handle") < 4
        ui.press("-", "-")
        assert ui.row("▏parse").index("▏handle") == 48
        ui.press("q")
        assert "Threads" in ui.in_role("active-tab")[0] and "thread 10" not in ui.text


def test_the_chart_of_the_critical_path_goes_across_threads():
    with explore(server(), "--view=chart", "--event=critical-path") as ui:
        assert ui.row("▏app 10").index("▏backend 12") == 48
        assert ui.row("▏query").index("▏query") == 48


def test_a_cpu_recording_has_lanes_of_samples_and_a_chart():
    with Explorer("-i", service(), "--view=threads") as ui:
        assert "Running" in ui.lines[3] and "On path" not in ui.lines[3] and "record --wall" in ui.text
        assert "█" in ui.lines[4]
        ui.press("Enter")
        assert "▏main" in ui.text


def test_command_lines_stay_text():
    with explore(build(name="\x1b[2J\n.c"), "--view=threads", size=(120, 24)) as ui:
        assert "\x1b" not in ui.text + ui.print() and "[2J" in ui.text


def calls():
    """98 calls of 2 ms, and two that also sleep for 150 ms."""
    run = Schedule("main", "serve", "decode", "miss", spans=["serve"], system_calls=True)
    run.start(10, at=0)
    now = 0
    for i in range(100):
        run.probe(10, "enter", "serve", at=now)
        run.tick(10, "main;serve;decode", at=now + 1)
        now += 2
        if i in (30, 70):
            run.leave(10, "main;serve;miss;nanosleep", at=now)
            now += 150
            run.enter(10, at=now)
        run.probe(10, "leave", "serve", at=now)
        run.system_call(10, 257, now + 0.25, now + 0.75, result=-2 if i < 3 else 0)
        now += 1
    run.exit(10, at=now)
    return run.write()


def test_spans_have_their_figures_and_errors():
    with explore(calls(), "--view=spans") as ui:
        assert words(ui.row("serve")).startswith("serve 100 500 ms 2.00 ms 152 ms ▇ ▁")
        assert words(ui.row("openat")) == "openat 100 50.0 ms 500 us 500 us ▇ 3 ENOENT"
        ui.press("Down", "Enter")
        assert "failed: 3 ENOENT" in ui.text and "Typical (100), per call" in ui.text


def test_slow_calls_stand_beside_typical_ones_and_open():
    with explore(calls(), "--view=spans") as ui:
        ui.press("Enter")
        assert "serve  100 calls  median 2.00 ms  p99 152 ms" in ui.text
        assert "Slow (2 calls from 152 ms) beside typical (98), per call" in ui.text
        assert words(ui.row("miss")) == "150 ms - ░░░░░░░░░░ miss sleeping in nanosleep"
        assert words(ui.row("decode")) == "2.00 ms 2.00 ms █ decode running"
        ui.press("Enter")
        assert "inside serve › calls over 100ms" in ui.text and "300 ms" in ui.row(" miss")
        ui.press("Esc", "Tab")
        assert "0.090000s" in ui.selected
        ui.press("Enter")
        assert "0.09s,0.242s" in ui.text and "▏nanosleep░░░" in ui.text
        ui.press("Esc", "s")
        ui.answer("1ms")
        assert "Slow (100 calls from 2.00 ms)" in ui.text


@pytest.mark.parametrize("keys", ["9 Enter", "9 Enter Tab Down Enter + >", "8 + Right", "8 Enter Enter"])
def test_y_reproduces_each_view(keys):
    with explore(calls()) as ui:
        ui.press(*keys.split(), "y")
        with Explorer(*shlex.split(ui.clipboard)[1:]) as again:
            assert again.print() == ui.print()
