"""Cost by type and field, on synthetic recordings of compiled code."""
import re
import subprocess

import pytest

from support.builder import ADDR, CALLCHAIN, CPU, DATA_SRC, WEIGHT, Recording
from support.false_sharing import data_source
from support.live import Piped
from support.screen import Explorer
from support.stepped_values import build
from support.tool import need_programs, run

BASE = 0x7f0000000000
LIBRARY = ["-shared", "-fPIC", "-nostdlib", "-Wl,-Bsymbolic"]
ARM64 = ["--target=aarch64-linux-gnu", "-fuse-ld=lld"]
FIELDS = {
    "by_parameter": "order.price",
    "by_loads": "order.next order.customer customer.credit",
    "by_index": "order.quantity",
    "by_loop": "order.price",
    "by_list": "order.place.y order.next",
    "by_inner_array": "order.history",
    "by_flexible_array": "message.words",
    "by_global": "order.quantity customer.credit",
    "find": "order.customer",
    "by_result": "customer.credit",
    "by_stack": "customer.credit",
    "by_switch": "order.id order.price order.quantity order.place.x order.place.y order.customer "
                 "customer.credit",
    "by_union": "order.either",
}


def functions(program):
    listing = subprocess.check_output(["nm", "-S", "--defined-only", program], text=True)
    return {name: range(int(start, 16), int(start, 16) + int(size, 16))
            for start, size, name in re.findall(r"^(\w+) (\w+) T (\S+)$", listing, re.M)}


def recording(program, event="page-faults", fields=0, arch="x86_64"):
    data = Recording(arch=arch)
    data.event(event, fields, **(dict(type=1, config=2) if event == "page-faults" else {}))
    data.comm(10, "app")
    headers = subprocess.check_output(["readelf", "-lW", program], text=True)
    segment = re.search(r"LOAD +(\w+) (\w+) \w+ (\w+) \w+ R E", headers)
    offset, address, size = (int(number, 16) for number in segment.groups())
    data.mmap(10, BASE + address, size, str(program), offset)
    return data


def fields_by_function(program, arch="x86_64"):
    """With a sample on every byte of the code."""
    data = recording(program, arch=arch)
    for addresses in functions(program).values():
        for address in addresses:
            data.sample(BASE + address)
    report = run("report", "-i", data.write(program.with_name("perf.data")), "--stdio", "-s", "sym,typeoff")
    found = {}
    for function, kind, field in re.findall(r"\[\.\] (\S+) +(.+) \+\w+ \((?!no field)(\S+)\)", report.stdout):
        found.setdefault(function, set()).add(f"{kind.removeprefix('struct ')}.{field}")
    return found


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler, target", [("gcc", []), ("clang", []), ("clang", ARM64)])
def test_each_way_to_a_field_is_followed_and_casts_are_not(tmp_path, compiler, target, level):
    need_programs(*["ld.lld"] * bool(target))
    program = build(tmp_path, compiler, "types.c", level, *LIBRARY, *target)
    found = fields_by_function(program, "aarch64" if target else "x86_64")
    assert found == {function: set(fields.split()) for function, fields in FIELDS.items()}


@pytest.mark.parametrize("flags", [["-gsplit-dwarf"], ["-gdwarf-4"], ["-gz"]])
def test_other_forms_of_debug_information(tmp_path, flags):
    found = fields_by_function(build(tmp_path, "gcc", "types.c", "-O2", *LIBRARY, *flags))
    assert found == {function: set(fields.split()) for function, fields in FIELDS.items()}


@pytest.mark.parametrize("compiler, level", [("g++", "-O0"), ("g++", "-O2"), ("clang++", "-O2")])
def test_cplusplus(tmp_path, compiler, level):
    assert fields_by_function(build(tmp_path, compiler, "types.cc", level, *LIBRARY)) == {
        "shop::Basket::total": {"class shop::Basket.items", "class shop::Basket.balance"},
        "shop::unbox": {"shop::Box<shop::Account>.content", "shop::Account.id"}}


def test_rust(tmp_path):
    program = build(tmp_path, "rustc", "types.rs", "-O", "-Cpanic=abort")
    assert fields_by_function(program) == {"by_reference": {"types::Order.price"},
                                           "by_slice": {"types::Order.quantity"}}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("types"), "gcc", "types.c", "-O2", "-fcf-protection=none", *LIBRARY)


def faults(program, path, event="page-faults"):
    """Six writes of `price`, three reads of `next`, and one sample on a cast pointer."""
    code = {name: BASE + addresses.start for name, addresses in functions(program).items()}
    listing = subprocess.check_output(["objdump", "--disassemble=by_result", program], text=True)
    after_call = BASE + int(re.search(r"call.*\n +(\w+):", listing)[1], 16)
    data = recording(program, event, CALLCHAIN)
    data.sample(code["by_parameter"], count=6, period=1, callers=[after_call])
    data.sample(code["by_loads"], count=3, period=1)
    data.sample(code["by_cast"], period=1)
    return data.write(path / "perf.data")


