"""Random kernels whose results C++ and CUDA define exactly.

Each line is a whole statement, or opens or closes a brace, so that lines can be cut out of a kernel
that fails. Odd seeds use barriers, warp calls and atomics; even seeds are plain C++.
"""

import math
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum
from random import Random

from fuzz.expressions import INT, TYPES, UINT, ULONG, Expressions, Int, below, cast, value

INPUTS = 64
SLOTS = 4  # Words of output for each thread.
TOTALS = 8
SIZE = 15  # Statements of any kind in a kernel. Those past this many are assignments.
_BLOCKS = [(32, 1), (64, 1), (96, 1), (16, 4), (8, 8), (32, 16)]
_FULL = "0xffffffffu"


@dataclass(frozen=True)
class Kernel:
    source: str
    blocks: int
    block: tuple[int, int]
    n: int
    cooperative: bool


class Together(IntEnum):
    """The threads that are sure to reach a statement together."""

    THREAD = 0
    WARP = 1
    BLOCK = 2


@dataclass(frozen=True)
class Array:
    element: object
    count: int


@dataclass(frozen=True)
class Struct:
    name: str
    fields: tuple


@dataclass
class Scope:
    objects: list = field(default_factory=list)  # The text and type of each thing to read or write.
    constants: list = field(default_factory=list)


def declare(name, type_):
    if isinstance(type_, Array):
        return declare(f"{name}[{type_.count}]", type_.element)
    return f"{type_.name} {name}"


def generate(seed, size=SIZE):
    return _Generator(seed).kernel(size)


