// RUN: spv-opt --split-input-file --verify-diagnostics %s

func.func @clamp_of_two_types(%x: f32, %bound: f64) {
  // expected-error @+1 {{requires the same type for all operands and results}}
  %0 = "spirv.GL.FClamp"(%x, %bound, %bound) : (f32, f64, f64) -> f32
  return
}

// -----

func.func @two_orderings(%p: !spirv.ptr<i32, Workgroup>, %x: i32) {
  // expected-error @+1 {{expected at most one of these four memory constraints}}
  %0 = spirv.AtomicExchange <Device> <Acquire|Release> %p, %x : !spirv.ptr<i32, Workgroup>
  return
}

// -----

func.func @construct_runtime_array(%x: f32) {
  // expected-error @+1 {{expected to return a vector or cooperative matrix}}
  %0 = spirv.CompositeConstruct %x : (f32) -> !spirv.rtarray<f32>
  return
}

// -----

func.func @negative_index(%v: vector<2xf32>) {
  // expected-error @+1 {{index -1 out of bounds for 'vector<2xf32>'}}
  %0 = spirv.CompositeExtract %v[-1 : i32] : vector<2xf32>
  return
}

// -----

!texture = !spirv.image<f32, Dim1D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
func.func @missing_offset(%image: !texture, %at: i32) {
  // expected-error @+1 {{too few image operand arguments}}
  %0 = spirv.ImageFetch %image, %at ["Lod|Offset"], %at : !texture, i32, i32 -> vector<4xf32>
  return
}

// -----

func.func @length_of_scalar(%p: !spirv.ptr<!spirv.struct<(f32)>, StorageBuffer>) {
  // expected-error @+1 {{member 0 is a runtime array}}
  %0 = spirv.ArrayLength %p[0] : !spirv.ptr<!spirv.struct<(f32)>, StorageBuffer> -> i32
  return
}

// -----

func.func @outer_product(%a: vector<2xf32>, %b: vector<3xf32>) {
  // expected-error @+1 {{expected the result type '!spirv.matrix<3 x vector<2xf32>>'}}
  %0 = spirv.OuterProduct %a, %b : vector<2xf32>, vector<3xf32> -> !spirv.matrix<2 x vector<3xf32>>
  return
}
