from support.lab import expect, lab, open_in_lab  # noqa: F401
