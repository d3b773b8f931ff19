// RUN: spv-opt %s -o %t
// RUN: spv-opt --mlir-print-op-generic %s | spv-opt | diff %t -
// RUN: FileCheck %s < %t

func.func @ops(%arg0: i32, %arg1: f32, %arg2: index, %arg3: vector<2xi1>, %arg4: vector<2xf16>) {
  // CHECK: %true = arith.constant true
  %true = arith.constant true
  // CHECK: %c-3 = arith.constant -3 : index
  %c-3 = arith.constant -3 : index
  // CHECK: %c7_i8 = arith.constant 7 : i8
  %c7_i8 = arith.constant 7 : i8
  // CHECK: %cst = arith.constant {note} dense<[1, 2]> : vector<2xi32>
  %cst = arith.constant {note} dense<[1, 2]> : vector<2xi32>
  // CHECK: = arith.addi %arg0, %arg0 overflow<nsw, nuw> : i32
  arith.addi %arg0, %arg0 overflow<nsw, nuw> : i32
  // CHECK: = arith.divsi %arg0, %arg0 exact : i32
  arith.divsi %arg0, %arg0 exact : i32
  // CHECK: = arith.subi %arg0, %arg0 : i32
  arith.subi %arg0, %arg0 : i32
  // CHECK: = arith.muli %arg0, %arg0 : i32
  arith.muli %arg0, %arg0 : i32
  // CHECK: = arith.divui %arg0, %arg0 : i32
  arith.divui %arg0, %arg0 : i32
  // CHECK: = arith.ceildivui %arg0, %arg0 : i32
  arith.ceildivui %arg0, %arg0 : i32
  // CHECK: = arith.ceildivsi %arg0, %arg0 : i32
  arith.ceildivsi %arg0, %arg0 : i32
  // CHECK: = arith.floordivsi %arg0, %arg0 : i32
  arith.floordivsi %arg0, %arg0 : i32
  // CHECK: = arith.remui %arg0, %arg0 : i32
  arith.remui %arg0, %arg0 : i32
  // CHECK: = arith.remsi %arg0, %arg0 : i32
  arith.remsi %arg0, %arg0 : i32
  // CHECK: = arith.andi %arg0, %arg0 : i32
  arith.andi %arg0, %arg0 : i32
  // CHECK: = arith.ori %arg0, %arg0 : i32
  arith.ori %arg0, %arg0 : i32
  // CHECK: = arith.xori %arg0, %arg0 : i32
  arith.xori %arg0, %arg0 : i32
  // CHECK: = arith.shli %arg0, %arg0 : i32
  arith.shli %arg0, %arg0 : i32
  // CHECK: = arith.shrui %arg0, %arg0 : i32
  arith.shrui %arg0, %arg0 : i32
  // CHECK: = arith.shrsi %arg0, %arg0 : i32
  arith.shrsi %arg0, %arg0 : i32
  // CHECK: = arith.maxsi %arg0, %arg0 : i32
  arith.maxsi %arg0, %arg0 : i32
  // CHECK: = arith.maxui %arg0, %arg0 : i32
  arith.maxui %arg0, %arg0 : i32
  // CHECK: = arith.minsi %arg0, %arg0 : i32
  arith.minsi %arg0, %arg0 : i32
  // CHECK: = arith.minui %arg0, %arg0 : i32
  arith.minui %arg0, %arg0 : i32
  // CHECK: = arith.mului_extended %arg0, %arg0 : i32
  arith.mului_extended %arg0, %arg0 : i32
  // CHECK: %sum, %overflow = arith.addui_extended %arg0, %arg0 : i32, i1
  %sum, %overflow = arith.addui_extended %arg0, %arg0 : i32, i1
  // CHECK: = arith.mulsi_extended %arg0, %arg0 : i32
  arith.mulsi_extended %arg0, %arg0 : i32
  // CHECK: = arith.negf %arg1 fastmath<nnan,ninf> : f32
  arith.negf %arg1 fastmath<nnan,ninf> : f32
  // CHECK: = arith.addf %arg1, %arg1 : f32
  arith.addf %arg1, %arg1 : f32
  // CHECK: = arith.subf %arg1, %arg1 : f32
  arith.subf %arg1, %arg1 : f32
  // CHECK: = arith.mulf %arg1, %arg1 : f32
  arith.mulf %arg1, %arg1 : f32
  // CHECK: = arith.divf %arg1, %arg1 : f32
  arith.divf %arg1, %arg1 : f32
  // CHECK: = arith.remf %arg1, %arg1 : f32
  arith.remf %arg1, %arg1 : f32
  // CHECK: = arith.maximumf %arg1, %arg1 : f32
  arith.maximumf %arg1, %arg1 : f32
  // CHECK: = arith.minimumf %arg1, %arg1 : f32
  arith.minimumf %arg1, %arg1 : f32
  // CHECK: = arith.maxnumf %arg1, %arg1 : f32
  arith.maxnumf %arg1, %arg1 : f32
  // CHECK: = arith.minnumf %arg1, %arg1 : f32
  arith.minnumf %arg1, %arg1 : f32
  // CHECK: = arith.extui %arg0 : i32 to i64
  arith.extui %arg0 : i32 to i64
  // CHECK: = arith.extsi %arg0 : i32 to i64
  arith.extsi %arg0 : i32 to i64
  // CHECK: = arith.trunci %arg0 overflow<nuw> : i32 to i8
  arith.trunci %arg0 overflow<nuw> : i32 to i8
  // CHECK: = arith.extf %arg1 fastmath<contract> : f32 to f64
  arith.extf %arg1 fastmath<contract> : f32 to f64
  // CHECK: = arith.truncf %arg1 toward_zero : f32 to f16
  arith.truncf %arg1 toward_zero : f32 to f16
  // CHECK: = arith.uitofp %arg0 : i32 to f32
  arith.uitofp %arg0 : i32 to f32
  // CHECK: = arith.sitofp %arg0 : i32 to f32
  arith.sitofp %arg0 : i32 to f32
  // CHECK: = arith.fptoui %arg1 : f32 to i32
  arith.fptoui %arg1 : f32 to i32
  // CHECK: = arith.fptosi %arg1 : f32 to i32
  arith.fptosi %arg1 : f32 to i32
  // CHECK: = arith.index_cast %arg2 : index to i32
  arith.index_cast %arg2 : index to i32
  // CHECK: = arith.index_castui %arg0 : i32 to index
  arith.index_castui %arg0 : i32 to index
  // CHECK: = arith.bitcast %arg0 : i32 to f32
  arith.bitcast %arg0 : i32 to f32
  // CHECK: = arith.cmpi ult, %arg0, %arg0 : i32
  arith.cmpi ult, %arg0, %arg0 : i32
  // CHECK: = arith.cmpf uno, %arg4, %arg4 fastmath<fast> : vector<2xf16>
  arith.cmpf uno, %arg4, %arg4 fastmath<fast> : vector<2xf16>
  // CHECK: = arith.select %true, %arg0, %arg0 : i32
  arith.select %true, %arg0, %arg0 : i32
  // CHECK: = arith.select %arg3, %arg4, %arg4 : vector<2xi1>, vector<2xf16>
  arith.select %arg3, %arg4, %arg4 : vector<2xi1>, vector<2xf16>
  return
}

func.func @scaling(%arg0: f4E2M1FN, %arg1: f8E8M0FNU, %arg2: f32) {
  // CHECK: %0 = arith.scaling_extf %arg0, %arg1 fastmath<fast> : f4E2M1FN, f8E8M0FNU to f32
  %0 = arith.scaling_extf %arg0, %arg1 fastmath<fast> : f4E2M1FN, f8E8M0FNU to f32
  // CHECK: %1 = arith.scaling_truncf %arg2, %arg1 upward : f32, f8E8M0FNU to f4E2M1FN
  %1 = arith.scaling_truncf %arg2, %arg1 upward : f32, f8E8M0FNU to f4E2M1FN
  return
}
