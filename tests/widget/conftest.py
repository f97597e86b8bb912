"""A real JupyterLab on 127.0.0.1, and notebooks open in Chromium."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest

SECONDS = 120
EXTENSION = Path(__file__).parents[2] / "bgc_widget/static/labextension"
SETTINGS = {
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false"},
    "@jupyterlab/apputils-extension/themes": {"adaptive-theme": True},
    "@jupyterlab/notebook-extension/tracker": {"windowingMode": "none"},
}
FLAGS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--expose-app-in-browser",
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.news_url=None",
]


@pytest.fixture(scope="session")
def lab(chromium, tmp_path_factory):
    """The server's folder and its address, which ends in a query."""
    pytest.importorskip("jupyterlab", reason='needs pip install ".[test]"')
    home = tmp_path_factory.mktemp("lab")
    shutil.copytree(EXTENSION, home / "labextensions/bgc-cuda")
    for plugin, values in SETTINGS.items():
        path = home / f"lab/user-settings/{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    token = secrets.token_hex()
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = {**os.environ, **dict.fromkeys(folders, str(home)), "JUPYTER_TOKEN": token}
    command = [sys.executable, "-m", "jupyterlab", *FLAGS]
    with subprocess.Popen(command, cwd=home, env=environment) as server:
        try:
            yield home, f"{_address(server, home)}doc/tree/{{}}?token={token}"
        finally:
            server.terminate()


def _address(server, home):
    announcement = home / f"jpserver-{server.pid}.json"
    deadline = time.monotonic() + SECONDS
    while not (announcement.exists() and announcement.read_text().endswith("}")):
        assert server.poll() is None and time.monotonic() < deadline, "JupyterLab did not start"
        time.sleep(0.2)
    return json.loads(announcement.read_text())["url"]


class OpenNotebook:
    def __init__(self, page):
        self.page = page
        self.requests, self.errors = [], []
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(error))
        page.set_default_timeout(SECONDS * 1000)

    def cell(self, index):
        return self.page.locator(".jp-Notebook .jp-Cell").nth(index)

    def run(self, index):
        self.page.evaluate(
            """async (index) => {
                const panel = jupyterapp.shell.currentWidget;
                await panel.sessionContext.ready;
                panel.content.activeCellIndex = index;
                await jupyterapp.commands.execute("notebook:run-cell");
            }""",
            index,
        )


@pytest.fixture(scope="module")
def open_in_lab(chromium, lab):
    home, address = lab
    context = chromium.new_context(viewport={"width": 1400, "height": 1100})

    def open_in_lab(*cells):
        name = f"{secrets.token_hex(4)}.ipynb"
        kernel = {"name": "python3", "display_name": "Python 3"}
        notebook = nbformat.v4.new_notebook(metadata={"kernelspec": kernel})
        notebook.cells = [nbformat.v4.new_code_cell(cell) for cell in cells]
        nbformat.write(notebook, home / name)
        opened = OpenNotebook(context.new_page())
        opened.page.goto(address.format(name))
        opened.page.wait_for_selector(".jp-Notebook-ExecutionIndicator[data-status=idle]")
        opened.page.evaluate("jupyterapp.shell.collapseLeft()")
        return opened

    yield open_in_lab
    context.close()