class _Generator:
    def __init__(self, seed):
        self.random = Random(seed)
        self.cooperative = seed % 2 == 1
        self.block = self.random.choice(_BLOCKS if self.cooperative else [*_BLOCKS[:5], (7, 3)])
        self.threads = math.prod(self.block)
        self.expressions = Expressions(self.random, self.leaf)
        self.lines, self.scopes, self.structs, self.functions = [], [], [], []
        self.together, self.loop = Together.THREAD, None
        self.returns, self.names, self.budget = None, 0, 0

    def emit(self, line):
        self.lines.append("  " * len(self.scopes) + line)

    def fresh(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def expr(self, depth=2):
        return self.expressions.any(depth).text

    def condition(self):
        return self.expressions.condition().text

    @contextmanager
    def braces(self, head, tail="}", **state):
        """Opens a scope in which some of the generator's state is changed."""
        saved = {name: getattr(self, name) for name in state}
        self.emit(f"{head} {{".strip())
        vars(self).update(state)
        self.scopes.append(Scope())
        yield self.scopes[-1]
        self.scopes.pop()
        vars(self).update(saved)
        self.emit(tail)

    def kernel(self, size):
        random, blocks = self.random, self.random.randint(1, 3)
        for _ in range(random.randint(1, 2)):
            self.struct()
        for _ in range(random.randint(1, 2)):
            self.function()
        head = 'extern "C" __global__ void fuzz(const unsigned *in, unsigned *out, '
        head += "unsigned char *bytes, unsigned *totals, int n)"
        together = Together.BLOCK if self.cooperative else Together.THREAD
        with self.braces(head, together=together, returns="", budget=size) as scope:
            self.emit("const int t = threadIdx.y * blockDim.x + threadIdx.x;")
            self.emit("const int id = blockIdx.x * blockDim.x * blockDim.y + t;")
            self.emit(f"unsigned &h = out[id * {SLOTS}], *own = &h + 1;")
            if self.cooperative:
                self.emit(f"__shared__ unsigned common[{self.threads}];")
                self.emit("common[t] = t; __syncthreads();")
            scope.constants += [
                value("t", INT, 0, self.threads - 1),
                value("id", INT, 0, blocks * self.threads - 1),
                value("n", INT, 1, 40),
                value("blockIdx.x", UINT, 0, blocks - 1),
            ]
            scope.objects += [
                ("own", Array(UINT, SLOTS - 1)),
                ("bytes[id]", Int("unsigned char", 8, False)),
            ]
            self.statements(size - 1)
        source = "\n".join(self.lines) + "\n"
        return Kernel(source, blocks, self.block, random.randint(1, 40), self.cooperative)

    def struct(self):
        name = self.fresh("S")
        fields = tuple((f"f{each}", self.type()) for each in range(self.random.randint(1, 3)))
        with self.braces(f"struct {name}", "};") as scope:
            self.emit(" ".join(f"{declare(*each)};" for each in fields))
            scope.objects += fields
            self.emit(f"__device__ void mix(int by) {{ {self.place()[0]} ^= by + 1ll; }}")
        self.structs.append(Struct(name, fields))

    def function(self):
        name, struct = self.fresh("f"), self.random.choice(self.structs)
        result, first, second = (self.random.choice(TYPES) for _ in range(3))
        head = f"__device__ {result.name} {name}(const unsigned *in, int n, unsigned &h, "
        head += (
            f"{first.name} a, {second.name} *p, {struct.name}{self.random.choice([' ', ' &'])}s)"
        )
        with self.braces(head, returns=result, budget=4) as scope:
            scope.objects += [("a", first), ("(*p)", second), ("s", struct)]
            self.statements(3)
            self.emit(f"return {self.expr()};")
        self.functions.append((name, second, struct))

    def type(self):
        type_ = self.random.choice(TYPES + self.structs * 2)
        if self.random.random() < 0.25 and isinstance(type_, Int):
            type_ = Array(type_, self.random.randint(2, 4))
            return Array(type_, 2) if self.random.random() < 0.2 else type_
        return type_

    def initial(self, type_):
        if isinstance(type_, Int):
            return cast(self.expressions.any(1), type_).text
        parts = (
            [type_.element] * type_.count
            if isinstance(type_, Array)
            else dict(type_.fields).values()
        )
        return "{" + ", ".join(map(self.initial, list(parts)[: self.random.randint(0, 3)])) + "}"

    def objects(self):
        return [each for scope in self.scopes for each in scope.objects]

    def place(self, depth=1, within=None):
        """The text and type of an integer that can be assigned."""
        text, type_ = within or self.random.choice(self.objects())
        while not isinstance(type_, Int):
            if isinstance(type_, Struct):
                name, type_ = self.random.choice(type_.fields)
                text += f".{name}"
            else:
                index = self.random.randrange(type_.count)
                if depth >= 0 and self.returns is not None and self.random.random() < 0.4:
                    index = below(self.expressions.any(depth), type_.count).text
                text, type_ = f"{text}[{index}]", type_.element
        return text, type_

    def place_of(self, type_):
        """An object of just this type, declared here if none turns up."""
        candidates = [*self.objects(), *(self.place() for _ in range(6))]
        matching = [text for text, each in candidates if each == type_]
        return self.random.choice(matching) if matching else self.declaration(type_)

    def leaf(self, depth):
        constants = [each for scope in self.scopes for each in scope.constants]
        roll = self.random.random()
        if roll < 0.4 and constants:
            return self.random.choice(constants + constants[-2:])
        if roll < 0.55 and depth >= -1:
            return value(f"in[{below(self.expressions.any(depth), INPUTS).text}]", UINT)
        return value(*self.place(depth))

    def statements(self, most):
        kinds = [self.declaration, self.assignment] * 4 + [self.constant, self.guarded_access] * 2
        kinds += [self.pointer, self.copy, self.byte_view, self.jump, self.jump]
        kinds += [self.call] * 2 * bool(self.functions)
        if len(self.scopes) < 4:
            kinds += [self.branch, self.counted_loop] * 2
            kinds += [self.other_loop, self.switch, self.skip, self.closure]
        if self.cooperative and self.returns == "":
            kinds += [self.atomic] + [self.warp_call] * 4 * (self.together >= Together.WARP)
            kinds += [self.exchange] * 4 * (self.together is Together.BLOCK)
        for _ in range(self.random.randint((most + 1) // 2, most)):
            self.budget -= 1
            self.random.choice(kinds if self.budget > 0 else [self.assignment])()
        for each in self.scopes[-1].objects:
            self.record(*self.place(within=each))

    def record(self, text, type_):
        high = f" + (unsigned)({text} >> 32)" if type_.bits == 64 else ""
        self.emit(f"h = h * 31 + (unsigned){text}{high};")

    def declaration(self, type_=None):
        name, type_ = self.fresh("v"), type_ or self.type()
        self.emit(f"{declare(name, type_)} = {self.initial(type_)};")
        self.scopes[-1].objects.append((name, type_))
        return name

    def constant(self):
        name, initial = self.fresh("c"), cast(self.expressions.any(), self.random.choice(TYPES))
        self.emit(f"{initial.type.name} {name} = {initial.text};")
        self.scopes[-1].constants.append(initial._replace(text=name))

    def assignment(self):
        text, type_ = self.place()
        op = self.random.choice(["=", "=", "^=", "|=", "+=", "-=", "*="])
        operand = self.expressions.any(3)
        if op in ("+=", "-=", "*="):
            operand = cast(operand, ULONG if type_.bits == 64 else UINT)
        self.emit(f"{text} {op} {operand.text};")

    def guarded_access(self):
        name, index = self.fresh("i"), self.expressions.any()
        test = self.random.choice(
            [f"{name} >= 0 && {name} < {INPUTS}", f"{name} > 0 && {name} <= n"]
        )
        declaration = (
            f"{self.random.choice(['int', 'long long', 'unsigned'])} {name} = {index.text};"
        )
        self.emit(f"{declaration} if ({test}) h += in[{name}];")

    def pointer(self):
        (first, type_), name = self.place(), self.fresh("p")
        second = self.place_of(type_)
        if self.random.random() < 0.4:
            self.emit(f"{type_.name} &{name} = {first};")
        else:
            self.emit(f"{type_.name} *{name} = &{first}; if {self.condition()} {name} = &{second};")
            name = f"(*{name})"
        self.scopes[-1].objects.append((name, type_))

    def copy(self):
        struct = self.random.choice(self.structs)
        first, second = self.place_of(struct), self.place_of(struct)
        self.emit(f"{first} = {second}; {second}.mix({self.expr(1)});")

    def byte_view(self):
        text, type_ = self.place(depth=-1)
        index = below(self.expressions.any(0), type_.bits // 8).text
        self.emit(f"((unsigned char *)&{text})[{index}] ^= {self.expr(1)};")

    def call(self):
        name, pointee, struct = self.random.choice(self.functions)
        arguments = f"{self.expr(1)}, &{self.place_of(pointee)}, {self.place_of(struct)}"
        self.emit(f"{self.place()[0]} = {name}(in, n, h, {arguments});")

    def agreed_value(self):
        """A small number, and the threads that agree on it."""
        together = Together(self.random.randint(Together.THREAD, self.together))
        options = {
            Together.THREAD: [below(self.expressions.any(), 4).text],
            Together.WARP: ["(t / 32 + n) % 4", "in[t >> 5] % 4"],
            Together.BLOCK: ["n % 4", "(blockIdx.x + 1)", "in[blockIdx.x] % 4"],
        }
        return self.random.choice(options[together]), together

    def agreed_condition(self):
        number, together = self.agreed_value()
        if together is Together.THREAD:
            return self.condition(), together
        return f"({number} {self.random.choice(['<', '!=', '>='])} 2)", together

    def branch(self):
        condition, together = self.agreed_condition()
        with self.braces(f"if {condition}", together=together):
            self.statements(3)
        if self.random.random() < 0.5:
            with self.braces("else", together=together):
                self.statements(2)

    def jump(self):
        """Never parts threads that a later barrier or warp call needs together."""
        condition, together = self.agreed_condition()
        if self.loop is not None and together >= self.loop:
            self.emit(f"if {condition} {self.random.choice(['break', 'continue'])};")
        elif isinstance(self.returns, Int):
            self.emit(f"if {condition} return {self.expr()};")
        elif together >= self.cooperative and (self.cooperative or len(self.scopes) > 1):
            self.emit(f"if {condition} return;")

    def counted_loop(self):
        (bound, together), name = self.agreed_value(), self.fresh("i")
        type_, count = self.random.choice([INT, INT, UINT, ULONG]), self.random.randint(1, 6)
        head = self.random.choice(
            [
                f"0; {name} < {count}; ++{name}",
                f"0; {name} < {bound} * 3 + 2; {name} += {self.random.randint(1, 3)}",
                f"{bound}; {name} <= {count}; {name}++",
                f"{count}; {name} > {bound}; --{name}",
                f"{count * 2}; {name} > 0; {name} >>= 1",
                f"1; {name} < {bound} + {count}; {name} *= 2",
            ]
        )
        pragma = self.random.choice(["", "", '_Pragma("unroll") ', '_Pragma("unroll 3") '])
        head = f"{pragma}for ({type_.name} {name} = {head})"
        with self.braces(head, together=together, loop=together) as scope:
            scope.constants.append(value(name, type_, 0, 12))
            self.statements(3)

    def other_loop(self):
        fuel, state = self.fresh("fuel"), {"together": Together.THREAD, "loop": Together.THREAD}
        self.emit(f"int {fuel} = 3;")
        test = f"while ({fuel}-- > 0 && {self.condition()})"
        with self.braces(*self.random.choice([(test,), ("do", f"}} {test};")]), **state):
            self.statements(2)

    def switch(self):
        number, together = self.agreed_value()
        with self.braces(f"switch ({number})", together=together, loop=None):
            for label in self.random.sample(
                ["case 0:", "case 1: case 7:", "case 3:", "default:"], 3
            ):
                with self.braces(label, self.random.choice(["}", "} break;"])):
                    self.statements(1)

    def skip(self):
        label = self.fresh("done")
        with self.braces("", f"}} {label}:;", together=Together.THREAD):
            self.statements(1)
            self.emit(f"if {self.condition()} goto {label};")
            self.statements(1)

    def closure(self):
        name, argument = self.fresh("g"), self.expr(1)
        head, tail = f"auto {name} = [&](int {name}x) -> unsigned", f"}}; h ^= {name}({argument});"
        with self.braces(head, tail, together=Together.THREAD, loop=None, returns=UINT) as scope:
            scope.objects.append((f"{name}x", INT))
            self.statements(2)
            self.emit(f"return {self.expr()};")

    def exchange(self):
        other, target = below(self.expressions.any(1), self.threads).text, self.place()[0]
        if self.random.random() < 0.25:
            function = self.random.choice(["count", "and", "or"])
            self.emit(f"{target} = __syncthreads_{function}({self.condition()});")
        else:
            read = f"{target} = common[{other}]"
            self.emit(f"common[t] = {self.expr()}; __syncthreads(); {read}; __syncthreads();")

    def warp_call(self):
        sent = cast(self.expressions.any(), self.random.choice([INT, UINT, ULONG])).text
        lane, width = below(self.expressions.any(1), 32).text, self.random.choice([32, 32, 8])
        kind, target = self.random.choice(["", "_up", "_down", "_xor"]), self.place()[0]
        vote, flag = self.random.choice(["ballot", "any", "all"]), self.fresh("b")
        among_some = (
            f"{{ bool {flag} = {self.condition()}; unsigned m = __ballot_sync({_FULL}, {flag}); "
            f"if ({flag}) {target} = __shfl_sync(m, {sent}, __ffs(m) - 1); __syncwarp(); }}"
        )
        shuffle = f"{target} = __shfl{kind}_sync({_FULL}, {sent}, {lane}, {width});"
        voting = f"{target} = __{vote}_sync({_FULL}, {self.condition()});"
        self.emit(self.random.choice([shuffle, shuffle, voting, among_some]))

    def atomic(self):
        """Each total has one operation, so that order is no matter."""
        slot = self.random.randrange(TOTALS)
        function = ["Add", "Max", "Xor", "Or"][slot % 4]
        self.emit(f"atomic{function}(&totals[{slot}], (unsigned){self.expr()});")
