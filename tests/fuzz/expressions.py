"""Random integer expressions with no undefined behaviour.

Each carries bounds on its value, so that signed arithmetic and indices can be written plainly where
they cannot overflow, and are made safe only where they might.
"""

from typing import NamedTuple


class Int(NamedTuple):
    name: str
    bits: int
    signed: bool

    @property
    def low(self):
        return -(2 ** (self.bits - 1)) if self.signed else 0

    @property
    def high(self):
        return 2 ** (self.bits - self.signed) - 1


INT, UINT = Int("int", 32, True), Int("unsigned", 32, False)
LONG, ULONG = Int("long long", 64, True), Int("unsigned long long", 64, False)
BOOL = Int("bool", 1, False)
NARROW = [
    Int("signed char", 8, True),
    Int("unsigned char", 8, False),
    Int("short", 16, True),
    Int("unsigned short", 16, False),
]
TYPES = [INT, INT, INT, UINT, UINT, LONG, ULONG, *NARROW]
_SUFFIXES = {INT: "", UINT: "u", LONG: "ll", ULONG: "ull"}


class Value(NamedTuple):
    text: str
    type: Int
    low: int
    high: int


def value(text, type_, *possible):
    """A value that lies between the `possible` ones, unless they show that it wraps."""
    if possible and type_.low <= min(possible) and max(possible) <= type_.high:
        return Value(text, type_, min(possible), max(possible))
    return Value(text, type_, type_.low, type_.high)


def cast(operand, type_):
    return value(f"({type_.name})({operand.text})", type_, operand.low, operand.high)


def common_type(*operands):
    """C's usual arithmetic conversions."""
    promoted = [each.type if each.type.bits >= 32 else INT for each in operands]
    return max(promoted, key=lambda type_: (type_.bits, not type_.signed))


def implicitly(operand, type_):
    return value(operand.text, type_, operand.low, operand.high)


def literal(number, type_=INT):
    return value(
        f"({number}{_SUFFIXES[type_]})" if number < 0 else f"{number}{_SUFFIXES[type_]}",
        type_,
        number,
    )


def arithmetic(op, left, right):
    type_ = common_type(left, right)
    a, b = implicitly(left, type_), implicitly(right, type_)
    apply = {"+": int.__add__, "-": int.__sub__, "*": int.__mul__}[op]
    ends = [apply(x, y) for x in (a.low, a.high) for y in (b.low, b.high)]
    if type_.signed and (min(ends) < type_.low or max(ends) > type_.high):
        return cast(arithmetic(op, cast(left, UINT if type_ is INT else ULONG), right), type_)
    return value(f"({left.text} {op} {right.text})", type_, *ends)


def masked(operand, mask):
    return value(f"({operand.text} & {mask})", common_type(operand), 0, mask)


def below(operand, count):
    """An index into `count` elements."""
    if operand.low >= 0 and operand.high < count:
        return operand
    if count & (count - 1) == 0:
        return masked(operand, count - 1)
    operand = operand if operand.low >= 0 else cast(operand, UINT)
    return value(f"({operand.text} % {count})", common_type(operand), 0, count - 1)


class Expressions:
    """`leaf` gives a value that is in scope."""

    def __init__(self, random, leaf):
        self.random, self.leaf = random, leaf

    def any(self, depth=2):
        if depth <= 0 or self.random.random() < 0.15:
            return self.constant() if self.random.random() < 0.2 else self.leaf(depth - 1)
        kinds = [self.sum] * 5 + [self.bitwise, self.shift, self.division, self.conversion] * 2
        kinds += [self.condition, self.choice, self.complement, self.through_float]
        return self.random.choice(kinds)(depth - 1)

    def constant(self):
        type_ = self.random.choice([INT, INT, INT, UINT, LONG, ULONG])
        least = type_.low + type_.signed  # The very least has no literal.
        edges = [type_.high, least, type_.high // 2 + 1, self.random.randint(least, type_.high)]
        small = self.random.randint(-4 * type_.signed, 17)
        return literal(self.random.choice([small] * 8 + edges), type_)

    def sum(self, depth):
        return arithmetic(self.random.choice("++-*"), self.any(depth), self.any(depth))

    def bitwise(self, depth):
        left, right = self.any(depth), self.any(depth)
        if self.random.random() < 0.4:
            return masked(left, self.random.choice([1, 7, 12, 255, 0xFFFF]))
        text = f"({left.text} {self.random.choice('&|^')} {right.text})"
        return value(text, common_type(left, right))

    def shift(self, depth):
        left = self.any(depth)
        type_ = common_type(left)
        count = below(self.random.choice([self.any(depth), self.constant()]), type_.bits)
        if self.random.random() < 0.5:
            return value(f"({left.text} >> {count.text})", type_, left.low, left.high, 0)
        if left.low < 0 or left.high << count.high > type_.high:
            left = cast(left, type_ := UINT if type_.bits == 32 else ULONG)
        return value(f"({left.text} << {count.text})", type_, 0, left.high << count.high)

    def division(self, depth):
        left, right = self.any(depth), self.any(depth)
        if self.random.random() < 0.4:
            right = literal(self.random.choice([2, 3, 8, 10, 1000, -2, -7]))
        elif right.low <= 0:
            right = arithmetic("+", masked(right, 0xFFFF), literal(1))
        type_ = common_type(left, right)
        dividend = implicitly(left, type_)
        most = max(-dividend.low, dividend.high)
        least = 0 if dividend.low >= 0 and right.low > 0 else -most
        return value(f"({left.text} {self.random.choice('/%')} {right.text})", type_, least, most)

    def conversion(self, depth):
        return cast(self.any(depth), self.random.choice(TYPES))

    def condition(self, depth=1):
        if depth > 0 and self.random.random() < 0.3:
            first, second = self.condition(depth - 1).text, self.condition(depth - 1).text
            form = self.random.choice(["({} && {})", "({} || {})", "(!{} && {})", "({} != {})"])
            return value(form.format(first, second), BOOL)
        op = self.random.choice(["<", "<=", ">", ">=", "==", "!="])
        left, right = self.any(depth), self.any(depth - 1)
        if op in ("==", "!="):
            left, right = masked(left, 3), masked(right, 3)
        return value(f"({left.text} {op} {right.text})", BOOL)

    def choice(self, depth):
        first, second = self.any(depth), self.any(depth)
        type_ = common_type(first, second)
        text = f"({self.condition(depth).text} ? +{first.text} : +{second.text})"
        return value(text, type_, first.low, first.high, second.low, second.high)

    def complement(self, depth):
        operand = self.any(depth)
        return value(f"(~{operand.text})", common_type(operand), ~operand.low, ~operand.high)

    def through_float(self, depth):
        """Small enough to be exact, however the operations are fused."""
        a, b = masked(self.any(depth), 1023), masked(self.any(depth), 1023)
        real = self.random.choice(["float"] * 19 + ["double"])
        return value(f"(int)(({real}){a.text} * 0.25f - ({real}){b.text})", INT, -1023, 255)
