// A loop ends where its counter would overflow. Each runs from 5 below the top of its type, in steps of 3.
// RUN: %validate
// RUN: %check --kernel=typed --grid=1 --arg=zeros --arg=5 --arg=3 --expect=0=2,2,2,2,2,2,2,2,2,2

gpu.module @kernels {
  gpu.func @typed(%out: memref<10xi32>, %below: i64, %step: i64) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %top0 = arith.constant 127 : i8
    %below0 = arith.trunci %below : i64 to i8
    %step0 = arith.trunci %step : i64 to i8
    %from0 = arith.subi %top0, %below0 : i8
    %at0 = arith.constant 0 : index
    scf.for %i = %from0 to %top0 step %step0 : i8 {
      func.call @count(%out, %at0) : (memref<10xi32>, index) -> ()
    }

    %top1 = arith.constant -1 : i8
    %below1 = arith.trunci %below : i64 to i8
    %step1 = arith.trunci %step : i64 to i8
    %from1 = arith.subi %top1, %below1 : i8
    %at1 = arith.constant 1 : index
    scf.for unsigned %i = %from1 to %top1 step %step1 : i8 {
      func.call @count(%out, %at1) : (memref<10xi32>, index) -> ()
    }

    %top2 = arith.constant 32767 : i16
    %below2 = arith.trunci %below : i64 to i16
    %step2 = arith.trunci %step : i64 to i16
    %from2 = arith.subi %top2, %below2 : i16
    %at2 = arith.constant 2 : index
    scf.for %i = %from2 to %top2 step %step2 : i16 {
      func.call @count(%out, %at2) : (memref<10xi32>, index) -> ()
    }

    %top3 = arith.constant -1 : i16
    %below3 = arith.trunci %below : i64 to i16
    %step3 = arith.trunci %step : i64 to i16
    %from3 = arith.subi %top3, %below3 : i16
    %at3 = arith.constant 3 : index
    scf.for unsigned %i = %from3 to %top3 step %step3 : i16 {
      func.call @count(%out, %at3) : (memref<10xi32>, index) -> ()
    }

    %top4 = arith.constant 2147483647 : i32
    %below4 = arith.trunci %below : i64 to i32
    %step4 = arith.trunci %step : i64 to i32
    %from4 = arith.subi %top4, %below4 : i32
    %at4 = arith.constant 4 : index
    scf.for %i = %from4 to %top4 step %step4 : i32 {
      func.call @count(%out, %at4) : (memref<10xi32>, index) -> ()
    }

    %top5 = arith.constant -1 : i32
    %below5 = arith.trunci %below : i64 to i32
    %step5 = arith.trunci %step : i64 to i32
    %from5 = arith.subi %top5, %below5 : i32
    %at5 = arith.constant 5 : index
    scf.for unsigned %i = %from5 to %top5 step %step5 : i32 {
      func.call @count(%out, %at5) : (memref<10xi32>, index) -> ()
    }

    %top6 = arith.constant 9223372036854775807 : i64
    %below6 = arith.ori %below, %below : i64
    %step6 = arith.ori %step, %step : i64
    %from6 = arith.subi %top6, %below6 : i64
    %at6 = arith.constant 6 : index
    scf.for %i = %from6 to %top6 step %step6 : i64 {
      func.call @count(%out, %at6) : (memref<10xi32>, index) -> ()
    }

    %top7 = arith.constant -1 : i64
    %below7 = arith.ori %below, %below : i64
    %step7 = arith.ori %step, %step : i64
    %from7 = arith.subi %top7, %below7 : i64
    %at7 = arith.constant 7 : index
    scf.for unsigned %i = %from7 to %top7 step %step7 : i64 {
      func.call @count(%out, %at7) : (memref<10xi32>, index) -> ()
    }

    // From zero, with two steps that pass the top.
    %zero = arith.constant 0 : i32
    %huge = arith.constant 1500000000 : i32
    %bound = arith.addi %from4, %step4 : i32
    %at8 = arith.constant 8 : index
    scf.for %i = %zero to %bound step %huge : i32 {
      func.call @count(%out, %at8) : (memref<10xi32>, index) -> ()
    }
    %at9 = arith.constant 9 : index
    affine.for %i = 2147483642 to 2147483647 step 3 {
      func.call @count(%out, %at9) : (memref<10xi32>, index) -> ()
    }
    gpu.return
  }

  func.func @count(%out: memref<10xi32>, %at: index) {
    %one = arith.constant 1 : i32
    %old = memref.load %out[%at] : memref<10xi32>
    %new = arith.addi %old, %one : i32
    memref.store %new, %out[%at] : memref<10xi32>
    return
  }
}
