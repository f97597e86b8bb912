"""CUDA on any machine: compile CUDA C++ and run it on WebGPU or on a checking CPU reference."""
