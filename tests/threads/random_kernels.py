"""Random, well-defined kernels full of barriers and warp operations, each with its answer.

Every piece is made twice: as CUDA, and as a NumPy function over all the threads of a block. A warp
operation's mask always names just the lanes that reach it, so NumPy needs only to know who is
active.
"""

import random
from dataclasses import dataclass, field

import numpy as np

BLOCK, WARP, THREAD = range(3)
BLOCKS = 2
INPUT = np.array([3, 0, 2, 1, 5, 4, 7, 6], np.uint32)


class State(dict):
    """The variables of one block's threads, by name."""

    def __init__(self, threads, block):
        t = np.arange(threads, dtype=np.uint32)
        super().__init__(t=t, a=t * 7 + block, b=t ^ 5, n=np.full_like(t, 3), s=t.copy())
        self["blockIdx.x"] = np.full_like(t, block)
        self.broken = self.continued = None

    def assign(self, name, active, values):
        self[name] = np.where(active, values, self[name]).astype(np.uint32)

    def over_warps(self, active, function):
        """`function(values of t)` for the active lanes of each warp."""
        result = np.zeros_like(self["t"])
        for warp in range(0, len(result), 32):
            if len(lanes := warp + np.flatnonzero(active[warp : warp + 32])):
                result[lanes] = function(lanes)
        return result


@dataclass(frozen=True)
class Context:
    level: int = BLOCK
    mask: str = "0xffffffffu"
    counters: tuple = ()
    depth: int = 0
    loop_level: int | None = None


@dataclass
class Kernel:
    source: str
    block: tuple
    run: object = field(repr=False)

    @property
    def threads(self):
        return int(np.prod(self.block))

    def expected(self):
        states = [State(self.threads, block) for block in range(BLOCKS)]
        for state in states:
            self.run(state, np.ones(self.threads, bool))
        return np.concatenate([state["a"] + state["b"] * 3 for state in states])


def bits(lanes):
    return sum(1 << int(lane) % 32 for lane in lanes)


