"""Find the kernels under a path, and count how far each one gets."""

from __future__ import annotations

import argparse
import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from bgc.audit import summary
from bgc.audit.documents import SUFFIXES
from bgc.audit.fixtures import FixtureError, read_fixtures
from bgc.audit.run import Audit, audit
from bgc.audit.settings import OPTIONAL_STAGES, Settings
from bgc.audit.unmet import unmet_fixtures, unvisited_fixtures
from bgc.cli.audit_report import printable, report
from bgc.cli.sources import add_compile_arguments, parse_defines
from bgc.cli.terminal import FAILED, INTERRUPTED, UsageError, positive_integer, write_file
from bgc.cli.toolkit.flags import parse_flags

_LONGEST_TIMEOUT = 1_000_000  # Waiting on a pipe overflows at about twice this.
_MOST_JOBS = 256


class _Floor(NamedTuple):
    tier: str
    amount: float
    percent: bool


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(command=_audit)
    add = parser.add_argument
    add(
        "paths",
        nargs="+",
        type=Path,
        metavar="PATH",
        help=f"a folder, or a file: {' '.join(SUFFIXES)}",
    )
    add_compile_arguments(parser)
    add("--fixtures", type=Path, metavar="FILE.json", help="launches with their expected outputs")
    add("--json", type=Path, metavar="OUT.json", help="write every kernel's results there")
    add(
        "--min",
        action="append",
        default=[],
        type=_floor,
        metavar="TIER=N[%]",
        help=f"fail below this count, or share of the eligible: {', '.join(summary.TIERS)}",
    )
    add(
        "--kernel",
        action="append",
        metavar="NAME",
        help="only these, such as 'gemm_*' or 'sum<float>'",
    )
    add(
        "--instances",
        type=positive_integer,
        metavar="N",
        help="take only a template's first N instances past the front end",
    )
    add("--skip", action="append", default=[], choices=OPTIONAL_STAGES, help="leave a stage out")
    add(
        "--timeout",
        type=_seconds,
        default=Settings.timeout,
        metavar="SECONDS",
        help="for each stage of each kernel (default: %(default)s)",
    )
    add(
        "--jobs",
        type=positive_integer,
        default=1,
        metavar="N",
        help="how many files to work on at once",
    )


def _floor(text: str) -> _Floor:
    match = re.fullmatch(r"([\w-]+)=([0-9]+(?:\.[0-9]+)?)(%?)", text)
    if not match or match[1] not in summary.TIERS:
        tiers = ", ".join(summary.TIERS)
        raise argparse.ArgumentTypeError(
            f"write it as valid=95% or agreed=400, with one of {tiers}"
        )
    floor = _Floor(match[1], float(match[2]), bool(match[3]))
    if floor.percent and floor.amount > 100:
        raise argparse.ArgumentTypeError(f"'{text}' asks for more than 100%")
    if not floor.percent and not floor.amount.is_integer():
        raise argparse.ArgumentTypeError(
            f"'{text}' is not a whole count of kernels; write a share as {floor.tier}=95%"
        )
    return floor


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if float(text) > 0:
            return float(text)
    raise argparse.ArgumentTypeError(f"'{text}' is not a number above 0")


def _refuse_unreachable(floors: list[_Floor], settings: Settings) -> None:
    for floor in floors:
        untried = [each for each in summary.TIERS[floor.tier].stages if each in settings.untried]
        if untried and floor.amount:
            why = "without --fixtures" if "fixture" in untried else f"with {untried[0]} skipped"
            raise UsageError(f"--min {floor.tier} cannot be met {why}")


def _audit(arguments: argparse.Namespace) -> int:
    settings = _settings(arguments)
    _refuse_unreachable(arguments.min, settings)
    if arguments.json:
        write_file(arguments.json, "", mode="a")  # A bad path should show now, and not in an hour.
    result = audit(arguments.paths, settings, cell_flags)
    if arguments.json:
        write_file(arguments.json, json.dumps(summary.to_json(result), indent=1) + "\n")
    print("\n".join(report(result, settings)))
    if result.interrupted:
        print("bgc: interrupted; only the kernels that were finished are counted", file=sys.stderr)
        return INTERRUPTED
    shortfalls = [*_below_floors(result, arguments.min), *unmet_fixtures(result, settings)]
    for message in (*unvisited_fixtures(result, settings), *shortfalls):
        print(printable(f"bgc: {message}"), file=sys.stderr)
    return FAILED if shortfalls else 0


def cell_flags(words: list[str]) -> tuple[dict[str, str], list[Path]]:
    """The macros and include folders of a cell's `--compiler-args`. Raises ValueError."""
    try:
        flags = parse_flags(words)
    except UsageError as error:
        raise ValueError(str(error)) from None
    return flags.defines, flags.include_dirs


def _settings(arguments: argparse.Namespace) -> Settings:
    for path in arguments.paths:
        if not path.exists():
            raise UsageError(f"there is no '{path}'")
        if not path.is_dir() and path.suffix not in SUFFIXES:
            raise UsageError(
                f"'{path}' is not a folder, nor a file that ends in {', '.join(SUFFIXES)}"
            )
    try:
        fixtures = read_fixtures(arguments.fixtures) if arguments.fixtures else ()
    except FixtureError as error:
        raise UsageError(str(error)) from None
    return Settings(
        defines=parse_defines(arguments.defines),
        include_dirs=tuple(arguments.include_dirs),
        limits=arguments.limits,
        f64=arguments.f64,
        kernels=tuple(arguments.kernel or ["*"]),
        instances=arguments.instances,
        skipped=frozenset(OPTIONAL_STAGES if "wgsl" in arguments.skip else arguments.skip),
        fixtures=fixtures,
        timeout=min(arguments.timeout, _LONGEST_TIMEOUT),
        jobs=min(arguments.jobs, _MOST_JOBS),
    )


def _below_floors(result: Audit, floors: list[_Floor]) -> Iterator[str]:
    counts = summary.count_tiers(result.entries)
    for tier, amount, percent in floors:
        actual, unit = (summary.share(counts, tier), "%") if percent else (counts[tier], "")
        if actual < amount:
            yield f"{tier} is {round(actual, 2):g}{unit}, below the minimum of {amount:g}{unit}"
