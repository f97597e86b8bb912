import os

import pytest

from support.jupyter import open_notebook


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    """One for all the tests of a file, on a machine with no nvcc."""
    folders = [path for path in os.get_exec_path() if not os.path.exists(f"{path}/nvcc")]
    environment = {**os.environ, "PATH": os.pathsep.join(folders), "BGC_TRACEBACK": ""}
    with open_notebook(tmp_path_factory.mktemp("notebook"), environment) as notebook:
        assert notebook.ok("%load_ext bgc_magic\nimport numpy as np") == ""
        yield notebook
