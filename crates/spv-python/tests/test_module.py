"""Reading, changing and writing modules, and their errors."""

import pickle
import threading
from collections.abc import Callable

import pytest
import spv_opt
from spv_opt import Module

Example = Callable[[str], Module]

SUM = "func.func @f() -> i32 {\n  %a = arith.constant 2 : i32\n  %b = arith.addi %a, %a : i32\n  return %b : i32\n}"


def test_passes_change_the_module_and_not_its_copy() -> None:
    module = Module.parse(SUM)
    copy = module.copy()
    assert module.run_passes("canonicalize,cse") == ()
    assert "arith.constant 4 : i32" in str(module)
    assert "arith.addi" in copy.to_text()


def test_compiling_gives_a_binary_and_its_reflection(example: Example) -> None:
    module = example("saxpy.mlir")
    module.compile("vulkan1.1", features="+Int64")
    assert module.reflection()["entry_points"][0]["block_size"] == [8, 1, 1]
    assert "spirv.EntryPoint" in Module.parse(module.to_bytes()).to_text()


def test_bytecode_reads_back() -> None:
    module = Module.parse(SUM)
    assert Module.parse(module.to_bytecode()).to_text() == module.to_text()


def test_weights_are_those_of_the_plan(example: Example) -> None:
    module = example("dense-layer.mlir")
    module.compile("vulkan1.1")
    buffers = [buffer for buffer in module.reflection()["plans"][0]["buffers"] if buffer["kind"] == "weights"]
    assert len(module.weights()) >= max(buffer["offset"] + buffer["size"] for buffer in buffers)


def test_an_error_holds_located_diagnostics() -> None:
    with pytest.raises(spv_opt.Error, match="^sum.mlir:3:3: error: redefinition") as raised:
        Module.parse(SUM.replace("%b =", "%a ="), "sum.mlir")
    (error,) = raised.value.diagnostics
    assert (error.severity, error.file, error.line, error.column) == ("error", "sum.mlir", 3, 3)
    assert [note.line for note in error.notes] == [2]
    assert pickle.loads(pickle.dumps(raised.value)).diagnostics == (error,)


def test_a_failure_leaves_the_module_as_it_was() -> None:
    module = Module.parse("""gpu.module @m { gpu.func @f(%m: memref<f64>, %x: f64) kernel {
      %y = arith.mulf %x, %x : f64
      memref.store %y, %m[] : memref<f64>
      gpu.return
    } }""")
    before = module.to_text()
    with pytest.raises(spv_opt.Error, match="Float64"):
        module.compile("vulkan1.1", block=1)
    with pytest.raises(spv_opt.Error, match="no-such-pass"):
        module.run_passes("no-such-pass")
    assert module.to_text() == before
    module.compile("vulkan1.1", block=(4, 2), features=["+Float64"])
    assert module.reflection()["entry_points"][0]["block_size"] == [4, 2, 1]


def test_deep_nesting_needs_no_stack_of_the_caller() -> None:
    depth = 200
    texts = []
    usual = threading.stack_size(1 << 16)
    try:
        thread = threading.Thread(target=lambda: texts.append(str(Module.parse("module {" * depth + "}" * depth))))
        thread.start()
    finally:
        threading.stack_size(usual)
    thread.join()
    assert texts[0].count("module") == depth


def test_a_panic_is_an_exception() -> None:
    panic = getattr(spv_opt._native, "panic", None) or pytest.skip("only a debug build panics on request")
    with pytest.raises(spv_opt.InternalError, match="a bug in spv-opt: oops"):
        panic("oops")
    assert Module.parse(SUM).run(kernel="f") == 4
