import numpy as np
import pytest

import bgc


@pytest.fixture(params=["reference", "wgpu", "wgpu-baseline"])
def apply(request):
    """Evaluates expressions in `x`, `y` and `z` on the device, for each element of the inputs."""
    backend, _, limits = request.param.partition("-")
    if backend == "wgpu":
        request.getfixturevalue("adapter")

    def run(expressions, result, *inputs, header=""):
        names = {"float32": "float", "float64": "double", "uint32": "unsigned", "int64": "long"}
        given, wanted = names[inputs[0].dtype.name], names[np.dtype(result).name]
        count = len(inputs[0])
        reads = ", ".join(f"{n} = in[i + {k * count}]" for k, n in enumerate("xyz"[: len(inputs)]))
        writes = "".join(f"out[i + {k * count}] = {e};" for k, e in enumerate(expressions))
        source = f"""{header}
        __global__ void each(const {given} *in, {wanted} *out) {{
            int i = blockIdx.x * 64 + threadIdx.x;
            if (i < {count}) {{ {given} {reads}; {writes} }}
        }}"""
        out = np.zeros((len(expressions), count), result)
        options = {"backend": backend, "limits": limits or "adapter", "check": False}
        bgc.compile(source)["each"].launch(-(-count // 64), 64, (np.stack(inputs), out), **options)
        return dict(zip(expressions, out, strict=True))

    return run
