"""Reads a file of any kind that the audit knows."""

from __future__ import annotations

import codecs
from pathlib import Path

from bgc.audit.documents import Document, PassedOver
from bgc.audit.markdown import fenced
from bgc.audit.notebooks import FlagParser, Notebook


def read_file(path: Path, parse_flags: FlagParser) -> tuple[list[Document], list[PassedOver]]:
    """Raises OSError, or ValueError for a file that is not what its name says."""
    data = path.read_bytes()
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise ValueError("it is UTF-16; save it as UTF-8")
    text = data.decode("utf-8-sig", errors="replace")
    if path.suffix == ".ipynb":
        notebook = Notebook(path, text, parse_flags)
        return notebook.documents, notebook.passed_over
    if path.suffix in (".md", ".markdown"):
        return [Document(path, code) for code in fenced(text)], []
    return [Document(path, text)], []
