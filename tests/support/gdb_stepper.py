"""Runs inside gdb: single-steps `main`, and writes each step's registers, stack and variables as JSON.

STEPS_OUT names the file, and STEPS_MAIN the function.
"""
import json
import os

import gdb

REGISTERS = dict(enumerate("rax rbx rcx rdx rsi rdi rbp rsp rip".split()))
REGISTERS |= {8 + n: f"r{n}" for n in range(8, 16)}
DUMP_SIZE = 2048
POINTERS = (gdb.TYPE_CODE_PTR, gdb.TYPE_CODE_REF)


def readings(value):
    """Each way in which a scalar may be written."""
    kind = value.type.strip_typedefs()
    if kind.code == gdb.TYPE_CODE_FLT:
        return [[float(value), kind.sizeof]]
    if kind.code in (gdb.TYPE_CODE_ENUM, gdb.TYPE_CODE_BOOL):
        return [str(value).split("::")[-1], str(int(value))]
    if kind.code in (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_CHAR):
        return [str(int(value)), f"'{chr(int(value) % 256)}'"]
    found = [hex(int(value))] if kind.code == gdb.TYPE_CODE_PTR else []
    if kind.target().strip_typedefs().name == "char":
        try:
            found.append('"%s"' % value.string("latin-1", length=-1 if found else kind.sizeof).split("\0")[0])
        except gdb.error:
            pass
    return found


def describe(name, value, dump, out, depth=0):
    """Adds NAME and its members, as [readings, whether it lies in the registers or the dump]."""
    try:
        kind = value.type.strip_typedefs()
        if kind.code == gdb.TYPE_CODE_REF:
            return describe(name, value.referenced_value(), dump, out, depth)
        if kind.name == "&str":
            text = gdb.selected_inferior().read_memory(int(value["data_ptr"]), min(int(value["length"]), 99))
            out[name] = [['"%s"' % bytes(text).decode("latin-1")], True]
        elif kind.code == gdb.TYPE_CODE_STRUCT and (kind.name or "").startswith("core::option::Option"):
            if not value.is_optimized_out:
                out[name] = [[str(value).split("(")[0].split("::")[-1]], True]
        elif kind.code == gdb.TYPE_CODE_STRUCT:
            for field in kind.fields() if depth < 2 else []:
                if field.type.code == gdb.TYPE_CODE_REF and value.address is None:
                    continue  # gdb 13 aborts on these
                inner = name if field.is_base_class else f"{name}.{field.name}"
                describe(inner, value[field], dump, out, depth + (not field.is_base_class))
        elif not value.is_optimized_out and (found := readings(value)):
            out[name] = [found, value.address is None or int(value.address) in dump]
            if kind.code in POINTERS and kind.target().strip_typedefs().code == gdb.TYPE_CODE_STRUCT:
                describe(name, value.dereference(), dump, out, depth)
    except (gdb.error, RuntimeError):
        pass


def variables(frame, dump):
    """Of each name, the innermost; also under FUNCTION::NAME."""
    out, seen = {}, set()
    while frame and not gdb.solib_name(frame.pc()):
        try:
            block = frame.block()
        except RuntimeError:
            break
        function = (frame.name() or "").split("<")[0].split("(")[0].split("::")[-1]
        function = "" if "operator" in (frame.name() or "") else function
        while block:
            for symbol in block:
                names = {symbol.name, f"{function}::" * function.isidentifier() + symbol.name}
                for name in names - seen if symbol.is_variable or symbol.is_argument else []:
                    seen.add(name)
                    try:
                        describe(name, symbol.value(frame), dump, out)
                    except gdb.error:
                        pass
            block = None if block.function else block.superblock
        frame = None if frame.name() == os.environ["STEPS_MAIN"] else frame.older()
    return out


def hides_inlined_frame(frame):
    """At the first instruction of an inlined call, gdb pretends not to have entered it."""
    block = gdb.block_for_pc(frame.pc())
    while block and not block.function:
        block = block.superblock
    return block and block.function.name != (frame.function() and frame.function().name)


def main():
    for command in ("set print frame-info location", "set backtrace past-main on", "starti"):
        gdb.execute(command, to_string=True)
    name = os.environ["STEPS_MAIN"]
    function = gdb.lookup_global_symbol(name) or gdb.lookup_static_symbol(name)
    gdb.Breakpoint(f"*{int(function.value().address)}", temporary=True)
    gdb.execute("continue", to_string=True)
    inferior = gdb.selected_inferior()
    with open(f"/proc/{inferior.pid}/maps") as lines:
        maps = [line for line in lines if "/" in line and "x" in line.split()[1]]
    steps, top = [], int(gdb.newest_frame().read_register("rsp"))
    while (sp := int((frame := gdb.newest_frame()).read_register("rsp"))) <= top:
        if hides_inlined_frame(frame):
            pc = frame.pc()
            gdb.execute("step", to_string=True)
            assert gdb.newest_frame().pc() == pc
            continue
        registers = {n: int(frame.read_register(name)) % 2**64 for n, name in REGISTERS.items()}
        steps.append({"registers": registers,
                      "stack": bytes(inferior.read_memory(sp, min(DUMP_SIZE, top + 256 - sp))).hex(),
                      "variables": variables(frame, range(sp, top + 256))})
        gdb.execute("stepi", to_string=True)
    with open(os.environ["STEPS_OUT"], "w") as out:
        json.dump({"maps": maps, "steps": steps}, out)


main()
