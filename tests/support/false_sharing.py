"""A synthetic recording of memory samples, in which threads fight over a few cache lines."""
from . import builder
from .elf import Elf

CODE, HEAP = 0x400000, 0x7f0000000000
COUNTERS, QUEUE, PRIVATE = CODE + 0x2000, HEAP + 0x140, HEAP + 0x4000
LEVELS = {"L1": 0x8, "LFB": 0x10, "L2": 0x20, "L3": 0x40, "RAM": 0x80, "remote RAM": 0x100,
          "remote cache": 0x400}
SNOOPS = {"none": 2, "hit": 4, "hitm": 16}


def data_source(operation, level, snoop="none", hit=True, locked=False, peer=False):
    return ({"load": 2, "store": 4}[operation] | (LEVELS[level] | (2 if hit else 4)) << 5
            | SNOOPS[snoop] << 19 | locked << 25 | 0x0a << 26 | peer << 39)


def false_sharing(folder, callchains=True, sockets=(0, 0, 1, 1)):
    """The line of `counters` has 60 HITM loads, and that of the queue, on the heap, has 15."""
    binary = (Elf(base=CODE).function("main", CODE + 0x1000, 0x40).function("tally", CODE + 0x1040, 0x40)
              .function("read_total", CODE + 0x1080, code=b"\x48\x8b\x07" * 4 + b"\xc3")
              .function("add_hit", CODE + 0x10c0, code=b"\x48\xff\x07" * 4 + b"\xc3")
              .function("dequeue", CODE + 0x1100, 0x40).variable("counters", COUNTERS, 128))
    path = binary.write(f"{folder}/app")
    data = builder.Recording()
    fields = builder.ADDR | builder.DATA_SRC | builder.WEIGHT | builder.CPU | builder.CALLCHAIN * callchains
    loads = data.event("cpu/mem-loads,ldlat=30/P", fields, mmap_data=1)
    stores = data.event("cpu/mem-stores/P", fields)
    data.topology(sockets)
    data.comm(10, "app")
    data.mmap(10, CODE, 0x3000, str(path), build_id=binary.build_id)
    data.mmap(10, HEAP, 0x10000, "//anon", offset=HEAP, prot=3)
    for tid in (11, 12, 13):
        data.fork(10, 10, tid=tid)

    def access(count, cpu, ip, address, operation, *source, weight=0, via=(0x1050, 0x1010), **more):
        for index in range(count):
            data.sample(CODE + ip, pid=10, tid=10 + cpu, cpu=cpu, addr=address, period=1000,
                        event=loads if operation == "load" else stores, weight=weight and weight + index % 5,
                        data_src=data_source(operation, *source, **more), callers=[CODE + at for at in via])

    access(30, 0, 0x1083, COUNTERS, "load", "L3", "hitm", weight=100)
    access(10, 1, 0x1083, COUNTERS, "load", "L3", "hitm", weight=120, via=[0x1020])
    access(20, 2, 0x1086, COUNTERS + 8, "load", "remote cache", "hitm", weight=300)
    access(12, 2, 0x1086, COUNTERS + 8, "load", "L1", weight=30, locked=True)
    access(3, 3, 0x1089, COUNTERS + 8, "load", "LFB", weight=40)
    access(25, 1, 0x10c3, COUNTERS + 16, "store", "L1")
    access(5, 3, 0x10c3, COUNTERS + 16, "store", "L1", hit=False)
    access(9, 0, 0x1104, QUEUE + 32, "load", "L3", "hitm", weight=90)
    access(6, 3, 0x1108, QUEUE + 40, "load", "remote cache", "hitm", weight=250)
    access(4, 1, 0x1110, QUEUE + 32, "store", "L1")
    access(7, 1, 0x1104, QUEUE + 32, "load", "L2", peer=True, weight=50)
    access(40, 0, 0x1044, PRIVATE, "load", "L2", weight=14)
    access(8, 0, 0x1048, PRIVATE + 64, "load", "RAM", "hit", weight=200)
    access(2, 0, 0x1048, PRIVATE + 128, "load", "remote RAM", weight=400)
    access(3, 0, 0x1048, 0x1000, "load", "L3", "hitm", weight=70)
    return data
