"""Bad accesses on one line make one finding, which still tells of each array."""

import pytest

from reference.kernels import program
from wasm.programs import run

ARRAYS = "__device__ int p[64], q[64], r[64], s[64];"


def accesses(source, code):
    """As the finding and then its notes point to them."""
    findings = run(source, check=True)[1].findings
    (finding,) = [each for each in findings if each.code == code]
    notes = [label for label in finding.labels if label.message.startswith("also, ")]
    return [each.span.text for each in (finding, *notes)]


# The kernel's body, the finding, and the accesses that it shows.
LINES = {
    "two arrays": ("a[t] = p[t + 1] + q[t + 1];", "out-of-bounds", ["p[t + 1]", "q[t + 1]"]),
    "both ends of one": ("a[t] = p[t - 1] + p[t + 1];", "out-of-bounds", ["p[t - 1]", "p[t + 1]"]),
    "an update is one access": ("p[t + 1] += 1;", "out-of-bounds", ["p[t + 1]"]),
    "a wide stencil leaves room for the other array": (
        "a[t] = p[t + 4] + p[t + 3] + p[t + 2] + p[t + 1] + q[t + 1];", "out-of-bounds", ["p[t + 4]", "p[t + 3]", "q[t + 1]"],
    ),
    "every array": (
        "a[t] = p[t + 1] + q[t + 1] + r[t + 1] + s[t + 1];", "out-of-bounds", ["p[t + 1]", "q[t + 1]", "r[t + 1]", "s[t + 1]"],
    ),
    "unset locals": ("int x, y; a[t] = x + y;", "uninitialized", ["x", "y"]),
    "an unset read that is only a race": (
        "__shared__ int u[64], v[64]; v[t] = 1;\n a[t] = u[t] + v[63 - t];", "uninitialized", ["u[t]"],
    ),
    "races on two arrays": ("p[0] += t; q[0] += t;", "race", ["p[0]", "q[0]"]),
    "races on one array": ("int x = p[t ^ 1]; p[t ^ 1] = p[t] + 1; p[t] = x;", "race", ["p[t ^ 1]"]),
}  # fmt: skip


@pytest.mark.parametrize(("body", "code", "shown"), LINES.values(), ids=LINES)
def test_a_line_of_a_kernel(body, code, shown):
    assert accesses(program(body, helpers=ARRAYS), code) == shown


def test_a_note_says_what_its_access_does():
    source = program("a[t] = p[t + 1] + q[t + 2];", helpers=ARRAYS)
    (finding,) = run(source)[1].findings
    assert (finding.span.text, finding.count) == ("q[t + 2]", 3)
    assert finding.labels[-1].message == (
        "also, `p[t + 1]` reads `p[64]`, but `p` has 64 elements, in block 0, thread 63"
    )


def test_a_line_of_the_host():
    source = "int main() { int a[4] = {}, b[4] = {}; for (int i = 0; i <= 4; i++) a[i] = b[i]; }"
    assert sorted(accesses(source, "out-of-bounds")) == ["a[i]", "b[i]"]
