// Pass flags run in the order given, with one dash or two, and may come from a file.
// RUN: spv-opt -cse %s --canonicalize=top-down=false -cse --dump-pass-pipeline 2>&1 | FileCheck %s --check-prefix=ORDER
// RUN: echo "-cse '--canonicalize=top-down=false max-iterations=3' @%t.inner" > %t.outer
// RUN: echo "--cse --dump-pass-pipeline" > %t.inner
// RUN: spv-opt @%t.outer %s 2>&1 | FileCheck %s --check-prefix=ORDER
// RUN: spv-opt %s -pass-pipeline 'builtin.module(cse, canonicalize{top-down=0}, cse)' -dump-pass-pipeline 2>&1 | FileCheck %s --check-prefix=ORDER
// ORDER: Pass Manager with 3 passes:
// ORDER-NEXT: builtin.module(
// ORDER-NEXT: cse,
// ORDER-NEXT: canonicalize{{.*}} top-down=false},
// ORDER-NEXT: cse
// ORDER-NEXT: )

// RUN: spv-opt < %s --mlir-print-op-generic=false --verify-each=0 --verify-roundtrip | FileCheck %s --check-prefix=CUSTOM
// RUN: spv-opt - -o - < %s -mlir-print-op-generic=true | FileCheck %s --check-prefix=GENERIC
// RUN: spv-opt %s --no-implicit-module | FileCheck %s --check-prefix=CUSTOM --implicit-check-not=module
// CUSTOM: func.func @f
// CUSTOM: dense<[1, 2, 3]>
// GENERIC: "func.func"

// RUN: spv-opt %s --mlir-print-elementsattrs-with-hex-if-larger 2 | FileCheck %s --check-prefix=HEX
// RUN: spv-opt %s --mlir-print-elementsattrs-with-hex-if-larger -1 | FileCheck %s --check-prefix=CUSTOM
// RUN: spv-opt %s --mlir-elide-elementsattrs-if-larger=2 | FileCheck %s --check-prefix=ELIDED
// HEX: dense<"0x010203">
// ELIDED: __elided__

// RUN: spv-opt --list-passes | FileCheck %s --check-prefix=PASSES
// PASSES: --canonicalize
// PASSES: region-simplify=normal {{.*}} (normal, disabled, aggressive)
// RUN: spv-opt --show-dialects | FileCheck %s --check-prefix=DIALECTS
// DIALECTS: Available Dialects: {{.*}}arith,bufferization,builtin,{{.*}},spirv,
// RUN: spv-opt -help | FileCheck %s --check-prefix=HELP
// HELP: Passes:
// HELP: Debugging:

// RUN: not spv-opt %s --canonicalise 2>&1 | FileCheck %s --check-prefix=PASS-SLIP
// RUN: not spv-opt %s --pass-pipeline='builtin.module(canonicalise)' 2>&1 | FileCheck %s --check-prefix=PASS-SLIP
// RUN: not spv-opt %s --mlir-print-ir-after=canonicalise 2>&1 | FileCheck %s --check-prefix=PASS-SLIP
// PASS-SLIP: did you mean '{{-*}}canonicalize'?
// RUN: not spv-opt %s -split-input-files 2>&1 | FileCheck %s --check-prefix=FLAG-SLIP
// FLAG-SLIP: unknown flag '--split-input-files'; did you mean '--split-input-file'?
// RUN: not spv-opt %s --canonicalize=topdown 2>&1 | FileCheck %s --check-prefix=OPTION-SLIP
// OPTION-SLIP: no such option topdown; did you mean 'top-down'?
// RUN: not spv-opt %s --cse --pass-pipeline='builtin.module()' 2>&1 | FileCheck %s --check-prefix=BOTH
// BOTH: can't be used with individual pass options
// RUN: not spv-opt %s -o 2>&1 | FileCheck %s --check-prefix=NO-VALUE
// NO-VALUE: --output needs a value
// RUN: not spv-opt %t.missing 2>&1 | FileCheck %s --check-prefix=NO-FILE
// NO-FILE: cannot open input file '{{.*}}missing'
// RUN: echo "@%t.loop" > %t.loop
// RUN: not spv-opt @%t.loop 2>&1 | FileCheck %s --check-prefix=LOOP
// LOOP: includes itself

func.func @f() -> vector<3xi8> {
  %0 = arith.constant dense<[1, 2, 3]> : vector<3xi8>
  return %0 : vector<3xi8>
}
