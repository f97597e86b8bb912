"""Problems that the command line and the magics report."""

from bgc.diagnostics.diagnostic import Code

INTERNAL_ERROR = Code(
    "internal-error", "internal", "bgc itself failed. This is a bug in bgc, not in the program."
)
EXIT_STATUS = Code("exit-status", "program", "A cell's program returned a status other than 0.")
NO_MAIN = Code("no-main", "program", "The source is to be run as a program, but has no `main`.")