def test_keys_and_annotate_print_as_perf_does(program, tmp_path):
    path = faults(program, tmp_path)
    report = run("report", "-i", path, "--stdio", "--no-children", "-g", "none", "-s", "type,typeoff,typecln")
    assert re.search(r"60.00% +struct order +struct order \+0x8 \(price\) +struct order: cache-line 0",
                     report.stdout)
    assert re.search(r"10.00% +\(unknown\)", report.stdout) and "precise" not in report.stderr
    layout = run("annotate", "-i", path, "--stdio", "--data-type").stdout
    assert f"Annotate type: 'struct order' in {program} (9 samples):" in layout
    assert "   66.67        0x8        0x8      long int\tprice;" in layout and "unknown for 10.00%" in layout
    assert re.search(r"long( int)?\[16\]\thistory;", layout)
    assert "struct order" in run("annotate", "-i", path, "--data-type=order").stdout
    assert "touch nothing" in run("annotate", "-i", path, "--data-type=nothing", status=1).stderr
    listing = ["annotate", "-i", path, "--stdio", "by_parameter"]
    assert "# data-type: struct order +0x8 (price)" in run(*listing, "--code-with-type").stdout
    assert "data-type" not in run(*listing).stdout


def test_a_fault_on_the_code_itself_has_no_type(program, tmp_path):
    ip = BASE + functions(program)["by_parameter"].start
    data = recording(program, fields=ADDR)
    data.sample(ip, addr=ip, period=1)
    data.sample(ip, addr=0x5000, period=3)
    report = run("report", "-i", data.write(tmp_path / "perf.data"), "--stdio", "-s", "type").stdout
    assert re.search(r"75.00% +struct order\s+25.00% +\(unknown\)", report)


def test_a_type_opens_to_its_layout_and_a_field_to_its_code(program, tmp_path):
    with Explorer("-i", faults(program, tmp_path), "-s", "type") as ui:
        ui.press("Enter", "Enter")
        assert "price" in ui.selected and re.search(r"60.0% +- +60.0% +8 +8", ui.selected)
        assert re.search(r"30.0% +30.0% +- +32", ui.row("next")) and re.search(r" 4 +4 ", ui.row("(hole)"))
        assert "from byte 128" in ui.row("cache line 2")
        ui.press("Enter")
        assert re.search(r"write +by_parameter +types.c:\d+", ui.selected) and "60.0%" in ui.row("by_result")
        ui.press("Enter")
        assert "# order.price" in ui.row("0x8(%rdi)")


def test_the_place_in_a_type_outlasts_a_live_refresh(program):
    code = {name: BASE + addresses.start for name, addresses in functions(program).items()}
    data = recording(program)

    def add(function, count):
        data.sample(code[function], count=count, period=1)
        data.finished_round()

    add("by_parameter", 6)
    add("by_loads", 4)
    with Piped(data, "--view", "types") as ui:
        ui.press("Enter")
        assert "price" in ui.selected
        add("by_loads", 10)
        ui.send_more()
        assert "price" in ui.selected and "30.0%" in ui.selected
        ui.press("Enter")
        add("by_loads", 10)
        ui.send_more()
        assert re.search(r"20.0% +write +by_parameter", ui.selected)


def test_the_list_of_types_keeps_its_scroll_position_while_samples_arrive(program):
    data = recording(program)
    for addresses in functions(program).values():
        for address in addresses:
            data.sample(BASE + address)
    data.finished_round()
    with Piped(data, "--view", "types", size=(80, 9)) as ui:
        ui.press("End", "Up")
        shown = [line.split()[-1] for line in ui.lines[-4:-1]]
        data.sample(BASE)
        ui.send_more()
        assert [line.split()[-1] for line in ui.lines[-4:-1]] == shown


def test_skid_is_mentioned_for_other_events(program, tmp_path):
    path = faults(program, tmp_path, "cycles")
    assert "may lie after the access" in run("report", "-i", path, "--stdio", "-s", "type").stderr
    with Explorer("-i", path, "-s", "type") as ui:
        assert ui.row("may lie after the access")
        ui.press("0")
        assert ui.row("may lie after the access") and ui.row("Offset")


@pytest.mark.parametrize("event, skids", [("cpu-clock", True), ("cycles", False)])
def test_a_timer_is_never_precise(program, event, skids):
    data = recording(program, event)
    data.events[0].attr["precise_ip"] = 3
    data.sample(BASE + functions(program)["by_parameter"].start)
    assert ("may lie after" in run("report", "-i", data.write(), "--stdio", "-s", "type").stderr) == skids


def test_c2c_names_the_fields_of_a_contended_line(program, tmp_path):
    code = {name: BASE + addresses.start for name, addresses in functions(program).items()}
    data = recording(program, "cpu/mem-loads/P", ADDR | DATA_SRC | WEIGHT | CPU)
    data.mmap(10, 0x10000, 0x1000, "//anon", prot=3)
    data.sample(code["by_loads"], addr=0x10020, count=5, weight=99,
                data_src=data_source("load", "L3", "hitm"))
    data.sample(code["by_parameter"], addr=0x10008, cpu=1, data_src=data_source("store", "L1"))
    path = data.write(tmp_path / "perf.data")
    text = run("c2c", "report", "-i", path, "--stdio").stdout
    assert re.search(r"by_parameter.*order.price", text) and re.search(r"by_loads.*order.next", text)
    with Explorer("c2c", "report", "-i", path) as ui:
        ui.press("Enter")
        assert "0x08" in ui.row("order.price")
