"""Reads exports back. Each reader of stacks gives {(comm, root, ..., leaf): period}."""
import csv
import gzip
import io
import json
from collections import Counter, defaultdict
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

from support.tool import run

SVG = "{http://www.w3.org/2000/svg}"


def export(kind, *flags):
    return run("export", "--format", kind, *flags).stdout


def summed(pairs):
    stacks = Counter()
    for stack, period in pairs:
        stacks[tuple(stack)] += int(period)
    return +stacks


def folded_stacks(*flags):
    lines = (line.rsplit(" ", 1) for line in export("folded", *flags).splitlines())
    return summed((stack.split(";"), period) for stack, period in lines)


def speedscope_threads(*flags):
    """Each profile's name, and its pairs of a stack and a weight."""
    file = json.loads(export("speedscope", *flags))
    frames = file["shared"]["frames"]
    assert file["profiles"] and all(one["endValue"] == sum(one["weights"]) for one in file["profiles"])
    return [(one["name"], [(tuple(frames[index]["name"] for index in stack), weight)
                           for stack, weight in zip(one["samples"], one["weights"], strict=True)])
            for one in file["profiles"]]


def speedscope_stacks(*flags):
    return summed(sample for _, samples in speedscope_threads(*flags) for sample in samples)


def varint(stream):
    value = shift = 0
    while (byte := stream.read(1)[0]) & 0x80:
        value, shift = value | (byte & 0x7f) << shift, shift + 7
    return value | byte << shift


def message(data):
    """A protocol buffer's values by field number."""
    fields, stream = defaultdict(list), io.BytesIO(data)
    while stream.tell() < len(data):
        tag, value = varint(stream), varint(stream)
        fields[tag >> 3].append(stream.read(value) if tag & 7 == 2 else value)
    return fields


def varints(data):
    stream = io.BytesIO(data)
    while stream.tell() < len(data):
        yield varint(stream)


class PprofExport:
    """A sample has `stack`, of locations from the root, `values` by type, and `labels`. A location's
    lines are from the real function inwards."""

    def __init__(self, *flags):
        export("pprof", "-o", "profile.pb.gz", *flags)
        profile = message(gzip.decompress(Path("profile.pb.gz").read_bytes()))
        strings = [string.decode() for string in profile[6]]

        def records(parts, *names):
            """Fields whose names start with $ are strings."""
            return [SimpleNamespace(all=part, **{
                name.lstrip("$"): strings[sum(part[number])] if name[0] == "$" else sum(part[number])
                for number, name in enumerate(names, 1)}) for part in map(message, parts)]

        self.types = [(one.name, one.unit) for one in records(profile[1], "$name", "$unit")]
        self.default_type = strings[profile[14][0]]
        self.mappings = records(profile[3], "id", "start", "end", "offset", "$path", "$build_id")
        functions = {one.id: one for one in records(profile[5], "id", "$name", "$linkage", "$file", "start")}
        self.locations = {one.id: one for one in records(profile[4], "id", "mapping", "address")}
        for one in self.locations.values():
            one.lines = [(functions[line.function], line.number)
                         for line in reversed(records(one.all[4], "function", "number"))]
        self.samples = [SimpleNamespace(
            stack=[self.locations[id] for id in varints(sample[1][0])][::-1],
            values=dict(zip((name for name, _ in self.types), sample[2], strict=True)),
            labels={one.key: one.text or one.number for one in records(sample[3], "$key", "$text", "number")})
            for sample in map(message, profile[2])]

    def stacks(self, type=None):
        return summed(([sample.labels["comm"], *(line[0].name for one in sample.stack for line in one.lines)],
                       sample.values[type or self.default_type]) for sample in self.samples)


def pprof_stacks(*flags):
    return PprofExport(*flags).stacks()


def svg_boxes(text):
    """Each box's name, tooltip, size, y, width, colour and caption."""
    return [SimpleNamespace(name=title.text.split("\n")[0], title=title.text, size=int(box.get("data-size")),
                            y=int(rect.get("y")), width=float(rect.get("width")), colour=rect.get("fill"),
                            caption=caption.text)
            for box in ElementTree.fromstring(text).find(f"{SVG}g[@id='boxes']")
            for title, rect, caption in [box]]


def svg_stacks(*flags):
    """Right only if no box was too narrow to draw."""
    stacks, path = Counter(), []
    for box in svg_boxes(export("svg", *flags))[1:]:
        path = [below for below in path if below.y > box.y] + [box]
        stack = tuple(one.name for one in path)
        stacks[stack] += box.size
        stacks[stack[:-1]] -= box.size
    return +stacks


def csv_lines(*flags):
    return list(csv.DictReader(io.StringIO(export("csv", *flags))))


def json_lines(*flags):
    return [json.loads(line) for line in export("jsonl", *flags).splitlines()]


def csv_stacks(*flags):
    return summed(([line["comm"], *line["stack"].split(";")], line["period"])
                  for line in csv_lines("--samples", *flags))


def jsonl_stacks(*flags):
    return summed(([line["comm"], *line["stack"]], line["period"])
                  for line in json_lines("--samples", *flags))


STACK_READERS = [folded_stacks, speedscope_stacks, pprof_stacks, svg_stacks, csv_stacks, jsonl_stacks]
