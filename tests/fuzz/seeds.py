"""Valid inputs for the fuzzers to start from: `python3 -m fuzz.seeds FOLDER`, from tests/.

It writes FOLDER/seeds/TARGET/, and in FOLDER/root the binaries that the recordings name.
"""
import io
import struct
import sys
import tarfile
from pathlib import Path

from fuzz import name_seeds
from stepper import intel_pt, packets
from support import builder as b
from support import cfi, foreign
from support.builder import Recording
from support.elf import Elf
from support.jit import Jitdump
from support.side_folder import SideFolder
from support.tracing import Tracing, start_stat, stat_round

TOP = Path(__file__).resolve().parents[2]
START, LARGEST = 0x400000, 1 << 16
PLT_FORMULA = b"\x77\x08\x80\x00\x3f\x1a\x3b\x2a\x33\x24\x22"
FUNCTIONS = [
    (0x1000, 0x40, cfi.cfa(7, 16) + cfi.saved(16, -8) + b"\x44\x0a" + cfi.saved(6, -16) + b"\x48\x0b"),
    (0x1040, 0x40, cfi.cfa_expression(PLT_FORMULA) + cfi.moved(16, 3)),
    (0x1080, 0x40, cfi.cfa(6, 16) + cfi.undefined(16))]
# call work; jne main; jmp *%rax; ptwrite %eax; syscall
MAIN_CODE = bytes.fromhex("e83b000000 75f9 ffe0 f30faee0 0f05")
# For each of fuzz_arch's choices: an address that is built, a conditional jump, a call and a return.
CODE = {0: "488d0510000000 c5fc100424 62f17c481000 7502 e800000000 c3", 1: "8b0d00200000 d9c9 75f6 ff10 c3",
        2: "00000090 00400091 41000054 01000094 c0035fd6", 3: "04009fe5 0000001a 000000eb 1eff2fe1",
        12: "c01000000010 a7740004 c0e500000004 07fe", 5: "0100623c 10006338 08008240 05000048 2000804e",
        6: "17050000 13050501 11e1 97000000 e7808000 8280", 35: "0148 00d1 dfe800f0 08bf 00f000f8 7047"}
KALLSYMS = (b"ffffffff81000000 T _text\nffffffff81000100 t schedule\nffffffff81000100 W alias\r\n\n"
            b"0000000000000000 A hidden\nffffffffc0000000 t ext4_read\t[ext4]\nffffffff81001000 D jiffies\n")


def program(machine="x86_64"):
    binary = Elf(machine).function("main", 0x1000, 0x40, MAIN_CODE)
    binary.function("_ZN1a4workEv", 0x1040, code=b"\x90" * 63 + b"\xc3")
    binary.function("leaf", 0x1080, 0x40, binding="local")
    return binary.section(".debug_frame", cfi.frames(binary, 16, FUNCTIONS, debug=True))


def started(data):
    data.topology([0, 0, 1, 1])
    data.build_id("/app", program().build_id)
    data.kernel()
    data.comm(10, "app", exec=True)
    data.mmap(10, START, 0x2000, "/app")
    data.fork(11, 10)
    return data


def with_callchains(big_endian):
    data = Recording(big_endian)
    leader = data.event("cycles", b.CALLCHAIN | b.CPU | b.READ, read_format=b.READ_ID | b.READ_GROUP,
                        defer_callchain=1)
    data.group(leader, data.event("instructions", b.CPU))
    started(data).event_update(leader, name="c", unit="ns", scale=2.0)
    data.sample(START + 0x1084, callers=[START + 0x1048, START + 0x1008], read=[5, 9], cpu=1)
    data.sample(b.KERNEL_START + 0x104, deferred=7, read=[8, 9], pid=11)
    data.deferred(7, [START + 0x1004], pid=11)
    data.finished_round()
    data.switch(out=True, other=(1, 2))
    data.lost(3), data.lost_samples(3), data.throttle(), data.cgroup(1, "/a"), data.namespaces(10, [(1, 2)])
    data.ksymbol(0xffffffffc0001000, 64, "bpf_prog_a"), data.bpf(1)
    data.text_poke(b.KERNEL_START, b"a", b"b")
    data.record("CPU_MAP", data.pack("HHHI", 1, 1, 4, 5))
    data.mmap(10, START + 0x1000, 0x80, "//anon")
    data.exit(11, 10)
    return data


