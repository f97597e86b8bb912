"""Writes IR that has no pointers left as a WGSL module."""
