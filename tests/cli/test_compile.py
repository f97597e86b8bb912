import re

import pytest

from support.samples import REVERSE, SAXPY

WIDE = "__global__ void k(long long *a) { a[0] *= a[1]; }"


@pytest.fixture
def emit(on_source):
    def emit(source, form, *words):
        done = on_source("compile", source, "--emit", form, "--limits", "baseline", *words)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return emit


def test_ir(emit):
    assert emit(SAXPY, "ir").startswith("kernel saxpy(")


def test_wgsl_is_a_whole_shader(emit, tint):
    wgsl = emit(SAXPY, "wgsl", "--block", "8,4")
    assert re.search(r"@workgroup_size\(8, 4(, 1)?\)", wgsl)
    tint.check(wgsl, baseline=True)


def test_bindings(emit):
    table = emit(SAXPY, "bindings")
    assert re.search(r"^\d +x +buffer +read +array<f32>", table, re.M)
    assert re.search(r"^\d +y +buffer +read_write +array<f32>", table, re.M)


def test_plan(emit):
    assert re.search(r"barrier +native +4 ", emit(REVERSE, "plan", "--block", "64"))


def test_limits_and_features_change_the_target(emit):
    assert "128 invocations" in emit(SAXPY, "plan", "--limits", "compat")
    assert re.search("64-bit integer +polyfill", emit(WIDE, "plan"))
    assert re.search("64-bit integer +native", emit(WIDE, "plan", "--features", "shader-int64"))


def test_every_kernel_or_one(emit):
    assert re.findall("^// kernel (.*)", emit(SAXPY + REVERSE, "ir"), re.M) == ["saxpy", "reverse"]
    assert "saxpy" not in emit(SAXPY + REVERSE, "ir", "--kernel", "reverse")


def test_a_template_instance(emit):
    source = "template <class T, int N> __global__ void put(T *a) { *a = N; }"
    assert "1234" in emit(source, "wgsl", "--kernel", "put<int, 1234>")


@pytest.mark.parametrize(
    ("source", "words", "cause"),
    [
        (SAXPY, ["--kernel", "saxpi"], "saxpy"),
        (SAXPY, ["--block", "big"], "big"),
        (SAXPY, ["--block", "64,64"], "4,096 threads"),
        (SAXPY, ["--features", "shader-f61"], "shader-f16"),
        ("int main() {}", [], "no kernel"),
        ("__global__ void k() { oops; }", [], "oops"),
    ],
)
def test_refusals_name_their_cause(on_source, source, words, cause):
    done = on_source("compile", source, "--emit", "wgsl", "--limits", "baseline", *words)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
