"""Passes arrays through copy.comp, compiled to STEM.spv, and checks the bytes that the kernel saw."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

STEM = sys.argv[1]


def buffer(element: str, size: int, shape: list[int], strides: list[int], place: tuple[int, int]) -> dict[str, Any]:
    layout = {"offset": 0, "shape": shape, "strides": strides, "places": [{"set": place[0], "binding": place[1]}]}
    return {"kind": "buffer", "element": element, "lanes": 1, "element_size": size} | layout


def check(element: str, given: Any, seen: Any, **overrides: Any) -> None:
    words = -(-seen.nbytes // 4)
    source = buffer(element, seen.itemsize, [2, 3], [3, 1], (0, 0)) | overrides
    reflection = json.loads(Path(__file__).with_name("scale.json").read_text())
    arguments = [source, buffer("i32", 4, [words], [1], (2, 5))]
    reflection["entry_points"] = [{"name": "main", "block_size": [1, 1, 1], "arguments": arguments}]
    Path(f"{STEM}.json").write_text(json.dumps(reflection))
    np.save(f"{STEM}.npy", given)
    flags = ["--device=vulkan", f"--grid={words}", f"--arg={STEM}.npy", "--arg=zeros", f"--out-dir={STEM}.out"]
    printed = subprocess.check_output(["spv-run", f"{STEM}.spv", *flags])
    assert not printed, printed  # Validation layers report here.
    back = np.load(f"{STEM}.out/arg0.npy")
    assert back.dtype == given.dtype and np.array_equal(back, given), (element, back)
    assert np.load(f"{STEM}.out/arg1.npy").tobytes() == seen.tobytes().ljust(4 * words, b"\0"), element


values = np.arange(-2, 4).reshape(2, 3)
for name, dtype in {"i1": "?", "i8": "u1", "i64": "<i8", "f16": "<f2", "bf16": "<u2", "f64": "<f8"}.items():
    check(name, values.astype(dtype), values.astype(dtype))
check("f32", np.asfortranarray(values.astype(">f4")), values.astype("<f4"))
check("index", values.astype("<i8"), values.astype("<i4"))
check("i16", values.astype(">i2"), values.T.astype("<i2"), strides=[1, 2])
check("i8", values.astype("i1"), np.array([0, 1, 2, 3, -2, -1, 0], "i1"), strides=[-3, 1], offset=4)
check("f32", values.astype("<f4"), values.astype("<f4"), lanes=3, element_size=12, shape=[2], strides=[1])
