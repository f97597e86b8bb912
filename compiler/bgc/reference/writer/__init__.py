"""Writes a kernel as WebAssembly: what `bgc.wasm.writer` does, with threads, checks and probes."""
