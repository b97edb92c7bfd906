"""States, wakers and the critical path, on synthetic recordings."""
import random
import re

import pytest
from support import marked
from support.builder import CALLCHAIN, CPU
from support.schedule import EPOCH, KERNEL_NAMES, MS, SOFT_INTERRUPT, Schedule, ns, stacks, total
from support.side_folder import LACKS_SCHEDULER, SideFolder
from support.tool import run

FUNCTIONS = ("main", "parse", "fetch", "handle", "flush", "worker", "compile")


def rows(*flags):
    text = run("report", "--stdio", "--no-children", "-g", "none", "-t", "|", *KERNEL_NAMES, *flags).stdout
    lines = [line for line in text.splitlines() if line and line[0] != "#"]
    return [[cell.strip(" %") for cell in line.split("|")] for line in lines]


def one_of_each(**options):
    plan = Schedule(*FUNCTIONS, **options)
    plan.start(10, at=0)
    plan.tick(10, "main;parse", at=1)
    plan.leave(10, "main;fetch;nanosleep", at=10)
    if plan.waking:
        plan.wake(10, at=40)
    plan.enter(10, at=42)
    plan.tick(10, "main;handle", at=43)
    plan.leave(10, "main;parse;memcpy", at=50, state="R")
    plan.enter(10, at=55)
    plan.leave(10, "main;flush;write;io_schedule", at=57, state="D")
    plan.enter(10, at=100)
    plan.exit(10, at=100)
    return plan


@pytest.mark.parametrize("form", [{}, {"compress": 2}, {"pipe": True}])
def test_each_state_takes_the_stack_of_its_switch(form):
    one_of_each().write(**form)
    assert stacks("wall", "--state", "running") == {"app;main;parse": 10, "app;main;handle": 10}
    assert stacks("wall", "--state", "sleeping") == {"app;main;fetch;nanosleep": 30}
    assert stacks("wall", "--state", "queued") == {"app;main;fetch;nanosleep": 2, "app;main;parse;memcpy": 5}
    assert stacks("wall", "--state", "DISK") == {"app;main;flush;write;io_schedule": 43}
    assert (total("wall"), total("waiting"), total("critical-path")) == (100, 80, 100)


def test_a_wall_recording_reports_wall_time_by_the_code_that_waited():
    one_of_each().write()
    assert rows("-s", "sym,state,waits-in", "--percent-limit", 4) == [
        ["43.00", "[.] flush", "disk", "write"], ["30.00", "[.] fetch", "sleeping", "nanosleep"],
        ["10.00", "[.] handle", "running", "-"], ["10.00", "[.] parse", "running", "-"],
        ["5.00", "[.] memcpy", "queued", "-"]]
    assert total("wall", "--focus", "nanosleep") == 32


def test_other_recordings_report_as_perf_does_until_asked_for_waits():
    one_of_each(wakeups=False).write()
    text = run("report", "--stdio", *KERNEL_NAMES).stdout
    assert "'cpu-clock'" in text and "sched_switch" in text and "'wall'" not in text
    assert rows("-s", "state") == [["43.00", "disk"], ["32.00", "sleeping"], ["20.00", "running"],
                                   ["5.00", "queued"]]


def test_a_range_cuts_waits_and_shares_running_time_among_its_own_samples():
    one_of_each().write()
    assert stacks("wall", "--time", "20ms,30ms") == {"app;main;fetch;nanosleep": 10}
    assert stacks("wall", "--time", "5ms,45ms", "--state", "running") == {"app;main;handle": 8}
    assert stacks("wall", "--time", "2ms,8ms") == {"app;[unsampled]": 6}
    assert total("critical-path", "--time", "0%-25%,50%-100%", "--time", "20ms,60ms") == pytest.approx(15)


def test_switch_records_alone_give_states_without_stacks():
    one_of_each(scheduler=False).write()
    assert stacks("waiting", "--state", "sleeping") == {"app;[no stack]": 75}
    assert total("wall", "--state", "queued") == 5
    assert "need privileges" in run("report", "--stdio", "--event", "critical-path", status=1).stderr