class Generator:
    """A statement is its text and `run(state, active)`, which gives who is active after it."""

    FINISH = "out[blockIdx.x * THREADS + t] = a + b * 3;"

    def __init__(self, seed):
        self.random = random.Random(seed)
        # Without masks for part of a warp, most kernels can run in lockstep.
        self.partial_masks = seed % 3 == 0
        self.names = (f"v{number}" for number in range(10**6))

    def kernel(self):
        shapes = [
            (32, 1, 1),
            (45, 1, 1),
            (8, 3, 4),
            (32, 5, 1),
            (1, 1, 64),
            (300, 1, 1),
            (64, 8, 1),
        ]
        block = self.random.choice(shapes)
        text, run = self.body(Context(), 5)
        apart = "if (t & 1) __syncwarp(); else __syncwarp();" * (self.random.random() < 0.15)
        source = f"""
            constexpr unsigned THREADS = {np.prod(block)};
            __global__ void k(unsigned *out, const unsigned *in, unsigned n) {{
                __shared__ unsigned s[THREADS];
                unsigned t = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
                unsigned a = t * 7 + blockIdx.x, b = t ^ 5;
                s[t] = t;
                {apart}
                __syncthreads();
                {text}
                {self.FINISH}
            }}"""
        return Kernel(source, block, run)

    def body(self, context, count=None):
        kinds = [self.assignment, self.warp_operation, self.jump]
        kinds += [self.barrier] * 2 * (context.level == BLOCK)
        kinds += [self.branch, self.loop] * (context.depth < 3)
        parts = [
            self.random.choice(kinds)(context) for _ in range(count or self.random.randint(1, 3))
        ]

        def run(state, active):
            for _, part in parts:
                active = part(state, active)
            return active

        return "\n".join(text for text, _ in parts), run

    def value(self, context, level):
        """A number from 0 to 3 that varies no further than `level`."""
        salt = self.random.randrange(8)
        names = [name for name, own in context.counters if own <= level]
        name = self.random.choice(["n", "blockIdx.x", *names])
        if level == THREAD:
            return f"((a >> 1) + {salt}) % 4", lambda s: ((s["a"] >> 1) + salt) % 4
        if level == WARP:
            return f"(t / 32 + {name}) % 4", lambda s: (s["t"] // 32 + s[name]) % 4
        if salt % 3 == 0:
            return f"in[({name} + {salt}) % 8] % 4", lambda s: INPUT[(s[name] + salt) % 8] % 4
        return f"({name} + {salt}) % 4", lambda s: (s[name] + salt) % 4

    def level(self):
        return self.random.choice([BLOCK, BLOCK, WARP, THREAD])

    def assignment(self, _):
        to, other = self.random.sample("ab", 2)

        def run(state, active):
            state.assign(to, active, state[to] * 5 + (state[other] >> 2))
            return active

        return f"{to} = {to} * 5 + ({other} >> 2);", run

    def barrier(self, _):
        def count(state, active):
            state.assign("b", active, state["b"] + np.count_nonzero(active & (state["a"] & 2 != 0)))
            return active

        def exchange(state, active):
            state.assign("s", active, state["a"])
            state.assign("a", active, state["b"] + np.roll(state["s"], -37))
            return active

        swap = "s[t] = a; __syncthreads(); a = b + s[(t + 37) % THREADS]; __syncthreads();"
        return self.random.choice([("b += __syncthreads_count(a & 2);", count), (swap, exchange)])

    def warp_operation(self, context):
        mask = context.mask
        last = f"31 - __clz(__ballot_sync({mask}, 1))"

        def peers(a, at):
            return [bits(at[a[at] % 3 == mine % 3]) for mine in a[at]]

        operations = [("__activemask()", lambda a, at: bits(at))]
        if context.level < THREAD or self.partial_masks:
            operations += [
                (f"__ballot_sync({mask}, a & 4)", lambda a, at: bits(at[a[at] & 4 != 0])),
                (f"__shfl_sync({mask}, a, {last})", lambda a, at: a[at[-1]]),
                (f"__match_any_sync({mask}, a % 3)", peers),
                (f"__reduce_xor_sync({mask}, a)", lambda a, at: np.bitwise_xor.reduce(a[at])),
            ]
        text, function = self.random.choice(operations)

        def run(state, active):
            results = state.over_warps(active, lambda lanes: function(state["a"], lanes))
            state.assign("b", active, state["b"] * 3 + results)
            return active

        return f"b = b * 3 + {text};", run

    def jump(self, context):
        kind, level = "return", self.level()
        if context.loop_level == context.level and context.level < THREAD:
            kind = self.random.choice(["return", "break", "continue"])
            level = level if kind == "return" else min(level, context.level)
        text, value = self.value(context, level)

        def run(state, active):
            jumping = active & (value(state) == 0)
            if kind != "return":
                (state.broken if kind == "break" else state.continued)[jumping] = True
            return active & ~jumping

        return f"if ({text} == 0) {{ {self.FINISH * (kind == 'return')} {kind}; }}", run

    def branch(self, context):
        level, mask = self.level(), next(self.names)
        text, value = self.value(context, level)
        masks, vote = [context.mask] * 2, ""
        if level == THREAD and self.partial_masks:
            masks = [mask, f"({context.mask} & ~{mask})"]
            vote = f"unsigned {mask} = __ballot_sync({context.mask}, {text} < 2);"
        inner = (max(level, context.level), context.counters, context.depth + 1, context.loop_level)
        then, otherwise = (self.body(Context(inner[0], each, *inner[1:])) for each in masks)
        if self.random.random() < 0.5:
            otherwise = "", lambda _, active: active

        def run(state, active):
            taken = value(state) < 2
            return then[1](state, active & taken) | otherwise[1](state, active & ~taken)

        if self.random.random() < 0.2 and "break" not in then[0] + otherwise[0]:
            arms = f"case 0: case 1: {{ {then[0]} }} break; default: {{ {otherwise[0]} }}"
            return f"{vote} switch ({text}) {{ {arms} }}", run
        return f"{vote} if ({text} < 2) {{\n{then[0]}\n}} else {{\n{otherwise[0]}\n}}", run

    def loop(self, context):
        level, counter, mask = self.level(), next(self.names), next(self.names)
        text, value = self.value(context, level)
        test, level = f"{counter} < {text}", max(level, context.level)
        counters = (*context.counters, (counter, level))
        body, run_body = self.body(Context(level, mask, counters, context.depth + 1, level))
        if level == THREAD and self.partial_masks:
            test = f"({mask} = __ballot_sync({mask}, {test})) >> t % 32 & 1"

        def run(state, active):
            outer = state.broken, state.continued
            done = np.zeros_like(active)
            for turn in range(4):
                state[counter] = np.full_like(state["t"], turn)
                state.broken, state.continued = done, np.zeros_like(active)
                done |= active & (turn >= value(state))
                active = run_body(state, active & ~done) | state.continued
            state.broken, state.continued = outer
            return done

        start = f"unsigned {counter} = 0, {mask} = {context.mask}"
        return f"for ({start}; {test}; {counter}++) {{\n{body}\n}}", run


def random_kernel(seed):
    return Generator(seed).kernel()
