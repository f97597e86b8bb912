"""Runs execution plans on wgpu, in a worker process: drivers hang, abort and write to stderr."""
