"""Random expressions on zeros, infinities and NaNs, which tempt a driver to simplify them."""

from random import Random

import numpy as np
import pytest

from bgc.gpu import discovery
from lowering.test_arithmetic import evaluate
from lowering.test_doubles import assert_same_bits

# Few digits, so that every result is exact whether or not operations are fused.
VALUES = [0.0, -0.0, 1.0, -1.0, 0.5, -2.0, 4.0, np.inf, -np.inf, np.nan]
CONSTANTS = {"T(0)": 0.0, "T(1)": 1.0, "T(-1)": -1.0, "T(2)": 2.0, "T(INFINITY)": np.inf}
UNARY = {"-": np.negative, "fabs": np.abs, "floor": np.floor, "ceil": np.ceil, "rint": np.rint}
ARITHMETIC = {"+": np.add, "-": np.subtract, "*": np.multiply}
TESTS = {"<": np.less, "<=": np.less_equal, ">": np.greater, "==": np.equal, "!=": np.not_equal}


def expression(random, leaves, depth):
    """Its text and its values."""

    def operand():
        return expression(random, leaves, depth - 1)

    def pick(table):
        return random.choice(list(table.items()))

    if depth == 0 or random.random() < 0.15:
        return random.choice(leaves)
    (left, x), (right, y), kind = operand(), operand(), random.random()
    if kind < 0.15:
        name, function = pick(UNARY)
        return f"({name}({left}))", function(x)
    if kind < 0.25:
        divisor, y = random.choice(leaves)
        return f"({left} / {divisor})", x / y
    if kind < 0.65:
        op, function = pick(ARITHMETIC)
        return f"({left} {op} {right})", function(x, y)
    if kind < 0.75:
        name, least = random.choice([("fmin", True), ("fmax", False)])
        first = np.where(x == y, np.signbit(x) == least, (x < y) == least)
        return f"{name}({left}, {right})", np.where(first & (x == x) | (y != y), x, y)
    op, function = pick(TESTS)
    (then, u), (otherwise, v) = random.choice([((left, x), (right, y)), (operand(), operand())])
    test, holds = f"({left} {op} {right})", function(x, y)
    test, holds = random.choice([(test, holds), (f"!{test}", ~holds)])
    return f"({test} ? {then} : {otherwise})", np.where(holds, u, v)


def cases(seed, dtype, count):
    a, b = (column.ravel() for column in np.meshgrid(*[np.array(VALUES, dtype)] * 2))
    leaves = [("a", a), ("b", b)] * 4
    leaves += [(text, np.full_like(a, value)) for text, value in CONSTANTS.items()]
    random = Random(seed)
    with np.errstate(all="ignore"):
        return a, b, dict(expression(random, leaves, 2) for _ in range(count))


@pytest.mark.parametrize(("spelling", "dtype"), [("float", np.float32), ("double", np.float64)])
def test_random_expressions(gpu, spelling, dtype):
    a, b, truths = cases(0, dtype, 150 if dtype is np.float32 else 40)
    for text, got in evaluate(gpu, truths, [a, b], spelling, "T", dtype).items():
        want = truths[text]
        if discovery.find_adapters().chosen.hardware:  # It may choose the other of two zeros.
            got, want = got + 0, want + 0
        assert_same_bits(got, want, text, a, b)
