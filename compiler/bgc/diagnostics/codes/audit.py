"""Why `bgc audit` does not count a kernel in a tier."""

from bgc.diagnostics.diagnostic import Code

NOT_INSTANTIATED = Code(
    "not-instantiated", "audit", "A kernel template is never given its arguments."
)
NO_CLEAN_LAUNCH = Code(
    "no-clean-launch", "audit", "Every synthetic launch of a kernel has a finding or is refused."
)
TRIVIAL_OUTPUT = Code(
    "trivial-output", "audit", "No synthetic launch of a kernel writes a finite value but zero."
)
BACKENDS_DISAGREE = Code(
    "backends-disagree", "audit", "The reference and the GPU give different results."
)
UNEXPECTED_OUTPUT = Code(
    "unexpected-output", "audit", "A kernel's result is not the one that its fixture expects."
)
BAD_FIXTURE = Code("bad-fixture", "audit", "A fixture is malformed, or does not fit its kernel.")
AUDIT_STOPPED = Code(
    "audit-stopped", "audit", "The work on one kernel or file ran out of time, or crashed."
)
