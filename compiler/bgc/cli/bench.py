"""Measure bgc's speed against its peers."""

from __future__ import annotations

import argparse
import json
import math
import sys
from contextlib import suppress
from pathlib import Path

from tqdm import tqdm

from bgc.bench import report
from bgc.bench.measuring import Settings
from bgc.bench.run import SUITES, all_cases, run_case, select
from bgc.cli.terminal import FAILED, INTERRUPTED, UsageError, write_file

_MOST_REPEATS = 10_000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(command=_bench)
    add = parser.add_argument
    add(
        "patterns",
        nargs="*",
        metavar="PATTERN",
        help=f"a suite ({', '.join(SUITES)}), or cases such as 'kernels/matmul*' (default: all)",
    )
    add("--list", action="store_true", help="name the cases, and run none")
    add("--json", type=Path, metavar="OUT.json", help="write the results, with every sample")
    add("--markdown", type=Path, metavar="OUT.md", help="write the tables that are printed")
    add("--repeats", type=_repeats, default=15, metavar="N", help="of each case (default: 15)")
    add("--scale", type=_scale, default=1.0, help="shrinks each side of the data (default: 1)")
    for flag, what in (("--max-ratio", "a ratio"), ("--max-mean", "the ratios' geometric mean")):
        add(
            flag,
            action="append",
            default=[],
            type=_limit,
            metavar="[PATTERN=]R",
            help=f"fail if {what} to the peer is above R",
        )


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _repeats(text: str) -> int:
    if not (text.isdecimal() and 1 <= _number(text) <= _MOST_REPEATS):
        raise argparse.ArgumentTypeError(
            f"'{text}' is not a whole number from 1 to {_MOST_REPEATS}"
        )
    return int(text)


def _scale(text: str) -> float:
    if not 0 < _number(text) <= 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a number above 0 and at most 1")
    return float(text)


def _limit(text: str) -> report.Limit:
    pattern, _, most = text.rpartition("=")
    if not 0 < _number(most) < math.inf:
        raise argparse.ArgumentTypeError("write it as 1.3, kernels=1.3 or kernels/saxpy=1.15")
    return report.Limit(pattern or report.EVERY_CASE, float(most))


def _bench(arguments: argparse.Namespace) -> int:
    cases = select(all_cases(), arguments.patterns)
    limits = (*arguments.max_ratio, *arguments.max_mean)
    for pattern in (*arguments.patterns, *(limit.pattern for limit in limits)):
        if not select(cases, [pattern]):
            raise UsageError(f"'{pattern}' matches no case to be run; `bgc bench --list` names all")
    if arguments.list:
        print("\n".join(cases))
        return 0
    for path in filter(None, (arguments.json, arguments.markdown)):
        write_file(path, "", mode="a")  # A bad path should show now, and not after the run.

    settings, results = Settings(arguments.scale, arguments.repeats), []
    progress = tqdm(cases.items(), unit="case", leave=False, disable=None)
    with suppress(KeyboardInterrupt), progress:  # What was measured is still reported.
        for name, case in progress:
            progress.set_postfix_str(name)
            results.append(run_case(name, case, settings))

    markdown = report.to_markdown(results, settings)
    print(markdown, end="")
    if arguments.markdown:
        write_file(arguments.markdown, markdown)
    if arguments.json:
        write_file(arguments.json, json.dumps(report.to_json(results, settings), indent=1) + "\n")
    if len(results) < len(cases):
        print(f"bgc: interrupted after {len(results)} of {len(cases)} cases", file=sys.stderr)
        return INTERRUPTED
    problems = [f"{each.name}: {each.failed}" for each in results if each.failed]
    problems += report.breaches(results, arguments.max_ratio, arguments.max_mean)
    for problem in problems:
        print(f"bgc: {problem}", file=sys.stderr)
    return FAILED if problems else 0
