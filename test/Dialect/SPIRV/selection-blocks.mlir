// Merging the branches would pass a logical pointer as a block argument.
// RUN: spv-opt --canonicalize=region-simplify=aggressive %s | FileCheck %s

// CHECK: spirv.Store "Function" %arg1, %arg3
// CHECK: spirv.Store "Function" %arg2, %arg3
func.func @either(%c: i1, %p: !spirv.ptr<i32, Function>, %q: !spirv.ptr<i32, Function>, %x: i32) {
  spirv.mlir.selection {
    spirv.BranchConditional %c, ^yes, ^no
  ^yes:
    spirv.Store "Function" %p, %x : i32
    spirv.Branch ^merge
  ^no:
    spirv.Store "Function" %q, %x : i32
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  return
}
