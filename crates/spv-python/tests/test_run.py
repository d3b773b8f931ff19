"""`Module.run`: arguments, results, devices and what is kept from run to run."""

import resource
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import pytest
import spv_opt
from numpy.typing import NDArray
from spv_opt import Module

Example = Callable[[str], Module]


def floats(count: int = 8) -> NDArray[np.float32]:
    return np.arange(count, dtype=np.float32)


def identity(ty: str) -> Module:
    return Module.parse(f"func.func @main(%x: {ty}) -> {ty} {{ return %x : {ty} }}")


def test_a_memref_changes_in_place(example: Example, device: str) -> None:
    x, y = floats(), floats()
    assert example("saxpy.mlir").run(2.5, x, y, grid=1, device=device) is None
    assert (x == floats()).all() and (y == 3.5 * floats()).all()


def test_a_tensor_program_returns_its_result(example: Example, device: str) -> None:
    module = example("dense-layer.mlir")
    weights = np.array([[1, -1], [0, 1], [1, -2]])
    for rows in (2, 5):
        x = floats(3 * rows).reshape(rows, 3) - 4
        result = module.run(x, device=device)
        assert result.dtype == np.float32 and result.flags.writeable
        assert (result == np.maximum(x @ weights + [0.5, 1], 0)).all()


def test_a_compiled_module_runs_as_its_binary(example: Example, vulkan: str) -> None:
    kernel, model = example("saxpy.mlir"), example("dense-layer.mlir")
    y = floats()
    kernel.run(1, floats(), y, grid=1)
    kernel.compile("vulkan1.1")
    model.compile("vulkan1.1")
    kernel.run(1, floats(), y, grid=1, device=vulkan)
    assert (y == 3 * floats()).all()
    assert model.run(np.ones((1, 3), np.float32), device=vulkan).tolist() == [[2.5, 0]]
    with pytest.raises(spv_opt.Error, match='pass device="vulkan" for this binary'):
        kernel.run(1, floats(), y, grid=1)


def test_a_view_changes_only_its_own_elements(example: Example) -> None:
    whole = np.ones((8, 3), np.float32)
    example("saxpy.mlir").run(1, floats().astype(">f4"), whole[::-1, 1], grid=1)
    assert (whole[:, 1] == 8 - floats()).all() and (whole[:, ::2] == 1).all()


def test_one_array_twice_is_one_memory(device: str) -> None:
    module = Module.parse("""gpu.module @m { gpu.func @f(%a: memref<2xi32>, %b: memref<2xi32>) kernel {
      %first = arith.constant 0 : index
      %second = arith.constant 1 : index
      %seven = arith.constant 7 : i32
      memref.store %seven, %a[%first] : memref<2xi32>
      %seen = memref.load %b[%first] : memref<2xi32>
      memref.store %seen, %b[%second] : memref<2xi32>
      gpu.return
    } }""")
    array = np.zeros(2, np.int32)
    module.run(array, array, grid=1, block=1, device=device)
    assert array.tolist() == [7, 7]


def test_changes_that_cannot_be_made_are_refused(example: Example) -> None:
    module = example("saxpy.mlir")
    whole, frozen = floats(9), floats()
    frozen.flags.writeable = False
    module.run(1, frozen, floats(), grid=1)
    with pytest.raises(spv_opt.Error, match="argument 2 is changed, but its array is read-only"):
        module.run(1, floats(), frozen, grid=1)
    with pytest.raises(spv_opt.Error, match="argument 2 is changed, and overlaps argument 1"):
        module.run(1, whole[:-1], whole[1:], grid=1)
    assert (whole == floats(9)).all()


@pytest.mark.parametrize(
    ("element", "dtype"),
    [
        ("i1", np.bool_),
        ("i8", np.int8),
        ("index", np.int64),
        ("f16", np.float16),
        ("f64", np.float64),
        ("bf16", ml_dtypes.bfloat16),
        ("f8E5M2", ml_dtypes.float8_e5m2),
        ("f8E4M3FN", ml_dtypes.float8_e4m3fn),
        ("f4E2M1FN", ml_dtypes.float4_e2m1fn),
        ("complex<f32>", np.complex64),
    ],
)
def test_each_type_keeps_its_dtype_and_values(element: str, dtype: Any) -> None:
    array = np.array([[0, -1, 3], [2, 1, -4]]).astype(dtype).T
    result = identity(f"tensor<3x?x{element}>").run(array)
    assert result.dtype == dtype and (result == array).all()
    scalar = identity(element).run(array[2, 0])
    assert type(scalar) is dtype and scalar == array[2, 0]


def test_scalars_are_exact_and_checked() -> None:
    assert identity("i64").run(2**63 - 1) == 2**63 - 1
    assert identity("f64").run(0.1) == 0.1
    assert np.isnan(identity("f32").run(float("nan")))
    assert identity("vector<3xi32>").run([1, -2, 3]).tolist() == [1, -2, 3]
    with pytest.raises(spv_opt.Error, match="argument 0, of type i8: 300 does not fit in i8"):
        identity("i8").run(300)
    with pytest.raises(spv_opt.Error, match="'2.5' is not a literal of type i32"):
        identity("i32").run(2.5)


def test_several_results_are_a_tuple() -> None:
    module = Module.parse("func.func @main(%a: i32, %b: f32) -> (f32, i32) { return %b, %a : f32, i32 }")
    assert module.run(1, 2) == (2.0, 1)


