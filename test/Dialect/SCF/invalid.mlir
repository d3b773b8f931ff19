// RUN: spv-opt --split-input-file --verify-diagnostics %s

func.func @no_counter(%n: index) {
  // expected-error @+1 {{expected body to have an argument for the induction variable}}
  "scf.for"(%n, %n, %n) ({ scf.yield }) : (index, index, index) -> ()
  return
}

// -----

func.func @wrong_yield(%n: index, %c: i1) {
  // expected-error @+1 {{from Operation scf.yield to parent: successor operand type #0 'i1' should match successor input type #0 'index'}}
  %0 = scf.if %c -> index {
    scf.yield %n : index
  } else {
    // expected-note @+1 {{region branch point}}
    scf.yield %c : i1
  }
  return
}

// -----

func.func @missing_case_value(%n: i32) {
  // expected-error @+1 {{number of case values (0) should match number of case destinations (1)}}
  "cf.switch"(%n)[^end, ^end] <{case_operand_segments = array<i32: 0>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^end:
  return
}
