import itertools
import random

import pytest

from bgc.analysis.affine import Form
from bgc.proof.omega import Budget, solve, value_of


@pytest.mark.parametrize(("count", "reach"), [(3, 4), (2, 17)])
def test_random_systems_agree_with_trying_every_point(count, reach):
    rng, solvable = random.Random(7), 0
    box = [Form(reach, ((symbol, sign),)) for symbol in range(count) for sign in (1, -1)]
    grid = itertools.product(range(-reach, reach + 1), repeat=count)
    points = [dict(enumerate(each)) for each in grid]
    for _ in range(150):
        system = []
        for _ in range(rng.randint(1, 3)):
            terms = [(symbol, rng.randint(-13, 13)) for symbol in range(count)]
            form = Form(rng.randint(-30, 30), tuple(term for term in terms if term[1]))
            system += [form, Form(rng.choice([0, 1, 3, 40])).minus(form)]
        model = solve(system + box, Budget(10**6))
        exists = any(all(value_of(form, point) >= 0 for form in system) for point in points)
        assert (model is not None) == exists, system
        if exists:
            solvable += 1
            assert all(value_of(form, model) >= 0 for form in system + box)
    assert 15 < solvable < 135