def test_samples_of_context_switches_give_the_stacks():
    plan = Schedule(*FUNCTIONS, scheduler=False)
    switches = plan.data.event("context-switches", CALLCHAIN | CPU, type=1, config=3)
    plan.start(10, at=0)
    plan.data.sample(event=switches, **plan.stack("main;fetch;read;__schedule"), **plan.where(10, 1, 0))
    plan.leave(10, "", at=1, state="R")
    plan.enter(10, at=9)
    plan.write()
    assert stacks("waiting", "--state", "queued") == {"app;main;fetch;read": 8}


def test_sched_switch_alone_for_a_command_says_why_it_has_no_wall_time():
    plan = Schedule(*FUNCTIONS, records=False)
    plan.start(10, at=0)
    for at in (1, 5, 9):
        plan.leave(10, "main;read", at=at, to=77)
    plan.write()
    errors = run("report", "--stdio", "--event", "wall", status=1).stderr
    assert "does not say when a thread ran again" in errors


def test_a_whole_system_trace_switches_in_by_the_next_thread():
    plan = Schedule(*FUNCTIONS, records=False, command=False)
    for tid, name in ((10, "client"), (11, "server"), (12, "absent")):
        plan.present(tid, name)
    plan.leave(0, "pipe_read", at=0, state="R", to=10)
    plan.wake(11, at=3, by=10, stack="main;flush;write")
    plan.leave(10, "main;fetch;read", at=4, to=11)
    plan.leave(11, "main;worker;read", at=10, to=0)
    plan.wake(10, at=19)
    plan.leave(0, "pipe_read", at=20, state="R", to=10)
    plan.write()
    assert stacks("wall") == {"client;[unsampled]": 4, "client;main;fetch;read": 16, "server;[no stack]": 4,
                              "server;[unsampled]": 6, "server;main;worker;read": 10}
    assert total("waiting", "--woken-by", "flush") == 3


def locked():
    """10 waits for a lock that 11 holds while it sleeps. 12 is idle."""
    plan = Schedule(*FUNCTIONS)
    plan.start(10, at=0, name="request")
    plan.fork(11, 10, at=1, name="flusher", thread=True)
    plan.fork(12, 10, at=1, name="timer", thread=True)
    plan.enter(12, at=1, cpu=2)
    plan.leave(12, "worker;nanosleep", at=1, cpu=2)
    plan.enter(11, at=2, cpu=1)
    plan.leave(11, "worker;flush;nanosleep", at=3, cpu=1)
    plan.tick(10, "main;parse", at=4)
    plan.leave(10, "main;handle;pthread_mutex_lock;__futex_wait", at=10)
    plan.enter(11, at=90, cpu=1)
    plan.wake(10, at=91, by=11, stack="worker;flush;write", cpu=1)
    plan.wake(10, at=91, by=11, stack="worker;parse;write", cpu=1)
    plan.exit(11, at=92)
    plan.enter(10, at=93)
    plan.exit(10, at=100)
    return plan


def test_a_wait_is_woken_by_the_first_thread_that_names_it():
    locked().write()
    wait = {"request;main;handle;pthread_mutex_lock;__futex_wait": 81}
    assert stacks("waiting", "--woken-by", "flush") == stacks("waiting", "--woken-by", "worker") == wait
    assert stacks("wakers", "--focus", "handle") == stacks("wakers") == {"flusher;worker;flush;write": 81}
    assert not total("waiting", "--woken-by", "parse", status=None)
    assert rows("-s", "sym,woken-by", "--woken-by", "flush")[0][1:] == ["[.] handle", "flush in flusher"]


def test_the_path_follows_wakers_and_creators():
    locked().write()
    assert stacks("critical-path") == {
        "request;[unsampled]": 8, "request;main;handle;pthread_mutex_lock;__futex_wait": 2,
        "flusher;worker;flush;nanosleep": 87, "flusher;[unsampled]": 2, "flusher;[start]": 1}
    assert stacks("critical-path", "--path-of", 12) == {"timer;worker;nanosleep": 99}


@pytest.mark.parametrize("event, size", [("wall", 10), ("cpu-clock", 1)])
@pytest.mark.parametrize("flags", ["--symbols fetch", "--dsos {app}", "--symbols fetch --dsos libc.so.6"])
def test_filters_of_the_sampled_code_also_take_the_function_that_is_charged(event, size, flags):
    plan = Schedule(*FUNCTIONS)
    plan.start(10, at=0)
    plan.tick(10, "main;fetch;memcpy", at=1)
    plan.exit(10, at=10)
    plan.write()
    flags = ["--own-code", *flags.format(app=plan.app.name).split()]
    assert stacks(event, *flags) == {"app;main;fetch": size}
    assert "matches no" not in run("report", "--stdio", "--event", event, *KERNEL_NAMES, *flags).stderr


