"""Runs any number of random kernels, or cuts one that fails down to a few lines.

PYTHONPATH=tests python -m fuzz --count 5000 --jobs 16
PYTHONPATH=tests python -m fuzz --reduce 1234
"""

import argparse
import dataclasses
import functools
import multiprocessing
import re
import sys
from concurrent.futures import ProcessPoolExecutor

from fuzz.formulas import generate_formulas
from fuzz.generator import SIZE, generate
from fuzz.judges import JUDGES, disagreement, judge_seed


def _without_statement(lines, first):
    """The lines less the statement that starts at `first`; None if that one has to stay."""
    line, last = lines[first], first
    if line.lstrip().startswith(("}", "return", "common[t] = t;")):
        return None
    if line.endswith("{"):
        closing = " " * (len(line) - len(line.lstrip())) + "}"
        last = next(each for each in range(first, len(lines)) if lines[each].startswith(closing))
    return lines[:first] + lines[last + 1 :]


def reduce(kernel, judges):
    """Goes from the end, so that uses are cut before their declarations."""

    def symptom(candidate):
        return re.sub(r"\d+", "", disagreement(candidate, judges) or "")[:60]

    wanted = symptom(kernel)
    for first in reversed(range(kernel.source.count("\n") if wanted else 0)):
        if lines := _without_statement(kernel.source.splitlines(), first):
            smaller = dataclasses.replace(kernel, source="\n".join(lines) + "\n")
            if symptom(smaller) == wanted:
                kernel = smaller
    return kernel


def main():
    parser = argparse.ArgumentParser(prog="fuzz", description=__doc__.partition("\n")[0])
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, default=multiprocessing.cpu_count())
    parser.add_argument("--size", type=int, default=SIZE, help="statements in a kernel")
    default = ["g++", "reference", "wgpu", "baseline"]
    parser.add_argument("--judges", nargs="+", choices=JUDGES, default=default)
    parser.add_argument("--reduce", type=int, metavar="SEED")
    parser.add_argument("--formulas", action="store_true", help="draw formulas, not programs")
    options = parser.parse_args()
    draw = generate_formulas if options.formulas else generate
    if options.reduce is not None:
        kernel = reduce(draw(options.reduce, options.size), options.judges)
        print(f"// <<<{kernel.blocks}, {kernel.block}>>>, n = {kernel.n}\n{kernel.source}")
        sys.exit(disagreement(kernel, options.judges))
    seeds, failures = range(options.first, options.first + options.count), 0
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("spawn")) as pool:
        judge = functools.partial(judge_seed, judges=options.judges, size=options.size, draw=draw)
        problems = pool.map(judge, seeds)
        for done, (seed, problem) in enumerate(zip(seeds, problems, strict=True), 1):
            if problem:
                failures += 1
                print(f"seed {seed}: {problem}", flush=True)
            if done % 50 == 0 or done == len(seeds):
                print(f"{done - failures} of {done} kernels agree", flush=True)
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
