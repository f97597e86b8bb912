import random

import numpy as np
import pytest

from bgc.wasm import Fault, Kind, Machine


@pytest.fixture
def machine():
    with Machine(memory_limit=1 << 28) as machine:
        yield machine


def test_live_allocations_start_as_zeros_and_never_overlap(machine):
    rng = random.Random(1)
    live = {}
    for turn in range(3000):
        if len(live) > 20:
            pointer = rng.choice(list(live))
            expected = live.pop(pointer)
            assert machine.read(pointer, len(expected)) == expected
            machine.free(pointer)
        size = rng.choice([0, 1, 255, 257, 5000, 70_000, 200_001] * 20 + [5_000_001])
        pointer = machine.allocate(size, Kind.DEVICE, initialized=bool(turn % 2))
        assert machine.read(pointer, size) == bytes(size)
        live[pointer] = bytes([turn % 255 + 1]) * size
        machine.write(pointer, live[pointer])
    assert machine.used == sum(map(len, live.values()))


def test_a_view_holds_while_memory_grows(machine):
    pointer = machine.allocate(16, Kind.HOST)
    array = np.frombuffer(machine.view(pointer, 16), np.int32)
    machine.allocate(1 << 27, Kind.HOST)
    array[1] = 7
    assert machine.read(pointer + 4, 1) == b"\7"


def test_a_view_that_outlives_its_machine_reads_zeros():
    with Machine() as machine:
        array = np.frombuffer(machine.view(machine.allocate(8, Kind.HOST), 8), np.int32)
        array[:] = 5
    del machine
    assert array.tolist() == [0, 0]


def test_the_limit_counts_only_live_memory(machine):
    pointer = machine.allocate(1 << 28, Kind.DEVICE)
    with pytest.raises(MemoryError):
        machine.allocate(1, Kind.DEVICE)
    machine.free(pointer)
    assert machine.allocate(1 << 28, Kind.DEVICE) != pointer


def test_a_strayed_pointer_still_names_its_allocation(machine):
    pointer = machine.allocate(10, Kind.PINNED, "table")
    assert machine.allocation(pointer - 1000).name == "table"
    assert machine.allocation(pointer + 1000).size == 10
    assert machine.allocation(0) is None


@pytest.mark.parametrize(
    ("misuse", "code"),
    [
        (lambda machine, pointer: machine.read(pointer + 1, 4), "out-of-bounds"),
        (lambda machine, pointer: machine.fill(pointer - 1, 0, 1), "out-of-bounds"),
        (lambda machine, pointer: machine.string(pointer), "out-of-bounds"),
        (lambda machine, pointer: machine.read(8, 1), "null-pointer"),
        (lambda machine, pointer: machine.write(2**63 + 5, b"x"), "wild-pointer"),
        (lambda machine, pointer: machine.free(pointer + 1), "invalid-free"),
        (lambda machine, pointer: machine.free(pointer) or machine.free(pointer), "invalid-free"),
        (
            lambda machine, pointer: machine.free(pointer) or machine.read(pointer, 1),
            "use-after-free",
        ),
    ],
)
def test_misuse_is_a_fault(machine, misuse, code):
    pointer = machine.allocate(4, Kind.HOST)
    machine.write(pointer, b"abcd")
    with pytest.raises(Fault) as raised:
        misuse(machine, pointer)
    assert raised.value.diagnostic.code == code
