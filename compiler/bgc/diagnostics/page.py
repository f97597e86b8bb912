"""Prints `docs/diagnostics.md`: `python -m bgc.diagnostics.page > docs/diagnostics.md`."""

from __future__ import annotations

from bgc.diagnostics.registry import by_family

_INTRODUCTION = """\
# Diagnostics

Each problem has a code that never changes, a family, a place and a hint:

```
<cell>:2:13: error[undeclared-name]: use of undeclared identifier 'threadidx'
    2 |     int i = threadidx.x;
      |             ^~~~~~~~~
help: did you mean `threadIdx`?
```

`bgc explain CODE` says more, with a wrong and a right example. In Python, `CompileError` and
`KernelError` have `.diagnostics`, and a launch has `.findings`. Each of those has `code`, `family`,
`severity`, `line`, `column`, `message` and `hint`. [checks.md](checks.md) covers what is found
while a kernel runs.

This page is generated from the compiler's own table by `python -m bgc.diagnostics.page`.
"""


def diagnostics_page() -> str:
    lines = [_INTRODUCTION]
    for family, codes in by_family().items():
        lines += [f"## {family.capitalize()}", "", "| Code | Meaning |", "|---|---|"]
        lines += [*(f"| `{code.name}` | {code.summary} |" for code in codes), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    print(diagnostics_page(), end="")
