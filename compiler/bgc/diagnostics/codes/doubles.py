"""What lowering doubles reports."""

from bgc.diagnostics.diagnostic import Code

F64_LOWERED_TO_F32 = Code(
    "f64-lowered-to-f32", "types", 'Doubles are computed in float, as `f64="f32"` asks (a warning).'
)