def test_in_wall_time_a_symbol_has_the_self_of_what_is_hidden_below_it():
    plan = Schedule(*FUNCTIONS)
    plan.start(10, at=0)
    plan.tick(10, "main;fetch;memcpy", at=1)
    plan.exit(10, at=10)
    plan.write()
    assert stacks("wall", "--hide", "memcpy", "--symbols", "fetch") == {"app;main;fetch": 10}


def test_the_wakers_of_a_function_are_not_those_of_one_inlined_there():
    source = """static inline INLINED void inner(void) { MARK(inner); }
                int main(void) { MARK(host); inner(); }"""
    symbols, mapping = marked.layout(marked.build("cc", {"prog.c": source}, "-O1", "-g"))

    class Compiled(Schedule):
        def address(self, name):
            return symbols[name] + 1 if name in symbols else super().address(name)

    plan = Compiled("parse", "flush")
    plan.start(10, at=0)
    plan.data.mmap(10, *mapping, time=0)
    plan.fork(11, 10, at=0, thread=True)
    plan.enter(11, at=0, cpu=1)
    for mark, waker, start, end in (("mark_host", "parse", 0, 10), ("mark_inner", "flush", 10, 40)):
        plan.leave(10, f"{mark};read", at=start)
        plan.wake(10, at=end, by=11, stack=waker, cpu=1)
        plan.enter(10, at=end)
    plan.write()
    for flags, wakers in (("-S main", ["parse"]), ("-S inner", ["flush"]),
                          ("-S main --hide inner", ["flush", "parse"])):
        found = rows("--event", "wakers", "--charge-inlined", "-s", "sym", *flags.split())
        assert [row[-1].split()[-1] for row in found] == wakers


def test_the_path_of_an_unknown_thread_gets_a_warning():
    locked().write()
    for tid in (12, 13):
        errors = run("report", "--stdio", "--event", "critical-path", "--path-of", tid).stderr
        assert ("no recorded thread has the id" in errors) == (tid == 13)


def test_annotate_prints_only_wall_time_of_a_wall_recording():
    one_of_each().write()
    text = run("annotate", "--stdio", "parse", *KERNEL_NAMES).stdout
    assert re.findall(r" for (\S+) \(", text) == ["wall"]


def test_a_thread_is_idle_unless_it_ran_or_was_waited_for():
    locked().write()
    assert {stack.split(";")[0] for stack in stacks("wall", "--hide-idle")} == {"request", "flusher"}


@pytest.mark.parametrize("flags, stack, by, woken", [
    (8, "worker", 11, False), (SOFT_INTERRUPT, "worker;write;tcp_rcv", 11, True),
    (SOFT_INTERRUPT, "worker;irq_exit_rcu;tcp_rcv", 11, False), (0, "pipe_read", 999, False)])
def test_interrupts_and_outsiders_end_a_wait_without_being_its_waker(flags, stack, by, woken):
    plan = Schedule(*FUNCTIONS)
    plan.start(10, at=0)
    plan.fork(11, 10, at=0, thread=True)
    plan.enter(11, at=0, cpu=1)
    plan.leave(10, "main;read", at=1)
    plan.wake(10, at=6, by=by, stack=stack, flags=flags, cpu=1)
    plan.enter(10, at=8)
    plan.write()
    assert (total("wall", "--state", "sleeping"), total("wall", "--state", "queued")) == (5, 2)
    assert total("wakers", status=None) == 5 * woken


@pytest.mark.parametrize("early, queued", [(0.04, 4), (0.06, 0)])
def test_a_wake_up_may_come_just_before_the_switch(early, queued):
    plan = Schedule(*FUNCTIONS)
    plan.start(10, at=0)
    plan.fork(11, 10, at=0, name="other", thread=True)
    plan.enter(11, at=0, cpu=1)
    plan.wake(10, at=1 - early, by=11, stack="worker", cpu=1)
    plan.leave(10, "main;read", at=1)
    plan.enter(10, at=5)
    plan.write()
    assert total("waiting") - total("waiting", "--state", "sleeping", status=None) == queued
    assert ("other;[unsampled]" in stacks("critical-path")) == bool(queued)


