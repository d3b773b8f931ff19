module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @scale(%factor: f32, %data: memref<?xf32>) kernel {
      %i = gpu.global_id x
      %old = memref.load %data[%i] : memref<?xf32>
      %new = arith.mulf %old, %factor : f32
      memref.store %new, %data[%i] : memref<?xf32>
      gpu.return
    }
  }

  func.func @count_down(%from: index, %out: memref<4xindex>) {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
      %first = arith.muli %bx, %sx : index
      %i = arith.addi %first, %tx : index
      %left = arith.subi %from, %i : index
      memref.store %left, %out[%i] : memref<4xindex>
      gpu.terminator
    }
    return
  }

  func.func @main() {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %value = arith.constant 1.5 : f32
    %data = memref.alloc(%c3) : memref<?xf32>
    call @fillResource1DFloat(%data, %value) : (memref<?xf32>, f32) -> ()
    gpu.launch_func @kernels::@scale blocks in (%c1, %c1, %c1) threads in (%c2, %c1, %c1) args(%value : f32, %data : memref<?xf32>)
    gpu.launch_func @kernels::@scale blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%value : f32, %data : memref<?xf32>)
    %any = memref.cast %data : memref<?xf32> to memref<*xf32>
    call @printMemrefF32(%any) : (memref<*xf32>) -> ()
    return
  }

  func.func private @fillResource1DFloat(memref<?xf32>, f32)
  func.func private @printMemrefF32(memref<*xf32>)
}