def with_stack_dumps(big_endian):
    data = Recording(big_endian)
    data.event("cpu-clock", b.CALLCHAIN | b.REGS_USER | b.STACK_USER, sample_regs_user=0xff0fff,
               sample_stack_user=64, exclude_callchain_user=1)
    started(data).sample(START + 0x1004, callchain=[], regs={6: 0x7010, 7: 0x7000, 8: START + 0x1004},
                         stack=data.words(0x7020, START + 0x1088, 0, START + 0x1044), count=2)
    return data


def with_branches(big_endian):
    data = Recording(big_endian)
    data.event("cycles", b.BRANCH_STACK | b.CALLCHAIN)
    lbr = data.event("branches", b.BRANCH_STACK | b.CALLCHAIN, branch_sample_type=b.BRANCH_CALL_STACK)
    taken = [b.branch(START + 0x1050, START + 0x1044, cycles=3), b.branch(START + 0x1008, START + 0x1040)]
    started(data).sample(START + 0x1044, branches=taken)
    data.sample(START + 0x1044, branches=taken, event=lbr)
    return data


def with_memory(big_endian):
    data = Recording(big_endian)
    data.event("mem-loads",
               b.ADDR | b.CPU | b.DATA_SRC | b.WEIGHT_STRUCT | b.PHYS_ADDR | b.DATA_PAGE_SIZE | b.RAW)
    started(data)
    for cpu, source in enumerate((0x800842, 0x144, 0x10268100142)):
        data.sample(START + 0x1044, addr=START + 0x1800 + cpu, cpu=cpu, data_src=source, weight=(90, 2, 1))
    return data


def with_tracepoints(big_endian):
    data = Recording(big_endian)
    tracing = Tracing(data, strings='0x1000 : "idle"\n')
    switch = tracing.event(
        "sched:switch", ["char comm[8]", "u32 state", "__data_loc char[] file", "u64 site"],
        '"%s %s %s %pS %*d %s %s", REC->comm, REC->state & 3 ? __print_flags(REC->state, "|", {1, "S"}) : '
        '"R", __get_str(file), REC->site, 4, REC->state / 2, __print_hex(REC->comm, 4), '
        '__print_symbolic(REC->state, {3, "three"})')
    started(data)
    tracing.sample(switch, b"app", 3, b"/etc/x", b.KERNEL_START + 0x104, ip=START + 0x1004)
    return data


def with_schedule(big_endian):
    data = Recording(big_endian)
    tracing = Tracing(data)
    switch = tracing.event("sched:sched_switch", ["long prev_state", "int next_pid"], '""', b.CALLCHAIN)
    waking, moved = (tracing.event(f"sched:sched_{name}", ["int pid"], '""')
                     for name in ("waking", "migrate_task"))
    started(data)
    for _ in range(2):
        tracing.sample(switch, 1, 0, callers=[START + 0x1004])
        tracing.sample(waking, 10, pid=0)
        tracing.sample(moved, 10, pid=0)
        tracing.sample(switch, 0, 10, pid=0, callers=[])
    return data


def with_spans():
    data = Recording()
    clock = data.event("cpu-clock", b.CALLCHAIN | b.CPU, context_switch=1)
    tracing = Tracing(data)
    switch = tracing.event("sched:sched_switch", ["long prev_state", "int next_pid"], '""', b.CALLCHAIN)
    waking, _ = (tracing.event("sched:sched_waking", ["int pid"], '""', extra) for extra in (b.CALLCHAIN, 0))
    enter, leave = (tracing.event(f"perfdrill_1:{kind}_0_main", ["u64 sp"], '""')
                    for kind in ("enter", "leave"))
    call = tracing.event("raw_syscalls:sys_enter", ["long id"], '""')
    result = tracing.event("raw_syscalls:sys_exit", ["long ret"], '""')
    started(data).fork(10, 10, 12, 10)
    for own, other in (10, 11), (11, 10), (10, 11):
        data.switch(pid=own)
        tracing.sample(enter, 0x7000, ip=START + 0x1000, pid=own)
        data.sample(START + 0x1044, callers=[START + 0x1004], event=clock, pid=own)
        tracing.sample(waking, other, callers=[START + 0x1004], pid=own)
        tracing.sample(call, 0, pid=own)
        tracing.sample(switch, 1, other, callers=[START + 0x1004], pid=own)
        data.switch(out=True, pid=own)
    data.exit(11, 10)
    data.switch(pid=10)
    tracing.sample(result, -4)
    tracing.sample(leave, 0x7000, ip=START + 0x1008)
    data.lost(3)
    data.exit(10)
    data.comm(10, "next", exec=True)
    return data