def test_a_wake_up_during_the_wait_outranks_one_just_before_it():
    plan = Schedule(*FUNCTIONS)
    plan.start(10, at=0)
    plan.fork(11, 10, at=0, name="other", thread=True)
    plan.enter(11, at=0, cpu=1)
    plan.wake(10, at=0.98, by=11, stack="worker;parse", cpu=1)
    plan.leave(10, "main;read", at=1)
    plan.wake(10, at=91, by=11, stack="worker;flush", cpu=1)
    plan.enter(10, at=92)
    plan.write()
    assert (total("wall", "--state", "sleeping"), total("wall", "--state", "queued")) == (90, 1)
    assert stacks("wakers") == {"other;worker;flush": 90}


def test_an_exec_by_another_thread_ends_that_thread_and_continues_the_first():
    plan = Schedule(*FUNCTIONS)
    plan.start(10, at=0)
    plan.fork(11, 10, at=0, name="other", thread=True)
    plan.enter(11, at=0, cpu=1)
    plan.exit(10, at=9)
    plan.data.comm(10, "next", exec=True, time=ns(10), cpu=1)
    plan.leave(10, "main;read", at=20, cpu=1)
    plan.enter(10, at=90)
    plan.exit(10, at=100)
    plan.write()
    assert total("wall", "--comms", "other") == 10
    assert (total("wall"), total("critical-path")) == (110, 100)
    assert stacks("critical-path")["other;[unsampled]"] == 10


def test_a_system_call_does_not_pair_with_a_return_after_lost_records():
    plan = Schedule(*FUNCTIONS, system_calls=True)
    plan.start(10, at=0)
    plan.tracing.sample(plan.calls[0], 0, **plan.where(10, 1, 0))
    plan.tick(10, "main;read", at=3)
    plan.data.lost(7, time=ns(80), cpu=0)
    plan.tracing.sample(plan.calls[1], 1, 0, **plan.where(10, 81, 0))
    plan.write()
    assert total("wall", "--slower-than", "1ms") == 2


@pytest.mark.parametrize("call, thread, delay, woken", [
    ("wait4", False, 50, True), ("read", False, 5, True), ("read", False, 25, False),
    ("nanosleep", False, 1, False), ("__futex_wait", True, 1, True), ("__futex_wait", False, 1, False),
    ("read", True, 1, False), ("pthread_cond_timedwait;__futex_wait", True, 10, False)])
def test_an_exit_wakes_whoever_could_be_waiting_for_it(call, thread, delay, woken):
    plan = Schedule(*FUNCTIONS)
    plan.start(10, at=0)
    for tid in (11, 12):
        plan.fork(tid, 10, at=0, name=f"child{tid}", thread=thread)
        plan.enter(tid, at=0, cpu=tid)
    plan.leave(10, f"main;{call}", at=1)
    plan.exit(11, at=20)
    plan.exit(12, at=30)
    plan.enter(10, at=30 + delay)
    plan.write()
    assert stacks("wakers", status=None) == ({"child12;[exit]": 29} if woken else {})
    assert total("wall", "--state", "sleeping") == 29 + delay
    assert stacks("critical-path").get("child12;[unsampled]", 0) == 30 * woken


def child_exits_during(call, arguments, delay, work="compile", forker=10):
    """Whether a child that does WORK for 400 ms is the waker of a call that ends DELAY after its exit."""
    plan = Schedule(*FUNCTIONS, registers=True)
    plan.start(10, at=0)
    plan.fork(11, 10, at=0, thread=True)
    plan.fork(12, forker, at=0, name="child")
    plan.enter(12, at=0, cpu=1)
    plan.leave(10, f"main;{call}", at=0, arguments=arguments)
    for at in range(50, 400, 100):
        plan.tick(12, work, at=at, cpu=1)
    plan.exit(12, at=400)
    plan.enter(10, at=400 + delay)
    plan.exit(10, at=400 + delay)
    plan.write()
    return stacks("wakers", status=None) == {"child;[exit]": 400}


@pytest.mark.parametrize("call, arguments, woken", [
    ("__x64_sys_poll", (0, 0, 410, -1), False), ("__x64_sys_poll", (1, 1, 500, 410), True),
    ("__x64_sys_poll", (1, 1, -1, 410), True), ("__x64_sys_poll", (1, 1, 2**16 + 5, 0), True),
    ("__x64_sys_epoll_wait", (3, 1, 1024, 410), False), ("__x64_sys_epoll_wait", (3, 1, 64, -1), True),
    ("__x64_sys_poll", (), True)])
