"""From a kernel in the IR to a shader that gives CUDA's answer on WebGPU."""
