"""The parts of the reference that run inside the machine. See `bgc.wasm.routines`."""
