// RUN: spv-opt %s --split-input-file --verify-diagnostics

func.func @loaded_index(%m: memref<4xindex>) {
  affine.for %i = 0 to 4 {
    %j = affine.load %m[%i] : memref<4xindex>
    // expected-error @+1 {{operand cannot be used as a dimension id}}
    %k = affine.load %m[%j] : memref<4xindex>
  }
  return
}

// -----

func.func @counter_as_symbol(%m: memref<4xf32>) {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{operand cannot be used as a symbol}}
    %x = affine.load %m[symbol(%i)] : memref<4xf32>
  }
  return
}

// -----

func.func @too_few_indices(%m: memref<4x4xf32>) {
  // expected-error @+1 {{affine map num results must equal memref rank}}
  %x = affine.load %m[0] : memref<4x4xf32>
  return
}

// -----

func.func @result_without_else(%x: f32) {
  // expected-error @+2 {{region successor needs 1 inputs}}
  // expected-note @+1 {{region branch point}}
  %y = affine.if affine_set<() : (1 == 0)>() -> f32 {
    affine.yield %x : f32
  }
  return
}

// -----

func.func @stray_yield() {
  // expected-error @+1 {{only terminates affine.if/for/parallel regions}}
  affine.yield
}
