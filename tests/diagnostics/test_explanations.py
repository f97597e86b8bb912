"""Each wrong example gets its code, and each right one gets none."""

import json
from pathlib import Path

import numpy as np
import pytest

import bgc
from bgc.diagnostics.explanations import explanations
from bgc.diagnostics.page import diagnostics_page
from bgc.diagnostics.registry import all_codes
from bgc.runtime import observe
from support.command import bgc_command

WITH_EXAMPLES = [name for name, each in explanations().items() if each.example]


def codes_from_cuda(source, folder):
    path, report = folder / "example.cu", folder / "report.json"
    path.write_text(source if "main(" in source else source + "int main() {}", "utf-8")
    bgc_command("run", path, "--backend", "reference", "--report", report)
    return [finding["code"] for finding in json.loads(report.read_text())["findings"]]


def codes_from_python(source, _):
    names, launches = {"bgc": bgc, "np": np}, []
    try:
        with observe(launches.append):
            exec(source, names)
    except (bgc.CompileError, bgc.KernelError) as error:
        return [each.code for each in error.diagnostics]
    modules = [each.module for each in names.values() if isinstance(each, bgc.Kernel)]
    found = [each for launch in launches for each in launch.findings]
    return [each.code for each in found + [w for module in modules for w in module.warnings]]


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_example(name, tmp_path):
    explanation = explanations()[name]
    codes_from = {"cuda": codes_from_cuda, "python": codes_from_python}[explanation.language]
    assert name in codes_from(explanation.wrong, tmp_path)
    assert codes_from(explanation.right, tmp_path) == []


def test_every_code_is_explained():
    assert set(explanations()) == set(all_codes())


def test_the_manual_is_current():
    assert (Path(__file__).parents[2] / "docs/diagnostics.md").read_text() == diagnostics_page()


def test_the_command():
    shown = bgc_command("explain", "race").stdout
    wrong, right = shown.split("Wrong:")[1].split("Right:")
    assert ("__syncthreads" in wrong, "__syncthreads" in right) == (False, True)
    assert "did you mean 'race'" in bgc_command("explain", "rase").stderr
    assert all(name in bgc_command("explain").stdout for name in ("race", "missing-semicolon"))
