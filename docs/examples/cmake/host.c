/* Shows what a Vulkan host takes from the header. */
#include <stdio.h>

#include "saxpy.h"

int main(void) {
  /* For VkShaderModuleCreateInfo. */
  printf("%zu bytes, starting with %#010x\n", sizeof saxpy_spirv, (unsigned)saxpy_spirv[0]);
  /* For the pipeline and its layout. */
  printf("%s has %d threads and %d bytes of push constants\n", SAXPY_SAXPY_NAME, SAXPY_SAXPY_BLOCK_X,
         SAXPY_SAXPY_SCALARS_SIZE);
  /* For vkUpdateDescriptorSets and vkCmdPushConstants. */
  printf("y is binding %d, and its size lies at offset %d\n", SAXPY_SAXPY_ARG2_BINDING, SAXPY_SAXPY_ARG2_SIZE0_OFFSET);
  return 0;
}
