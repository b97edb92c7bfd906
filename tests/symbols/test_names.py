"""Which symbol names an address, and how it is spelled."""
import re
import subprocess
from pathlib import Path

import pytest
from support.elf import MACHINES, Elf
from support.names import file_offset, names, offset_of, sampled, tool
from support.tool import need_feature, need_programs

UNKNOWN = "[unknown]"


@pytest.mark.parametrize("machine", MACHINES)
def test_every_class_and_byte_order_at_a_fixed_address(machine):
    Elf(machine, base=0x10000).function("first", 0x11000, 0x20).function("second", 0x11020, 0x20).write("app")
    assert names(sampled("app", 0x1000, 0x101f, 0x1020, 0x1040)) == ["first", "first", "second", UNKNOWN]


@pytest.mark.parametrize("winner, loser", [
    (dict(name="a"), dict(name="longer", binding="weak")),
    (dict(name="a", binding="local"), dict(name="longer", binding="weak")),
    (dict(name="a"), dict(name="longer", binding="local")),
    (dict(name="_a"), dict(name="__longer")),
    (dict(name="longer"), dict(name="a")),
    (dict(name="a"), dict(name="longer", size=0, type="label")),
])
@pytest.mark.parametrize("step", [1, -1])
def test_the_best_alias_wins_in_either_order(winner, loser, step):
    binary = Elf()
    for symbol in [winner, loser][::step]:
        binary.function(address=0x1000, **symbol)
    binary.write("app")
    assert names(sampled("app", 0x1004)) == [winner["name"]]


def test_an_unsized_alias_loses_unless_it_is_listed_last_as_in_perf():
    (Elf().function("unsized_first", 0x1000, 0).function("sized", 0x1000, 0x10)
     .function("__udivsi3", 0x1100, 0x10).function("__aeabi_uidiv", 0x1100, 0).write("app"))
    assert names(sampled("app", 0x1004, 0x1104, 0x1110)) == ["sized", "__aeabi_uidiv", UNKNOWN]


def test_an_unsized_symbol_ends_at_the_next_or_with_its_section():
    Elf().function("stub", 0x1000, 0).function("last", 0x1080, 0).write("app")
    assert names(sampled("app", 0x107f, 0x1100, 0x1180)) == ["stub", "last", UNKNOWN]


def test_a_function_resumes_after_one_nested_in_it_and_keeps_its_labels():
    (Elf().function("whole", 0x1000, 0x100).function("part", 0x1010, 0x10)
     .function("label", 0x1040, 0, type="label").write("app"))
    assert names(sampled("app", 0x1000, 0x1018, 0x1020, 0x1050)) == ["whole", "part", "whole", "whole"]


def test_an_exported_function_does_not_inherit_stripped_code():
    Elf(stripped=True).function("exported", 0x1000).function("hot", 0x1010, binding="local").write("app")
    assert names(sampled("app", 0x1000, 0x1014)) == ["exported", UNKNOWN]


def test_thumb_functions_start_at_even_addresses_and_mapping_symbols_name_nothing():
    Elf("arm").function("thumb", 0x1001, 0x10).function("$d", 0x1020, 0, type="label").write("app")
    assert names(sampled("app", 0x1000, 0x1010, 0x1024)) == ["thumb", UNKNOWN, UNKNOWN]


def test_many_symbols_in_no_order():
    places = [index * 7919 % 5000 for index in range(5000)]
    binary = Elf()
    for place in places:
        binary.function(f"f{place}", 0x1000 + 0x20 * place, 0x10)
    binary.write("app")
    assert names(sampled("app", *(0x100f + 0x20 * place for place in places))) == [f"f{p}" for p in places]


LONG_PARAMETERS = "".join(f"P40a_rather_long_policy_type_name_number_{n}" for n in range(10, 50))
SPELLINGS = {
    "_ZN6engine3runEiPKc": "engine::run",
    "_ZNSt6vectorIiSaIiEE9push_backERKi": "std::vector<int, std::allocator<int> >::push_back",
    "_ZN6engine3runEi.cold": "engine::run.cold",
    "_ZN6engine4stopEv@@ENGINE_2": "engine::stop@@ENGINE_2",
    "_ZN6engine4longE" + LONG_PARAMETERS: "engine::long",
    "_ZN4prog6engine8hot_leaf17h0123456789abcdefE": "prog::engine::hot_leaf",
    "_RNvNtCs1234_4prog6engine8hot_leaf": "prog::engine::hot_leaf",
    "_D3app6engine3runFiZv": "app.engine.run(int)",
    "worker.constprop.0": "worker.constprop.0",
    "_Znot_mangled": "_Znot_mangled",
    "_DYNAMIC": "_DYNAMIC",
}


def spelled(raw_names, *flags):
    binary = Elf()
    for index, name in enumerate(raw_names):
        binary.function(name, 0x1000 + 0x10 * index)
    binary.write("app")
    return names(sampled("app", *(0x1000 + 0x10 * index for index in range(len(raw_names)))), *flags)


