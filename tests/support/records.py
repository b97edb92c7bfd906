"""What the reader makes of a recording, as listed by tests/records/list."""
import subprocess

from support.tool import BUILD

LISTER = BUILD / "tests/records/list"
CUT, UNFINISHED, GARBAGE, MALFORMED = range(4)


def value_of(text):
    try:
        numbers = [int(part) for part in text.split(",")]
    except ValueError:
        return text
    return numbers if len(numbers) > 1 else numbers[0]


class Listing:
    """Fields that are zero or empty are absent."""

    def __init__(self, text):
        self.error, self.lines = None, []
        for line in text.splitlines():
            kind, _, rest = line.partition(" ")
            if kind == "error":
                self.error = rest
            else:
                pairs = (word.split("=", 1) for word in rest.split() if "=" in word)
                self.lines.append((kind, {name: value_of(value) for name, value in pairs}))
        self.records = [(kind, fields) for kind, fields in self.lines if kind.isupper()]
        self.samples, self.events, self.damage = self.of("SAMPLE"), self.of("event"), self.of("damage")
        self.summary = next(iter(self.of("recording")), None)

    def of(self, wanted):
        return [fields for kind, fields in self.lines if kind == wanted]

    def each(self, field):
        return [sample.get(field, 0) for sample in self.samples]


def listings(*words, stdin=b"", **options):
    done = subprocess.run([LISTER, *map(str, words)], input=stdin, capture_output=True,
                          timeout=120, **options)
    assert (done.returncode, done.stderr) == (0, b""), done.stderr.decode()
    return [Listing(text) for text in ("\n" + done.stdout.decode()).split("\nfile\n")[1:]]


def listing(*words, **options):
    (only,) = listings(*words, **options)
    return only
