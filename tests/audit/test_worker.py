"""A kernel that hangs, or takes its process down, fails alone."""

import json
import multiprocessing
from dataclasses import replace

import pytest

from bgc.audit.documents import Document
from bgc.audit.fixtures import read_fixtures
from bgc.audit.settings import OPTIONAL_STAGES, Settings
from bgc.audit.worker import Stopped, Worker

SOURCE = """
__global__ void spin(volatile int *p) { for (;;) p[0] = p[0] + 1; }
__global__ void set(int *p) { *p = 1; }
"""


def test_work_goes_on_after_a_hang_and_a_crash(tmp_path, monkeypatch):
    launch = {"file": "a.cu", "grid": 1, "block": 1, "arguments": {"p": [0]}}
    cases = [{**launch, "kernel": k, "expected": {"p": {"values": [1]}}} for k in ("spin", "set")]
    (tmp_path / "f.json").write_text(json.dumps({"version": 1, "cases": cases}))
    settings = Settings(
        skipped=frozenset(OPTIONAL_STAGES), fixtures=read_fixtures(tmp_path / "f.json")
    )
    document, worker = Document(tmp_path / "a.cu", SOURCE), Worker(settings)
    others = set(multiprocessing.active_children())
    try:
        spin, sound = worker.read(document)
        with monkeypatch.context() as patch:
            patch.setattr(worker, "_settings", replace(settings, timeout=0.3))
            (failure,) = worker.examine(document, spin.place, spin.instances[0]).failures
        assert (failure.code, failure.message) == (
            "audit-stopped",
            "it did not finish within 0.3 s",
        )
        assert "fixture" in worker.examine(document, sound.place, sound.instances[0]).passed

        (process,) = set(multiprocessing.active_children()) - others
        process.kill()
        with pytest.raises(Stopped, match="ended with status -9"):
            worker.read(document)
    finally:
        worker.close()
