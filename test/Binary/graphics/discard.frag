// Derivatives, interpolation, a discard within a loop, and relaxed precision.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.1 %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.1 %t
// RUN: FileCheck %s < %t.mlir

// CHECK: spirv.Kill
// CHECK: "DepthReplacing"

#version 450

layout(location = 0) centroid in vec2 uv;
layout(location = 1) noperspective in mediump float fade;
layout(location = 0) out mediump vec4 result;

mediump float edge(mediump float v) { return fwidth(v) + dFdx(v) * dFdyFine(v) + fwidthCoarse(v); }

void main() {
  vec2 z = interpolateAtOffset(uv, vec2(0.1)) + interpolateAtSample(uv, 1) + interpolateAtCentroid(uv);
  for (int k = 0; k < 20; ++k) {
    z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + uv;
    if (dot(z, z) > 4.0) discard;
  }
  result = gl_FrontFacing ? vec4(z, edge(fade), 1) : vec4(0);
  gl_FragDepth = gl_FragCoord.z * fade;
}
