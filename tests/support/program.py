"""A synthetic process whose functions have names, for recordings that are written as stacks.

    app = Program("main", "parse", "leaf")
    data = app.recording(CALLCHAIN)
    app.stack(data, "main;parse;leaf", count=3)
"""
from pathlib import Path

from support.builder import Recording
from support.elf import Elf

START, SIZE = 0x400000, 0x100


class Program:
    def __init__(self, *functions, name="app"):
        self.name, self.functions = name, functions
        binary = Elf()
        for function in functions:
            binary.function(function, self.at(function) - START, SIZE)
        binary.write(name)

    def at(self, function, offset=0):
        return START + 0x1000 + SIZE * self.functions.index(function) + offset

    def start(self, data, pid=10, comm=None):
        data.comm(pid, comm or self.name)
        data.mmap(pid, START, 0x1000 + SIZE * len(self.functions), str(Path(self.name).resolve()))

    def recording(self, fields=0, events=("cycles",), **attr):
        data = Recording()
        for event in events:
            data.event(event, fields, **attr)
        self.start(data)
        return data

    def stack(self, data, path, **fields):
        """PATH is outermost first."""
        *callers, leaf = path.split(";")
        data.sample(self.at(leaf, 4), callers=[self.at(name, 8) for name in reversed(callers)], **fields)
