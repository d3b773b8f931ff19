// The default tolerance follows the type, and the size of the expected values.
// DEFINE: %{single} = spv-run %s --kernel=single
// RUN: not %{single} --arg=1e-5,2e-5 --expect=0=0,0
// RUN: not %{single} --arg=1e-5,2e-5 --expect=0=2e-5,2e-5
// RUN: %{single} --arg=1e-5,2e-5 --expect=0=0,0 --atol=1e-4

// What cancels to nearly nothing may be off by a little of the other values, but one huge value excuses nothing.
// RUN: %{single} --arg=0.001,1000,2000 --expect=0=0,1000,2000
// RUN: not %{single} --arg=1,3,1e30 --expect=0=1,2,1e30

// RUN: %{single} --arg=[1.00001] --expect=0=[1]
// RUN: not spv-run %s --kernel=double --arg=[1.00001] --expect=0=[1]

func.func @single(%a: memref<?xf32>) { return }
func.func @double(%a: memref<?xf64>) { return }
