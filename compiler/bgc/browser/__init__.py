"""Runs execution plans on a browser's WebGPU: the notebook's tab, or else headless Chromium."""

from bgc.browser.discovery import hardware_gpu, may_have_hardware, open_gpu, start_early, target

__all__ = ["hardware_gpu", "may_have_hardware", "open_gpu", "start_early", "target"]
