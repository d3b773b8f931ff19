// A shader with a switch, a break and a continue in a loop, for the tests that damage binaries.
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @spirv_var_12 bind(0, 0) : !spirv.ptr<!spirv.struct<Data, (!spirv.rtarray<si32, stride=4> [0]), Block>, StorageBuffer>
  spirv.GlobalVariable @image bind(0, 1) : !spirv.ptr<!spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, UniformConstant>
  spirv.func @main() "None" {
    %spirv_var_12_addr = spirv.mlir.addressof @spirv_var_12 : !spirv.ptr<!spirv.struct<Data, (!spirv.rtarray<si32, stride=4> [0]), Block>, StorageBuffer>
    %cst0_si32 = spirv.Constant 0 : si32
    %cst0_si32_0 = spirv.Constant 0 : si32
    %0 = spirv.AccessChain %spirv_var_12_addr[%cst0_si32, %cst0_si32_0] : !spirv.ptr<!spirv.struct<Data, (!spirv.rtarray<si32, stride=4> [0]), Block>, StorageBuffer>, si32, si32 -> !spirv.ptr<si32, StorageBuffer>
    %1 = spirv.Load "StorageBuffer" %0 : si32
    %cst0_si32_1 = spirv.Constant 0 : si32
    spirv.Branch ^bb1(%1, %cst0_si32_1 : si32, si32)
  ^bb1(%2: si32, %3: si32):
    %4 = spirv.mlir.loop -> si32 {
      spirv.Branch ^bb1(%2, %3 : si32, si32)
    ^bb1(%6: si32, %7: si32):
      %cst6_si32 = spirv.Constant 6 : si32
      %8 = spirv.SLessThan %7, %cst6_si32 : si32
      spirv.BranchConditional %8, ^bb2, ^bb7(%6 : si32)
    ^bb2:
      %9:3 = spirv.mlir.selection -> si32, i1, si32 {
        spirv.Switch %6 : si32, [
          default: ^bb1(%6 : si32),
          0: ^bb2
        ]
      ^bb1(%15: si32):
        %cst3_si32 = spirv.Constant 3 : si32
        %16 = spirv.IEqual %7, %cst3_si32 : si32
        spirv.Branch ^bb3
      ^bb2:
        %cst2_si32 = spirv.Constant 2 : si32
        %17 = spirv.SGreaterThan %7, %cst2_si32 : si32
        spirv.Branch ^bb4
      ^bb3:
        %18:2 = spirv.mlir.selection -> i1, si32 {
          %false_4 = spirv.Constant false
          %32 = spirv.Undef : si32
          spirv.BranchConditional %16, ^bb1, ^bb2(%false_4, %32 : i1, si32)
        ^bb1:
          %true_5 = spirv.Constant true
          spirv.Branch ^bb2(%true_5, %15 : i1, si32)
        ^bb2(%33: i1, %34: si32):
          spirv.mlir.merge %33, %34 : i1, si32
        }
        %19 = spirv.Undef : si32
        %true = spirv.Constant true
        spirv.BranchConditional %18#0, ^bb7(%19, %true, %18#1 : si32, i1, si32), ^bb5
      ^bb4:
        %20:2 = spirv.mlir.selection -> i1, si32 {
          %false_4 = spirv.Constant false
          %32 = spirv.Undef : si32
          spirv.BranchConditional %17, ^bb1, ^bb2(%false_4, %32 : i1, si32)
        ^bb1:
          %true_5 = spirv.Constant true
          spirv.Branch ^bb2(%true_5, %6 : i1, si32)
        ^bb2(%33: i1, %34: si32):
          spirv.mlir.merge %33, %34 : i1, si32
        }
        %false = spirv.Constant false
        %21 = spirv.Undef : si32
        spirv.BranchConditional %20#0, ^bb7(%20#1, %false, %21 : si32, i1, si32), ^bb6
      ^bb5:
        %image_addr = spirv.mlir.addressof @image : !spirv.ptr<!spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, UniformConstant>
        %22 = spirv.Load "UniformConstant" %image_addr : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>
        %cst_vec_2xf32 = spirv.Constant dense<[1.000000e+00, 2.000000e+00]> : vector<2xf32>
        %cst_f32 = spirv.Constant 0.000000e+00 : f32
        %23 = spirv.ImageSampleExplicitLod %22, %cst_vec_2xf32 ["Lod"], %cst_f32 : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<2xf32>, f32 -> vector<4xf32>
        %24 = spirv.CompositeExtract %23[0 : i32] : vector<4xf32>
        %25 = spirv.ConvertFToS %24 : f32 to si32
        %26 = spirv.IAdd %15, %25 : si32
        %false_2 = spirv.Constant false
        %27 = spirv.Undef : si32
        spirv.Branch ^bb7(%26, %false_2, %27 : si32, i1, si32)
      ^bb6:
        %cst3_si32_3 = spirv.Constant 3 : si32
        %28 = spirv.IMul %6, %cst3_si32_3 : si32
        spirv.Branch ^bb1(%28 : si32)
      ^bb7(%29: si32, %30: i1, %31: si32):
        spirv.mlir.merge %29, %30, %31 : si32, i1, si32
      }
      spirv.BranchConditional %9#1, ^bb6(%9#2 : si32), ^bb3
    ^bb3:
      %cst9_si32 = spirv.Constant 9 : si32
      %10 = spirv.SGreaterThan %9#0, %cst9_si32 : si32
      spirv.Branch ^bb4
    ^bb4:
      %11:2 = spirv.mlir.selection -> i1, si32 {
        %false = spirv.Constant false
        %15 = spirv.Undef : si32
        spirv.BranchConditional %10, ^bb1, ^bb2(%false, %15 : i1, si32)
      ^bb1:
        %true = spirv.Constant true
        spirv.Branch ^bb2(%true, %9#0 : i1, si32)
      ^bb2(%16: i1, %17: si32):
        spirv.mlir.merge %16, %17 : i1, si32
      }
      spirv.BranchConditional %11#0, ^bb7(%11#1 : si32), ^bb5
    ^bb5:
      spirv.Branch ^bb6(%9#0 : si32)
    ^bb6(%12: si32):
      %cst1_si32 = spirv.Constant 1 : si32
      %13 = spirv.IAdd %7, %cst1_si32 : si32
      spirv.Branch ^bb1(%12, %13 : si32, si32)
    ^bb7(%14: si32):
      spirv.mlir.merge %14 : si32
    }
    %5 = spirv.GL.SAbs %4 : si32
    spirv.Store "StorageBuffer" %0, %5 : si32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
