"""Intel PT on small made-up programs, for what a stepped program cannot do: run in the kernel, leave
an address filter, hold a TIP back, spin, or be 32-bit."""
import re

import pytest
from stepper import intel_pt
from stepper.packets import FUP, PSB, PSBEND, TIP, TIP_PGD, TIP_PGE, Config, Encoder, little, tsc_at
from support.builder import KERNEL_START, Recording
from support.caps import capped
from support.elf import Elf
from support.screen import Explorer
from support.tool import BUILD, need_feature, run

BASE = 0x400000
MAIN, OTHER = BASE + 0x1000, BASE + 0x2000
ENTRY, SWITCH_TO = KERNEL_START + 0x1000, KERNEL_START + 0x1100
NOP, RET, SYSCALL, SYSRET, JUMP_RAX = b"\x90", b"\xc3", b"\x0f\x05", b"\x48\x0f\x07", b"\xff\xe0"


def call(distance):
    return b"\xe8" + distance.to_bytes(4, "little", signed=True)


class Tracing:
    """Thread 10 on CPU 0, about to run `main`."""

    def __init__(self, code, machine="x86_64", kernel=False, snapshots=False):
        need_feature("libipt")
        self.data, self.out = Recording(), Encoder(Config())
        intel_pt.add_events(self.data, Config(), per_cpu=True, snapshots=snapshots)
        self.data.events[0].attr["exclude_kernel"] = not kernel
        self.out.cycle = intel_pt.FIRST_CYCLE
        binary = Elf(machine).function("main", 0x1000, code=code).function("other", 0x2000, code=NOP + RET)
        self.data.comm(10, "app", time=self.time)
        self.data.mmap(10, BASE, 0x3000, str(binary.write("app")), time=self.time)
        self.data.itrace_start(10, time=self.time)
        self.wait().synchronize()

    @property
    def time(self):
        return intel_pt.time_at(self.out.cycle)

    def wait(self):
        self.out.cycle += 300
        return self.out

    def write(self, cpus=1):
        self.out.flush_tnt()
        for cpu in range(cpus):
            self.data.auxtrace(bytes(self.out.bytes), reference=tsc_at(self.out.cycle), cpu=cpu)
        self.data.write()

    def script(self, *words, fields="flags,ip,addr", **options):
        self.write()
        text = run("script", "-F", fields, *words, **options).stdout
        return [" ".join(line.split()) for line in text.splitlines()]

    def branches(self):
        """Those after tracing began."""
        return self.script("--itrace=be")[1:]


def test_a_tip_may_come_after_the_bits_of_later_branches():
    trace = Tracing(b"\x74\x00" + JUMP_RAX + b"\x74\x01" + NOP + SYSCALL)
    trace.out.begin(MAIN)
    trace.out.bit(False)
    trace.out.bit(True)
    trace.wait().address(TIP, MAIN + 4)
    trace.out.address(TIP_PGD, 0)
    assert trace.branches() == ["jmp 401002 => 401004", "jcc 401004 => 401007", "tr end syscall 401007 => 0"]


def test_a_direct_call_may_leave_an_address_filter():
    trace = Tracing(call(0x1000 - 5) + NOP + SYSCALL)
    trace.out.begin(MAIN)
    trace.wait().address(TIP_PGD, OTHER)
    trace.wait().begin(MAIN + 5)
    trace.wait().address(TIP_PGD, 0)
    assert trace.branches() == ["tr end call 401000 => 402000", "tr strt jmp 0 => 401005",
                                "tr end syscall 401006 => 0"]


def test_a_call_that_only_reads_its_address_is_not_returned_from():
    trace = Tracing(call(2) + SYSCALL + call(0) + b"\x58" + RET)
    trace.out.begin(MAIN)
    trace.out.bit(True)
    trace.out.address(TIP_PGD, 0)
    assert trace.branches()[2] == "return 40100d => 401005"


