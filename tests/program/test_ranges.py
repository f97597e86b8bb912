"""A bad range that is given to a library call is worded as a bad access is."""

from wasm.programs import only_finding, run


def test_a_range_past_a_variable_points_to_its_declaration():
    source = """int main() {
        int h[4], *d; cudaMalloc(&d, 64);
        cudaMemcpy(d, h, 64, cudaMemcpyHostToDevice);  // <--
    }"""
    finding = only_finding(source, run(source)[1], "out-of-bounds")
    assert finding.message == "the source takes 64 bytes of `h`, which has 16"
    assert [label.message for label in finding.labels] == ["16 bytes declared here"]


def test_a_dead_local_is_not_said_to_be_freed():
    source = """void lend(char **out) { char text[] = "hi"; *out = text; }
    int main() {
        char *text; lend(&text);
        puts(text);  // <--
    }"""
    finding = only_finding(source, run(source)[1], "use-after-free")
    assert finding.message.endswith("points into `text` after its function has returned")
    assert "let the caller own" in finding.hint