def with_counts(big_endian):
    data = Recording(big_endian)
    cycles = data.event("cycles")
    start_stat(data, cpus=[2, 5], threads=[-1])
    stat_round(data, 1000, [(cycles, 1, 0, 30, 10, 5), (cycles, 0, 0, 9, 10, 0)])
    return data


def with_trace(per_cpu, snapshots):
    config, main = packets.Config(), START + 0x1000
    data, out = Recording(), packets.Encoder(config)
    intel_pt.add_events(data, config, per_cpu, snapshots)
    started(data).itrace_start(10)
    out.cycle = intel_pt.FIRST_CYCLE
    for incident in (out.nap, out.overflow, out.synchronize):
        out.synchronize()
        out.begin(main)
        for taken in (True, True, True, False):
            out.cycle += 300
            out.bit(taken)
        out.address(packets.TIP, main + 9)
        incident(main + 9)
        out.ptwrite(main + 9, 7)
        out.address(packets.TIP_PGD, 0)
    data.switch(out=True, time=intel_pt.time_at(out.cycle))
    data.auxtrace(bytes(out.bytes), 0, packets.tsc_at(out.cycle), 0, 10, 0 if per_cpu else -1)
    return data


def recordings(**form):
    return [make(big_endian).to_bytes(**form) for big_endian in (False, True)
            for make in (with_callchains, with_stack_dumps, with_branches, with_memory)]


def shipped(*starts):
    paths = sorted(path for folder in ("demo", "tests/fixtures") for path in (TOP / folder).rglob("*"))
    contents = (path.read_bytes() for path in paths if path.is_file() and path.stat().st_size <= LARGEST)
    return [content for content in contents if content.startswith(starts)]


def unwind_tables():
    eh_frame = cfi.frames(program(), 16, FUNCTIONS)
    header = struct.pack("<4BiIii", 1, 0x1b, 0x03, 0x3b, 0x1000 - 4, 1, -0x1000, 0x1000 + 16)
    index = struct.pack("<4I", -0x1000 % 2**31, 0x80a8b0b0, -0xfc8 % 2**31, 0x1000 - 12)
    return [b"\0\0" + eh_frame, bytes([0, len(header)]) + header + eh_frame,
            b"\x1c\0" + cfi.frames(program("s390x"), 14, FUNCTIONS, debug=True),
            b"\x01\0" + cfi.frames(program("i386"), 8, FUNCTIONS),
            bytes([0x23, len(index)]) + index + struct.pack("<3I", 0x81019b40, 0x8480b0b0, 0)]


def jitdump(order, v8):
    dump = Jitdump(order, v8)
    dump.load(2, "JS:*first /srv/application/a.js:2:14", 0x1000, bytes(64),
              [(4, b"a.js", 7), (80, b"y\n\2\0\0\0\0\0" + b"\xb9\0" * 4 + b"/a.js", 8)])
    dump.method(3, 1, "int A.f()", "A.java", [(0, 3), (4, 5)], 0x9000, 8)
    dump.method(3, 2, "int A.g()", "", [])
    dump.places(3, (2, (1, 0)), (6, (2, 0), (1, 4)))
    second = dump.load(3, "second", 0x1004, bytes(8))
    dump.move(4, second, 0x1004, 0x2000, 8)
    return bytes(dump.bytes)


def archive(compression):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=f"w:{compression}", format=tarfile.GNU_FORMAT) as tar:
        for name, data in (("perfdrill-bundle", b"format 1\n"), ("perf.data", b"PERFILE2"),
                           (".build-id/ab/cdef", "../../app/abcdef"), ("app/abcdef/elf", b"\x7fELF"),
                           ("sources/" + "long/" * 25 + "a.c", b"int a;")):
            member = tarfile.TarInfo(name)
            if isinstance(data, str):
                member.type, member.linkname, data = tarfile.SYMTYPE, data, b""
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return content.getvalue()


COMMAND_LINES = """
report --stdio -s comm,dso,sym -g graph,0.5,caller,function,percent --percent-limit 1% --max-stack=9 -nv
report -F overhead,period --time 10%/2,35%-55% -C 0-3,7 --pid 1,2 -c a,b --time-quantum 10ms -w 9,9 -t ,
script -F sw:+ip,-dso --itrace=i100usg16l64be --time 1.2s,1.8s --max-blocks 3 --ns
annotate --stdio -M intel --percent-type local-period main
diff -c wdiff:1,2 -o 1 old.data new.data
export --format svg -o x.svg --focus ^a.*b --ignore c
c2c report -d rmt -c pid,iaddr -NN
"""
CONFIG = (b"\xef\xbb\xbf# a comment\r\n[report]\r\n\tchildren = false\r\n\tpercent-limit = 0.5\n"
          b"sort_order = dso\n[call-graph]\norder = callee\nthreshold = \"1\"\n"
          b"[annotate]\nhide_src_code = yes\n[defaults]\nworkers = 2\ntime = 10%/1\n[ui]\ntheme = light\n")


