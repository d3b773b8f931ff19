#version 450
// out[r][c] = factor * in[r][c], for matrices of any shape.
layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0) buffer In { float source[]; };
layout(binding = 1) buffer Out { float result[]; };
#ifdef SPILLED
layout(binding = 2) buffer Scalars
#else
layout(push_constant) uniform Scalars
#endif
{ float factor; uint rows, columns, source_stride, result_rows, result_columns, result_stride; };

void main() {
  uvec3 at = gl_GlobalInvocationID;
  if (at.y < rows && at.x < columns)
    result[at.y * result_stride + at.x] = factor * source[at.y * source_stride + at.x];
}
