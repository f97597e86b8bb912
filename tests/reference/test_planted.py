import pytest

from reference import mutants
from reference.planted import BUGS, CORRECT
from wasm.programs import only_finding, run


@pytest.mark.parametrize("name", BUGS)
def test_a_bug_gets_one_finding_that_explains_it(name):
    expected, words, source = BUGS[name]
    finding = only_finding(source, run(source, check=True)[1], *expected.split())
    assert words in f"{finding.message} {finding.hint}"


@pytest.mark.parametrize("name", CORRECT)
def test_correct_code_gets_no_finding(name):
    assert list(map(str, run(CORRECT[name], check=True)[1].findings)) == []


@pytest.mark.parametrize("name", mutants.flagged_by_sanitizer())
def test_a_mutant_that_compute_sanitizer_flags_is_flagged(name):
    codes = {finding.code for finding in mutants.findings(mutants.mutants()[name])}
    assert codes & {"out-of-bounds", "race", "uninitialized"}
