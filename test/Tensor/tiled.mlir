// A tiled op is one launch, whose threads update their tiles in place.

// DEFINE: %{args} = --arg=iota --arg=1,0,0,2
// RUN: spv-run %s %{args} | FileCheck %s
// RUN: spv-opt %s --one-shot-bufferize="bufferize-function-boundaries deallocate" --convert-linalg-to-loops | spv-run - %{args} | FileCheck %s
// RUN: %if vulkan %{ spv-run %s %{args} --device=vulkan | FileCheck %s %}
// RUN: %if opencl %{ spv-run %s %{args} --device=opencl | FileCheck %s %}

// RUN: spv-opt %s --convert-tensors-to-gpu | FileCheck %s --check-prefix=IR --implicit-check-not=memref.alloc --implicit-check-not=gpu.launch_func
// IR: memref.alloc
// IR: gpu.launch_func @kernels::@parallel

// CHECK: result0: 5x2xf32 = [1.0, 3.0, 3.0, 7.0, 5.0, 11.0, 7.0, 15.0, 9.0, 19.0]
func.func @main(%a: tensor<5x2xf32>, %b: tensor<2x2xf32>) -> tensor<5x2xf32> {
  %one = arith.constant 1.0 : f32
  %blank = tensor.empty() : tensor<5x2xf32>
  %product = scf.forall (%i) = (0) to (5) step (2) shared_outs(%out = %blank) -> tensor<5x2xf32> {
    %rows = affine.min affine_map<(d0) -> (5 - d0, 2)>(%i)
    %left = tensor.extract_slice %a[%i, 0] [%rows, 2] [1, 1] : tensor<5x2xf32> to tensor<?x2xf32>
    %tile = tensor.extract_slice %out[%i, 0] [%rows, 2] [1, 1] : tensor<5x2xf32> to tensor<?x2xf32>
    %start = linalg.fill ins(%one : f32) outs(%tile : tensor<?x2xf32>) -> tensor<?x2xf32>
    %part = linalg.matmul ins(%left, %b : tensor<?x2xf32>, tensor<2x2xf32>) outs(%start : tensor<?x2xf32>) -> tensor<?x2xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%i, 0] [%rows, 2] [1, 1] : tensor<?x2xf32> into tensor<5x2xf32>
    }
  }
  return %product : tensor<5x2xf32>
}
