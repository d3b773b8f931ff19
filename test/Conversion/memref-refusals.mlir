// RUN: not spv-opt %s --split-input-file --convert-gpu-to-spirv 2>&1 | FileCheck %s

// CHECK: the strides or the offset of {{.*}} are not known
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @kernel(%m: memref<?x?xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %i = arith.constant 0 : index
      %x = memref.load %m[%i, %i] : memref<?x?xf32>
      gpu.return
    }
  }
}

// -----

// CHECK: only gives the length of a storage buffer of unpacked elements
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @kernel(%m: memref<?xi8>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %i = arith.constant 0 : index
      %n = memref.dim %m, %i : memref<?xi8>
      gpu.return
    }
  }
}

// -----

// CHECK: memref.alloc needs the Workgroup storage class
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @kernel() kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %i = arith.constant 0 : index
      %m = memref.alloc() : memref<4xf32>
      gpu.return
    }
  }
}

// -----

// CHECK: has no storage class; use one of 0 (StorageBuffer)
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @kernel(%m: memref<4xf32, 2>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %i = arith.constant 0 : index
      %x = memref.load %m[%i] : memref<4xf32, 2>
      gpu.return
    }
  }
}

// -----

// CHECK: so their bits do not line up
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @kernel(%m: memref<4xvector<2xi32>>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %i = arith.constant 0 : index
      %v = memref.load %m[%i] : memref<4xvector<2xi32>>
      %h = vector.bitcast %v : vector<2xi32> to vector<4xi16>
      gpu.return
    }
  }
}
