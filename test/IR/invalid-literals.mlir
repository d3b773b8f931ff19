// RUN: spv-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{integer constant out of range for attribute}}
#a = 128 : si8

// -----

// expected-error @+1 {{integer constant out of range for attribute}}
#a = 36893488147419103232 : i65

// -----

// expected-error @+1 {{integer constant out of range for type}}
#a = dense<[1, -129]> : tensor<2xi8>

// -----

// expected-error @+1 {{elements literal type has too many elements}}
#a = dense<0> : tensor<4294967296x4294967296xi8>

// -----

// expected-error @+1 {{parsed 2 elements, but type ('i8') expected 1 elements}}
#a = dense<(1, 2)> : tensor<3xi8>

// -----

// expected-error @+1 {{sparse index #1 is not contained within the value shape, with index=[2]}}
#a = sparse<[0, 2], [1, 1]> : tensor<2xi8>

// -----

// expected-error @+1 {{constant too large for index}}
#a = affine_map<() -> (9223372036854775808)>

// -----

// expected-error @+1 {{unbalanced '[' character in pretty dialect name}}
!a = !t.list<[1>

// -----

// expected-error @+1 {{operation location alias was never defined}}
module {} loc(#missing)

// -----

#a = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
#b = [#a, #a, #a, #a, #a, #a, #a, #a, #a, #a, #a, #a, #a, #a, #a, #a]
#c = [#b, #b, #b, #b, #b, #b, #b, #b, #b, #b, #b, #b, #b, #b, #b, #b]
#d = [#c, #c, #c, #c, #c, #c, #c, #c, #c, #c, #c, #c, #c, #c, #c, #c]
#e = [#d, #d, #d, #d, #d, #d, #d, #d, #d, #d, #d, #d, #d, #d, #d, #d]
// expected-error @+1 {{attribute expands to more than 16777216 parts}}
#f = [#e, #e, #e, #e, #e, #e, #e, #e, #e, #e, #e, #e, #e, #e, #e, #e]

// -----

// expected-error @+1 {{this operation does not support properties}}
%0 = "builtin.unrealized_conversion_cast"() <{lost = 1}> : () -> i32
