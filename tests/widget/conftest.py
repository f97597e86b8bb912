import json

import pytest

import bgc
from bgc_widget import Inspector, views


class Probe:
    """An inspector, with its front end's way of asking questions."""

    def __init__(self, inspector, module):
        self.inspector, self.module = inspector, module

    @property
    def view(self):
        return json.loads(json.dumps(self.inspector._view, allow_nan=False))

    def launch(self, kernel, grid, block, *arguments, **options):
        launch = self.module[kernel].launch(grid, block, arguments, **options)
        self.inspector.refresh()
        return launch

    def reply(self, topic, **arguments):
        content, data = views.answer(self.inspector._scene, topic, arguments)
        return json.loads(json.dumps(content, allow_nan=False)), data

    def ask(self, topic, **arguments):
        content, _ = self.reply(topic, **arguments)
        assert "error" not in content
        return content["value"]


@pytest.fixture
def inspect():
    """Opens an inspector on a source's module, or on what `choose` makes of that module."""
    opened = []

    def inspect(source, backend="reference", choose=lambda module: module, **traits):
        module = bgc.compile(source, backend=backend)
        opened.append(Inspector(choose(module), **traits))
        return Probe(opened[-1], module)

    yield inspect
    for inspector in opened:
        inspector.close()