def test_an_exit_does_not_wake_a_call_that_timed_out(call, arguments, woken):
    assert child_exits_during(call, arguments, delay=10) == woken


@pytest.mark.parametrize("change, woken", [
    ({}, True), (dict(call="read;pipe_read", arguments=()), True), (dict(work="compile"), False),
    (dict(delay=130), False), (dict(arguments=(1, 1, 440, 0)), False), (dict(arguments=()), False),
    (dict(call="read"), False), (dict(forker=11), False)])
def test_a_child_that_faulted_much_memory_in_gets_time_to_free_it(change, woken):
    usual = dict(call="__x64_sys_poll", arguments=(1, 1, -1, 0), delay=44, work="compile;handle_mm_fault")
    assert child_exits_during(**usual | change) == woken


def test_lost_records_leave_a_state_unknown_until_the_next_switch():
    plan = Schedule(*FUNCTIONS)
    plan.start(10, at=0)
    plan.fork(11, 10, at=0, name="busy", thread=True)
    plan.enter(11, at=0, cpu=1)
    plan.leave(10, "main;read", at=10)
    plan.tick(11, "worker", at=20, cpu=1)
    plan.data.lost(7, time=ns(30), cpu=0)
    plan.enter(10, at=50)
    plan.enter(10, at=60)  # its switch out is missing
    plan.exit(10, at=100)
    plan.write()
    assert stacks("wall", "--state", "unknown") == {"app;[lost records]": 50}
    assert total("wall", "--comms", "busy", "--state", "running") == 100
    assert "25% of the threads' time" in run("report", "--stdio", *KERNEL_NAMES).stderr


def test_health_of_wall_time_passes_over_the_samples_that_only_mark_a_time():
    plan = one_of_each()
    for _ in range(200):
        plan.tracing.sample(plan.waking[0], 77, ip=0x1234, callchain=[], **plan.where(999, 5, 1))
    plan.write()
    assert "mapping" not in run("report", "--stdio", *KERNEL_NAMES).stderr


@pytest.mark.parametrize("cut, expected", [
    (10, "90% of the main thread's time is in waits that have stacks truncated"),
    (11, "90% of the critical path is in waits that have stacks truncated"), (12, None)])
def test_health_weighs_a_cut_wait_by_its_length_unless_nothing_depends_on_it(cut, expected):
    """The main thread waits for its child 11, and nobody for the thread 12."""
    plan = Schedule(*FUNCTIONS)
    plan.start(10, at=0)
    for tid in (11, 12):
        plan.fork(tid, 10, at=0, thread=tid == 12)
        plan.enter(tid, at=0, cpu=tid)
    for step in range(40):
        plan.leave(10, "main;nanosleep", at=step / 5)
        plan.enter(10, at=step / 5 + 0.1)
    for tid, call in ((10, "wait4"), (11, "nanosleep"), (12, "read")):
        plan.leave(tid, "main;" * (125 if tid == cut else 1) + call, at=10, cpu=tid)
    for tid, at in ((11, 99.9), (10, 100)):
        plan.enter(tid, at=at, cpu=tid)
        plan.exit(tid, at=at)
    plan.write()
    warnings = run("report", "--stdio", *KERNEL_NAMES).stderr
    assert expected in warnings and "perf_event_max_stack" in warnings if expected else not warnings


def test_health_passes_over_a_launcher_that_only_joins_the_working_thread():
    plan = Schedule(*FUNCTIONS)
    plan.start(10, at=0)
    plan.fork(11, 10, at=0, thread=True)
    plan.enter(11, at=0, cpu=1)
    plan.leave(10, "main;" * 125 + "__futex_wait", at=1)
    for at in range(2, 42):
        plan.leave(11, "worker;nanosleep", at=at, cpu=1)
        plan.enter(11, at=at + 0.5, cpu=1)
    plan.exit(11, at=99.9)
    plan.enter(10, at=100)
    plan.exit(10, at=100)
    plan.write()
    assert not run("report", "--stdio", *KERNEL_NAMES).stderr


