"""The cheap tests of two offsets, against trying every value."""

import itertools
import random

from bgc.analysis.affine import Form, Range
from bgc.proof.digits import Number, can_differ_by, only_one_thread, ranges_where
from bgc.proof.formulas import both, conjuncts, equal
from bgc.proof.omega import value_of
from bgc.proof.symbols import Symbols

IDENTITY = {0, 1}


def random_form(choose, weights):
    terms = ((symbol, choose.choice(weights)) for symbol in range(4))
    return Form(choose.randint(-3, 3), tuple(term for term in terms if term[1]))


def random_case(choose):
    symbols, sizes = Symbols(), [choose.randint(1, 3) for _ in range(4)]
    for size in sizes:
        symbols.free(Range(0, size - 1))
    inner = random_form(choose, [0, 0, 1, 1, 2, 3, -2])
    offset = random_form(choose, [0, 0, 0, 1, 4, 9, -12, 40]).plus(inner, choose.randint(0, 3))
    swap = choose.choice([(0, 1, 2, 3), (0, 1, 2, 3), (0, 1, 3, 2), (1, 0, 2, 3)])
    guards = [
        inner,
        Form(2).minus(inner),
        equal(inner, Form(0)),
        random_form(choose, [0, 0, 1, -1]),
    ]
    chosen = choose.sample(guards, choose.randint(0, 2))
    for names in (range(4), swap):

        def renamed(form, names=names):
            return Form(form.constant, tuple(sorted((names[s], n) for s, n in form.terms)))

        parts = [renamed(each) for each in conjuncts(both(*chosen)) if isinstance(each, Form)]
        form = renamed(offset).plus(Form(choose.choice([0, 0, 1, 4])))
        models = (dict(enumerate(each)) for each in itertools.product(*map(range, sizes)))
        reached = (each for each in models if all(value_of(part, each) >= 0 for part in parts))
        values = {(value_of(form, each), each[0], each[1]) for each in reached}
        yield Number(form, ranges_where(both(*parts), symbols, range(4))), values


def test_what_is_ruled_out_never_happens():
    choose, ruled_out = random.Random(1), 0
    for _ in range(3000):
        (first, ours), (second, theirs) = random_case(choose)
        wanted = Range(-choose.randint(0, 1), choose.randint(0, 1))
        near = [(a[1:], b[1:]) for a in ours for b in theirs if a[0] - b[0] in wanted]
        assert can_differ_by(wanted, first, second) or not near
        if only_one_thread(wanted, first, second, IDENTITY):
            assert all(one == other for one, other in near), (wanted, first, second)
            ruled_out += bool(near)
    assert ruled_out > 100
