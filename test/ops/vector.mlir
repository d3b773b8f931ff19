// RUN: spv-opt %s -o %t
// RUN: spv-opt --mlir-print-op-generic %s | spv-opt | diff %t -
// RUN: FileCheck %s < %t

func.func @elements(%x: f32, %i: index, %v: vector<4xf32>, %m: vector<2x4xf32>) {
  %splat = vector.broadcast %x : f32 to vector<2x4xf32>
  %pair = vector.from_elements %x, %x : vector<2xf32>
  %both:2 = vector.to_elements %pair : vector<2xf32>
  %count = vector.step : vector<4xindex>
  // CHECK: vector.extract %arg3[1, %arg1] : f32 from vector<2x4xf32>
  %one = vector.extract %m[1, %i] : f32 from vector<2x4xf32>
  // CHECK: vector.insert %arg2, %arg3 [1] : vector<4xf32> into vector<2x4xf32>
  %row = vector.insert %v, %m[1] : vector<4xf32> into vector<2x4xf32>
  %part = vector.extract_strided_slice %v {offsets = [1], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  %whole = vector.insert_strided_slice %part, %m {offsets = [1, 2], strides = [1]} : vector<2xf32> into vector<2x4xf32>
  %mixed = vector.shuffle %v, %part [5, -1, 0] : vector<4xf32>, vector<2xf32>
  %zipped = vector.interleave %pair, %part : vector<2xf32> -> vector<4xf32>
  // CHECK: %res1, %res2 = vector.deinterleave
  %even, %odd = vector.deinterleave %v : vector<4xf32> -> vector<2xf32>
  %turned = vector.transpose %m, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  %flat = vector.shape_cast %m : vector<2x4xf32> to vector<8xf32>
  %bytes = vector.bitcast %v : vector<4xf32> to vector<16xi8>
  %fused = vector.fma %v, %v, %v : vector<4xf32>
  // CHECK: vector.reduction <mul>, %arg2, %arg0 fastmath<reassoc> : vector<4xf32> into f32
  %product = vector.reduction <mul>, %v, %x fastmath<reassoc> : vector<4xf32> into f32
  vector.print %v : vector<4xf32> punctuation <comma>
  vector.print str "done"
  return
}

func.func @memory(%m: memref<?x?xf32>, %i: index, %pad: f32, %mask: vector<4x2xi1>) {
  %v = vector.load %m[%i, %i] : memref<?x?xf32>, vector<4xf32>
  vector.store %v, %m[%i, %i] {alignment = 16} : memref<?x?xf32>, vector<4xf32>
  %columns = vector.transfer_read %m[%i, %i], %pad, %mask
    {in_bounds = [true, false], permutation_map = affine_map<(a, b) -> (b, a)>} : memref<?x?xf32>, vector<2x4xf32>
  // CHECK: vector.transfer_write %0, %arg0[%arg1, %arg1] : vector<4xf32>, memref<?x?xf32>
  vector.transfer_write %v, %m[%i, %i] {in_bounds = [false]} : vector<4xf32>, memref<?x?xf32>
  return
}
