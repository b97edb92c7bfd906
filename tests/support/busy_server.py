"""Synthetic wall-clock recordings for the explorer's tests. Each takes one second."""
from support.schedule import Schedule, ns
from support.side_folder import SideFolder

MOMENT = 1e-6


def server(path="perf.data"):
    """app parses for 600 ms, and then waits for the lock of flusher, which waits for backend's timer."""
    run = Schedule("main", "serve", "parse", "handle", "flusher", "flush", "backend", "query", "reply",
                   "doze", spans=["serve", "parse"])
    run.start(10, at=0)
    for tid, name, stack, at in ((11, "flusher", "flusher;flush;read", 600), (13, "idler", "doze;read", 0),
                                 (12, "backend", "backend;query;nanosleep", 600)):
        run.fork(tid, 10, at=at, name=name, thread=True)
        run.enter(tid, at=at, cpu=1)
        run.leave(tid, stack, at=at, cpu=1)
    run.probe(10, "enter", "serve", at=0)
    for at in range(0, 600, 100):
        run.probe(10, "enter", "parse", at=at, depth=1)
        run.tick(10, "main;serve;parse", at=at + 1)
        run.probe(10, "leave", "parse", at=at + 2 + at / 10, depth=1)
    run.leave(10, "main;serve;handle;pthread_mutex_lock", at=600)
    run.enter(12, at=1000, cpu=1)
    run.wake(11, at=1000, by=12, stack="backend;reply;write", cpu=1)
    run.enter(11, at=1000, cpu=2)
    run.wake(10, at=1000, by=11, stack="flusher;flush", cpu=2)
    run.enter(10, at=1000)
    run.probe(10, "leave", "serve", at=1000)
    for tid in (11, 12, 10):
        run.exit(tid, at=1000)
    return run.write(path)


def build(name="parser.c"):
    """make runs a short and a long step at once, and then the linker."""
    run, side = Schedule("main", "compile", "link"), SideFolder()
    run.start(10, at=0, name="make")
    side.command(10, ns(0), "make", "-j2")
    long_step = ["/usr/bin/cc", "-O2", "-DNAME=a b", "-Iinclude/deep", "-c", name, "-o", "parser.o"]
    for pid, words, end in ((11, ["cc", "-c", "small.c"], 100), (12, long_step, 700)):
        run.fork(pid, 10, at=0, name="cc")
        side.command(pid, ns(0), *words)
        run.enter(pid, at=0, cpu=pid)
        run.tick(pid, "main;compile", at=50, cpu=pid)
        if pid == 11:
            run.leave(10, "main;wait4", at=0)
        run.exit(pid, at=end - MOMENT)
    run.enter(10, at=100)
    run.leave(10, "main;wait4", at=100)
    run.enter(10, at=700)
    run.fork(13, 10, at=700, name="ld")
    side.command(13, ns(700), "ld", "-o", "app")
    run.leave(10, "main;wait4", at=700)
    run.enter(13, at=700, cpu=1)
    run.tick(13, "main;link", at=750, cpu=1)
    run.leave(13, "main;link;read", at=800, state="D", cpu=1)
    run.enter(13, at=900, cpu=1)
    run.exit(13, at=1000 - MOMENT)
    run.enter(10, at=1000)
    run.exit(10, at=1000)
    path = run.write()
    side.write()
    return path
