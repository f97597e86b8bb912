"""Random kernels of short formulas that mix widths, for what a driver's optimiser does to them.

Such faults need one constant or one pair of operators, which whole programs seldom draw.
"""

from functools import partial
from random import Random

from fuzz.expressions import (
    INT,
    LONG,
    TYPES,
    UINT,
    ULONG,
    Expressions,
    arithmetic,
    cast,
    literal,
    masked,
    value,
)
from fuzz.generator import INPUTS, SIZE, SLOTS, Kernel

_POWERS = [0, 1, 7, 8, 15, 16, 23, 24, 30, 31, 31, 32, 33, 62, 63]
_HEAD = f"""\
extern "C" __global__ void fuzz(const unsigned *in, unsigned *out, unsigned char *bytes, \
unsigned *totals, int n) {{
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned &h = out[id * {SLOTS}];
  const unsigned low = in[id % {INPUTS}], high = in[(id * 7 + blockIdx.x) % {INPUTS}];
  const unsigned long long wide = (unsigned long long)high << 32 | low;
"""


class _Formulas(Expressions):
    def any(self, depth=2):
        if depth <= 0:
            return self.constant() if self.random.random() < 0.3 else self.leaf(depth)
        kinds = [self.sum, self.product, self.bitwise, self.shift, self.conversion] * 2
        kinds += [self.low_bits, self.division, self.condition, self.choice, self.complement]
        kinds += [self.through_real]
        return self.random.choice(kinds)(depth - self.random.randint(1, 2))

    def constant(self):
        number = 2 ** self.random.choice(_POWERS) + self.random.choice([-1, 0, 0, 0, 1])
        type_ = self.random.choice([t for t in (INT, UINT, LONG, ULONG) if number <= t.high])
        return literal(-number if type_.signed and self.random.random() < 0.3 else number, type_)

    def through_real(self, depth):
        """A driver may compile the whole shader differently for one division or root."""
        real, number = self.random.choice(["float", "double"]), masked(self.any(depth), 1023).text
        root = f"__builtin_sqrt(({real}){number} * {number})"
        text = self.random.choice([root, f"({real})({number} * 3) / 3"])
        return value(f"(long long)({text})", LONG, 0, 1023)

    def rotation(self, depth):
        count, op = self.random.choice([1, 7, 31, 32, 33, 45, 63]), self.random.choice("|^+")
        turned = f"[](unsigned long long x) {{ return (x << {count}) {op} (x >> {64 - count}); }}"
        return value(f"{turned}({self.any(depth).text})", ULONG)

    def funnel(self, depth):
        """Two shifts that meet, among sums and signs."""
        type_, sign = self.random.choice([UINT, ULONG]), partial(self.random.choice, ["", "-", "~"])
        count = self.random.choice([1, type_.bits // 2, self.random.randrange(1, type_.bits)])
        op = partial(self.random.choice, "++-|")
        shifts = [f"({sign()}x << {count})", f"({sign()}x >> {type_.bits - count})"]
        self.random.shuffle(shifts)
        joined = f"[]({type_.name} x, {type_.name} y) {{ return ({op().join(shifts)}) {op()} y; }}"
        return value(f"{joined}({self.any(depth).text}, {self.any(0).text})", type_)

    def product(self, depth):
        return arithmetic("*", self.any(depth), self.any(depth))

    def low_bits(self, depth):
        return masked(self.any(depth), self.random.choice([1, 1, 2, 3, 31, 63]))


def _recorded(formula):
    record = "h = h * 31 + (unsigned)r + 7 * (unsigned)(r >> 32);"
    return f"{{ unsigned long long r = {cast(formula, ULONG).text}; {record} }}"


def generate_formulas(seed, size=SIZE):
    """Four formulas, a rotation and a funnel for each unit of `size`."""
    random, lines, operands = Random(seed), [], []
    for type_ in dict.fromkeys(TYPES):
        for first in ("wide", "(int)(high - low)", "(long long)n - 20"):
            name = f"v{len(lines)}"
            lines.append(f"{type_.name} {name} = {first};")
            operands += [value(name, type_)] * (3 if type_.bits == 64 else 1)
    formulas = _Formulas(random, lambda _: random.choice(operands))
    for _ in range(4 * size):
        if random.random() < 0.1:  # So that not every operand has one definition.
            changed = random.choice(operands)
            new = cast(formulas.any(1), changed.type)
            lines.append(f"if {formulas.condition(0).text} {changed.text} = {new.text};")
        lines.append(_recorded(formulas.any(random.randint(2, 4))))
    n = random.randint(1, 40)
    # Drawn last, so that a seed that once showed a fault still does.
    for draw in [formulas.rotation] * size + [formulas.funnel] * size:
        lines.append(_recorded(draw(random.randint(0, 3))))
    source = _HEAD + "".join(f"  {line}\n" for line in lines) + "}\n"
    return Kernel(source, 2, (64, 1), n, cooperative=False)
