// RUN: spv-opt --spirv-attach-target='module=^fast ver=v1.3 caps=Shader,Int8 exts=SPV_KHR_8bit_storage client_api=Vulkan' %s | FileCheck %s
// RUN: not spv-opt --spirv-attach-target=caps=Shadr %s 2>&1 | FileCheck %s --check-prefix=TYPO
// RUN: not spv-opt --spirv-attach-target='module=[' %s 2>&1 | FileCheck %s --check-prefix=REGEX

// TYPO: error: invalid value 'Shadr' for option caps; did you mean 'Shader'?
// REGEX: error: the option module is not a valid regular expression

// CHECK: @fast_path [#spirv.target_env<#spirv.vce<v1.3, [Shader, Int8], [SPV_KHR_8bit_storage]>, api=Vulkan, #spirv.resource_limits<>>] {
gpu.module @fast_path {}
// CHECK: @not_fast {
gpu.module @not_fast {}
