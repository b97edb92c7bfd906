"""A recorded Python names its functions, and does what it does unrecorded."""
import os
import re
import subprocess
from pathlib import Path

import pytest
from support.runtimes import need_python, need_pythons, pythons
from support.tool import need_recording, run

RECURSIONS = """
import functools, os, sys, threading
DEEP = 100000
def slow():
    return sum(range(6000000))
def down(n, then=int):
    return down(n - 1, then) + 1 if n else then()
def reach(wrap):
    depth = 0
    @wrap
    def go():
        nonlocal depth
        depth += 1
        go()
    try:
        go()
    except RecursionError as error:
        return depth, error
class Chain:
    def __init__(self, n):
        self.rest = n and Chain(n - 1)
    def __getitem__(self, n):
        return n and self[n - 1] + 1
def items(n):
    yield from items(n - 1) if n else "x"
async def wait(n):
    return n and await wait(n - 1) + 1
def attempt(name, work):
    try:
        print(name, work(), flush=True)
    except (RecursionError, StopIteration) as error:
        print(name, type(error), flush=True)

print(reach(lambda function: function), reach(functools.cache))
sys.setrecursionlimit(DEEP + 100)
print(down(DEEP, slow), reach(lambda function: function))
attempt("item", lambda: Chain(0)[DEEP])
if sys.version_info < (3, 14):  # Later, some builds run out of C stack unrecorded.
    attempt("init", lambda: bool(Chain(DEEP)))
attempt("generator", lambda: list(items(DEEP)))
attempt("coroutine", lambda: wait(6000).send(None))
if not os.fork():
    attempt("child", lambda: down(DEEP))
    os._exit(0)
print(os.wait()[1])
threading.stack_size(256 << 10)
threading.Thread(target=attempt, args=("thread", lambda: down(DEEP))).start()
"""


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    need_recording()
    for name in [name for name in os.environ if name.startswith("PYTHON")]:
        monkeypatch.delenv(name)


def output_either_way(*command, **env):
    plain = subprocess.run(command, capture_output=True, text=True, check=True, env={**os.environ, **env})
    done = run("record", "-q", "--no-open", "-N", "--no-bpf-event", "-F", "199", "--", *command, env=env)
    assert (done.stdout, done.stderr) == (plain.stdout, plain.stderr)
    return done.stdout


def own_stacks():
    return run("export", "-q", "--own-code", "--format", "folded").stdout


def test_recursion_ends_where_it_does_unrecorded_and_the_deepest_call_is_named():
    Path("deep.py").write_text(RECURSIONS)
    for python in need_pythons():
        assert "thread 100000" in output_either_way(python, "deep.py")
        stacks = own_stacks()
        assert re.search(r"py::down:[^;]*;py::slow:", stacks) and "guarded_evaluator" not in stacks


def test_recursion_under_a_limit_on_memory():
    output_either_way("sh", "-c", 'ulimit -v 500000; exec "$@"', "sh", need_python(), "-c", """
import sys
sys.setrecursionlimit(200000)
def down(n): return n and down(n - 1) + 1
print(down(100000), len(bytes(300 << 20)))""")


def test_finalizers_that_run_deep_after_the_modules_are_gone():
    for python in need_pythons():
        output_either_way(python, "-c", """
import functools, os
class Node:
    def __init__(self, rest): self.rest = rest
    def __del__(self): pass
head = functools.reduce(lambda rest, _: Node(rest), range(1000), None)
os.register_at_fork(before=lambda head=head: None)
del head""")


def test_every_version_keeps_its_path_modules_descriptors_and_sitecustomize():
    Path("mine").mkdir()
    Path("mine/sitecustomize.py").write_text("import os\ndef name(): return os.path.basename(__name__)\n")
    script = "import os, sys; print(sys.path, sorted(sys.modules), os.open('.', os.O_RDONLY))"
    all_versions = [path for _, path in sorted(pythons().items())]
    for python in dict.fromkeys([all_versions[0], *all_versions[-3:]]):
        output_either_way(python, "-c", script)
        assert output_either_way(python, "-c", script + "; print(sys.modules['sitecustomize'].name())",
                                 PYTHONPATH=str(Path("mine").resolve())).endswith("sitecustomize\n")


def test_a_program_may_turn_on_pythons_own_trampolines():
    for python in need_pythons():
        output_either_way(python, "-c", """
import os, sys
print(sys.is_stack_trampoline_active())
sys.activate_stack_trampoline("perf")
print((lambda: sys.is_stack_trampoline_active())())
sys.deactivate_stack_trampoline()
os.unlink(f"/tmp/perf-{os.getpid()}.map")""")


def test_a_program_may_turn_off_trampolines_that_are_not_on_and_keeps_its_names():
    for python in need_pythons():
        output_either_way(python, "-c", """
import sys
print(sys.deactivate_stack_trampoline())
def slow(): sum(range(8000000))
slow()""")
        assert "py::slow:" in own_stacks()


def test_names_in_a_virtual_environments_subprocess():
    subprocess.run([need_python(), "-m", "venv", "--without-pip", "env"], check=True)
    Path("child.py").write_text("def slow(): sum(range(8000000))\nslow()\n")
    output_either_way("env/bin/python", "-c", "import os, sys; os.system(sys.executable + ' child.py')")
    assert "py::slow:" in own_stacks()
