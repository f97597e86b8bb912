"""WGSL as text: expressions, lines, names, and a library of functions. It knows nothing of CUDA."""