def test_the_share_of_start_up_frames_passes_over_them_too():
    plan = Schedule(*FUNCTIONS)
    plan.start(10, at=0)
    plan.tick(10, "memcpy;main;parse", at=1)
    plan.tick(10, "main;parse", at=2)
    for at in range(3, 9):
        plan.wake(77, at=at, by=10, stack="memcpy;main;flush")
    plan.exit(10, at=10)
    plan.write()
    assert ": 50% of samples have stacks that end" in run("report", "--stdio", "-v", *KERNEL_NAMES).stderr


def test_a_thread_that_never_wakes_has_its_snapshot():
    plan = Schedule(*FUNCTIONS, command=False, scheduler=False)
    plan.data.comm(9, "perf-exec", time=0)
    plan.present(10, "app")
    plan.present(11, "stuck", pid=10)
    plan.present(12, "unseen", pid=10)
    plan.enter(10, at=10)
    plan.leave(10, "", at=20)
    plan.write()
    side = SideFolder()
    side.outcome(start=ns(0), end=ns(50), lacks=LACKS_SCHEDULER)
    for tid, at, name, state in ((10, 30, "fetch", "S"), (11, 1, "flush", "D")):
        side.snapshot(10, tid, ns(at), state, {7: 0x7000, 8: plan.address(name)})
    side.write()
    assert stacks("waiting") == {"app;[no stack]": 10, "app;fetch": 30, "stuck;flush": 50,
                                 "unseen;[no stack]": 50}
    assert stacks("waiting", "--state", "disk") == {"stuck;flush": 50}
    assert "'wall'" in run("report", "--stdio").stdout


def test_diffs_and_merges_take_the_derived_events():
    one_of_each().write("old.data")
    locked().write("new.data")
    both = ("-i", "old.data", "-i", "new.data")
    assert total("critical-path", *both) == 200
    assert total("wall", *both, "--time", f"{EPOCH / 1e9 + 0.02},{EPOCH / 1e9 + 0.03}") == 40
    text = run("diff", "--stdio", "old.data", "new.data", "--event", "waiting", *KERNEL_NAMES).stdout
    assert "waiting" in text and "handle" in text and "__schedule" not in text


@pytest.mark.threads
@pytest.mark.parametrize("seed", range(6))
def test_states_add_up_to_lifetimes_and_the_path_to_the_elapsed_time(seed):
    """Odd seeds also drop records."""
    chance = random.Random(seed)
    plan = Schedule(*FUNCTIONS)
    plan.start(10, at=0)
    born, running, lifetimes, now = {10: 0}, {10}, 0, 0
    for _ in range(600):
        now += chance.choice((0, 0.01, 1, 3))
        tid = chance.choice(sorted(born))
        roll, stack = chance.random(), "main;" + chance.choice(FUNCTIONS[1:])
        dropped = seed % 2 and chance.random() < 0.05
        if tid not in running:
            running.add(tid)
            plan.data.lost(1, time=ns(now), cpu=tid % 4) if dropped else plan.enter(tid, now, tid % 4)
        elif roll < 0.05:
            child = 11 + len(plan.pids)
            plan.fork(child, tid, now, thread=chance.random() < 0.5)
            born[child] = now
        elif roll < 0.08 and tid != 10:
            plan.exit(tid, now)
            lifetimes += now - born.pop(tid)
        elif roll < 0.3:
            plan.tick(tid, stack, now, tid % 4)
        elif roll < 0.6:
            plan.wake(chance.choice(sorted(born)), now, by=tid, stack=stack, cpu=tid % 4)
        else:
            running.remove(tid)
            if not dropped:
                stack += chance.choice((";read", ";wait4"))
                plan.leave(tid, stack, now, chance.choice("RSD"), tid % 4)
    plan.exit(10, now)
    plan.write()
    lifetimes += sum(now - start for start in born.values())
    by_state = {state: total("wall", "--state", state, status=None)
                for state in ("running", "queued", "disk", "sleeping", "unknown")}
    assert sum(by_state.values()) == pytest.approx(lifetimes, abs=1 / MS * 600)
    assert total("waiting") == pytest.approx(lifetimes - by_state["running"], abs=1e-3)
    assert total("critical-path") == pytest.approx(now, abs=1e-3)
    cut = f"{round(now / 3)}ms"
    assert total("wall", "--time", f",{cut}") + total("wall", "--time", f"{cut},") == pytest.approx(lifetimes)
    assert stacks("critical-path", "--workers", 1) == stacks("critical-path", "--workers", 4)
