// RUN: spv-opt %s --split-input-file --verify-diagnostics -o /dev/null

// expected-error @+1 {{size 4294967297 does not fit in 32 bits}}
func.func private @f(!spirv.array<4294967297 x f32>)

// -----
// expected-error @+1 {{size 4294967297 does not fit in 32 bits}}
func.func private @f(!spirv.coopmatrix<4294967297x8xf32, Subgroup, MatrixA>)

// -----
// expected-error @+1 {{integer value too large}}
func.func private @f(!spirv.array<4 x f32, stride=4294967300>)

// -----
module attributes {a.widest = -1 : i4096, a.type = i16777215} {}

// -----
// expected-error @+1 {{a constant may have 4096 bits, but is an 'i4097'}}
module attributes {a.b = -1 : i4097} {}

// -----
// expected-error @+1 {{a constant may have 4096 bits}}
module attributes {a.b = dense<[1, 2]> : tensor<2xi16777215>} {}

// -----
// expected-error @+1 {{a constant may have 4096 bits}}
module attributes {a.b = array<i8192: 1>} {}

// -----
!a = tuple<i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1>
!b = tuple<!a, !a, !a, !a, !a, !a, !a, !a, !a, !a, !a, !a, !a, !a, !a, !a, !a, !a, !a, !a, !a, !a, !a, !a>
!c = tuple<!b, !b, !b, !b, !b, !b, !b, !b, !b, !b, !b, !b, !b, !b, !b, !b, !b, !b, !b, !b, !b, !b, !b, !b>
// expected-error @+1 {{type expands to more than 262144 parts}}
!d = tuple<!c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c>
