"""A synthetic recording that reaches the explorer through a pipe, a step at a time.

    run = Run("main", "parse")
    run.work("main;parse", start=0, end=2)              # seconds; a sample each 100 ms
    with Piped(run.data) as ui:                         # sends what there is
        run.work("main", 2, 3)
        ui.send_more()                                  # the next look at the screen shows it
        ui.end()
"""
import os

from . import cfi
from .builder import CALLCHAIN, CPU, REGS_USER, STACK_USER, Recording
from .elf import Elf
from .program import SIZE, START, Program
from .screen import Explorer

SECOND = 10 ** 9
EPOCH = 1000 * SECOND
CODE = b"\x90" * 6 + b"\xff\xd0" + b"\x90" * 56  # a call that returns to byte 8
SP, IP, RETURN = 7, 8, 16  # x86-64: perf's numbers for the first two, and DWARF's for the first and last


class Run(Program):
    """Its first function is the root. Each has a frame of two words, and unwind rules that say so."""

    def __init__(self, *functions, dumps=True, **recording):
        self.name, self.functions, self.dumps = "app", functions, dumps
        self.write_binary()
        self.data = Recording(**recording)
        self.clock = self.data.event("cpu-clock", CALLCHAIN | CPU | (REGS_USER | STACK_USER) * dumps,
                                     sample_regs_user=(1 << SP | 1 << IP) * dumps,
                                     sample_stack_user=512 * dumps)
        self.data.now = EPOCH - 10 ** 6
        self.start(self.data)
        self.data.finished_round()

    def write_binary(self):
        binary, rules = Elf(), []
        for index, function in enumerate(self.functions):
            binary.function(function, self.at(function) - START, SIZE, code=CODE)
            rules.append((self.at(function) - START, SIZE,
                          cfi.cfa(SP, 16) + (cfi.saved(RETURN, -8) if index else cfi.undefined(RETURN))))
        binary.section(".eh_frame", cfi.frames(binary, RETURN, rules)).write(self.name)

    def map(self, pid, **where):
        self.data.mmap(pid, START, 0x1000 + SIZE * len(self.functions), os.path.abspath(self.name), **where)

    def tick(self, path, at, period=10 ** 8, offset=4, **fields):
        *callers, leaf = path.split(";")
        returns, ip = [self.at(name, 8) for name in reversed(callers)], self.at(leaf, offset)
        stack = b"".join(self.data.words(0, address) for address in [*returns, 0])
        dumped = dict(callchain=[], regs={SP: 0x7000_0000, IP: ip}, stack=stack)
        how = dumped if self.dumps else dict(callers=returns)
        self.data.sample(ip, time=EPOCH + round(at * SECOND), period=period, **how, **fields)

    def work(self, path, start, end, **fields):
        for tenth in range(round(start * 10), round(end * 10)):
            self.tick(path, (tenth + 1) / 10, **fields)
        self.data.finished_round()


class Piped(Explorer):
    def __init__(self, data, *words, first=None, live=True, size=(100, 24), **form):
        """Sends the FIRST bytes, or all. FORM is for to_bytes."""
        self.data, self.form, self.sent = data, form, 0
        reading, writing = os.pipe()
        super().__init__("-i", "-", *["--live"] * live, *words, stdin=reading, size=size)
        os.close(reading)
        self.pipe = os.fdopen(writing, "wb")
        self.send_bytes(data.to_bytes(pipe=True, **form)[:first])

    def send_bytes(self, more):
        self.pipe.write(more)
        self.pipe.flush()
        self.sent += len(more)
        self._screen = None

    def send_more(self):
        self._look()  # or the samples could overtake the commands sent before them
        self.send_bytes(self.data.to_bytes(pipe=True, **self.form)[self.sent:])

    def end(self):
        self.pipe.close()
        self._screen = None

    def __exit__(self, *failure):
        try:
            super().__exit__(*failure)
        finally:
            self.pipe.close()
