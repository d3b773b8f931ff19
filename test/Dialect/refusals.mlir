// Mistakes that many ops share, each reported at the stage and in the words that mlir-opt uses.
// REQUIRES: mlir-opt
// RUN: spv-opt %s --split-input-file --verify-diagnostics -o %t
// RUN: %mlir-opt %s --split-input-file --verify-diagnostics | diff %t -

func.func @quoted_enum() {
  spirv.MemoryBarrier <"Device">, <"Acquire" | UniformMemory>
  %0 = index.bool.constant 1
  return
}

// -----
func.func @attribute_where_it_stands() {
  %0 = memref.alloc()
  // expected-error @+1 {{custom op 'memref.alloc' 'memref.alloc' op attribute 'alignment' failed to satisfy constraint}}
    {alignment = 6} : memref<2xi8>
}

// -----
func.func @integer_kind(%a: vector<4xi8>) {
  // expected-error @+1 {{invalid kind of type specified: expected builtin.integer, but found 'f16'}}
  %0 = spirv.UDot %a, %a : vector<4xi8> -> f16
}

// -----
func.func @memref_kind(%a: i8) {
  // expected-error @+1 {{custom op 'memref.dealloc' invalid kind of type specified}}
  memref.dealloc %a : i8
}

// -----
func.func @operand_list(%a: i8) {
  // expected-error @+1 {{got 3 operands and 2 types}}
  %0 = spirv.IMul %a, %a, %a : i8
}

// -----
func.func @operand_count(%a: i8) {
  // expected-error @+1 {{expected 2 operands}}
  spirv.Store "Private" %a : i8
}

// -----
func.func @types_before_shapes(%a: f32) {
  // expected-error @+1 {{requires the same type for all operands and results}}
  %0 = "math.exp"(%a) : (f32) -> vector<2xf32>
  return
}

// -----
func.func @encoding(%a: tensor<2xi8, "packed">) {
  // expected-error @+1 {{are cast incompatible}}
  %0 = arith.extui %a : tensor<2xi8, "packed"> to tensor<2xi16>
  return
}

// -----
func.func @signed_reduction(%a: si32) {
  // expected-error @+1 {{operand #0 must be Integer or Float, but got 'si32'}}
  %0 = gpu.all_reduce add %a {} : (si32) -> si32
  return
}

// -----
func.func @no_yield(%n: index) {
  // expected-error @+2 {{has 0 operands, but region successor needs 1 inputs}}
  // expected-note @+1 {{region branch point}}
  %0 = scf.for %i = %n to %n step %n iter_args(%x = %n) -> index {}
  return
}

// -----
func.func @reachable() {
  // expected-error @+1 {{cannot be used in reachable block}}
  spirv.Unreachable
}
