// The converted code computes the right values. Operands are arguments, so that nothing folds.
// REQUIRES: mlir-opt, lli
// RUN: spv-opt %s --convert-spirv-to-llvm | %mlir-translate --mlir-to-llvmir | %lli | FileCheck %s --match-full-lines

spirv.func @putchar(i32) -> i32 "None"

spirv.func @digits(%n: i32) "None" {
  %ten = spirv.Constant 10 : i32
  %zero_char = spirv.Constant 48 : i32
  spirv.mlir.selection {
    %more = spirv.UGreaterThanEqual %n, %ten : i32
    spirv.BranchConditional %more, ^leading, ^merge
  ^leading:
    %rest = spirv.UDiv %n, %ten : i32
    spirv.FunctionCall @digits(%rest) : (i32) -> ()
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  %digit = spirv.UMod %n, %ten : i32
  %char = spirv.IAdd %digit, %zero_char : i32
  %0 = spirv.FunctionCall @putchar(%char) : (i32) -> i32
  spirv.Return
}

spirv.func @print(%n: i32) "DontInline" {
  %zero = spirv.Constant 0 : i32
  %newline = spirv.Constant 10 : i32
  %minus = spirv.Constant 45 : i32
  %negative = spirv.SLessThan %n, %zero : i32
  %magnitude = spirv.mlir.selection -> i32 {
    spirv.BranchConditional %negative, ^sign, ^merge(%n : i32)
  ^sign:
    %0 = spirv.FunctionCall @putchar(%minus) : (i32) -> i32
    %negated = spirv.SNegate %n : i32
    spirv.Branch ^merge(%negated : i32)
  ^merge(%value: i32):
    spirv.mlir.merge %value : i32
  }
  spirv.FunctionCall @digits(%magnitude) : (i32) -> ()
  %1 = spirv.FunctionCall @putchar(%newline) : (i32) -> i32
  spirv.Return
}

spirv.func @print_hundredths(%x: f32) "Inline" {
  %hundred = spirv.Constant 100.0 : f32
  %scaled = spirv.FMul %x, %hundred : f32
  %rounded = spirv.GL.RoundEven %scaled : f32
  %n = spirv.ConvertFToS %rounded : f32 to i32
  spirv.FunctionCall @print(%n) : (i32) -> ()
  spirv.Return
}

spirv.func @integers(%zero: i32, %three: i32, %minus_seven: i32) "None" {
  %width = spirv.Constant 32 : i32
  // CHECK: 2
  %0 = spirv.SMod %minus_seven, %three : i32
  spirv.FunctionCall @print(%0) : (i32) -> ()
  // CHECK-NEXT: -4
  %1 = spirv.SMod %three, %minus_seven : i32
  spirv.FunctionCall @print(%1) : (i32) -> ()
  // CHECK-NEXT: -1
  %2 = spirv.GL.SSign %minus_seven : i32
  spirv.FunctionCall @print(%2) : (i32) -> ()
  // CHECK-NEXT: 7
  %3 = spirv.GL.SAbs %minus_seven : i32
  spirv.FunctionCall @print(%3) : (i32) -> ()
  // CHECK-NEXT: 2
  %4 = spirv.GL.FindSMsb %minus_seven : i32
  spirv.FunctionCall @print(%4) : (i32) -> ()
  // CHECK-NEXT: -1
  %5 = spirv.GL.FindUMsb %zero : i32
  spirv.FunctionCall @print(%5) : (i32) -> ()
  // CHECK-NEXT: 5
  %6 = spirv.GL.FindILsb %width : i32
  spirv.FunctionCall @print(%6) : (i32) -> ()
  // CHECK-NEXT: 8
  %7 = spirv.BitFieldInsert %zero, %minus_seven, %three, %three : i32, i32, i32
  spirv.FunctionCall @print(%7) : (i32) -> ()
  // CHECK-NEXT: -7
  %8 = spirv.BitFieldInsert %three, %minus_seven, %zero, %width : i32, i32, i32
  spirv.FunctionCall @print(%8) : (i32) -> ()
  // CHECK-NEXT: -7
  %9 = spirv.BitFieldUExtract %minus_seven, %zero, %width : i32, i32, i32
  spirv.FunctionCall @print(%9) : (i32) -> ()
  // CHECK-NEXT: 0
  %10 = spirv.BitFieldSExtract %minus_seven, %three, %zero : i32, i32, i32
  spirv.FunctionCall @print(%10) : (i32) -> ()
  // CHECK-NEXT: -1
  %11 = spirv.BitFieldSExtract %minus_seven, %three, %three : i32, i32, i32
  spirv.FunctionCall @print(%11) : (i32) -> ()
  %sum = spirv.IAddCarry %minus_seven, %width : !spirv.struct<(i32, i32)>
  // CHECK-NEXT: 1
  %12 = spirv.CompositeExtract %sum[1 : i32] : !spirv.struct<(i32, i32)>
  spirv.FunctionCall @print(%12) : (i32) -> ()
  %product = spirv.UMulExtended %minus_seven, %three : !spirv.struct<(i32, i32)>
  // CHECK-NEXT: 2
  %13 = spirv.CompositeExtract %product[1 : i32] : !spirv.struct<(i32, i32)>
  spirv.FunctionCall @print(%13) : (i32) -> ()
  spirv.Return
}

spirv.func @floats(%three: f32, %minus: f32) "None" {
  %four = spirv.Constant 4.0 : f32
  // CHECK-NEXT: 75
  %0 = spirv.FMod %minus, %three : f32
  spirv.FunctionCall @print_hundredths(%0) : (f32) -> ()
  // CHECK-NEXT: 75
  %1 = spirv.GL.Fract %minus : f32
  spirv.FunctionCall @print_hundredths(%1) : (f32) -> ()
  // CHECK-NEXT: -100
  %2 = spirv.GL.FSign %minus : f32
  spirv.FunctionCall @print_hundredths(%2) : (f32) -> ()
  // CHECK-NEXT: 375
  %3 = spirv.GL.FMix %three : f32, %four : f32, %1 : f32 -> f32
  spirv.FunctionCall @print_hundredths(%3) : (f32) -> ()
  // CHECK-NEXT: 300
  %4 = spirv.GL.FClamp %minus, %three, %four : f32
  spirv.FunctionCall @print_hundredths(%4) : (f32) -> ()
  %v = spirv.CompositeConstruct %three, %four : (f32, f32) -> vector<2xf32>
  // CHECK-NEXT: 500
  %5 = spirv.GL.Length %v : vector<2xf32> -> f32
  spirv.FunctionCall @print_hundredths(%5) : (f32) -> ()
  %scaled = spirv.VectorTimesScalar %v, %minus : (vector<2xf32>, f32) -> vector<2xf32>
  // CHECK-NEXT: -5625
  %6 = spirv.Dot %v, %scaled : vector<2xf32> -> f32
  spirv.FunctionCall @print_hundredths(%6) : (f32) -> ()
  spirv.Return
}

spirv.func @memory(%one: i32, %three: i32) "None" {
  %rows = spirv.Constant dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32> : !spirv.array<2 x !spirv.array<3 x i32>>
  %table = spirv.Variable init(%rows) : !spirv.ptr<!spirv.array<2 x !spirv.array<3 x i32>>, Function>
  %cell = spirv.AccessChain %table[%one, %one] : !spirv.ptr<!spirv.array<2 x !spirv.array<3 x i32>>, Function>, i32, i32 -> !spirv.ptr<i32, Function>
  // CHECK-NEXT: 5
  %0 = spirv.AtomicIAdd <Device> <AcquireRelease> %cell, %three : !spirv.ptr<i32, Function>
  spirv.FunctionCall @print(%0) : (i32) -> ()
  %eight = spirv.Constant 8 : i32
  // CHECK-NEXT: 8
  %1 = spirv.AtomicCompareExchange <Device> <Release> <None> %cell, %one, %eight : !spirv.ptr<i32, Function>
  spirv.FunctionCall @print(%1) : (i32) -> ()
  spirv.MemoryBarrier <Device>, <Acquire>
  // CHECK-NEXT: 1
  %2 = spirv.Load "Function" %cell ["Volatile|Aligned", 4] : i32
  spirv.FunctionCall @print(%2) : (i32) -> ()
  %pairs = spirv.Constant [dense<[1, 2]> : vector<2xi32>, dense<[3, 4]> : vector<2xi32>] : !spirv.array<2 x vector<2xi32>>
  %changed = spirv.CompositeInsert %eight, %pairs[1 : i32, 0 : i32] : i32 into !spirv.array<2 x vector<2xi32>>
  %pair = spirv.CompositeExtract %changed[1 : i32] : !spirv.array<2 x vector<2xi32>>
  // CHECK-NEXT: 4
  %3 = spirv.VectorExtractDynamic %pair[%one] : vector<2xi32>, i32
  spirv.FunctionCall @print(%3) : (i32) -> ()
  spirv.Return
}

// Adds 10 for each 0, 20 for each 2, and the number itself for the others below %n.
spirv.func @control(%zero: i32, %one: i32, %n: i32) "None" {
  %ten = spirv.Constant 10 : i32
  %twenty = spirv.Constant 20 : i32
  %total = spirv.mlir.loop -> i32 {
    spirv.Branch ^header(%zero, %zero : i32, i32)
  ^header(%i: i32, %sum: i32):
    %more = spirv.SLessThan %i, %n : i32
    spirv.BranchConditional %more, ^body, ^merge
  ^body:
    %term = spirv.mlir.selection -> i32 {
      spirv.Switch %i : i32, [default: ^done(%i : i32), 0: ^done(%ten : i32), 2: ^two]
    ^two:
      spirv.Branch ^done(%twenty : i32)
    ^done(%chosen: i32):
      spirv.mlir.merge %chosen : i32
    }
    spirv.Branch ^continue
  ^continue:
    %next = spirv.IAdd %i, %one : i32
    %added = spirv.IAdd %sum, %term : i32
    spirv.Branch ^header(%next, %added : i32, i32)
  ^merge:
    spirv.mlir.merge %sum : i32
  }
  // CHECK-NEXT: 34
  spirv.FunctionCall @print(%total) : (i32) -> ()
  spirv.Return
}

spirv.func @main() -> i32 "None" {
  %0 = spirv.Constant 0 : i32
  %1 = spirv.Constant 1 : i32
  %3 = spirv.Constant 3 : i32
  %4 = spirv.Constant 4 : i32
  %minus_seven = spirv.Constant -7 : i32
  %three = spirv.Constant 3.0 : f32
  %minus = spirv.Constant -2.25 : f32
  spirv.FunctionCall @integers(%0, %3, %minus_seven) : (i32, i32, i32) -> ()
  spirv.FunctionCall @floats(%three, %minus) : (f32, f32) -> ()
  spirv.FunctionCall @memory(%1, %3) : (i32, i32) -> ()
  spirv.FunctionCall @control(%0, %1, %4) : (i32, i32, i32) -> ()
  spirv.ReturnValue %0 : i32
}
