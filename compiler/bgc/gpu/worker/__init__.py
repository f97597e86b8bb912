"""The process that holds the wgpu device. Nothing else in bgc imports wgpu."""
