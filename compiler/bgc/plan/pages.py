"""An allocation is one GPU buffer for each page of it, since a binding's size is limited."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple


class Piece(NamedTuple):
    """`size` bytes that lie `done` bytes into a range, and at `offset` in page number `page`."""

    page: int
    offset: int
    size: int
    done: int


def padded(size: int) -> int:
    """Shaders may read whole vectors of four words."""
    return max(size + -size % 16, 16)


def pieces(start: int, size: int, page_size: int) -> Iterator[Piece]:
    done = 0
    while done < size:
        page, offset = divmod(start + done, page_size)
        length = min(size - done, page_size - offset)
        yield Piece(page, offset, length, done)
        done += length


def paired_pieces(
    first: int, second: int, size: int, page_size: int
) -> Iterator[tuple[Piece, Piece]]:
    """Two ranges of one size, cut wherever either crosses into another page."""
    for outer in pieces(first, size, page_size):
        for inner in pieces(second + outer.done, outer.size, page_size):
            done = outer.done + inner.done
            yield (
                Piece(outer.page, outer.offset + inner.done, inner.size, done),
                inner._replace(done=done),
            )