def with_waits():
    data = Recording()
    data.event("cpu-clock", b.CALLCHAIN, context_switch=1)
    data.comm(10, "app")
    data.mmap(10, START, 0x2000, "/app")
    for _ in range(3):
        data.switch()
        data.sample(START + 0x1004)
        data.switch(out=True)
    return data


def side_notes():
    side = SideFolder()
    side.outcome(10**9, 2 * 10**9, status=3, lacks=1)
    side.span("work")
    side.command(10, 0, "app", "--fast")
    for tid in 10, 11:
        side.snapshot(10, tid, 10**9 + 5500, registers={7: 0x7ff000, 8: START + 0x1004},
                      stack=struct.pack("<4Q", 0, START + 0x1048, START + 0x1088, 0))
    return side.to_bytes(with_waits().to_bytes())


FOLDED = b"\xef\xbb\xbf# a comment\r\nmain.main;run (a.py:3);read_[k] 20000\nmain.main;;\t40000.0\n 0\n"


def all_seeds():
    return {
        "file": recordings() + recordings(unfinished=True)[:1] + shipped(b"PERFILE2", b"2ELIFREP")
        + name_seeds.with_stored_symbols(),
        "pipe": recordings(pipe=True),
        # Small pieces stay nearly as they are, so that a mutation changes a record and not the framing.
        "compressed": recordings(compress=1, piece=90) + recordings(pipe=True, compress=2, piece=90),
        # The size of a recording chooses its command.
        "trace": [with_trace(per_cpu, snapshots).to_bytes() + bytes(padding)
                  for per_cpu, snapshots in ((True, False), (False, True)) for padding in range(4)],
        "tracepoint": [make(big_endian).to_bytes() + bytes(padding) for big_endian in (False, True)
                       for make in (with_tracepoints, with_counts, with_schedule) for padding in range(6)],
        "schedule": [with_spans().to_bytes() + bytes(padding) for padding in range(6)],
        "code": [bytes([choice]) + bytes.fromhex(code) for choice, code in CODE.items()],
        "unwind": unwind_tables(),
        # Plain, so that a mutation changes a field. The padding chooses the command.
        "pprof": [foreign.service(packed).plain() + foreign.field(6, b"x" * padding)
                  for packed in (True, False) for padding in range(7)],
        "folded": [FOLDED + b"\n" * padding for padding in range(7)],
        "cpuprofile": [foreign.v8_profile(**changes) + b" " * padding
                       for changes in ({}, {"samples": [], "timeDeltas": []}) for padding in range(7)],
        "kallsyms": [KALLSYMS],
        "jit-map": [b"\xef\xbb\xbf1000 40 first\r\n0x1020 0x40 LazyCompile:*second a.js:1\n\n1000 8 third\n"],
        "jitdump": [jitdump("<", v8=True), jitdump("<", v8=False), jitdump(">", v8=False)],
        "elf": [program(machine).bytes() for machine in ("x86_64", "arm", "s390x")] + shipped(b"\x7fELF")
        + name_seeds.binaries(),
        "dwp": name_seeds.packages(),
        "bundle": [archive(compression) for compression in ("", "gz", "bz2", "xz")],
        "options": [line.replace(" ", "\n").encode() for line in COMMAND_LINES.strip().splitlines()],
        "side-folder": [side_notes(), side_notes() + bytes([99] + [0] * 3 + [1] + [0] * 4)],
        "config": [CONFIG],
        "theme": [path.read_bytes() for pattern in ("themes/*", "keymaps/*") for path in TOP.glob(pattern)],
    }


def write(folder):
    program().write(folder / "root/app")
    with_waits().write(folder / "root/waits.data")
    (folder / "root/stacks").write_bytes(FOLDED)
    (folder / "root/kallsyms").write_bytes(KALLSYMS)
    for target, inputs in all_seeds().items():
        (folder / "seeds" / target).mkdir(parents=True, exist_ok=True)
        for number, content in enumerate(inputs):
            (folder / "seeds" / target / str(number)).write_bytes(content)


if __name__ == "__main__":
    write(Path(sys.argv[1]))
