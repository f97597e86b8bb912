"""Random programs of one launch, whose blocks are often, but not always, independent."""

TYPES = ["int", "unsigned", "unsigned long long", "unsigned char", "short", "float", "double"]
ATOMIC_TYPES = ["int", "unsigned", "unsigned long long", "float"]
INDEX_TYPES = ["int", "unsigned", "long", "size_t"]
PROGRAM = """
struct Lent {{ char *data; int shift; }};
__device__ unsigned long long g0[1024], g1[1024] = {{~0ull, 7}};
__managed__ unsigned long long g2[1024];
__constant__ int table[4] = {{3, -1, 4, -1}};
__device__ const char *names[] = {{"first", "second"}};
__device__ int twice(int x) {{ return 2 * x; }}
__global__ void k(char *p0, char *p1, char *p2, Lent lent, const {key} *keys, {index} far) {{
    __shared__ int s[32];
    extern __shared__ int dynamic[];
    int t = threadIdx.x, own[4] = {{t, 1, 2, 3}};
    {index} b = blockIdx.y * gridDim.x + blockIdx.x, i = b * blockDim.x + t;
    {index} blocks = gridDim.x * gridDim.y, n = blocks * blockDim.x;
    unsigned long long v = i * 0x9E3779B97F4A7C15ull;
    {body}
}}
int main() {{
    char *a0, *a1, *a2, *a3, *other, noise[8192];
    {key} *keys;
    for (int i = 0; i < 8192; i++) noise[i] = i % 8 < 4 ? 255 - i % 5 : i * 37 >> 3;
    cudaMalloc(&a0, 8192); cudaMallocManaged(&a1, 8192); cudaMalloc(&other, 8192);
    cudaMallocHost(&a2, 8192); cudaMalloc(&a3, {size}); cudaMallocManaged(&keys, 8192);
    for (char *each : {{a0, a1, a2, other}}) cudaMemcpy(each, noise, 8192, cudaMemcpyDefault);
    for (int i = 0; i < 1024; i++) keys[i] = i * 7 % 13;
    char *p0 = {0}, *p1 = {1}, *p2 = {2};
    k<<<dim3({grid}), {block}, 128>>>(p0, p1, p2, Lent{{{3}, 2}}, keys, {far});
}}"""
OWN = ["i", "i + 1", "n - 1 - i", "t * blocks + b", "2 * i", "i ^ 1", "i + lent.shift"]
MEETING = ["t", "0", "i / 3", "keys[i]", "i % 5", "b", "(i + 1) % n", "v & 15", "i - 1"]
VALUES = [
    *("table[t & 3]", "twice(t)", '"literal"[i % 7]', '(size_t)(b % 2 ? "odd" : "even")'),
    *("(size_t)names", "(size_t)p1", "(size_t)&twice", "own[v & 3]", "keys[i]"),
    *("(int)(100 * sinf(i))", "s[(t + 1) % 32]", "dynamic[t]", "atomicAdd(&s[t % 3], t)"),
    *("__shfl_xor_sync(__activemask(), t, 1)", "__syncthreads_count(v & 1)"),
]
STATEMENTS = ["s[t] += v;", "dynamic[31 - t] = v;", "__syncthreads();", "own[v & 3] = b;"]
GUARDS = ["if (t == 0)", "if (b % 3)", "if (v & 4)", "if (i > 0)", "for (int j = 0; j < 3; j++)"]


def random_program(chance):
    pick, odds = chance.choice, chance.choice([0.02, 0.05, 0.15])

    def rarely(unusual, usual, odds=odds):
        return pick(unusual) if chance.random() < odds else usual

    def statements(array):
        """Each array is mostly used in one way, as in real kernels."""
        use = pick(["read", "write", "write", "add", "add"])
        type_ = pick(ATOMIC_TYPES[:3] if use == "add" else TYPES)
        index = pick(OWN if use == "write" else OWN + MEETING)
        for _ in range(chance.randint(1, 3)):
            now = rarely(["read", "write", "add"], use)
            element = rarely(ATOMIC_TYPES, type_)
            if now == "add" and element not in ATOMIC_TYPES:
                element = "int"
            at = rarely(OWN + MEETING, index)
            if array == "p0":
                at = rarely([f"far / (long)sizeof({element}) + ({at})"], at, 3 * odds)
            place = f"(({element} *){array})[{at}]"
            atomic = rarely(["atomicExch", "v += atomicAdd"], "atomicAdd")
            yield pick(
                {
                    "read": [f"v += (long){place};"],
                    "write": [f"{place} = v;", f"{place} += v;", f"memset(&{place}, v, 1);"],
                    "add": [f"{atomic}(&{place}, ({element})v);"],
                }[now]
            )

    arrays = chance.sample(["p0", "p1", "p2", "lent.data", "g0", "g1", "g2"], chance.randint(2, 4))
    body = [each for array in arrays for each in statements(array)]
    body += (f"v = v * 3 + {rarely(['clock64()'], each)};" for each in chance.sample(VALUES, 3))
    body = [f"{rarely(GUARDS, '', 0.2)} {each}" for each in body] + chance.sample(STATEMENTS, 2)
    chance.shuffle(body)
    given = chance.sample(["a0", "a1", "a2", "a3"], 4)
    return PROGRAM.format(
        *(rarely(given, each) + pick(["", " + 8", " + 8", " + 264"]) for each in given),
        key=pick(INDEX_TYPES),
        index=pick(INDEX_TYPES),
        body="\n    ".join(body),
        size=pick([8192, 8192, 4099, 1001]),
        grid=pick(["13", "12", "4, 3"]),
        block=pick([1, 5, 32, 32]),
        far=pick(["8", "-8", "p1 - p0", "p2 - p0", "other - p0"]),
    )
