"""Writes the IR as WebAssembly text, in its flat form: operands first, then the instruction."""
