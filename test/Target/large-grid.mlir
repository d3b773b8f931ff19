// A grid may be larger than one dispatch. Three blocks say what they see.
// REQUIRES: vulkan
// RUN: spv-run %s --device=vulkan --grid=2,70000 --arg=zeros --expect=0=0,70000,1,65535,70000,131071,69999,70000,139999
// RUN: spv-opt %s --target=vulkan1.1 --features=+LargeGrids -o %t.spv
// RUN: spv-opt %s --target=vulkan1.1 --features=+LargeGrids --emit=reflect -o %t.json
// RUN: FileCheck %s < %t.json
// RUN: spv-run %t.spv --device=vulkan --grid=2,70000 --arg=zeros --expect=0=0,70000,1,65535,70000,131071,69999,70000,139999

// CHECK: "role": "first_block"
// CHECK: "role": "grid_size"
gpu.module @kernels {
  gpu.func @ids(%out: memref<3x3xindex>) kernel attributes {known_block_size = array<i32: 1, 2, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %x = gpu.block_id x
    %y = gpu.block_id y
    %t = gpu.thread_id y
    %row = scf.index_switch %y -> index
    case 0 { scf.yield %c0 : index }
    case 65535 { scf.yield %c1 : index }
    case 69999 { scf.yield %c2 : index }
    default { scf.yield %c3 : index }
    %both = arith.andi %x, %t : index
    %is_last = arith.cmpi eq, %both, %c1 : index
    %has_row = arith.cmpi ult, %row, %c3 : index
    %reports = arith.andi %is_last, %has_row : i1
    scf.if %reports {
      %size = gpu.grid_dim y
      %global = gpu.global_id y
      %seen = vector.from_elements %y, %size, %global : vector<3xindex>
      vector.store %seen, %out[%row, %c0] : memref<3x3xindex>, vector<3xindex>
    }
    gpu.return
  }
}
