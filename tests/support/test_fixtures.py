"""The judges must be able to say no."""

import pytest

ENTRY = (
    "@compute @workgroup_size({size}) fn main(@builtin(local_invocation_index) i: u32) {{ {body} }}"
)


def test_tint_accepts_a_uniform_barrier(tint):
    assert tint.errors(ENTRY.format(size=64, body="workgroupBarrier();")) == ""


def test_tint_refuses_a_divergent_barrier(tint):
    with pytest.raises(AssertionError, match="uniform"):
        tint.check(ENTRY.format(size=64, body="if i < 3 { workgroupBarrier(); }"))


def test_tint_holds_a_pipeline_to_the_limits_asked_for(tint):
    words = tint.limits["maxComputeWorkgroupStorageSize"] // 4
    shader = f"var<workgroup> a: array<u32, {words}>;" + ENTRY.format(size=1, body="a[i] = 1;")
    assert tint.errors(shader) == ""
    assert "workgroup storage" in tint.errors(shader, baseline=True)


def test_gxx_runs_and_preprocesses(gxx):
    assert gxx.run('#include <cstdio>\nint main() { printf("%d", N); }', "-DN=7") == "7"
    assert gxx.preprocess("#define A 1\nA").strip() == "1"
