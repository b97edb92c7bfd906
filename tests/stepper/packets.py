"""Writes Intel PT packets as a CPU would, from the formats in Intel's manual (volume 3, chapter 33)."""
from collections import deque
from dataclasses import dataclass

NOMINAL_RATIO, CORE_RATIO = 20, 30  # a 2 GHz TSC and a 3 GHz core
TICKS_PER_CRYSTAL_TICK = 84
TIP, TIP_PGE, TIP_PGD, FUP = 0x0d, 0x11, 0x01, 0x1d
PSB, PSBEND, OVF, MODE_64_BIT = b"\x02\x82" * 8, b"\x02\x23", b"\x02\xf3", b"\x99\x01"


@dataclass(frozen=True)
class Config:
    tsc: bool = True
    mtc: bool = True
    cyc: bool = True
    mtc_period: int = 3
    compress_returns: bool = True
    psb_bytes: int = 2048
    tnt_bits: int = 6  # at most 47; with 1 and `cyc`, every branch has its exact cycle


def tsc_at(cycle):
    return cycle * NOMINAL_RATIO // CORE_RATIO


def little(value, size):
    return (value % (1 << 8 * size)).to_bytes(size, "little")


class Encoder:
    """One CPU's or thread's packets. Set `cycle`, the time of what happens, before each call."""

    def __init__(self, config):
        self.config = config
        self.bytes = bytearray()
        self.cuts = []  # offsets where tracing was stopped, so that a buffer can end there
        self.returns = deque(maxlen=64)
        self.cycle = self.counted = self.last_ip = self.last_psb = self.next_mtc = self.mtc_cycle = 0
        self.tnt = 1  # the bits so far, after a stop bit
        self.ratio = CORE_RATIO
        self.in_transaction = False

    def flush_tnt(self):
        if self.tnt >= 128:
            self.bytes += b"\x02\xa3" + little(self.tnt, 6)
        elif self.tnt > 1:
            self.bytes.append(self.tnt << 1)
        self.tnt = 1

    def count_cycles(self, cycle):
        count, self.counted = cycle - self.counted, cycle
        if self.config.cyc and count > 0:
            self.bytes.append((count & 31) << 3 | (count > 31) << 2 | 3)
            count >>= 5
            while count:
                self.bytes.append((count & 127) << 1 | (count > 127))
                count >>= 7

    def schedule_mtc(self, number):
        self.next_mtc = number
        tsc = (number << self.config.mtc_period) * TICKS_PER_CRYSTAL_TICK
        self.mtc_cycle = -(-tsc * CORE_RATIO // NOMINAL_RATIO) if self.config.mtc else float("inf")

    def put(self, packet, timed=True):
        self.flush_tnt()
        while self.mtc_cycle <= self.cycle:
            self.count_cycles(self.mtc_cycle)
            self.bytes += b"\x59" + little(self.next_mtc, 1)
            self.schedule_mtc(self.next_mtc + 1)
        if timed:
            self.count_cycles(self.cycle)
        self.bytes += packet

    def bit(self, taken):
        if self.tnt == 1 or self.tnt >> self.config.tnt_bits or self.mtc_cycle <= self.cycle:
            self.put(b"")
        self.tnt = self.tnt << 1 | taken

    def address(self, opcode, ip):
        """An IP of 0 is suppressed."""
        changed = ip ^ self.last_ip
        words = 0 if not ip else 1 if changed < 1 << 16 else 2 if changed < 1 << 32 else 3
        self.put(bytes([words << 5 | opcode]) + little(ip, 2 * words), timed=opcode != FUP)
        self.last_ip = ip or self.last_ip

    def cbr(self):
        return b"\x02\x03" + little(self.ratio, 2)

    def synchronize(self, ip=0):
        """PSB+. Without an IP, tracing has just been set going and nothing is traced yet."""
        tsc = tsc_at(self.cycle)
        crystal, fast = divmod(tsc, TICKS_PER_CRYSTAL_TICK)
        if not ip:
            self.flush_tnt()
            self.cuts.append(len(self.bytes))
            self.counted = self.cycle - 1
            self.schedule_mtc((crystal >> self.config.mtc_period) + 1)
        self.put(PSB, timed=False)
        self.last_psb, self.last_ip = len(self.bytes), 0
        self.returns.clear()
        if self.config.tsc:
            self.put(b"\x19" + little(tsc, 7))
            if self.config.mtc:
                self.bytes += b"\x02\x73" + little(crystal, 2) + b"\0" + little(fast, 2)
        self.bytes += self.cbr()
        if ip:
            self.bytes += MODE_64_BIT + bytes([0x99, 0x20 | self.in_transaction])
            self.address(FUP, ip)
        self.bytes += PSBEND + b"\0"

    def begin(self, ip):
        self.put(MODE_64_BIT, timed=False)
        self.address(TIP_PGE, ip)

    def transaction(self, ip, inside=False, aborted=False):
        self.in_transaction = inside
        self.put(bytes([0x99, 0x20 | inside | aborted << 1]))
        self.address(FUP, ip)

    def ptwrite(self, ip, value):
        self.put(b"\x02\xb2" + little(value, 8))
        self.address(FUP, ip)

    def nap(self, ip):
        """MWAIT into C2 and a wake by an interrupt, at a slightly lower frequency."""
        self.put(b"\x02\xc2" + little(0x10, 4) + little(1, 4) + b"\x02\x22\x00\x10" + b"\x02\xe2")
        self.address(FUP, ip)
        self.ratio -= 1
        self.put(b"\x02\xa2\x01\x01\0\0\0" + self.cbr())

    def overflow(self, ip):
        self.returns.clear()
        self.put(OVF)
        self.last_ip = 0
        self.address(FUP, ip)
