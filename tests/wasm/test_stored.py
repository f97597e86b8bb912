"""The routines' machine code on disk."""

import os
import subprocess
import sys
import time

import pytest
import wasmtime

from bgc import disk
from bgc.wasm import stored
from bgc.wasm.engine import engine

COUNTING = """
from bgc.wasm import engine
texts, translate = [], engine.translate
engine.translate = lambda module: texts.append(module) or translate(module)
print(len(engine.compile_routines("bgc.wasm.routines.core").exports) > 0, len(texts))
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "bgc"


def save():
    stored.save(wasmtime.Module(engine(), '(module (func (export "f")))'), "name")


def translations():
    done = subprocess.run([sys.executable, "-c", COUNTING], capture_output=True, text=True)
    assert done.stdout.startswith("True"), done.stderr
    return int(done.stdout.split()[1])


def test_a_second_process_translates_nothing(folder):
    assert [translations(), translations()] == [1, 0]


def test_with_caches_off_the_disk_is_left_alone(folder, monkeypatch):
    monkeypatch.setenv("BGC_CACHE", "0")
    assert translations() == 1
    assert not folder.exists()


def test_a_folder_that_cannot_be_made_is_no_error(folder):
    folder.write_text("")
    assert [translations(), translations()] == [1, 1]


@pytest.mark.parametrize("spoil", [lambda b: b[:-9], lambda b: b[:-9] + b"x" * 9, lambda b: b""])
def test_a_damaged_file_is_not_run(folder, spoil):
    save()
    assert stored.load(engine(), "name")
    (file,) = folder.iterdir()
    file.write_bytes(spoil(file.read_bytes()))
    assert stored.load(engine(), "name") is None


def test_code_from_other_sources_is_not_run(folder, monkeypatch):
    source = folder.with_name("reference") / "routines" / "layout.py"
    source.parent.mkdir(parents=True)
    source.write_text("SIZE = 1")
    monkeypatch.setattr(disk, "_PACKAGE", folder.parent)
    monkeypatch.setattr(disk, "_listing", disk._listing.__wrapped__)
    monkeypatch.setattr(disk, "_STARTED", time.time_ns() + 10**12)
    save()
    assert stored.load(engine(), "name")
    os.utime(source, (1, 1))
    assert stored.load(engine(), "name") is None


def test_a_process_older_than_its_sources_keeps_nothing(folder, monkeypatch):
    monkeypatch.setattr(disk, "_listing", disk._listing.__wrapped__)
    monkeypatch.setattr(disk, "_STARTED", 0)
    save()
    assert not folder.exists()


def test_code_for_another_engine_is_not_run(folder):
    save()
    assert stored.load(wasmtime.Engine(), "name") is None
