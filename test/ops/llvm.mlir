// RUN: spv-opt %s -o %t
// RUN: spv-opt --mlir-print-op-generic %s | spv-opt | diff %t -
// RUN: FileCheck %s < %t

// CHECK: llvm.mlir.global internal constant @seven(7 : i32) {addr_space = 0 : i32} : i32
llvm.mlir.global internal constant @seven(7 : i32) : i32
llvm.mlir.global private @pair() {addr_space = 3 : i32} : !llvm.struct<packed (i32, array<2 x f32>)> {
  %zero = llvm.mlir.zero : !llvm.struct<packed (i32, array<2 x f32>)>
  llvm.return %zero : !llvm.struct<packed (i32, array<2 x f32>)>
}

// CHECK: llvm.func spir_funccc @outside(i32, !llvm.ptr<1>) -> f32 attributes {convergent}
llvm.func spir_funccc @outside(i32, !llvm.ptr<1>) -> f32 attributes {convergent}

llvm.func @arithmetic(%i: i32, %f: f32) {
  // CHECK: llvm.add %arg0, %arg0 overflow<nsw> : i32
  %exact = llvm.add %i, %i overflow<nsw> : i32
  %fast = llvm.fneg %f {fastmathFlags = #llvm.fastmath<nnan, ninf>} : f32
  %add_ = llvm.add %i, %i : i32
  %sub_ = llvm.sub %i, %i : i32
  %mul_ = llvm.mul %i, %i : i32
  %shl_ = llvm.shl %i, %i : i32
  %udiv_ = llvm.udiv %i, %i : i32
  %sdiv_ = llvm.sdiv %i, %i : i32
  %urem_ = llvm.urem %i, %i : i32
  %srem_ = llvm.srem %i, %i : i32
  %and_ = llvm.and %i, %i : i32
  %or_ = llvm.or %i, %i : i32
  %xor_ = llvm.xor %i, %i : i32
  %lshr_ = llvm.lshr %i, %i : i32
  %ashr_ = llvm.ashr %i, %i : i32
  %fadd_ = llvm.fadd %f, %f : f32
  %fsub_ = llvm.fsub %f, %f : f32
  %fmul_ = llvm.fmul %f, %f : f32
  %fdiv_ = llvm.fdiv %f, %f : f32
  %frem_ = llvm.frem %f, %f : f32
  %acos_ = llvm.intr.acos(%f) : (f32) -> f32
  %asin_ = llvm.intr.asin(%f) : (f32) -> f32
  %atan_ = llvm.intr.atan(%f) : (f32) -> f32
  %ceil_ = llvm.intr.ceil(%f) : (f32) -> f32
  %cos_ = llvm.intr.cos(%f) : (f32) -> f32
  %cosh_ = llvm.intr.cosh(%f) : (f32) -> f32
  %exp_ = llvm.intr.exp(%f) : (f32) -> f32
  %exp2_ = llvm.intr.exp2(%f) : (f32) -> f32
  %exp10_ = llvm.intr.exp10(%f) : (f32) -> f32
  %fabs_ = llvm.intr.fabs(%f) : (f32) -> f32
  %floor_ = llvm.intr.floor(%f) : (f32) -> f32
  %trunc_ = llvm.intr.trunc(%f) : (f32) -> f32
  %log_ = llvm.intr.log(%f) : (f32) -> f32
  %log2_ = llvm.intr.log2(%f) : (f32) -> f32
  %log10_ = llvm.intr.log10(%f) : (f32) -> f32
  %rint_ = llvm.intr.rint(%f) : (f32) -> f32
  %round_ = llvm.intr.round(%f) : (f32) -> f32
  %roundeven_ = llvm.intr.roundeven(%f) : (f32) -> f32
  %sin_ = llvm.intr.sin(%f) : (f32) -> f32
  %sinh_ = llvm.intr.sinh(%f) : (f32) -> f32
  %sqrt_ = llvm.intr.sqrt(%f) : (f32) -> f32
  %tan_ = llvm.intr.tan(%f) : (f32) -> f32
  %tanh_ = llvm.intr.tanh(%f) : (f32) -> f32
  %atan2_ = llvm.intr.atan2(%f, %f) : (f32, f32) -> f32
  %copysign_ = llvm.intr.copysign(%f, %f) : (f32, f32) -> f32
  %maxnum_ = llvm.intr.maxnum(%f, %f) : (f32, f32) -> f32
  %minnum_ = llvm.intr.minnum(%f, %f) : (f32, f32) -> f32
  %pow_ = llvm.intr.pow(%f, %f) : (f32, f32) -> f32
  %fma_ = llvm.intr.fma(%f, %f, %f) : (f32, f32, f32) -> f32
  %fmuladd_ = llvm.intr.fmuladd(%f, %f, %f) : (f32, f32, f32) -> f32
  %bitreverse_ = llvm.intr.bitreverse(%i) : (i32) -> i32
  %ctpop_ = llvm.intr.ctpop(%i) : (i32) -> i32
  %smax_ = llvm.intr.smax(%i, %i) : (i32, i32) -> i32
  %smin_ = llvm.intr.smin(%i, %i) : (i32, i32) -> i32
  %umax_ = llvm.intr.umax(%i, %i) : (i32, i32) -> i32
  %umin_ = llvm.intr.umin(%i, %i) : (i32, i32) -> i32
  %sadd_sat_ = llvm.intr.sadd.sat(%i, %i) : (i32, i32) -> i32
  %uadd_sat_ = llvm.intr.uadd.sat(%i, %i) : (i32, i32) -> i32
  %ssub_sat_ = llvm.intr.ssub.sat(%i, %i) : (i32, i32) -> i32
  %usub_sat_ = llvm.intr.usub.sat(%i, %i) : (i32, i32) -> i32
  %0 = llvm.intr.fshl(%i, %i, %i) : (i32, i32, i32) -> i32
  %1 = llvm.intr.ldexp(%f, %i) : (f32, i32) -> f32
  %2 = "llvm.intr.abs"(%i) <{is_int_min_poison = false}> : (i32) -> i32
  %3 = "llvm.intr.ctlz"(%i) <{is_zero_poison = false}> : (i32) -> i32
  %4 = "llvm.intr.cttz"(%i) <{is_zero_poison = false}> : (i32) -> i32
  %5 = llvm.icmp "ule" %i, %i : i32
  %6 = llvm.fcmp "uno" %f, %f : f32
  %7 = llvm.select %5, %f, %1 : i1, f32
  llvm.return
}

llvm.func @casts(%i: i32, %f: f32, %p: !llvm.ptr) {
  %0 = llvm.zext %i : i32 to i64
  %1 = llvm.sext %i : i32 to i64
  %2 = llvm.trunc %i : i32 to i8
  %3 = llvm.fpext %f : f32 to f64
  %4 = llvm.fptrunc %f : f32 to f16
  %5 = llvm.fptosi %f : f32 to i32
  %6 = llvm.fptoui %f : f32 to i32
  %7 = llvm.sitofp %i : i32 to f32
  %8 = llvm.uitofp %i : i32 to f32
  %9 = llvm.ptrtoint %p : !llvm.ptr to i64
  %10 = llvm.inttoptr %9 : i64 to !llvm.ptr
  %11 = llvm.addrspacecast %p : !llvm.ptr to !llvm.ptr<4>
  %12 = llvm.bitcast %i : i32 to vector<2xf16>
  llvm.return
}

llvm.func @aggregates(%f: f32) {
  %0 = llvm.mlir.constant(1 : i32) : i32
  %1 = llvm.mlir.undef : vector<2xf32>
  %2 = llvm.insertelement %f, %1[%0 : i32] : vector<2xf32>
  %3 = llvm.extractelement %2[%0 : i32] : vector<2xf32>
  %4 = llvm.shufflevector %1, %2 [3, 0, -1] : vector<2xf32>
  %5 = llvm.mlir.poison : !llvm.struct<(i32, array<2 x f32>)>
  %6 = llvm.insertvalue %f, %5[1, 0] : !llvm.struct<(i32, array<2 x f32>)>
  %7 = llvm.extractvalue %6[1] : !llvm.struct<(i32, array<2 x f32>)>
  llvm.return
}

llvm.func @memory(%i: i32) {
  %0 = llvm.alloca %i x !llvm.struct<(f32, array<2 x i32>)> : (i32) -> !llvm.ptr
  // CHECK: llvm.getelementptr inbounds|nuw %0[0, 1, %arg0]
  %1 = llvm.getelementptr inbounds|nuw %0[0, 1, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(f32, array<2 x i32>)>
  %2 = llvm.mlir.addressof @seven : !llvm.ptr
  %3 = llvm.load volatile %2 {nontemporal} : !llvm.ptr -> i32
  llvm.store %3, %1 atomic release {alignment = 4 : i64} : i32, !llvm.ptr
  %4 = llvm.atomicrmw _xor %1, %i monotonic : !llvm.ptr, i32
  %5 = llvm.cmpxchg %1, %i, %4 acq_rel acquire : !llvm.ptr, i32
  llvm.fence seq_cst
  llvm.return
}

llvm.func internal @branches(%c: i1, %i: i32, %p: !llvm.ptr<1>) -> f32 attributes {no_inline} {
  llvm.cond_br %c weights([1, 9]), ^pick, ^call(%i : i32)
^pick:
  // CHECK: -2: ^bb3(%arg1 : i32)
  llvm.switch %i : i32, ^never [1: ^again, -2: ^call(%i : i32)]
^again:
  llvm.br ^call(%i : i32)
^call(%n: i32):
  %0 = llvm.call spir_funccc @outside(%n, %p) {convergent} : (i32, !llvm.ptr<1>) -> f32
  llvm.return %0 : f32
^never:
  llvm.unreachable
}
