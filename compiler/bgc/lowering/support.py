"""Prints `docs/support.md`: `python -m bgc.lowering.support > docs/support.md`."""

from __future__ import annotations

from bgc.lowering.features import FEATURES

_INTRODUCTION = """\
# Support on WebGPU

How each CUDA feature reaches the `wgpu` and `browser` backends. A kernel's lowering plan, in the
inspector or from `bgc compile --emit plan`, lists the rows that it uses, each with its line.

| Support | Meaning |
|---|---|
| native | Maps straight to WGSL. |
| polyfill | Emulated on the GPU, with CUDA's result. |
| reference only | Runs on the CPU reference. Asking for a GPU backend gives `reference-only`. |
| unsupported | A compile error. |

This page is generated from the compiler's own table by `python -m bgc.lowering.support`.
"""


def support_page() -> str:
    lines = [_INTRODUCTION]
    for family in dict.fromkeys(feature.family for feature in FEATURES.values()):
        lines += [f"## {family.capitalize()}", "", "| Feature | Support | How | Cost |"]
        lines.append("|---|---|---|---|")
        lines += (
            f"| {feature.name} | {feature.support.value} | {feature.how} | {feature.cost} |"
            for feature in FEATURES.values()
            if feature.family == family
        )
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    print(support_page(), end="")
