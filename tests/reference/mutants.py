"""Each lesson with one barrier or one bounds guard taken out, and what the checks say of it.

    python tests/reference/mutants.py

`recorded/mutants.json` lists the compute-sanitizer tools that flagged each on an NVIDIA GPU, and
those that gave no answer in time.
"""

import functools
import json
import re
import sys
from pathlib import Path

HERE = Path(__file__).parent
LESSONS = HERE.parent / "conformance" / "lessons"

DEVICE_FUNCTION = re.compile(r"(?:__global__|__device__)[^;{=]*\([^;{]*\{")
BARRIER = re.compile(r"\b__sync(?:threads|warp)\(\)")
IF = re.compile(r"\bif \(")
CHOICE = re.compile(r"(\(\w+ < \w+\)|\w+ >= \w+|inside) \?")
COMPARISON = re.compile(r" (<|>|<=|>=) ")


def closing(text, start, pair):
    depth = 0
    for at in range(start, len(text)):
        depth += (text[at] == pair[0]) - (text[at] == pair[1])
        if not depth:
            return at
    raise ValueError("unbalanced")


def cuts(source):
    """The kind, start, end and replacement of each."""
    for function in DEVICE_FUNCTION.finditer(source):
        body = function.end(), closing(source, function.end() - 1, "{}")
        for found in BARRIER.finditer(source, *body):
            yield "barrier", *found.span(), "(void)0"
        for found in IF.finditer(source, *body):
            end = closing(source, found.end() - 1, "()")
            if COMPARISON.search(source, found.end(), end):
                leaves = re.match(r"\) (return|continue);", source[end:])
                yield "guard", found.end(), end, "false" if leaves else "true"
        for found in CHOICE.finditer(source, *body):
            yield "guard", *found.span(1), "true"


@functools.cache
def mutants():
    found = {}
    for lesson in sorted(LESSONS.glob("*.cu")):
        source = lesson.read_text()
        for kind, start, end, text in cuts(source):
            line, column = source.count("\n", 0, start) + 1, start - source.rfind("\n", 0, start)
            found[f"{lesson.stem}-{kind}-{line}-{column}"] = source[:start] + text + source[end:]
    return found


def flagged_by_sanitizer():
    recorded = json.loads((HERE / "recorded" / "mutants.json").read_text())["mutants"]
    return [name for name, tools in recorded.items() if tools["flagged"]]


def findings(source):
    from wasm.programs import run

    return run(source, check=True)[1].findings


def main():
    sys.path.insert(0, str(HERE.parent))
    theirs, ours = set(flagged_by_sanitizer()), set()
    for name, source in mutants().items():
        if codes := sorted({finding.code for finding in findings(source)}):
            ours.add(name)
        print(f"{name:55} {'flagged' if name in theirs else '-':8} {' '.join(codes) or '-'}")
    print(f"{len(mutants())} mutants: compute-sanitizer flags {len(theirs)}, bgc {len(ours)}")
    print(f"missed by bgc: {sorted(theirs - ours)}")
    return bool(theirs - ours)


if __name__ == "__main__":
    sys.exit(main())
