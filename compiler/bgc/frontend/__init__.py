"""CUDA C++ source to IR."""
