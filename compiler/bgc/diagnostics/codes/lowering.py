"""What the lowering to WebGPU, and the shaders that it makes, report."""

from bgc.diagnostics.diagnostic import Code

REFERENCE_ONLY = Code(
    "reference-only", "lowering", "The kernel needs more than this WebGPU device can give."
)
LOOP_CUT_SHORT = Code(
    "loop-cut-short", "lowering", "The GPU driver ended a loop early, so the results are wrong."
)
OUTPUT_LOST = Code("output-lost", "lowering", "A kernel printed more than its log holds.")
