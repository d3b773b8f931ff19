// The two buffers that vulkan.json describes.
layout(set = 0, binding = 0) buffer Ints { int ints[]; };
layout(set = 0, binding = 1) buffer Floats { float floats[]; };
#define ID gl_GlobalInvocationID.x
