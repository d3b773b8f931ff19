// What lowered loops, switches, attributions and reductions compute on a device.
// REQUIRES: vulkan, spirv-val
// RUN: spv-opt --convert-gpu-to-spirv --spirv-lower-abi-attrs --spirv-update-vce %s -o %t.spv
// RUN: spirv-val --target-env vulkan1.1 %t.spv
// RUN: cp %S/Inputs/gpu-values.json %t.json
// RUN: spv-run %t.spv --device=vulkan --grid=1 --arg=zeros:10 | FileCheck %s

// CHECK: [105, 14, 7, 57, 30, 20, 315, 5, 1, 12]

module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    func.func private @choose(%key: index) -> i32 {
      %r = scf.index_switch %key -> i32
      case -1 {
        %v = arith.constant 30 : i32
        scf.yield %v : i32
      }
      default {
        %v = arith.constant 20 : i32
        scf.yield %v : i32
      }
      return %r : i32
    }

    func.func private @width() -> index {
      %width = gpu.block_dim x
      return %width : index
    }

    gpu.func @values(%out: memref<10xi32>) private(%own: memref<2xi32, #gpu.address_space<private>>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [5, 3, 1]>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %seven = arith.constant 7 : i32
      %x = gpu.thread_id x
      %y = gpu.thread_id y
      %width = func.call @width() : () -> index
      %row = arith.muli %y, %width : index
      %id = arith.addi %row, %x : index
      %n = arith.index_cast %id : index to i32

      %sum = gpu.all_reduce add %n {} : (i32) -> i32
      %greatest = gpu.all_reduce %n {
      ^bb0(%a: i32, %b: i32):
        %m = arith.maxsi %a, %b : i32
        gpu.yield %m : i32
      } : (i32) -> i32
      %none = gpu.block_id x
      %untouched = scf.for %i = %c0 to %none step %c1 iter_args(%a = %seven) -> i32 {
        scf.yield %zero : i32
      }
      // The target holds an i8 in 32 bits, and 143 to 200 is a range only without a sign.
      %from = arith.constant 143 : i8
      %to = arith.constant 200 : i8
      %by = arith.constant 1 : i8
      %trips = scf.for unsigned %i = %from to %to step %by iter_args(%a = %zero) -> i32 : i8 {
        %next = arith.addi %a, %one : i32
        scf.yield %next : i32
      }
      %negative = arith.subi %none, %c1 : index
      %case = func.call @choose(%negative) : (index) -> i32
      %default = func.call @choose(%none) : (index) -> i32
      %thrice = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %zero) -> i32 {
        %again = gpu.all_reduce add %n {} : (i32) -> i32
        %next = arith.addi %a, %again : i32
        scf.yield %next : i32
      }
      %size = arith.index_cast %width : index to i32
      %is_second = arith.cmpi eq, %id, %c1 : index
      %nan = arith.constant 0x7FC00000 : f32
      %number = arith.sitofp %n : i32 to f32
      %mixed = arith.select %is_second, %nan, %number : f32
      %maximum = gpu.subgroup_reduce maximumf %mixed : (f32) -> f32
      %is_nan = arith.cmpf uno, %maximum, %maximum : f32
      %found_nan = arith.extui %is_nan : i1 to i32
      memref.store %n, %own[%c1] : memref<2xi32, #gpu.address_space<private>>
      gpu.barrier
      %mine = memref.load %own[%c1] : memref<2xi32, #gpu.address_space<private>>
      %twelve = arith.constant 12 : i32
      %kept = arith.addi %mine, %twelve : i32

      %is_first = arith.cmpi eq, %id, %c0 : index
      scf.if %is_first {
        %at0 = arith.constant 0 : index
        memref.store %sum, %out[%at0] : memref<10xi32>
        %at1 = arith.constant 1 : index
        memref.store %greatest, %out[%at1] : memref<10xi32>
        %at2 = arith.constant 2 : index
        memref.store %untouched, %out[%at2] : memref<10xi32>
        %at3 = arith.constant 3 : index
        memref.store %trips, %out[%at3] : memref<10xi32>
        %at4 = arith.constant 4 : index
        memref.store %case, %out[%at4] : memref<10xi32>
        %at5 = arith.constant 5 : index
        memref.store %default, %out[%at5] : memref<10xi32>
        %at6 = arith.constant 6 : index
        memref.store %thrice, %out[%at6] : memref<10xi32>
        %at7 = arith.constant 7 : index
        memref.store %size, %out[%at7] : memref<10xi32>
        %at8 = arith.constant 8 : index
        memref.store %found_nan, %out[%at8] : memref<10xi32>
        %at9 = arith.constant 9 : index
        memref.store %kept, %out[%at9] : memref<10xi32>
      }
      gpu.return
    }
  }
}
