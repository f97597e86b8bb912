"""The rows of a lowering plan that only the source shows, before calls are inlined."""

from __future__ import annotations

from collections.abc import Iterator

from bgc import ir
from bgc.ir import walk
from bgc.lowering.features import Use, use

# By the start of the name of the header that defines a function.
_LIBRARIES = {
    "bgc/math": "math library",
    "bgc/intrinsics": "intrinsic",
    "bgc/textures": "texture",
    "bgc/heap": "device heap",
    "bgc/pools": "device heap",
    "bgc/curand": "cuRAND",
    "cuda_bf16": "bfloat16",
    "cuda_fp8": "8-bit float",
    "cooperative_groups": "cooperative groups",
    "mma": "WMMA",
}
_SPACES = {
    ir.Space.CONSTANT: "constant memory",
    ir.Space.DEVICE: "device variable",
    ir.Space.MANAGED: "device variable",
    ir.Space.DYNAMIC_SHARED: "dynamic shared memory",
}


def source_uses(kernel: ir.Function) -> list[Use]:
    users = (each for each in walk.reachable_functions(kernel) if not each.span.file.library)
    nodes = walk.descendants(*(statement for each in users for statement in each.body or ()))
    return [use(name, node.span) for node in nodes for name in _features(node)]


def _features(node: ir.Node) -> Iterator[str]:
    if isinstance(node, ir.Call) and (header := node.function.span.file).library:
        yield from (name for start, name in _LIBRARIES.items() if header.name.startswith(start))
    elif isinstance(node, ir.Var) and node.variable.space in _SPACES:
        yield _SPACES[node.variable.space]
