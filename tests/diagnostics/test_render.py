import json

from bgc.diagnostics import NOWHERE, Code, CompileError, Label, Span, render, source_file, to_json

CODE = Code("sample", "syntax", "A sample.")


def span_of(text, part, spelling=None):
    start = text.index(part)
    return Span(source_file("a.cu", text), start, start + len(part), spelling)


def test_shows_the_line_a_caret_notes_and_help():
    text = "int a;\nfloat a = 1;"
    first = Label(span_of(text, "int a"), "first here")
    error = CODE.error(span_of(text, "a = 1"), "declared twice", "rename one", [first])
    assert str(CompileError(error)).splitlines() == [
        "a.cu:2:7: error[sample]: declared twice",
        "    2 | float a = 1;",
        "      |       ^~~~~",
        "a.cu:1:1: note: first here",
        "    1 | int a;",
        "      | ^~~~~",
        "help: rename one",
    ]


def test_the_caret_allows_for_tabs_and_wide_and_combining_characters():
    error = CODE.error(span_of("\t/*漢e\u0301*/\t字 = 1;", "字"), "")
    assert render(error).splitlines()[2] == "      | " + " " * 12 + "^~"


def test_a_span_over_several_lines_is_underlined_on_its_first():
    assert render(CODE.error(span_of("f(a,\n b);", "(a,\n b)"), "")).endswith("|  ^~~")


def test_a_long_line_is_cut_around_the_caret():
    _, line, marker = render(CODE.error(span_of("a" * 999 + "X" + "b" * 999, "X"), "")).split("\n")
    assert len(line) < 200
    assert line.index("X") == marker.index("^")


def test_names_the_macro_that_wrote_the_token():
    text = "#define HALF(x) x / zero\nHALF(1)"
    error = CODE.error(span_of(text, "HALF(1)", span_of(text, "zero")), "unknown")
    assert "a.cu:1:21: note: in expansion of macro 'HALF'" in render(error)


def test_only_colour_puts_escapes_in_the_output():
    error = CODE.error(span_of("a \x1b[2J", "a"), "bad \x1b[2J")
    assert "\x1b" not in render(error)
    assert "\x1b[1;31merror[sample]:" in render(error, color=True)


def test_a_diagnostic_without_a_place():
    warning = CODE.warning(NOWHERE, "slow")
    assert render(warning) == "warning[sample]: slow"
    assert to_json(warning)["line"] is None


def test_json():
    span = span_of("a\n b", "b")
    place = {"file": "a.cu", "line": 2, "column": 2}
    assert json.loads(json.dumps(to_json(CODE.error(span, "m", "h", [Label(span, "l")])))) == {
        "code": "sample",
        "family": "syntax",
        "severity": "error",
        "message": "m",
        "hint": "h",
        "labels": [{**place, "message": "l"}],
        **place,
    }
