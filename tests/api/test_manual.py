import re
from pathlib import Path


def test_examples_in_the_manual_run(capsys):
    page = (Path(__file__).parents[2] / "docs" / "python-api.md").read_text()
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.S)), {})
    assert capsys.readouterr().out.splitlines() == [
        "[1.5]",
        "[1. 5. 9.]",
        "18",
        "32 [7 0 0 0]",
        "0.33333334",
        "0.3333333333333333",
    ]
