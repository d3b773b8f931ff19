// RUN: spv-opt --split-input-file --verify-diagnostics %s

module attributes {gpu.container_module} {
  gpu.module @device {
    gpu.func @kernel(%x: f32) kernel { gpu.return }
  }
  func.func @launch_in_loop(%n: index) {
    scf.for %i = %n to %n step %n {
      // expected-error @+1 {{type of function argument 0 does not match}}
      gpu.launch_func @device::@kernel blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%i : index)
    }
    return
  }
}

// -----

func.func @stride(%x: f32) {
  // expected-error @+1 {{cluster stride 3 is not a power of two}}
  %0 = gpu.subgroup_reduce add %x cluster(size = 2, stride = 3) : (f32) -> f32
  return
}

// -----

func.func @too_many_attributions(%n: index) {
  // expected-error @+1 {{unexpected number of region arguments}}
  "gpu.launch"(%n, %n, %n, %n, %n, %n) <{operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0>}> ({
    gpu.terminator
  }) {workgroup_attributions = -1} : (index, index, index, index, index, index) -> ()
  return
}

// -----

func.func @lost_token() {
  // expected-error @+1 {{needs to be named when marked 'async'}}
  gpu.wait async
  return
}
