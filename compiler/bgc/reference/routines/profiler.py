"""Counts what a warp does together: requests, sectors, wavefronts, branches and operations."""

from __future__ import annotations

from bgc.ir.limits import WARP_SIZE
from bgc.reference.layout import (
    PROBE_SIZE,
    SAMPLE_OFFSET,
    TOTALS_SIZE,
    WORKSPACE,
    Counter,
    Event,
    Probe,
    Sample,
    Thread,
    grid,
)
from bgc.wasm.layout import (
    ALIGN_SHIFT,
    FIRST_DEVICE_SITE,
    SITE_SHIFT,
    SIZE_SHIFT,
    Access,
    Kind,
)
from bgc.wasm.routines.core import entry_of
from bgc.wasm.routines.primitives import (
    copy_bytes,
    count_ones,
    fill_bytes,
    inlined,
    load8,
    load64,
    store8,
    store64,
    trailing_zeros,
)

_SECTOR_BITS, _WORD_BITS = 5, 2
_BANKS = 32
_BANK_LOADS = WORKSPACE + 8 * WARP_SIZE
_STORES = Counter.GLOBAL_STORE_REQUESTS - Counter.GLOBAL_LOAD_REQUESTS


def observe(value: int, number: int, event: int, access: int) -> int:
    """Notes the running lane's `value` at a probe, and gives it back."""
    probe = Probe(grid.probes + number * PROBE_SIZE)
    lane = Thread(grid.thread).number & WARP_SIZE - 1
    if probe.turn != grid.turn or probe.lanes >> lane & 1:
        _count(probe)
        probe.event = event
        probe.access = access
        probe.turn = grid.turn
        probe.thread = Thread(grid.thread).number
    probe.lanes |= 1 << lane
    store64(probe.address + Probe.SIZE + 8 * lane, value)
    return value


def finish(probe_count: int) -> None:
    for number in range(probe_count):
        _count(Probe(grid.probes + number * PROBE_SIZE))


@inlined
def _value(probe: Probe, lanes: int) -> int:
    """Of the lowest of some lanes."""
    return load64(probe.address + Probe.SIZE + 8 * trailing_zeros(lanes))


def _slot(probe: Probe, counter: int) -> int:
    site = probe.access >> SITE_SHIFT & FIRST_DEVICE_SITE - 1
    return grid.totals + site * TOTALS_SIZE + 8 * counter


def _add(probe: Probe, counter: int, amount: int) -> None:
    slot = _slot(probe, counter)
    store64(slot, load64(slot) + amount)


def _count(probe: Probe) -> None:
    lanes = probe.lanes
    probe.lanes = 0
    if not lanes:
        return
    if probe.event == Event.ACCESS:
        _count_access(probe, lanes)
    elif probe.event == Event.BRANCH:
        _add(probe, Counter.BRANCHES, 1)
        _add(probe, Counter.DIVERGENT_BRANCHES, _distinct(probe, lanes, 0, 0) > 1)
    elif probe.event == Event.BARRIER:
        _add(probe, Counter.BARRIERS, 1)
    else:
        _add(probe, Counter.STATEMENTS, 1)
        _add(probe, Counter.ACTIVE_LANES, count_ones(lanes))
        _add(probe, Counter.FLOPS, count_ones(lanes) * _value(probe, lanes))


def _count_access(probe: Probe, lanes: int) -> None:
    """The hardware moves a struct in pieces as large as its alignment."""
    in_shared = 0
    in_global = 0
    while lanes:
        kind = entry_of(_value(probe, lanes)).kind
        if kind == Kind.SHARED:
            in_shared |= lanes & -lanes
        elif kind == Kind.DEVICE or kind == Kind.MANAGED or kind == Kind.PINNED:
            in_global |= lanes & -lanes
        lanes &= lanes - 1
    if probe.access & Access.ATOMIC and probe.access & Access.WRITE:
        _add(probe, Counter.ATOMICS, count_ones(in_global | in_shared))
        _add(probe, Counter.GLOBAL_ATOMICS, count_ones(in_global))
        _add(probe, Counter.GLOBAL_ATOMIC_ADDRESSES, _distinct(probe, in_global, 0, 0))
        _add(probe, Counter.SHARED_ATOMICS, count_ones(in_shared))
        return
    width_bits = probe.access >> ALIGN_SHIFT & 15
    for piece in range(0, probe.access >> SIZE_SHIFT, 1 << width_bits):
        if in_global:
            _count_global(probe, in_global, piece, width_bits)
        if in_shared:
            _count_shared(probe, in_shared, piece, width_bits)


