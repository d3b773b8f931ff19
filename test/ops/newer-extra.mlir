// The ops that came after LLVM 22 go through both forms unchanged.
// RUN: spv-opt %s -o %t
// RUN: spv-opt %t | diff %t -
// RUN: spv-opt --mlir-print-op-generic %s | spv-opt | diff %t -

func.func @newer(%f: f32, %h: vector<2xf16>, %i: i32, %b: i1) {
  arith.addf %f, %f downward : f32
  arith.subf %f, %f upward fastmath<nnan> : f32
  arith.mulf %h, %h toward_zero : vector<2xf16>
  arith.divf %f, %f to_nearest_away : f32
  math.fma %f, %f, %f to_nearest_even : f32
  arith.maximumnumf %f, %f : f32
  arith.minimumnumf %f, %f : f32
  arith.flush_denormals %f : f32
  arith.convertf %h downward : vector<2xf16> to vector<2xbf16>
  arith.subui_extended %i, %i : i32, i1
  gpu.ballot %b : i64
  gpu.barrier memfence [#gpu.address_space<workgroup>] scope <subgroup>
  return
}
