"""Fixtures for what a machine may lack. A test that needs such a thing skips, except in CI."""

import os
import shutil
import signal
from dataclasses import replace

import pytest

from bgc.browser.headless import CHROMIUM_FLAGS, chromium_on_path
from support.gxx import Gxx
from support.tint import Tint, blank_page_url

pytest_plugins = ["support.lab"]

os.environ["BGC_VERIFY"] = "1"
os.environ["BGC_TRACEBACK"] = "1"
# A shell makes its background jobs ignore interrupts, which several tests send.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Lavapipe takes longer to optimise a test's shader than to run it.
os.environ.setdefault("GALLIVM_PERF", "nopt")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _refuse_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _refuse_skip_in_ci((yield))


def _refuse_skip_in_ci(report):
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"CI allows no skip. {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def adapter():
    """For tests that run on wgpu."""
    from bgc.runtime import wgpu_available

    if not wgpu_available():
        pytest.skip("needs a WebGPU adapter: `bgc doctor` says how to get one")


@pytest.fixture
def gpu_with(adapter, monkeypatch):
    """Gives the adapter's target these traits, in place of any given before."""
    from bgc.gpu import discovery

    gpu = discovery.open_gpu("adapter")
    own = gpu.target
    return lambda **traits: monkeypatch.setattr(gpu, "target", replace(own, **traits))


@pytest.fixture(params=["reference", "wgpu"])
def backend(request):
    """Runs a test once on each backend."""
    if request.param == "wgpu":
        request.getfixturevalue("adapter")
    return request.param


@pytest.fixture
def gxx(tmp_path_factory):
    path = shutil.which("g++") or pytest.skip("needs g++: apt install g++")
    return Gxx(path, tmp_path_factory.mktemp("gxx"))


@pytest.fixture(scope="session")
def chromium():
    """One headless Chromium for the session, which can reach only 127.0.0.1."""
    path = chromium_on_path()
    if path is None:
        pytest.skip("needs Chromium on the PATH: apt install chromium")
    api = pytest.importorskip("playwright.sync_api", reason='needs pip install ".[test]"')
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def tint(chromium):
    page = chromium.new_page()
    with blank_page_url() as url:
        page.goto(url)
    yield Tint(page)
    page.close()
