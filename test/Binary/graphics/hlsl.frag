// HLSL gives its variables names such as `@entryPointOutput`, and has counters beside its buffers.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V -D -e main --target-env vulkan1.1 %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.1 %t

Texture2D<float4> color : register(t0);
SamplerState nearest : register(s1);
AppendStructuredBuffer<int> hits : register(u2);
cbuffer Settings : register(b3) { float4x4 tint; int taps; }

float4 main(float2 uv : TEXCOORD) : SV_Target {
  float4 sum = 0;
  [loop] for (int k = 0; k < taps; ++k) {
    [branch] if (uv.x > k) continue;
    sum += color.Sample(nearest, uv + k);
    clip(sum.a);
  }
  hits.Append(taps);
  return mul(tint, saturate(sum));
}
