"""Calls of probed functions and system calls, on synthetic recordings."""
from support.schedule import KERNEL_NAMES, Schedule, stacks, total
from support.tool import need_feature, run

FUNCTIONS = ("main", "serve", "decode", "miss", "backend")


def served():
    """Calls of 2, 50 and 4 ms. The slow one waits for a backend; so does some code outside."""
    plan = Schedule(*FUNCTIONS, spans=["serve"])
    plan.start(10, at=0)
    plan.fork(11, 10, at=0, name="backend", thread=True)
    plan.enter(11, at=0, cpu=1)
    plan.leave(10, "main;miss;read", at=1)
    plan.enter(10, at=9)
    for start, end in ((10, 12), (20, 70), (80, 84)):
        plan.probe(10, "enter", "serve", start)
        plan.tick(10, "main;serve;decode", start + 1)
        if end == 70:
            plan.leave(10, "main;serve;miss;read", at=22)
            plan.tick(11, "backend", at=50, cpu=1)
            plan.wake(10, at=68, by=11, stack="backend;write", cpu=1)
            plan.enter(10, at=68)
        plan.probe(10, "leave", "serve", end)
        plan.tick(10, "main", end + 1)
    plan.exit(10, at=90)
    return plan


def test_a_span_keeps_the_time_inside_its_calls():
    served().write()
    assert stacks("wall", "--span", "serve") == {"app;main;serve;decode": 10, "app;main;serve;miss;read": 46}
    assert total("wall", "--span", "serve", "--slower-than", "4ms") == 50
    assert total("wall", "--no-slower-than", "4ms") == 6
    assert total("wall", "--span", "serve", "--time", "60ms,81ms") == 11
    assert stacks("cpu-clock", "--span", "serve") == {"app;main;serve;decode": 3}


def test_the_path_of_a_span_goes_through_other_threads():
    served().write()
    assert stacks("critical-path", "--span", "serve", "--slower-than", "10ms") == {
        "backend;backend": 48, "app;[unsampled]": 2}


def test_script_lists_the_samples_inside():
    served().write()
    text = run("script", "--span", "serve", "--slower-than", "10ms", "-F", "event", "-G").stdout
    assert text.count("cpu-clock") == 1 and text.count("sched_switch") == 1


def test_a_name_without_calls_is_told_which_there_are():
    served().write()
    errors = run("report", "--stdio", "--span", "srve", *KERNEL_NAMES).stderr
    assert "no sample passes --span 'srve'" in errors and "'serve'" in errors
    assert "'soon' is not a length of time" in run("report", "--slower-than", "soon", status=2).stderr


def probed(*steps):
    plan = Schedule(*FUNCTIONS, spans=["serve"])
    plan.start(10, at=0)
    for at, kind, detail in steps:
        if kind == "tick":
            plan.tick(10, detail, at)
        else:
            plan.probe(10, kind, "serve", at, depth=detail)
    plan.exit(10, at=100)
    plan.write()
    return total("wall", "--span", "serve"), total("wall", "--slower-than", "9ms", status=None)


def test_only_the_outermost_call_counts():
    assert probed((10, "enter", 0), (12, "enter", 1), (14, "leave", 1), (20, "leave", 0)) == (10, 10)


def test_calls_from_different_depths_are_each_a_call():
    assert probed((10, "enter", 0), (12, "leave", 0), (20, "enter", 3), (25, "leave", 3)) == (7, 0)


def test_a_probed_jump_that_did_not_leave_ends_nothing():
    steps = (10, "enter", 0), (11, "leave", 0), (12, "enter", 1), (14, "leave", 1), (20, "leave", 0)
    assert probed(*steps) == (10, 10)


def test_a_call_that_was_jumped_out_of_ends_where_it_was_last_seen():
    assert probed((10, "enter", 0), (13, "tick", "main;serve"), (50, "enter", 0), (52, "leave", 0)) == (5, 0)
    assert probed((10, "enter", 0), (13, "tick", "main;serve"), (30, "tick", "main;decode")) == (3, 0)


def test_a_stack_that_lacks_the_function_does_not_end_a_call_that_returns():
    assert probed((10, "enter", 0), (13, "tick", "main;decode"), (20, "leave", 0)) == (10, 10)


def test_a_call_that_never_returns_lasts_as_long_as_its_thread():
    assert probed((5, "leave", 0), (90, "enter", 0)) == (10, 10)


def test_system_calls_have_the_names_of_the_recorded_architecture():
    need_feature("libseccomp")
    for arch, name in (("x86_64", "clone"), ("aarch64", "openat")):
        plan = Schedule(*FUNCTIONS, system_calls=True, arch=arch)
        plan.start(10, at=0)
        plan.system_call(10, 56, 1, 4)
        plan.system_call(10, 9999, 5, 6, result=-2)
        plan.write()
        assert (total("wall", "--span", name), total("wall", "--span", "syscall_9999")) == (3, 1)
