"""The CUDA in Markdown's fenced blocks."""

from __future__ import annotations

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

CUDA_MAGIC = re.compile(r"\s*%%(cu|cuda\w*|writefile|file)\b(?P<words>.*)")

# Without these rules, a fence also counts inside an HTML block, or indented as MkDocs has it.
_MARKDOWN = MarkdownIt().disable(["html_block", "code", "inline"])
_LANGUAGES = ("", "c", "c++", "cc", "cpp", "cxx", "cu", "cuh", "cuda", "h", "hpp")


def fenced(markdown: str) -> Iterator[str]:
    for token in _MARKDOWN.parse(markdown):
        if token.type == "fence" and token.map and "__global__" in token.content:
            language = re.split(r"[^\w+]", token.info.strip())[0]
            if language.lower() in _LANGUAGES:
                yield "\n" * (token.map[0] + 1) + without_magic(token.content)


def without_magic(text: str) -> str:
    magic = CUDA_MAGIC.match(text)
    return "\n" * magic[0].count("\n") + text[magic.end() :] if magic else text
