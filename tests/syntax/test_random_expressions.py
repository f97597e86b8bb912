"""Seeded expressions that a parser without names misreads, compared by value with g++.

BGC_EXPRESSIONS=5000 runs the full count.
"""

import os
import random

from support.programs import run_cuda

COUNT = int(os.environ.get("BGC_EXPRESSIONS", "300"))
BATCH = 500

# In `shadowed`, `u8` and `pick` are variables, so the same tokens group differently.
PROGRAM = """#include <cstdio>
typedef unsigned char u8;
typedef short T;
using Wide = long long;
template <int K> int pick(int x) { return x + K; }
template <class V> struct Box { typedef V type; static const int size = sizeof(V); };
namespace ns { typedef signed char n; const int T = 3; }
int both(int x, int y) { return x * 3 - y; }
int a = 5, b = -3, i = 2, n = 9, *p = &b, row[2] = {7, -8};
struct { int pick, T; } s = {4, 1};
void plain() { %s }
void shadowed(int u8, int pick) { %s }
int main() { plain(); shadowed(6, -1); }
"""
TYPES = ["T", "Wide", "int", "unsigned", "bool", "ns::n", "Box<T>::type", "Box<Box<T>::type>::type"]
VALUES = [
    "a",
    "b",
    "i",
    "n",
    "1",
    "0",
    "7",
    "*p",
    "row[1]",
    "s.pick",
    "s.T",
    "ns::T",
    "Box<T>::size",
]
OPERATORS = ["<", ">"] * 4 + ["-", "+", "*", "&"] * 2 + ["&&", "||", "<=", ">=", "==", "^", "|"]


def expression(rng, depth, shadowed):
    def inner():
        return expression(rng, rng.randrange(depth), shadowed)

    value = rng.choice(VALUES + ["u8", "pick"] * 3 * shadowed)
    type_ = rng.choice(TYPES + ["u8"] * 3 * (not shadowed))
    sign = rng.choice("-+~!")
    if depth == 0:
        return rng.choice([value, value, f"({value})"])
    forms = [
        *[lambda: f"{inner()} {rng.choice(OPERATORS)} {inner()}"] * 5,
        lambda: f"({inner()})",
        lambda: f"({type_}){inner()}",
        lambda: f"({type_}){sign} {inner()}",
        lambda: f"({value}){rng.choice('-+*&')} {inner()}",
        lambda: f"({type_})({inner()})",
        lambda: f"({type_}({inner()}))",
        lambda: f"*(int *)&a {rng.choice('<>')} {inner()}",
        lambda: f"static_cast<{type_}>({inner()})",
        lambda: f"sizeof({rng.choice([type_, value])}) {rng.choice('-*&')} {inner()}",
        lambda: f"{value} < {inner()} > ({inner()})",
        lambda: f"({value} < {inner()} >> 1)",
        lambda: f"both({value} < {inner()}, {inner()} > ({inner()}))",
        lambda: f"pick<2>({inner()})",
        lambda: f"{inner()} ? {inner()} : {inner()}",
    ]
    return rng.choice(forms)()


def test_values_agree_with_gxx(gxx):
    for start in range(0, COUNT, BATCH):
        seeds = range(start, min(start + BATCH, COUNT))
        halves = [
            [expression(random.Random(seed), 4, shadowed) for seed in seeds[shadowed::2]]
            for shadowed in (False, True)
        ]
        bodies = ("".join(f'printf("%lld\\n", (Wide)({e}));\n' for e in half) for half in halves)
        source = PROGRAM % tuple(bodies)
        outputs = run_cuda(source).split(), gxx.run(source, "-fwrapv").split()
        compared = zip(halves[0] + halves[1], *outputs, strict=True)
        assert [case for case in compared if case[1] != case[2]] == []
