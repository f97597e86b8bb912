"""Problems with a student's submission."""

from bgc.diagnostics.diagnostic import Code

NOT_IMPLEMENTED = Code(
    "not-implemented", "program", "A cell still holds the line that stands for a student's answer."
)
