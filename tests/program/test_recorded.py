"""The runtime and its libraries against what CUDA 13.0 printed on an H100 or an H200."""

import re
from pathlib import Path

import pytest

import bgc
from bgc.frontend.preprocess.missing import PARTIAL_HEADERS
from bgc.program.process import SUPPLIED
from bgc.program.status import Status
from conformance.run import output_fault
from support.programs import run_cuda

RECORDED = Path(__file__).with_name("recorded")
INCLUDE = Path(bgc.__file__).with_name("include")


@pytest.mark.parametrize("case", sorted(RECORDED.glob("*.cu")), ids=lambda case: case.stem)
def test_prints_what_cuda_prints(case, backend):
    source = case.read_text().replace('"show.h"', f'"{RECORDED / "show.h"}"')
    printed = run_cuda(source, backend, check=False)
    assert output_fault(case.with_suffix(".out").read_text(), printed) is None


def test_every_error_code_has_its_message():
    declared = re.findall(r"(cuda\w+) = (\d+),", (INCLUDE / "bgc/runtime/errors.h").read_text())
    assert declared == [(status.name, str(status.value)) for status in Status]


def test_every_function_without_a_body_is_supplied():
    whole = (path for path in INCLUDE.rglob("*.h") if path.name not in PARTIAL_HEADERS)
    headers = "\n".join(path.read_text() for path in whole)
    declared = set(re.findall(r"^__host__ [\w *]+?(\w+)\([^{;]*\);", headers, re.MULTILINE))
    defined = set(re.findall(r"(\w+)\([^{;]*\) \{", headers))
    assert declared - defined <= SUPPLIED.keys() <= declared
