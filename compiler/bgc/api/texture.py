"""A texture over an array."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from bgc.api.array import DeviceArray, to_device

Filter = Literal["point", "linear"]
Address = Literal["wrap", "clamp", "mirror", "border"]

# In the order of CUDA's enums, as are the two above.
_KINDS = "iuf"
_CHANNELS = (1, 2, 4)


class Texture(Mapping[str, Any]):
    """The argument for a `cudaTextureObject_t`, whose fields it holds.

    The array, NumPy's or a resident one, is indexed `[z, y, x]`, or `[z, y, x, channel]` with more
    than one channel. `address` may list a mode for each of x, y and z. With `normalized`,
    coordinates run from 0 to 1. With `as_float`, 8- and 16-bit integers read as fractions of one.
    """

    def __init__(
        self,
        array: Any,
        *,
        channels: int = 1,
        filter: Filter = "point",
        address: Address | Sequence[Address] = "clamp",
        normalized: bool = False,
        as_float: bool = False,
        border: float | Sequence[float] = 0.0,
    ) -> None:
        if not hasattr(array, "dtype") or not hasattr(array, "shape"):
            raise TypeError(f"a texture is made from an array, not a {type(array).__name__}")
        dtype = np.dtype(array.dtype)
        _check_format(dtype, filter, as_float)
        size = _size(array.shape, channels)
        modes = [address] * 3 if isinstance(address, str) else [*address, *["clamp"] * 3][:3]
        bits = [8 * dtype.itemsize * (channel < channels) for channel in range(4)]
        colour = np.zeros(4, np.float32)
        if "border" in modes:
            colour[:channels] = _as_texels(np.resize(border, channels), dtype, as_float)
        self._fields = {
            "data": array,
            "size": size,
            "pitch": size[0] * channels * dtype.itemsize,
            "channelDesc": (*bits, _KINDS.index(dtype.kind)),
            "addressMode": [_choice("address", mode, Address) for mode in modes],
            "filterMode": _choice("filter", filter, Filter),
            "readMode": int(as_float),
            "normalized": int(normalized),
            "borderColor": colour,
        }

    def resident(self) -> dict[str, Any]:
        """Its fields for a texture reference, which outlives a launch, and so takes a copy."""
        data = self["data"]
        return {**self, "data": data if isinstance(data, DeviceArray) else to_device(data)}

    def __getitem__(self, name: str) -> Any:
        return self._fields[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __repr__(self) -> str:
        return f"<Texture of {self['data'].shape} {self['data'].dtype}>"


def _choice(name: str, value: str, choices: object) -> int:
    if value not in get_args(choices):
        raise ValueError(f"`{name}` must be one of {', '.join(get_args(choices))}, not {value!r}")
    return get_args(choices).index(value)


def _check_format(dtype: np.dtype[Any], filter: str, as_float: bool) -> None:
    if dtype.kind not in _KINDS or dtype.itemsize > 4:
        raise TypeError(f"a texture holds integers or floats of up to 32 bits, not {dtype}")
    if as_float and dtype.itemsize == 4:
        raise ValueError(f"`as_float` is for 8- and 16-bit integers, not {dtype}")
    if filter == "linear" and dtype.kind != "f" and not as_float:
        raise ValueError(f"linear filtering of {dtype} needs `as_float=True`")


def _as_texels(values: NDArray[Any], dtype: np.dtype[Any], as_float: bool) -> NDArray[np.float32]:
    """The 32 bits that a fetch gives for each, rounded as `as_texel` in textures/objects.h does."""
    if dtype.kind == "f":
        floats = values.astype(np.float32)
        cut = np.uint32(0x1FFF if dtype.itemsize == 2 else 0)
        return (floats.view(np.uint32) & ~cut).view(np.float32)
    limits = np.iinfo(dtype)
    if as_float:
        scaled = values.astype(np.float32).clip(-1 if limits.min else 0, 1) * limits.max
        steps = np.copysign(np.ceil(np.abs(scaled) - 0.5), scaled) + 0.0  # Never -0.
        return np.asarray(steps / limits.max, np.float32)
    if not all(limits.min <= each <= limits.max and each == int(each) for each in values.tolist()):
        raise ValueError(f"`border` must be what a {dtype} can hold, not {values.tolist()}")
    return values.astype(np.int64).astype(np.uint32).view(np.float32)


def _size(shape: tuple[int, ...], channels: int) -> tuple[int, ...]:
    """Along x, y and z."""
    if channels not in _CHANNELS:
        raise ValueError(f"a texture has 1, 2 or 4 channels, not {channels}")
    if channels > 1 and shape[-1:] != (channels,):
        raise ValueError(f"the last axis of {shape} must be the {channels} channels")
    axes = shape[:-1] if channels > 1 else shape
    if not 1 <= len(axes) <= 3 or 0 in axes:
        raise ValueError(f"a texture has one to three dimensions, none empty, not {axes}")
    return (*reversed(axes), 1, 1)[:3]
