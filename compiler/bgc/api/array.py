"""Arrays that stay in device memory between launches."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from bgc import ir
from bgc.api.session import Session, closed, session
from bgc.api.staging import bytes_of
from bgc.diagnostics import NOWHERE, KernelError
from bgc.diagnostics.codes import runtime as codes
from bgc.ir.pointers import split_pointer
from bgc.plan import dtypes
from bgc.plan.arguments import Resident, as_array
from bgc.runtime.backends import choose_gpu
from bgc.runtime.memory import lost
from bgc.runtime.options import Backend, Limits, Options


class Storage:
    """An allocation, which an array and its views share. `backend` is the one asked for."""

    def __init__(self, device: Session, size: int, name: str, backend: Backend) -> None:
        pointer = self._pointer = device.allocate(size, name)
        self.backend = backend
        self.closed = self._lost = False
        self._name = name
        self._free = device.on_collection(self, lambda: device.free(pointer))
        device.storages[split_pointer(pointer)[0]] = self

    @property
    def pointer(self) -> int:
        if self._lost:
            raise lost(self._name, "make it again with `bgc.to_device`")
        if self.closed:
            raise closed("array")
        return self._pointer

    def close(self, lost: bool = False) -> None:
        self.closed, self._lost = True, lost
        self._free()


class DeviceArray(Resident):
    """A C-contiguous array in device memory. Indexing gives a view, and reads nothing."""

    def __init__(
        self, storage: Storage, offset: int, shape: tuple[int, ...], dtype: dtypes.DType
    ) -> None:
        self._storage = storage
        self._offset = offset
        self.shape = shape
        self.dtype = dtype

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    @property
    def backend(self) -> Backend:
        return self._storage.backend

    @property
    def pointer(self) -> int:
        """For bgc's own use. One that is to be stored must come from `address`."""
        return self._storage.pointer + self._offset

    @property
    def address(self) -> int:
        """The pointer that kernels see, for storing in device memory."""
        with session() as device:
            device.expose([self.pointer])
        return self.pointer

    def mismatch(self, pointee: ir.Type) -> str:
        fits = dtypes.holds(self.dtype, self.nbytes, pointee)
        return "" if fits else f"a device array of {self.size:,} {self.dtype}"

    def numpy(self) -> NDArray[Any]:
        """A copy, once the launches before it have ended. Only these bytes leave the GPU."""
        with session() as device:
            return read_array(device, self.pointer, self.shape, self.dtype)

    def item(self) -> Any:
        return self.numpy().item()

    def reshape(self, *shape: Any) -> DeviceArray:
        new_shape = self._stand_in().reshape(*shape).shape
        return DeviceArray(self._storage, self._offset, new_shape, self.dtype)

    def close(self) -> None:
        """Frees the memory of the array and of all its views."""
        self._storage.close()

    def __enter__(self) -> DeviceArray:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __len__(self) -> int:
        return len(self._stand_in())

    def __iter__(self) -> Iterator[DeviceArray]:
        return (self[index] for index in range(len(self)))

    def __bool__(self) -> bool:
        return bool(self.numpy())

    def __eq__(self, other: object) -> Any:
        """By value, as in NumPy, or `total[0] == 0` would always be false."""
        return self.numpy() == other

    def __ne__(self, other: object) -> Any:
        return self.numpy() != other

    __hash__ = object.__hash__

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle has memory of its own."""
        return to_device, (self.numpy(), self.backend)

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __getitem__(self, key: Any) -> DeviceArray:
        parts = key if isinstance(key, tuple) else (key,)
        whole = self._stand_in()
        if all(map(_is_basic_index, parts)):
            view = whole[parts if ... in parts else (*parts, ...)]
            if view.flags.c_contiguous:
                offset = view.ctypes.data - whole.ctypes.data if view.size else 0
                return DeviceArray(self._storage, self._offset + offset, view.shape, self.dtype)
        raise IndexError("a view of a device array must be contiguous; index `.numpy()` instead")

    def __setitem__(self, key: Any, value: ArrayLike | DeviceArray) -> None:
        view = self[key]
        with session() as device:
            if isinstance(value, DeviceArray) and _are_alike(value, view):
                device.memory.copy(view.pointer, value.pointer, view.nbytes)
                return
            data = np.empty(view.shape, view.dtype)
            data[...] = value
            device.memory.write(view.pointer, bytes_of(data).data)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a device array cannot be read without a copy")
        return np.asarray(self.numpy(), dtype)

    def __dlpack__(self, **options: Any) -> Any:
        if options.get("copy") is False:
            raise BufferError("a device array cannot be read without a copy")
        return self.numpy().__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return np.empty(0).__dlpack_device__()

    def __repr__(self) -> str:
        state = "closed" if self._storage.closed else f"backend={self.backend!r}"
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype}, {state})"

    def _stand_in(self) -> NDArray[Any]:
        """For NumPy to work out shapes and offsets with. Its contents may be stale."""
        return np.ndarray(self.shape, self.dtype, session().machine.view(self.pointer, self.nbytes))


def _are_alike(one: DeviceArray, other: DeviceArray) -> bool:
    return one.shape == other.shape and one.dtype == other.dtype


def _is_basic_index(part: object) -> bool:
    if isinstance(part, bool):
        return False
    return isinstance(part, int | np.integer | slice) or part is ... or part is None


def read_array(
    device: Session, address: int, shape: tuple[int, ...], dtype: dtypes.DType
) -> NDArray[Any]:
    array = np.empty(shape, dtype)
    device.before_readback(address, array.nbytes)
    bytes_of(array)[:] = device.memory.read(address, array.nbytes)
    return array


def to_device(
    array: ArrayLike, backend: Backend = "auto", *, limits: Limits = "adapter", name: str = ""
) -> DeviceArray:
    """Copies an array or CPU tensor to the device. Findings call it `name`."""
    view = as_array(array)
    host = np.asarray(array) if view is None else view
    if host.dtype.hasobject or host.dtype.kind == "U" or hasattr(array, "mask"):
        message = "only an array of numbers or records, with no mask, can go to the device"
        raise KernelError(codes.ARGUMENT_TYPE.error(NOWHERE, message))
    gpu = choose_gpu(Options(backend, limits))
    with session() as device:
        storage = Storage(device, host.nbytes, name, backend)
        try:
            host = np.asarray(host, host.dtype.newbyteorder("="), order="C")
            device.memory.write(storage.pointer, bytes_of(host).data)
            if gpu:
                device.memory.to_gpu(gpu, [split_pointer(storage.pointer)[0]])
        except BaseException:  # A notebook keeps the traceback, and with it the memory.
            storage.close()
            raise
    return DeviceArray(storage, 0, host.shape, host.dtype)


def unset_array(contents: NDArray[Any], name: str = "") -> DeviceArray:
    """An array on the reference that holds these bytes, though the checks take them as not set."""
    with session() as device:
        storage = Storage(device, contents.nbytes, name, "reference")
        device.memory.hand_to_cpu([split_pointer(storage.pointer)[0]])
        view = device.machine.view(storage.pointer, contents.nbytes)
        view[:] = bytes_of(np.ascontiguousarray(contents)).data
    return DeviceArray(storage, 0, contents.shape, contents.dtype)
