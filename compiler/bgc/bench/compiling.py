"""From source to a program's output, beside the time that nvcc needs only to build it."""

from __future__ import annotations

import io
import itertools
import os
import subprocess
import sys
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import bgc
from bgc import cache
from bgc.bench import cuda
from bgc.bench.measuring import Case, Measurement, Settings, require, sample, wgpu_adapter
from bgc.program import Streams, run_program
from bgc.runtime.options import Backend

_PLAIN = Path(__file__).with_name("lesson.cu")
_WITH_LIBRARIES = Path(__file__).with_name("lesson_with_libraries.cu")
_MILLION_THREADS = Path(__file__).with_name("lesson_with_million_threads.cu")
_MOST_SLOW_REPEATS = 5
_LINES = 10_000
_STAGE = """
  float v{i} = in[(t + {i}) % n];
  for (int k = 0; k < n; k += {i} + 1) v{i} += in[k] * {i}.5f;
  if (v{i} > sum) sum = v{i} - sum;
  out[t * {count} + {i}] = sum;"""
_edits = itertools.count(2)


def _beside_nvcc(lesson: Path, seconds: list[float], settings: Settings) -> Measurement:
    repeats = min(settings.repeats, _MOST_SLOW_REPEATS) if cuda.has_nvcc() else 0
    theirs = sample(partial(cuda.nvcc, lesson), repeats)
    return Measurement(seconds, "nvcc", theirs, peer_needs="CUDA's toolkit")


def _check(output: str, seed: int) -> None:
    require(output == f"seed {seed}: 0 wrong\n", f"the lesson printed {output!r}")


def run_as_cell(source: str, backend: Backend = "reference") -> str:
    """As `%%cuda` does, with its default checks. Gives all it prints."""
    module, output = bgc.compile(source, backend=backend), io.BytesIO()
    run_program(module.ir, module.options, ["lesson"], Streams(output.write, output.write))
    return output.getvalue().decode()


def run_in_new_process(lesson: Path) -> subprocess.CompletedProcess[str]:
    """After the first, each has the bytecode that pip would install, even in a bare checkout."""
    command = [sys.executable, "-m", "bgc", "run", "--backend", "reference", str(lesson)]
    bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": _bytecode_folder().name}
    environment = os.environ | bytecode
    return subprocess.run(command, capture_output=True, text=True, check=False, env=environment)


@lru_cache(maxsize=1)
def _bytecode_folder() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="bgc-bench-")


def _run_cell(lesson: Path, seed: int, backend: Backend = "reference") -> None:
    _check(run_as_cell(lesson.read_text().replace("SEED 1", f"SEED {seed}"), backend), seed)


def _edited_cell(lesson: Path, settings: Settings, backend: Backend = "reference") -> Measurement:
    _run_cell(lesson, next(_edits), backend)
    seconds = sample(lambda: _run_cell(lesson, next(_edits), backend), settings.repeats)
    return _beside_nvcc(lesson, seconds, settings)


def _edited_cell_on_gpu(lesson: Path, settings: Settings) -> Measurement:
    wgpu_adapter()
    return _edited_cell(lesson, settings, "wgpu")


def _unchanged_cell(lesson: Path, settings: Settings) -> Measurement:
    def builds() -> int:
        return sum(each.misses for each in cache.caches.values())

    _run_cell(lesson, 1)
    before = builds()
    seconds = sample(partial(_run_cell, lesson, 1), settings.repeats)
    require(builds() == before, "an unchanged cell was compiled again")
    return _beside_nvcc(lesson, seconds, settings)


def _cold_run(lesson: Path, settings: Settings) -> Measurement:
    def run() -> None:
        done = run_in_new_process(lesson)
        _check(done.stdout + done.stderr, 1)

    run()
    return _beside_nvcc(lesson, sample(run, settings.repeats), settings)


def _to_wgsl(count: int) -> None:
    stages = "".join(_STAGE.format(i=i, count=count) for i in range(count))
    source = f"""// {next(_edits)}
        __global__ void long_kernel(const float *in, float *out, int n) {{
          int t = threadIdx.x; float sum = 0; {stages}
        }}"""
    shader = bgc.compile(source)["long_kernel"].inspect(64, limits="baseline").wgsl.text
    require(shader.count("for (") >= count, "the long kernel's shader lacks some of its loops")


def _long_kernel(settings: Settings) -> Measurement:
    tenth = max(1, round(_LINES * settings.scale / 10 / _STAGE.count("\n")))
    repeats = min(settings.repeats, _MOST_SLOW_REPEATS)
    _to_wgsl(1)
    large, small = (sample(partial(_to_wgsl, count), repeats) for count in (10 * tenth, tenth))
    return Measurement(large, "a tenth of the lines", small, apart=True)


CASES: dict[str, Case] = {
    "edited-cell": partial(_edited_cell, _PLAIN),
    "unchanged-cell": partial(_unchanged_cell, _PLAIN),
    "cold-run": partial(_cold_run, _PLAIN),
    "edited-cell-with-libraries": partial(_edited_cell, _WITH_LIBRARIES),
    "cold-run-with-libraries": partial(_cold_run, _WITH_LIBRARIES),
    "edited-cell-with-million-threads": partial(_edited_cell, _MILLION_THREADS),
    "cold-run-with-million-threads": partial(_cold_run, _MILLION_THREADS),
    "edited-cell-on-gpu": partial(_edited_cell_on_gpu, _PLAIN),
    "edited-cell-with-libraries-on-gpu": partial(_edited_cell_on_gpu, _WITH_LIBRARIES),
    "edited-cell-with-million-threads-on-gpu": partial(_edited_cell_on_gpu, _MILLION_THREADS),
    "10000-lines": _long_kernel,
}