@pytest.mark.parametrize(
    ("arguments", "options", "kind", "message"),
    [
        ((1, floats()), {}, TypeError, r"expected 3 arguments \(f32, memref<\?xf32>, memref<\?xf32>\), but got 2"),
        (("1", floats(), floats()), {}, TypeError, "argument 0, of type f32: expected a number, not str"),
        ((1, floats(), [1.0]), {}, TypeError, "argument 2, .* takes a NumPy array, not list"),
        ((1, np.ones(8), floats()), {}, spv_opt.Error, "argument 1, .* its dtype is '<f8', but f32 needs '<f4'"),
        ((1, np.ones(8, object), floats()), {}, spv_opt.Error, "argument 1, .* its dtype is"),
        ((1, floats().reshape(2, 4), floats()), {}, spv_opt.Error, r"the shape \[2, 4\] does not fit"),
        ((1, floats(), floats()), {"grid": None}, spv_opt.Error, "needs grid="),
        ((1, floats(), floats()), {"grid": -1}, spv_opt.Error, "grid cannot be -1"),
        ((1, floats(), floats()), {"device": "cuda"}, spv_opt.Error, "expected cpu, vulkan or opencl"),
        ((1, floats(7), floats()), {}, spv_opt.Error, "saxpy.mlir:6:11: error: .* out of bounds"),
    ],
)
def test_bad_calls_say_why(
    example: Example, arguments: tuple[object, ...], options: dict[str, Any], kind: type[Exception], message: str
) -> None:
    with pytest.raises(kind, match=message):
        example("saxpy.mlir").run(*arguments, **{"grid": 1} | options)


def test_another_small_float_is_refused() -> None:
    with pytest.raises(spv_opt.Error, match="its dtype is 'float8_e4m3fn'"):
        identity("tensor<1xf8E5M2>").run(np.ones(1, ml_dtypes.float8_e4m3fn))


def test_check_runs_the_reference_first(example: Example, vulkan: str) -> None:
    with pytest.raises(spv_opt.Error, match="out of bounds"):
        example("saxpy.mlir").run(1, floats(7), floats(), grid=1, device=vulkan, check=True)


def test_what_is_printed_goes_to_sys_stdout(capsys: pytest.CaptureFixture[str]) -> None:
    module = Module.parse("""func.func @main(%fine: i1) {
      vector.print %fine : i1
      cf.assert %fine, "not fine"
      return
    }""")
    with pytest.raises(spv_opt.Error, match="not fine"):
        module.run(False)
    assert capsys.readouterr().out == "0\n"


def test_an_idle_device_is_a_warning(vulkan: str) -> None:
    with pytest.warns(spv_opt.DiagnosticWarning, match="no kernel ran on") as caught:
        identity("i32").run(1, device=vulkan)
    assert caught[0].filename == __file__


def test_a_second_run_compiles_nothing(vulkan: str) -> None:
    """The compiler warns that @loud gets no plan, so a run that is silent has not compiled."""
    module = Module.parse("""
        func.func @main(%x: tensor<4xi32>) -> tensor<4xi32> {
          %sum = arith.addi %x, %x : tensor<4xi32>
          return %sum : tensor<4xi32>
        }
        func.func @loud(%x: tensor<4xi32>) -> tensor<4xi32> {
          vector.print str "hello"
          return %x : tensor<4xi32>
        }""")
    counts = []
    for passes in ("", "", "cse"):
        if passes:
            module.run_passes(passes)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            module.run(np.zeros(4, np.int32), device=vulkan)
        counts.append(len(caught))
    assert counts == [1, 0, 1]


def test_other_threads_go_on_during_a_run() -> None:
    endless = Module.parse("func.func @main() { cf.br ^loop ^loop: cf.br ^loop }")
    done = threading.Event()
    rounds = 0

    def count() -> None:
        nonlocal rounds
        while not done.wait(0.0001):
            rounds += 1

    # With the GIL held, the other thread could count only the few times that this one is switched out in Python.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(count)
        with pytest.raises(spv_opt.Error, match="branches"):
            endless.run(max_branches=10_000_000)
        done.set()
    assert rounds > 20


def test_threads_share_a_module_and_a_device(example: Example, vulkan: str) -> None:
    modules = [example("saxpy.mlir"), example("saxpy.mlir")]

    def scaled(factor: int) -> bool:
        y = np.zeros(8, np.float32)
        modules[factor % 2].run(factor, floats(), y, grid=1, device=vulkan)
        return bool((y == factor * floats()).all())

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(scaled, range(40)))


@pytest.mark.skipif(not Path("/proc/self/statm").exists(), reason="needs Linux's count of resident pages")
@pytest.mark.parametrize("form", ["dense", "dense_resource"])
def test_weights_are_freed_with_their_module(form: str) -> None:
    count, modules = 16384, 200

    def resident_bytes() -> int:
        return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()

    def run(seed: int) -> None:
        digits = np.arange(seed, seed + count, dtype="<i4").tobytes().hex()
        value, resources = f'dense<"0x{digits}">', ""
        if form == "dense_resource":
            value = "dense_resource<w>"
            resources = f'{{-# dialect_resources: {{ builtin: {{ w: "0x04000000{digits}" }} }} #-}}'
        module = Module.parse(f"""func.func @main(%i: index) -> i32 {{
          %w = arith.constant {value} : tensor<{count}xi32>
          %x = tensor.extract %w[%i] : tensor<{count}xi32>
          return %x : i32
        }} {resources}""")
        module.run_passes("canonicalize")
        assert module.run(1) == seed + 1

    for seed in range(20):
        run(seed)
    before = resident_bytes()
    for seed in range(20, 20 + modules):
        run(seed)
    assert resident_bytes() - before < 4 * count * modules / 4
