"""The calls of the CUDA runtime that `include/bgc/runtime/` declares without a body."""

from bgc.program.cuda import copies, data_types, device, errors, graphs, kernels, memory, streams

__all__ = ["copies", "data_types", "device", "errors", "graphs", "kernels", "memory", "streams"]