def test_32_bit_code_has_no_rex_prefixes():
    trace = Tracing(b"\x48" + b"\xb8" + RET * 4 + RET, machine="i386")  # dec; mov $imm32; ret
    trace.out.put(b"\x99\x02")
    trace.out.address(TIP_PGE, MAIN)
    trace.out.address(TIP, OTHER)
    assert trace.branches() == ["return 401006 => 402000"]


@pytest.mark.parametrize("code", [b"\xeb\xfe", b"\xeb\x00\xeb\xfc"])
def test_code_that_spins_without_packets_is_an_error(code):
    trace = Tracing(code)
    trace.out.begin(MAIN)
    trace.out.bit(True)
    assert trace.branches()[-1].endswith("code 10: Never-ending loop")


def test_any_number_names_a_thread():
    trace = Tracing(SYSCALL)
    trace.data.itrace_start(-2**31, time=trace.time - 50)
    trace.out.begin(MAIN)
    assert trace.script("--itrace=b", fields="tid") == [str(-2**31)]


def test_one_bit_with_many_tips_behind_it_takes_little_memory():
    trace = Tracing(b"\xeb\x00" * 2000 + JUMP_RAX)
    trace.out.begin(MAIN)
    trace.out.bit(True)
    for _ in range(2000):
        trace.out.address(TIP, MAIN)
    assert len(trace.script("--itrace=i1000000ie", "--workers", 1, fields="ip", **capped(150))) == 4 + 1


def test_many_cpus_share_the_memory_for_steps():
    trace = Tracing(b"\xeb\x00\xeb\xfc")
    trace.out.begin(MAIN)
    trace.out.bit(True)
    for cpu in range(1, 2048):
        trace.data.itrace_start(10, time=trace.time - 1000, cpu=cpu)
    trace.write(cpus=2048)
    done = run("script", "--itrace=bs4194304e", "-F", "ip", "--workers", 1, **capped(600))
    assert done.stdout.count("Never-ending loop") == 2048 and done.stdout.count("\n") <= 2 * 2048


def test_calls_that_never_return_are_limited():
    trace = Tracing(call(1) + NOP + call(-11))
    for thread in range(11, 20):
        trace.data.fork(10, 10, tid=thread, time=trace.time)
        trace.data.switch(pid=10, tid=thread, time=trace.time)
        for _ in range(110):
            trace.wait().begin(MAIN)
            trace.out.bit(True)
        trace.out.cycle += 10**5
        trace.out.synchronize()
    trace.write()
    done = run("script", "--itrace=w", "--workers", 1, **capped(300))
    assert "the rest of the trace is left out: it makes millions of calls that never return" in done.stderr


