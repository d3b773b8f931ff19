#version 450
// Copies a buffer word by word, to show its bytes.
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer In { uint source[]; };
layout(set = 2, binding = 5) buffer Out { uint result[]; };

void main() { result[gl_GlobalInvocationID.x] = source[gl_GlobalInvocationID.x]; }
