// RUN: spv-opt %s --allow-unregistered-dialect --mlir-print-debuginfo | FileCheck %s

// Aliases that attributes use come first, each after its parts. Those of ops' locations come last.
// CHECK: #distinct = distinct[0]<1 : i32>
// CHECK-NEXT: #map = affine_map<(d0) -> (d0 + 1)>
// CHECK-NEXT: #distinct1 = distinct[1]<#map>
// CHECK-NEXT: module {
// CHECK-NEXT: "t.a"() {a = #distinct1, b = #distinct, c = #distinct1} : () -> () loc(#loc3)
// CHECK-NEXT: "t.b"() {a = dense_resource<used> : tensor<2xi8>} : () -> () loc(#loc1)
// CHECK: #loc1 = loc("callee")
// CHECK-NEXT: #loc2 = loc("k.py":3:4 to :9)
// CHECK-NEXT: #loc3 = loc(callsite(#loc1 at #loc2))
// CHECK: builtin: {
// CHECK-NEXT: used: "0x010000000A0B"
// CHECK-NEXT: }
// CHECK: external_resources: {
// CHECK-NEXT: tool: {
// CHECK-NEXT: verbose: true
#next = affine_map<(i) -> (i + 1)>
"t.a"() {a = distinct[7]<#next>, b = distinct[8]<1 : i32>, c = distinct[7]<#next>} : () -> () loc(#later)
"t.b"() {a = dense_resource<used> : tensor<2xi8>} : () -> () loc(fused["callee", unknown, "callee"])
#later = loc(callsite("callee" at "k.py":3:4 to 3:9))

{-# dialect_resources: {builtin: {unused: "0x0100000000", used: "0x010000000a0b"}},
    external_resources: {tool: {verbose: true}} #-}
