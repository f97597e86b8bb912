"""A kernel's body, run from a `main` that prints its array."""

from wasm.programs import run


def program(body, *, grid=1, block=64, shown=0, helpers="", shared=0):
    """`t` is the thread's index, and `a` points to 1,024 zeros."""
    return f"""{helpers}
    __global__ void k(int *a) {{
        int t = threadIdx.x;
        {body}
    }}
    int main() {{
        int *a, h[1024];
        cudaMalloc(&a, sizeof h);
        cudaMemset(a, 0, sizeof h);
        k<<<{grid}, {block}, {shared}>>>(a);
        cudaMemcpy(h, a, sizeof h, cudaMemcpyDeviceToHost);
        for (int i = 0; i < {shown}; i++) printf("%d ", h[i]);
    }}"""


def results(body, shown, **shape):
    """The start of `a`, which must be the same when checked and when profiled, with no error."""
    source = program(body, shown=shown, **shape)
    runs = [
        run(source, check=False),
        run(source, check=True),
        run(source, check=False, profile=True),
    ]
    for stdout, result in runs:
        assert result.status == 0, "\n".join(map(str, result.findings))
        assert stdout == runs[0][0]
    return [int(word) for word in runs[0][0].split()]
