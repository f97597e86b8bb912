"""`bgc grade` and `grade`, with real processes."""

import csv
import json
import os
import time
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

from bgc.testing import grade
from support.command import bgc_command
from support.exercises import BLOCK_SUM, add_exercise, add_source, sum_exercise

EXERCISES = """\
from support.exercises import add_exercise, sum_exercise

add = add_exercise(points=2, partial=True, max_steps=100_000)
block_sum = sum_exercise(points=3)
"""
RIGHT = add_source() + BLOCK_SUM
HOST_PROGRAM = "float large[1 << 27]; int main() { for (;;) large[0]++; }"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"exercises.py": EXERCISES}))
    monkeypatch.syspath_prepend(tmp_path)  # So that what the command adds is taken away.
    return tmp_path


def test_a_class_is_marked_into_csv_and_json(here):
    write(
        here, {"model.cu": RIGHT, "secret.txt": "the password\n", "given.h": "#define AT(p) p[i]"}
    )
    given = '#include "given.h"\n' + add_source("if (i < n) AT(c) = AT(a) + AT(b);")
    submissions = {
        "=1+1.cu": "\ufeff// Zoë\r\n" + RIGHT.replace("\n", "\r\n") + HOST_PROGRAM,
        "endless/answer.cu": add_source("while (n) c[0] = 1;") + BLOCK_SUM,
        "half.cu": given,
        "huge.cu": "struct S { char a[1500000000]; int z; }; __device__ S s = {{}, 1};" + RIGHT,
        "includes.cu": f'#include "{here / "model.cu"}"',
        "peeks.cu": f'#include "{here / "secret.txt"}"',
        "picture.cu": b"\x89PNG\xff\x00\x1b[2J",
        ".ipynb_checkpoints/half-checkpoint.cu": "",
    }
    write(here / "class", submissions)
    result = bgc_command("grade", "exercises.py", "class", "--header", "given.h")
    assert result.returncode == 0, result.stderr
    assert "Submissions: 7. Mean: 1.43 of 5." in result.stdout
    assert "7/7" in result.stderr

    with open("marks.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["file"], row["add"], row["total"]) for row in rows][:3] == [
        ("'=1+1.cu", "2.0", "5.0"),
        ("endless/answer.cu", "0.0", "3.0"),
        ("half.cu", "2.0", "2.0"),
    ]
    report = json.loads(Path("marks.json").read_text())
    outcomes = {
        each["file"]: [mark["outcome"] for mark in each["exercises"].values()]
        for each in report["submissions"]
    }
    assert report["version"] == 1
    assert outcomes == {
        "=1+1.cu": ["passed", "passed"],
        "endless/answer.cu": ["finding", "passed"],
        "half.cu": ["passed", "not-implemented"],
        "huge.cu": ["compile-error"] * 2,
        "includes.cu": ["compile-error"] * 2,
        "peeks.cu": ["compile-error"] * 2,
        "picture.cu": ["compile-error"] * 2,
    }
    assert "password" not in str(report)
    assert "\x1b" not in rows[-1]["feedback"]


def test_an_exercise_that_crashes_or_hangs_its_process_costs_no_other(tmp_path):
    teacher = os.getpid()

    def in_the_worker(mishap):
        return add_exercise(key=lambda a, b, c, n: c if os.getpid() == teacher else mishap())

    exercises = {
        "before": sum_exercise(),
        "crash": in_the_worker(os.abort),
        "after": add_exercise(),
    }
    write(tmp_path, {"a.cu": RIGHT})
    marks = grade(tmp_path, exercises, progress=False)["a.cu"]
    assert [mark.outcome for mark in marks.values()] == ["passed", "not-marked", "passed"]

    hang = {"hang": in_the_worker(lambda: time.sleep(600))}
    marks = grade(tmp_path, hang, timeout=0.5, progress=False)["a.cu"]
    assert marks["hang"].feedback == "not marked: it took more than 0.5 seconds"


def test_a_link_to_the_model_answer_is_not_followed(here):
    write(here, {"model.cu": RIGHT})
    (here / "class").mkdir()
    (here / "class/a.cu").symlink_to("../model.cu")
    result = bgc_command("grade", "exercises.py", "class", "--quiet")
    assert result.returncode == 1
    assert "'a.cu', add: not marked: it is a link" in result.stderr


def test_a_dask_cluster_gives_the_same_marks(tmp_path):
    write(tmp_path, {"right.cu": RIGHT, "racy.cu": RIGHT.replace("__syncthreads();", "")})
    exercises = {"add": add_exercise(), "total": sum_exercise(key=lambda x, total, n: total)}
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        marks = grade(tmp_path, exercises, executor=client.get_executor(), progress=False)
    assert [mark.points for own in marks.values() for mark in own.values()] == [1, 0, 1, 1]
    assert marks == grade(tmp_path, exercises, progress=False)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["exercises.py", "nowhere"], "'nowhere' is not a folder"),
        (["exercises.py", "."], "there is no .cu file under"),
        ([".", "exercises.py"], "the exercises come first"),
        (["broken.py", "."], "broken.py:2: ZeroDivisionError"),
        (["none.py", "."], "gives no Exercise a name"),
        (["nameless.py", "."], "does not say which kernel"),
        (["exercises.py", ".", "--csv", "no/such.csv"], "cannot write 'no/such.csv'"),
        (["exercises.py", ".", "-j", "0"], "--jobs"),
    ],
)
def test_a_bad_command_is_explained(here, words, said):
    nameless = EXERCISES + "other = add_exercise(lambda a, b, c, n: a)"
    write(here, {"broken.py": "\n1 / 0", "none.py": "", "nameless.py": nameless})
    result = bgc_command("grade", *words)
    assert result.returncode == 2
    assert said in result.stderr
    assert not Path("marks.json").exists()
