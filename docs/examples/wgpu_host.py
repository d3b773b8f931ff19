#!/usr/bin/env python3
"""Runs a kernel that was compiled with --target=webgpu, through wgpu.

usage: wgpu_host.py saxpy.spv    (with saxpy.json beside it)
"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import wgpu

USAGE = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC


def pieces(argument: dict[str, Any], value: Any) -> list[bytes]:
    """The bytes of each piece of an argument, in the order of its places."""
    if argument["kind"] == "scalar":
        kind = "f" if argument["element"].startswith("f") else "i"
        lanes = np.ravel(value).astype(f"<{kind}{argument['element_size'] // argument['lanes']}")
        return [lane.tobytes() for lane in lanes]
    rank = len(argument["shape"])
    strides = [int(np.prod(value.shape[axis + 1 : rank])) for axis in range(rank)]
    layout = zip(
        [argument["offset"], *argument["shape"], *argument["strides"]], [0, *value.shape[:rank], *strides], strict=True
    )
    return [value.tobytes(), *(np.int32(number).tobytes() for static, number in layout if static is None)]


def run(device: Any, binary: Path, grid: Sequence[int], *values: Any) -> None:
    """Runs the first kernel of `binary`. The arrays among `values` change in place."""
    entry = json.loads(binary.with_suffix(".json").read_text())["entry_points"][0]
    scalars = bytearray(entry.get("scalar_block", {}).get("size", 0))
    contents: dict[int, bytes] = {}
    arrays = {}
    for argument, value in zip(entry["arguments"], values, strict=True):
        for place, data in zip(argument["places"], pieces(argument, value), strict=True):
            if "offset" in place:
                scalars[place["offset"] : place["offset"] + len(data)] = data
            else:
                contents[place["binding"]] = data + bytes(4 - len(data) % 4)
                arrays[place["binding"]] = value
    if scalars:
        contents[entry["scalar_block"]["binding"]["binding"]] = bytes(scalars)

    # Every binding is a storage buffer that may be written.
    buffers = {at: device.create_buffer_with_data(data=data, usage=USAGE) for at, data in contents.items()}
    kinds = [{"binding": at, "visibility": wgpu.ShaderStage.COMPUTE, "buffer": {"type": "storage"}} for at in buffers]
    layout = device.create_bind_group_layout(entries=kinds)
    resources = [{"binding": at, "resource": {"buffer": buffer}} for at, buffer in buffers.items()]
    pipeline = device.create_compute_pipeline(
        layout=device.create_pipeline_layout(bind_group_layouts=[layout]),
        compute={"module": device.create_shader_module(code=binary.read_bytes()), "entry_point": entry["name"]},
    )

    commands = device.create_command_encoder()
    dispatch = commands.begin_compute_pass()
    dispatch.set_pipeline(pipeline)
    dispatch.set_bind_group(0, device.create_bind_group(layout=layout, entries=resources))
    dispatch.dispatch_workgroups(*grid)
    dispatch.end()
    device.queue.submit([commands.finish()])
    for at, array in arrays.items():
        array.flat = np.frombuffer(device.queue.read_buffer(buffers[at])[: array.nbytes], array.dtype)


if __name__ == "__main__":
    x, y = np.arange(8, dtype=np.float32), np.ones(8, dtype=np.float32)
    run(wgpu.gpu.request_adapter_sync().request_device_sync(), Path(sys.argv[1]), [1], 2.5, x, y)
    print(y.tolist())
