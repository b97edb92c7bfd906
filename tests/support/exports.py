"""Reads exports back. Each reader of stacks gives {(comm, root, ..., leaf): period}."""
import csv
import gzip
import io
import json
from collections import Counter, defaultdict
from pathlib import Path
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


def speedscope_stacks(*flags):
    file = json.loads(export("speedscope", *flags))
    frames, (profile,) = file["shared"]["frames"], file["profiles"]
    assert profile["endValue"] == sum(profile["weights"])
    return summed(([frames[index]["name"] for index in stack], weight)
                  for stack, weight in zip(profile["samples"], profile["weights"], strict=True))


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


def pprof_stacks(*flags):
    export("pprof", "-o", "profile.pb.gz", *flags)
    profile = message(gzip.decompress(Path("profile.pb.gz").read_bytes()))
    strings = [string.decode() for string in profile[6]]
    functions = {function[1][0]: strings[function[2][0]] for function in map(message, profile[5])}
    names = {place[1][0]: functions[message(place[4][0])[1][0]] for place in map(message, profile[4])}

    def stack(sample):
        ids, frames = io.BytesIO(sample[1][0]), []
        while ids.tell() < len(sample[1][0]):
            frames.append(names[varint(ids)])
        return [strings[message(sample[3][0])[2][0]], *reversed(frames)]

    return summed((stack(sample), sample[2][1]) for sample in map(message, profile[2]))


def svg_stacks(*flags):
    """Right only if no box was too narrow to draw."""
    boxes = ElementTree.fromstring(export("svg", *flags)).find(f"{SVG}g[@id='boxes']")
    stacks, path = Counter(), []
    for box in boxes[1:]:
        y, size = int(box.find(f"{SVG}rect").get("y")), int(box.get("data-size"))
        path = [step for step in path if step[0] > y] + [(y, box.find(f"{SVG}title").text.split("\n")[0])]
        stack = tuple(name for _, name in path)
        stacks[stack] += size
        stacks[stack[:-1]] -= size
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
