// Images with access qualifiers, a sampler, and an event.
// REQUIRES: llvm-spirv, spirv-val
// RUN: %clang -c -target spir64 -cl-std=CL2.0 -emit-llvm -Xclang -no-opaque-pointers -O2 %s -o %t.bc
// RUN: %llvm-spirv %t.bc -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh spv1.4 %t

constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

kernel void run(read_only image2d_t source, write_only image2d_t target, sampler_t given, global float *gains, local float *near) {
  event_t copied = async_work_group_copy(near, gains, 16, 0);
  wait_group_events(1, &copied);
  int2 at = (int2)(get_global_id(0), get_global_id(1)) % get_image_dim(source);
  write_imagef(target, at, read_imagef(source, given, at) * near[0] + read_imagef(source, nearest, at + 1));
}
