"""Says what a profile shows to be slow, why, and what to change."""

from __future__ import annotations

import collections
import itertools
from collections.abc import Iterable, Iterator, Mapping

from bgc.diagnostics import Span
from bgc.ir.limits import WARP_SIZE
from bgc.reference.job import Job
from bgc.reference.profile import AccessCost, Advice, Request

_WORTH_SAYING = 1.5  # Times the ideal cost.
_BANK_ROW = 128  # The bytes in one word of each bank.
_MOST_DIVERGENT = 0.5  # The share of a branch's runs that may split the warp unremarked.
_FEWEST_LANES = 28
_MOST_COLLIDING = 8  # Lanes whose atomics go to one address.

# What each wastes, in sectors, wavefronts or statements.
_Weighed = tuple[float, Advice]


def advise(
    job: Job, accesses: Iterable[AccessCost], places: Mapping[Span, Mapping[str, float]]
) -> list[Advice]:
    """`places` has the counters of each expression and statement."""
    weighed = [
        *(each for access in accesses for each in _on_access(access, job)),
        *_on_branches(places, job),
        *_on_atomics(places),
        *_on_block_size(job),
    ]
    weighed.sort(key=lambda each: -each[0])
    return list(dict.fromkeys(advice for _, advice in weighed))


def _on_access(access: AccessCost, job: Job) -> Iterator[_Weighed]:
    if access.cost < _WORTH_SAYING * access.ideal:
        return
    in_global, sample = access.space == "global", access.sample
    figures = (
        f"{access.cost / access.requests:.3g} {'sectors' if in_global else 'wavefronts'} "
        f"a request, ideal {access.ideal / access.requests:.3g}"
    )
    verb, stride = "write" if access.writes else "read", _stride(sample)
    if stride is None:
        cause = f"neighbouring threads {verb} scattered elements of `{sample.array}`"
    elif stride > sample.width:
        cause = f"neighbouring threads {verb} `{sample.array}` {stride:,} bytes apart"
    elif job.block[0] < WARP_SIZE and job.block_size > job.block[0]:
        cause = f"a warp spans rows of {job.block[0]} threads, which {verb} `{sample.array}` apart"
    else:
        cause = f"a warp {verb}s `{sample.array}` in separate runs"
    fix = _global_fix(access, stride) if in_global else _shared_fix(access, stride)
    yield access.cost - access.ideal, Advice(access.line, f"{figures}: {cause}; {fix}")


def _stride(request: Request) -> int | None:
    """The distance between most neighbouring lanes, if they agree on one."""
    offsets = [offset for offset in request.offsets if offset is not None]
    gaps = collections.Counter(abs(high - low) for low, high in itertools.pairwise(offsets))
    gap, count = gaps.most_common(1)[0] if gaps else (0, 0)
    return gap if 2 * count > gaps.total() else None


def _global_fix(access: AccessCost, stride: int | None) -> str:
    if stride is None:
        return "sort or group the indices, so that a warp's lie close together"
    if stride == access.struct_size:
        return "keep each member in an array of its own, or load whole aligned vectors"
    if stride <= access.sample.width:
        return "make the block 32 threads wide, and start each run at a multiple of 32 bytes"
    return "let threadIdx.x walk along consecutive elements, or go through a tile in shared memory"


def _shared_fix(access: AccessCost, stride: int | None) -> str:
    if stride is None:
        return "some fall in one bank: spread them over the 32 banks"
    if stride == access.struct_size:
        return "they share banks, so keep each member in an array of its own"
    if stride >= _BANK_ROW // 2 or stride <= access.sample.width:
        return "they share banks, so pad each row by one element"
    return "they share banks, so let consecutive threads take consecutive elements"


def _on_branches(places: Mapping[Span, Mapping[str, float]], job: Job) -> Iterator[_Weighed]:
    statements = sum(counters["statements"] for counters in places.values())
    lanes = sum(counters["active_lanes"] for counters in places.values()) / max(statements, 1)
    if lanes >= _FEWEST_LANES * min(job.block_size / WARP_SIZE, 1):
        return
    for span, counters in places.items():
        split, branches = counters["divergent_branches"], counters["branches"]
        if split > _MOST_DIVERGENT * branches:
            text = (
                f"this test splits the warp in {split / branches:.0%} of its runs, and the kernel "
                f"keeps {lanes:.3g} of 32 lanes busy; let consecutive threads take the same path"
            )
            yield split, Advice(span.line, text)


def _on_atomics(places: Mapping[Span, Mapping[str, float]]) -> Iterator[_Weighed]:
    for span, counters in places.items():
        atomics, addresses = counters["global_atomics"], counters["global_atomic_addresses"]
        if atomics and atomics >= _MOST_COLLIDING * addresses:
            text = (
                f"{atomics / addresses:.3g} lanes of a warp update each address in global memory, "
                "one after another; combine them in shared memory or with shuffles first"
            )
            yield atomics - addresses, Advice(span.line, text)


def _on_block_size(job: Job) -> Iterator[_Weighed]:
    idle = -job.block_size % WARP_SIZE
    if job.block_count > 1 and 4 * idle >= job.block_size + idle:
        span = job.kernel.span if job.span.file.library else job.span
        text = (
            f"a block of {job.block_size} leaves {idle} lanes of its last warp unused; "
            "make the block size a multiple of 32"
        )
        yield idle * job.block_count / WARP_SIZE, Advice(span.line, text)
