// A vertex shader with a uniform block, push constants and the built-in output block.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.1 %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.1 %t
// RUN: FileCheck %s < %t.mlir

// CHECK: RowMajor

#version 450

layout(set = 0, binding = 0) uniform Camera { mat4 view; layout(row_major) mat4 projection; } camera;
layout(push_constant) uniform Object { mat4 model; vec4 plane; } object;
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out Surface { vec3 normal; flat int instance; } surface;
out gl_PerVertex { invariant vec4 gl_Position; float gl_PointSize; float gl_ClipDistance[1]; };

void main() {
  vec4 world = object.model * vec4(position, 1);
  gl_Position = camera.projection * camera.view * world;
  gl_PointSize = 2.0;
  gl_ClipDistance[0] = dot(world, object.plane);
  surface.normal = mat3(object.model) * normal;
  surface.instance = gl_InstanceIndex;
}
