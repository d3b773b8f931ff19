// RUN: spv-opt %s --allow-unregistered-dialect --mlir-print-local-scope | FileCheck %s

// CHECK: [1.000000e-01 : f32, 9.997550e-02 : f16, 0.333333343 : f32, 1.23456703E-5 : f32, 0x4CEB79A3 : f32]
"t.floats"() {a = [0.1 : f32, 0.1 : f16, 0.333333333 : f32, 0.00001234567 : f32, 123456789.0 : f32]} : () -> ()

// Narrow formats overflow to infinity, to NaN or to their largest number.
// CHECK: [0x7C : f8E5M2, 0x7F : f8E4M3FN, 0x80 : f8E5M2FNUZ, 6.000000e+00 : f4E2M1FN]
"t.overflow"() {a = [1.0e9 : f8E5M2, 1.0e9 : f8E4M3FN, 1.0e9 : f8E5M2FNUZ, 1.0e9 : f4E2M1FN]} : () -> ()

// CHECK: [1, 2.500000e+00, 0x7FF0000000000000 : f64, -1 : i8, 255 : ui8, true, -1 : i128]
"t.arrays"() {a = [1, 2.5, 0x7FF0000000000000 : f64, 255 : i8, 255 : ui8, 1 : i1, 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF : i128]} : () -> ()

// CHECK: a = dense<7> : tensor<2x2xi8>, b = dense<[true, false, true]> : vector<3xi1>
"t.dense"() {a = dense<[[7, 7], [7, 7]]> : tensor<2x2xi8>, b = dense<"0x05"> : vector<3xi1>} : () -> ()

// CHECK: dense<1> : tensor<1000000x1000000x1000000xi32>
"t.huge_splat"() {a = dense<1> : tensor<1000000x1000000x1000000xi32>} : () -> ()

// CHECK: a = dense<[(1,2), (3,4)]> : tensor<2xcomplex<i8>>, b = dense<["x", "y"]> : tensor<2x!t.text>
"t.elements"() {a = dense<[(1, 2), (3, 4)]> : tensor<2xcomplex<i8>>, b = dense<["x", "y"]> : tensor<2x!t.text>} : () -> ()

// CHECK: sparse<{{\[}}[0, 1], [1, 0]], [3, 4]> : tensor<2x2xi32>
"t.sparse"() {a = sparse<[[0, 1], [1, 0]], [3, 4]> : tensor<2x2xi32>} : () -> ()

// CHECK: a = #t.name<(x) -> ">"> : i8, b = #t<"text">, c = @outer::@"in ner"
"t.opaque"() {a = #t<name<(x) -> ">">> : i8, b = #t<"text">, c = @outer::@"in ner"} : () -> ()

// CHECK: affine_map<(d0)[s0] -> (d0 + s0 + 3, d0 mod 4, d0 * 2, 0)>
"t.map"() {a = affine_map<(i)[n] -> (n + i + 1 + 2, i - (i floordiv 4) * 4, (i * 8) floordiv 4, (i * 8) mod 2)>} : () -> ()

// CHECK: (memref<4xf32>, memref<?x2xf32, strided<[?, 1], offset: 4>, 3>, vector<[4]x2xi1>, tensor<0xf32>)
%r:4 = "t.types"() : () -> (memref<4xf32, affine_map<(i) -> (i)>, 0>, memref<? x 2 x f32, strided<[?, 1], offset: 4>, 3>, vector<[4]x2xi1>, tensor<0xf32>)
