cmake_minimum_required(VERSION 3.20)
project(saxpy C)

find_program(SPV_OPT spv-opt REQUIRED)

# Compiles NAME.mlir to NAME.h, which the sources of the target can include.
function(add_kernel target source)
  cmake_path(ABSOLUTE_PATH source)
  cmake_path(GET source STEM name)
  set(header ${CMAKE_CURRENT_BINARY_DIR}/${name}.h)
  add_custom_command(
    OUTPUT ${header}
    COMMAND ${SPV_OPT} ${source} --target=vulkan1.1 -o ${header}
    DEPENDS ${source} ${SPV_OPT}
    VERBATIM)
  target_sources(${target} PRIVATE ${header})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

add_executable(host host.c)
add_kernel(host ../saxpy.mlir)
