import random

from support.programs import run_cuda

INTEGERS = [f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)]
EDGES = [0, 1, 2, 127, 128, 255, 32768, 65535, 2**31 - 1, 2**31, 2**32 - 1, 2**63 - 1, 2**64 - 1]


def _statement(rng, names):
    target, a, b = (rng.choice(names) for _ in range(3))
    value = rng.choice(
        [
            f"{a} {rng.choice(['+', '-', '*', '&', '|', '^', '<', '>=', '==', '&&'])} {b}",
            f"{a} {rng.choice('/%')} (({b} & 1023) + 1)",
            f"{a} {rng.choice(['<<', '>>'])} ({b} & 31)",
            f"{rng.choice('-~!')}{a} + {rng.choice(EDGES)}ull",
            f"(int64_t)(({rng.choice(['float', 'double'])}){a} / 8)",
        ]
    )
    return f'{target} = {value}; printf("%lld\\n", (long long){target});'


def test_integers_of_every_width_agree_with_gxx(gxx):
    rng = random.Random(7)
    names = [f"v{i}" for i in range(8)] + [f"memory.m{i}[argc]" for i in range(8)]
    members = " ".join(f"{type_} m{i}[2];" for i, type_ in enumerate(INTEGERS))
    variables = " ".join(f"{type_} v{i};" for i, type_ in enumerate(INTEGERS))
    starts = " ".join(f"{name} = {rng.getrandbits(64)}ull * argc;" for name in names)
    body = "\n".join(_statement(rng, names) for _ in range(500))
    source = f"""#include <cstdint>
        #include <cstdio>
        int main(int argc, char **) {{ struct {{ {members} }} memory; {variables} {starts} {body} }}"""
    assert run_cuda(source) == gxx.run(source, "-fwrapv")


def test_device_code_shifts_and_divides_as_the_hardware_does():
    source = """__global__ void k(int zero, int big, float nan) {
        printf("%d %d %u %lld ", 7 / zero, 7 % zero, 1u << big, -5ll >> 2 * big);
        printf("%d %d %g", (-2147483647 - 1) / (zero - 1), (int)nan, fminf(nan, 2.f));
    }
    int main() { k<<<1, 1>>>(0, 40, NAN); cudaDeviceSynchronize(); }"""
    assert run_cuda(source) == "-1 -1 0 -1 -2147483648 0 2"


def test_fma_rounds_once():
    source = """int main(int argc, char **) {
        double x = 1 + argc * 0x1p-30; float y = 1 + argc * 0x1p-13f;
        printf("%a %a", fma(x, x, -(1 + 0x1p-29)), fmaf(y, y, -(1 + 0x1p-12f)));
    }"""
    assert run_cuda(source) == "0x1p-60 0x1p-26"


def test_structs_switches_and_function_pointers_agree_with_gxx(gxx):
    source = """#include <cstdio>
    struct Big { char tag; double values[700]; };
    struct Odd { char a, b, c; };
    Big fill(Big big, int n) { big.values[n] = n; big.tag++; return big; }
    Odd turn(Odd odd) { return {odd.c, odd.a, odd.b}; }
    Odd keep(Odd odd) { return odd; }
    Odd (*table[])(Odd) = {turn, keep};
    int sparse(long n) { switch (n) { case -9: return 1; case 1l << 40: return 2; } return 3; }
    int dense(int n) { switch (n) { case -1: case 2: return 4; case 0: return 5; } return 6; }
    int main() {
        Big *big = new Big();
        for (int n = 0; n < 3; n++) *big = fill(*big, 697 + n);
        Odd odd = {1, 2, 3};
        for (int n = 0; n < 3; n++) odd = table[n % 2](odd);
        printf("%d %g %d %d\\n", big->tag, big->values[698], odd.a, odd.c);
        for (int n = -2; n < 4; n++) printf("%d %d ", dense(n), sparse(n < 1 ? -9 : 1l << 39 + n));
        int *from_one = new int[3] - 1, sum = 0;
        for (int i = 1; i <= 3; i++) sum += from_one[i] = i;
        printf("%d\\n", sum);
    }"""
    assert run_cuda(source, check=True) == gxx.run(source)
