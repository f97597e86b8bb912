"""A flat array as a picture of bounded size."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bgc_widget.views import words
from bgc_widget.views.arrays import Array
from bgc_widget.views.words import Json

MOST_PIXELS = 320  # On a side.
_HEAT = ["#440154", "#3b528b", "#21918c", "#5ec962", "#fde725"]  # Viridis.
_GRAY = ["#000000", "#ffffff"]
_NOT_FINITE, _UNSET = "#ff3b6b", "#80808026"


class Canvas:
    """`sampled` has the index of the element that each pixel shows, or -1 past the end."""

    def __init__(self, count: int, columns: int, channels: int = 1) -> None:
        self.count, self.columns, self.channels = count, columns, channels
        self.rows = -(-count // columns)
        self._ys, self._xs = _starts(self.rows), _starts(columns // channels) * channels
        indices = self._ys[:, None] * columns + self._xs
        self.sampled = np.where(indices < count, indices, -1)

    def heat(self, values: Array, gray: bool) -> Json:
        """`values` may be masked where they are not set."""
        unset, values = np.ma.getmaskarray(values), np.ma.getdata(values)
        odd = ~np.isfinite(values) & ~unset
        finite = values[~odd & ~unset]
        low, high = (finite.min(), finite.max()) if finite.size else (0, 0)
        colors = _GRAY if gray else _HEAT
        with np.errstate(all="ignore"):
            halves = values[self.sampled].astype("f8") / 2 - float(low) / 2
            levels = np.nan_to_num(halves / ((float(high) / 2 - float(low) / 2) or 1))
        stops, palette = np.linspace(0, 1, len(colors)), np.array([*map(_rgba, colors)])
        pixels = np.stack([np.interp(levels, stops, channel) for channel in palette.T], axis=-1)
        pixels[unset[self.sampled]] = _rgba(_UNSET)
        pixels[self._any(odd)] = _rgba(_NOT_FINITE)
        keys = [_key(_UNSET, unset, "not set"), _key(_NOT_FINITE, odd, "NaN or infinite")]
        scale = {"low": _brief(low), "high": _brief(high), "colors": colors}
        if low == high:
            keys.append(_key(colors[0], ~odd & ~unset, f"equal to {_brief(low)}"))
        return self._picture(pixels, scale if low < high else None, [key for key in keys if key])

    def marks(self, marked: NDArray[np.bool_], color: str, yes: str, no: str) -> Json:
        pixels = np.where(self._any(marked)[..., None], _rgba(color), _rgba(_UNSET))
        keys = [_key(color, marked, yes), _key(_UNSET, ~marked, no)]
        return self._picture(pixels, None, [key for key in keys if key])

    def image(self, planes: list[Array]) -> Json:
        """From red, green and blue bytes."""
        pixels = [plane[self.sampled // self.channels] for plane in planes]
        return self._picture(np.stack([*pixels, np.full_like(pixels[0], 255)], axis=-1), None, [])

    def _any(self, marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """A single marked element shows, however many others share its pixel."""
        padded = np.pad(marked, (0, self.rows * self.columns - self.count))
        rows = np.logical_or.reduceat(padded.reshape(self.rows, -1), self._ys)
        return np.asarray(np.logical_or.reduceat(rows, self._xs, axis=1))

    def _picture(self, pixels: Array, scale: Json | None, keys: list[Json]) -> Json:
        pixels[self.sampled < 0] = 0
        height, width = self.sampled.shape
        return {
            "count": self.count,
            "rows": self.rows,
            "columns": self.columns,
            "channels": self.channels,
            "width": width,
            "height": height,
            "scale": scale,
            "keys": keys,
            "bytes": pixels.astype("u1").tobytes(),
        }


def _starts(count: int) -> NDArray[np.int64]:
    pixels = min(count, MOST_PIXELS)
    return np.arange(pixels, dtype=np.int64) * count // pixels


def _rgba(color: str) -> list[int]:
    return [*bytes.fromhex(color[1:]), 255][:4]


def _key(color: str, marked: NDArray[np.bool_], says: str) -> Json | None:
    count = np.count_nonzero(marked)
    return {"color": color, "says": f"{count:,} {says}"} if count else None


def _brief(number: Any) -> str:
    return f"{number:.6g}" if isinstance(number, np.floating) else words.value_text(number)
