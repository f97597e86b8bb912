"""Support code that must run inside WebAssembly, written in a small subset of Python.

A call out to Python costs about 10 microseconds, so the heap, the scheduler and the checks live in
the machine. Their modules are never executed: `translate` turns their source into WebAssembly.
"""