def indents(trace, letters):
    trace.write()
    text = run("script", f"--itrace={letters}", "-F", "callindent", "--workers", 1, **capped(300)).stdout
    return [(len(line) - len(line.lstrip())) // 4 for line in text.splitlines() if line.strip()]


def test_the_limits_on_indent_and_on_depth():
    trace = Tracing(call(1) + NOP + call(-11))
    for _ in range(105):
        trace.wait().begin(MAIN)
        trace.out.bit(True)
    assert indents(trace, f"cs{2**20 - 2}")[:4] == [4096, 4096, 1, 2]


@pytest.mark.parametrize("calls, indent", [(4095, 1), (4096, 4096)])
def test_the_limit_on_frames_that_one_return_skips(calls, indent):
    trace = Tracing(call(2) + SYSCALL + b"\x74\x05" + call(-7) + RET)
    trace.out.begin(MAIN)
    for _ in range(calls):
        trace.out.bit(False)
    trace.out.bit(True)
    trace.out.address(TIP, MAIN + 5)
    assert indents(trace, f"crs{calls + 2}") == [indent]


def test_a_default_period_widens_rather_than_give_samples_without_bound():
    trace = Tracing(NOP * 4000 + JUMP_RAX)
    trace.out.begin(MAIN)
    for _ in range(400):
        trace.out.address(TIP, MAIN)
    trace.write()
    with Explorer() as ui:
        samples = int(re.search(r"([\d,]+) samples", ui.text)[1].replace(",", ""))
    assert 1 << 20 < samples < 400 * 4001 * 0.7


def test_snapshots_that_each_start_earlier():
    """Each displaces all those before it, and a little more of the first."""
    trace = Tracing(SYSCALL, snapshots=True)
    points = [PSB + b"\x19" + little(tsc_at(trace.out.cycle) + tick, 7) + PSBEND for tick in range(50)]
    for snapshot in b"".join(points), *points[:20:-1]:
        trace.data.auxtrace(snapshot, reference=tsc_at(trace.out.cycle), cpu=0)
    trace.data.write()
    assert re.findall(r"offs: (\w+)", run("script", "--itrace=p").stdout) == [
        "0", *(hex(26 * n) for n in range(1, 22))]


def test_other_code_than_ran_is_an_error():
    trace = Tracing(NOP + b"\x74\x00")
    trace.out.begin(MAIN)
    trace.out.address(TIP, OTHER)
    [error] = trace.branches()
    assert error.endswith("ip 0x401001 code 6: Trace doesn't match instruction")


def test_code_that_is_mapped_later_is_found():
    trace = Tracing(SYSCALL + JUMP_RAX)
    trace.out.begin(MAIN)
    trace.wait().address(TIP_PGD, 0)
    trace.wait()
    library = Elf().function("late", 0x1000, code=NOP * 3 + SYSCALL).write("late.so")
    trace.data.mmap(10, BASE + 0x2000, 0x1000, str(library), offset=0x1000, time=trace.time)
    trace.wait().begin(MAIN + 2)
    trace.wait().address(TIP, OTHER)
    trace.wait().address(TIP_PGD, 0)
    assert trace.branches()[-1] == "tr end syscall 402003 => 0"


def test_in_a_traced_kernel_the_thread_changes_at_switch_to():
    trace = Tracing(NOP + SYSCALL + NOP + SYSCALL, kernel=True)
    vmlinux = (Elf(base=KERNEL_START).function("_text", KERNEL_START + 0x400)
               .function("entry", ENTRY, code=b"\x74\x00" + call(0x100 - 7) + SYSRET)
               .function("__switch_to", SWITCH_TO, code=RET).write("vmlinux"))
    trace.data.kernel(KERNEL_START + 0x400)
    trace.data.fork(10, 10, tid=11, time=trace.time)
    trace.out.begin(MAIN)
    trace.wait().address(FUP, MAIN + 1)
    trace.out.address(TIP, ENTRY)
    trace.wait()
    trace.data.switch(pid=10, tid=11, time=trace.time)
    trace.wait().bit(True)
    trace.wait().bit(True)
    trace.wait().address(TIP, MAIN + 3)
    assert trace.script("--itrace=be", "-k", vmlinux, fields="tid,flags,ip,sym")[1:] == [
        "10 hw int 401001 main", "10 jcc ffffffff81001000 entry", "10 call ffffffff81001002 entry",
        "11 return ffffffff81001100 __switch_to", "11 sysret ffffffff81001007 entry"]


def test_another_kind_of_trace_is_left_out_with_a_reason():
    data = Recording()
    data.sample(0x1000)
    data.auxtrace_info([0] * 12, kind=3)
    data.write()
    done = run("script")
    assert len(done.stdout.splitlines()) == 1 and "not Intel PT" in done.stderr


def test_without_libipt_the_ordinary_samples_are_shown():
    if "#define HAVE_LIBIPT 1" in (BUILD / "config.h").read_text():
        pytest.skip("built with libipt")
    data = Recording()
    intel_pt.add_events(data, Config(), per_cpu=True, snapshots=False)
    data.sample(0x1000, event=data.event("cycles"))
    data.write()
    done = run("script")
    assert len(done.stdout.splitlines()) == 1 and "built without libipt" in done.stderr
