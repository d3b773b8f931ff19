// What these ops require depends on their types.
// RUN: spv-opt --test-spirv-op-availability %s | FileCheck %s

func.func @by_type(%p: !spirv.ptr<f32, Workgroup>, %x: f32, %q: !spirv.ptr<i64, Workgroup>, %v: vector<2xi8>) {
  // CHECK: spirv.EXT.AtomicFAdd capabilities: [ [AtomicFloat32AddEXT] ]
  %0 = spirv.EXT.AtomicFAdd <Device> <None> %p, %x : !spirv.ptr<f32, Workgroup>
  // CHECK: spirv.AtomicIIncrement capabilities: [ [Int64Atomics] ]
  %1 = spirv.AtomicIIncrement <Device> <None> %q : !spirv.ptr<i64, Workgroup>
  // CHECK: spirv.SDot capabilities: [ [DotProduct] [DotProductInputAll] ]
  %2 = spirv.SDot %v, %v : vector<2xi8> -> i32
  return
}
