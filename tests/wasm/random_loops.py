"""Random turns of a loop over `i`, on arrays of every type that a group's lanes can hold."""

COUNT = 96
TYPES = {
    "f": "float",
    "d": "double",
    "s": "int",
    "u": "unsigned",
    "l": "long long",
    "q": "unsigned long long",
    "h": "short",
    "b": "unsigned char",
    "c": "signed char",
}
PARAMETERS = ", ".join(f"{type_} *{name}, {type_} *{name}2" for name, type_ in TYPES.items())
HELPERS = """struct Pair { float x; int y; };
struct Padded { double d; char c; };
__host__ __device__ int pick(const int *p, int at, int n) {
    int sum = 0;
    for (int k = 0; k < n; k++) { if (at + k >= 90) return -sum; sum += p[at + k] * (k + at); }
    for (int k = 0; k < n; k++) { if (k == 1) continue; sum ^= p[k] + sum * 3 + (sum >> 2); }
    return sum;
}
"""

# Some leave the arrays, and some meet what other turns store.
_INDICES = [*["i"] * 12, "n", "i / 2", "95 - i", "i * 5 % 96", "i + 1", "i - 2", "i * 2", "i ^ 1"]
_INDICES += ["(i + 91) % 96", "(i - 20) % (n + 41) + 20", "(i - 3) / (n * 11)", "(i - 5) & 63"]
_ANY = [
    *("({0} + {1})", "({0} - {1})", "({0} * {1})", "-({0})", "({2} ? {0} : {1})", "(int)({2})"),
    *("(float)({0})", "(double)({0})", "fminf({0}, {1})", "fmax((double){0}, (double){1})"),
    *("sqrtf(fabsf({0}))", "floor((double){0})", "rintf({0})", "copysignf({0}, {1} + 0.25f)"),
    *("((float){0} / 3)", "expf((float){0} / 64)", "sinf({0})", "pick(s2, i, n)"),
]
_WHOLE = [
    *("({0} & {1})", "({0} | {1})", "({0} ^ {1})", "~{0}", "({0} >> 3)", "({0} << 2)"),
    *("({0} / 7)", "({0} % ({1} | 1))", "({0} >> (i & 15))", "((long long){0} >> 40)"),
    *("min((int){0}, (int){1})", "max((unsigned){0}, (unsigned){1})"),
]
_STATEMENTS = [
    *["{place} = {0};"] * 4,
    "{place} += {0};",
    *["v = {0};", "w += {0};"] * 2,
    "if ({test}) v = {0}; else w = {1};",
    "if ({test}) {place} = {0};",
    "if ({test}) continue;",
    "if ({test}) w = sinf(w + v) + 1; else if (v & 1) v = pick(s2, i, n) / (v | 1);",
    "for (int k = 0; k < n; k++) w += {0} * f2[k] + s2[i + k];",
    "for (int k = 0; k < i / 24; k++) {{ if (k == n) break; v += {0}; }}",
    "((Pair *)l)[i].x = ((Pair *)l)[n].y + {0};",
    "{{ Pair own = ((Pair *)l)[i]; own.x += {0}; v += own.y; ((Pair *)q2)[i] = own; }}",
    "kept = ((Pair *)q)[{index}];",
    "kept.y += {0}; w += kept.x;",
    "for (int k = 0; k < n; k++) {{ float2 own = ((float2 *)d)[k]; w += own.x * own.y; }}",
    "((uchar4 *)u)[i] = ((uchar4 *)s)[{index}];",
    "{{ Padded one = {{w, 3}}, other = one; other.c += i; v += other.c + other.d; }}",
    "((Padded *)d2)[i / 2] = ((Padded *)d)[i / 2];",
    "{{ int &own = s[i]; own += v; }}",
]


def _element(chance, names):
    return f"{chance.choice(names)}{chance.choice(['', '2'])}[{chance.choice(_INDICES)}]"


def _test(chance, depth):
    near = f"i {chance.choice(['<', '>=', '!='])} {chance.choice([0, 16, 43, 200])}"
    op = chance.choice(["<", "<=", ">", ">=", "==", "!="])
    far = f"{_value(chance, depth)} {op} {_value(chance, depth)}"
    return chance.choice([near, far, f"{near} && {far}", f"!({near}) || {far}", "n > 2"])


def _whole(chance, depth):
    if depth <= 0:
        return chance.choice(["i", "n", "v", *[_element(chance, "sulqhbc")] * 5])
    if chance.random() < 0.3:
        return f"({TYPES[chance.choice('sulqhbc')]}){_value(chance, depth - 1)}"
    return chance.choice(_WHOLE).format(*(f"({_whole(chance, depth - 1)})" for _ in "ab"))


def _value(chance, depth):
    if chance.random() < 0.35:
        return _whole(chance, depth)
    if depth <= 0:
        return chance.choice(["w", "1.5f", *[_element(chance, "fd")] * 4])
    parts = (f"({_value(chance, depth - 1)})" for _ in "ab")
    return chance.choice(_ANY).format(*parts, _test(chance, depth - 2) if depth > 1 else "i < 50")


def random_turn(chance, more=()):
    """`more` are further kinds of statement."""

    def statement():
        values = (_value(chance, chance.randint(0, 2)) for _ in "ab")
        parts = {"place": _element(chance, list(TYPES)), "test": _test(chance, 0)}
        parts["index"] = chance.choice(_INDICES)
        return chance.choice([*_STATEMENTS, *more]).format(*values, **parts)

    lines = [statement() for _ in range(chance.randint(1, 4))]
    return "\n".join(
        [
            "int v = i; float w = 2; Pair kept = ((Pair *)q2)[i];",
            *lines,
            "outcome[i] = v + (double)w + kept.y;",
        ]
    )


def program(function, call, aliased=""):
    """It prints the arrays after `call`, in which `ARRAYS` are they. Those `aliased` come twice."""
    names = [f"{name}{'' if name in aliased else second}" for name in TYPES for second in ("", "2")]
    arrays = {f"{n}{second}": t for n, t in TYPES.items() for second in ("", "2")}
    arrays["outcome"] = "double"
    made = (f"{type_} *{name} = make<{type_}>();" for name, type_ in arrays.items())
    shown = (f"show({name});" for name in arrays)
    return f"""{HELPERS}{function}
    template <class T> T *make() {{
        T *p;
        cudaMallocManaged(&p, {COUNT} * sizeof(T));
        for (int i = 0; i < {COUNT}; i++) p[i] = (T)(rand() % 2000 - 1000) * (T)(rand() % 8) / 4;
        return p;
    }}
    template <class T> void show(T *p) {{
        for (int i = 0; i < {COUNT}; i++)
            p[i] != p[i] ? printf("nan ") : printf("%a/%d ", (double)p[i], (int)p[i]);
    }}
    int main() {{
        {" ".join(made)}
        {call.replace("ARRAYS", ", ".join([*names, "outcome"]))}
        {" ".join(shown)}
    }}"""
