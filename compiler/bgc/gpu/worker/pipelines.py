"""Has the driver compile a shader. It needs no GIL, so other threads go on meanwhile."""

from __future__ import annotations

from typing import Any

import wgpu

from bgc.gpu.worker import native
from bgc.gpu.worker.executor import Json, Pipeline


def build_pipeline(device: Any, source: Json) -> Pipeline:
    """Raises `wgpu.GPUError`."""
    bindings = source["bindings"]
    entries = [
        {
            "binding": binding,
            "visibility": wgpu.ShaderStage.COMPUTE,
            "buffer": {
                "type": "uniform" if kind == "constant" else kind,
                "has_dynamic_offset": kind == "uniform",
            },
        }
        for binding, kind in enumerate(bindings)
    ]
    layout = device.create_bind_group_layout(entries=entries)
    module = native.trusted_module(device, source["code"])
    handle = device.create_compute_pipeline(
        layout=device.create_pipeline_layout(bind_group_layouts=[layout]),
        compute={"module": module, "entry_point": source["entry"]},
    )
    return Pipeline(handle, layout, bindings)
