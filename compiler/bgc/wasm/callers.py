"""Adds to a finding in a function the calls that led there. It names none that is in doubt."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from typing import TypeVar

from bgc import ir
from bgc.analysis.call_paths import CallPaths, Stack, Step
from bgc.diagnostics import Diagnostic, Label, Span
from bgc.wasm.findings import CallLabel
from bgc.wasm.writer.unit import indirect_targets

D = TypeVar("D", bound=Diagnostic)
_MOST_SHOWN = 4

_paths = lru_cache(maxsize=16)(CallPaths)  # A loop of launches meets the same bug each time.


def paths_from(root: ir.Function, module: ir.Module) -> CallPaths:
    side = ir.Side.HOST if root.side is ir.Side.HOST else ir.Side.DEVICE
    return _paths(root, tuple(indirect_targets(module, side)))


def with_callers(finding: D, paths: CallPaths, stack: Stack = tuple) -> D:
    if any(isinstance(each, CallLabel) for each in finding.labels):
        return finding
    steps = paths.leading_to(finding.span, stack)
    return replace(finding, labels=(*_labels(steps), *finding.labels))


def with_callers_of_both(
    finding: D, paths: CallPaths, stack: Stack, threads: tuple[str, str], other: Span
) -> D:
    """For a finding of two `threads`, the second of which is or was at `other`."""
    first, second = _labels(paths.leading_to(finding.span, stack)), _labels(paths.leading_to(other))

    def whose(label: Label, thread: str) -> Label:
        is_common = label in first and label in second
        return label if is_common else CallLabel(label.span, f"{label.message}, by {thread}")

    labels = (
        *(whose(each, threads[0]) for each in first),
        *finding.labels,
        *(whose(each, threads[1]) for each in second if each not in first),
    )
    return replace(finding, labels=labels)


def _labels(steps: list[Step]) -> list[Label]:
    """From the innermost, with each of a recursion's calls once. The outermost is always kept."""
    words = {step.span: _words(step) for step in steps}
    labels: list[Label] = [CallLabel(span, words[span]) for span in reversed(words)]
    del labels[_MOST_SHOWN - 1 : -1]
    return labels


def _words(step: Step) -> str:
    name = ir.identifier(step.callee.name)
    is_written = step.is_by_name and name.isidentifier() and name in step.span.text
    return f"in this call of `{name}`" if is_written else "in a call made here"