def test_demangling():
    need_feature("libiberty")
    assert spelled(SPELLINGS) == list(SPELLINGS.values())
    assert spelled(SPELLINGS, "--no-demangle") == list(SPELLINGS)


def test_names_that_would_explode_or_recurse_stay_as_they_are():
    digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    doubling = "_Z1fI1AIiiE" + "".join(f"S0_IS{d}_S{d}_E" for d in digits[1:]) + "Evv"
    hostile = [doubling, "_Z1fI" + "P" * 8000 + "iEvv", "_Z1fI" + "P" * 200000 + "iEvv",
               "_RIC1a" + "R" * 8000 + "uE", "_D1a" + "P" * 8000 + "i", "_D1aFHii" + "HQeQgHQgQi" * 40 + "Zv"]
    assert spelled(hostile) == hostile


CALLS = """
void first(void), second(void), third(void);
void (*volatile taken)(void);
static void chosen(void) {}
static void (*pick(void))(void) { return chosen; }
__attribute__((visibility("hidden"))) void indirect(void) __attribute__((ifunc("pick")));
void entry(void) { first(); indirect(); second(); taken = third; third(); first(); }
"""


def link_calls(compiler, *flags):
    Path("calls.c").write_text(CALLS)
    try:
        tool(compiler, "-O0", "-shared", "-fPIC", "-nostdlib", *flags, "-o", "calls.so", "calls.c")
    except subprocess.CalledProcessError:
        pytest.skip(f"{compiler} cannot link with {flags}")


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", []), ("gcc", ["-Wl,-z,now"]), ("gcc", ["-fcf-protection=full", "-Wl,-z,ibtplt"]),
    ("gcc", ["-m32"]), ("gcc", ["-m32", "-fcf-protection=full", "-Wl,-z,ibtplt"]),
    ("gcc", ["-fuse-ld=gold"]), ("gcc", ["-fuse-ld=lld"]),
    ("gcc", ["-fuse-ld=lld", "-fcf-protection=full", "-Wl,-z,force-ibt"]),
    ("clang", ["-fuse-ld=lld", "--target=aarch64-linux-gnu"]),
    ("clang", ["-fuse-ld=lld", "--target=aarch64-linux-gnu", "-Wl,-z,force-bti,-z,pac-plt"]),
    ("clang", ["-fuse-ld=lld", "--target=armv7-linux-gnueabihf", "-marm"]),
    ("clang", ["-fuse-ld=lld", "--target=armv7-linux-gnueabihf", "-mthumb"]),
])
def test_each_call_lands_on_the_stub_of_its_callee(compiler, flags):
    need_programs("llvm-objdump")
    link_calls(compiler, *flags)
    listing = tool("llvm-objdump", "--disassemble-symbols=entry", "calls.so")
    calls = re.findall(r"\t(?:call[lq]?|blx?)\t0x(\w+) <(.*)>", listing)
    targets = [int(target, 16) for target, label in calls if "get_pc_thunk" not in label]
    expected = [f"{name}@plt" for name in ("first", "indirect", "second", "third", "first")]
    if "aarch64" in str(flags) and len(targets) == 4:
        expected.remove("indirect@plt")  # clang calls it through a register
    for distance in (0, 5):
        offsets = [file_offset("calls.so", target) + distance for target in targets]
        assert names(sampled("calls.so", *offsets)) == expected


def test_stubs_on_risc_v():
    link_calls("clang", "-fuse-ld=lld", "--target=riscv64-linux-gnu", "-mno-relax")
    plt = int(re.search(r"\.plt +PROGBITS +\w+ (\w+)", tool("readelf", "-SW", "calls.so"))[1], 16)
    order = re.findall(r"JUMP_SLOT +\w+ (\w+)", tool("readelf", "-rW", "calls.so"))
    assert len(order) >= 2
    stubs = [plt + 32 + 16 * index for index in range(len(order))]
    assert names(sampled("calls.so", plt, *stubs)) == [".plt", *(f"{name}@plt" for name in order)]


@pytest.mark.parametrize("flags", [["-fuse-ld=lld"], ["-fuse-ld=lld", "-no-pie", "-Wl,--build-id=fast"],
                                   ["-fuse-ld=gold"], ["-Wl,-Ttext=0x7000000", "-no-pie"]])
def test_any_linkers_layout(flags):
    need_programs(*(flag.replace("-fuse-ld=", "ld.") for flag in flags if "-fuse" in flag))
    Path("prog.c").write_text("void leaf(void) {} int main(void) { leaf(); }")
    tool("gcc", *flags, "-o", "prog", "prog.c")
    data = sampled("prog", offset_of("prog", "leaf"), offset_of("prog", "main") + 1)
    assert names(data) == ["leaf", "main"]
