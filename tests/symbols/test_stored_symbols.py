"""Names that simpleperf stores in a recording, on synthetic ones."""
import pytest
from support import builder
from support.elf import Elf
from support.names import START, names, sampled, warnings
from support.simpleperf import DEX, ELF, KERNEL, MODULE, PLAIN, PROTOBUF, stored_file

MODULE_START = 0xffffffffc0000000
pytestmark = pytest.mark.parametrize("feature", [PLAIN, PROTOBUF])


def test_each_kind_of_file_is_placed_by_its_own_rule(feature):
    data = builder.Recording()
    data.event("cycles", builder.CALLCHAIN)
    data.kernel()
    data.kernel(MODULE_START, 0x4000, "/vendor/wifi.ko")
    data.comm(10, "app")
    for index, (path, offset) in enumerate([("/lib.so", 0x2000), ("/zero.so", 0), ("/old.so", 0x3000),
                                            ("/app.vdex", 0x1000)]):
        data.mmap(10, START + 0x10000 * index, 0x4000, path, offset=offset)
        data.sample(START + 0x10000 * index + 0x108)
    data.sample(builder.KERNEL_START + 0x108)
    data.sample(MODULE_START + 0x108)
    data.feature(feature, b"".join(stored_file(feature, *file) for file in [
        ("/lib.so", ELF, [(0x6100, 0x10, "_ZN4shop6decodeEv"), (0x6110, 0x10, "next")], 0x5000, 0x1000),
        ("/zero.so", ELF, [(0x1100, 0x10, "at_zero")], 0x1000, 0),
        ("/old.so", ELF, [(0x8100, 0x10, "without_offset")], 0x8000),
        ("/app.vdex", DEX, [(0x1100, 0x10, "com.shop.Cart.total")]),
        ("[kernel.kallsyms]", KERNEL, [(builder.KERNEL_START + 0x100, 0x10, "schedule")]),
        ("/vendor/wifi.ko", MODULE, [(0x40, 0x10, "transmit")], 0x20, 0xe0)]))
    assert [name.replace("_ZN4shop6decodeEv", "shop::decode") for name in names(data)] == [
        "shop::decode", "at_zero", "without_offset", "com.shop.Cart.total", "schedule", "transmit"]
    assert warnings() == ""


@pytest.mark.parametrize("stripped, name", [(False, "own"), (True, "stored")])
def test_they_serve_only_where_the_binary_has_no_names(feature, stripped, name):
    path = Elf(stripped=stripped).function("own", 0x1000, binding="local").write("app")
    data = sampled("app", 0x1000)
    data.feature(feature, stored_file(feature, str(path), ELF, [(0x1000, 0x10, "stored")], 0, 0))
    assert names(data) == [name]


def test_a_cut_section_keeps_its_whole_files(feature):
    data = sampled("/lib.so", 0x1000)
    whole = stored_file(feature, "/lib.so", ELF, [(0x1000, 0x10, "kept")], 0, 0)
    data.feature(feature, whole + whole[:-3])
    assert names(data) == ["kept"]
    assert "header" in warnings()