def _count_global(probe: Probe, lanes: int, piece: int, width_bits: int) -> None:
    side = _STORES if probe.access & Access.WRITE else 0
    sectors = _distinct(probe, lanes, piece, _SECTOR_BITS)
    wanted = _distinct(probe, lanes, piece, width_bits) << width_bits
    ideal = wanted + (1 << _SECTOR_BITS) - 1 >> _SECTOR_BITS
    _add(probe, side + Counter.GLOBAL_LOAD_REQUESTS, 1)
    _add(probe, side + Counter.GLOBAL_LOAD_SECTORS, sectors)
    _add(probe, side + Counter.GLOBAL_LOAD_IDEAL_SECTORS, ideal)
    _add(probe, side + Counter.GLOBAL_LOAD_BYTES, count_ones(lanes) << width_bits)
    _add(probe, side + Counter.GLOBAL_LOADS, count_ones(lanes))
    _keep_costliest(probe, lanes, sectors, ideal)


def _count_shared(probe: Probe, lanes: int, piece: int, width_bits: int) -> None:
    """Wide accesses go by halves or quarters of the warp. Loads merge if lanes share in pairs."""
    phase_size = WARP_SIZE >> max(width_bits - _WORD_BITS, 0)
    wide_load = phase_size < WARP_SIZE and not probe.access & Access.WRITE
    if wide_load and (_paired(probe, lanes, 1) or _paired(probe, lanes, 2)):
        phase_size *= 2
    wavefronts = 0
    phases = 0
    for first in range(0, WARP_SIZE, phase_size):
        phase = lanes & (1 << phase_size) - 1 << first
        if phase:
            phases += 1
            wavefronts += _busiest_bank(_distinct(probe, phase, piece, _WORD_BITS))
    side = _STORES if probe.access & Access.WRITE else 0
    _add(probe, side + Counter.SHARED_LOAD_REQUESTS, 1)
    _add(probe, side + Counter.SHARED_LOAD_WAVEFRONTS, wavefronts)
    _add(probe, side + Counter.SHARED_LOAD_BANK_CONFLICTS, wavefronts - phases)
    _add(probe, side + Counter.SHARED_LOADS, count_ones(lanes))
    _keep_costliest(probe, lanes, wavefronts, phases)


def _paired(probe: Probe, lanes: int, step: int) -> int:
    for lane in range(WARP_SIZE):
        both = lanes >> lane & lanes >> (lane ^ step) & 1
        if both and _value(probe, 1 << lane) != _value(probe, 1 << (lane ^ step)):
            return 0
    return 1


def _keep_costliest(probe: Probe, lanes: int, cost: int, ideal: int) -> None:
    sample = Sample(_slot(probe, 0) + SAMPLE_OFFSET)
    if sample.lanes and cost - ideal <= sample.cost - sample.ideal:
        return
    sample.cost = cost
    sample.ideal = ideal
    sample.lanes = lanes
    sample.access = probe.access
    sample.thread = probe.thread
    entry = entry_of(_value(probe, lanes))
    sample.shared_site = entry.site if entry.kind == Kind.SHARED else 0
    copy_bytes(sample.address + Sample.SIZE, probe.address + Probe.SIZE, 8 * WARP_SIZE)


def _distinct(probe: Probe, lanes: int, addend: int, shift: int) -> int:
    """Counts the different `value + addend >> shift`, and lists them in the workspace."""
    end = WORKSPACE
    greatest = -1
    while lanes:
        unit = _value(probe, lanes) + addend >> shift
        at = WORKSPACE if unit > greatest else end
        while at > WORKSPACE and load64(at - 8) != unit:
            at -= 8
        if at == WORKSPACE:
            store64(end, unit)
            end += 8
        greatest = max(greatest, unit)
        lanes &= lanes - 1
    return end - WORKSPACE >> 3


def _busiest_bank(word_count: int) -> int:
    """Of the words that `_distinct` has listed, the most in one bank."""
    fill_bytes(_BANK_LOADS, 0, _BANKS)
    most = 0
    for at in range(WORKSPACE, WORKSPACE + 8 * word_count, 8):
        bank = _BANK_LOADS + (load64(at) & _BANKS - 1)
        store8(bank, load8(bank) + 1)
        most = max(most, load8(bank))
    return most
