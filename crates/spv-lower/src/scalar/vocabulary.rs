//! How the builder of expressions speaks SPIR-V.

use spv_ir::expr::{Comparison, Val, Vocabulary, Word};
use spv_ir::{Attr, Ir, OpKind, Type, Value, Values};
use spv_legalize::floats::without_shortcut;
use spv_spirv::*;

use super::Site;

/// The ops that a driver may fuse or reorder, unless it is told not to.
const CONTRACTIBLE: [OpKind; 5] = [FAdd, FSub, FMul, FDiv, FNegate];

impl Vocabulary for Site {
    fn constant(&self, ir: &mut Ir, value: Attr, ty: Type) -> Value {
        constant(ir, value, ty)
    }

    fn spell<'a>(&self, word: Word, operands: &[Val<'a>], ty: Type) -> Val<'a> {
        let element = operands[0].element();
        let is_float = element.is_float();
        // The first op is for an integer, and the second for a float or a boolean.
        let by_type = |int, other| {
            if is_float || element == Type::I1 {
                other
            } else {
                int
            }
        };
        let kind = match word {
            Word::Add => by_type(IAdd, FAdd),
            Word::Sub => by_type(ISub, FSub),
            Word::Mul => by_type(IMul, FMul),
            Word::Div => by_type(SDiv, FDiv),
            Word::Neg => by_type(SNegate, FNegate),
            Word::And => by_type(BitwiseAnd, LogicalAnd),
            Word::Or => by_type(BitwiseOr, LogicalOr),
            Word::Xor => by_type(BitwiseXor, LogicalNotEqual),
            Word::Not => by_type(Not, LogicalNot),
            Word::Shl => ShiftLeftLogical,
            Word::Shr => ShiftRightLogical,
            Word::Sar => ShiftRightArithmetic,
            Word::Abs => by_type(self.pick(GlSAbs, ClSAbs), self.pick(GlFAbs, ClFabs)),
            Word::Floor => self.pick(GlFloor, ClFloor),
            Word::Sqrt => self.pick(GlSqrt, ClSqrt),
            Word::Exp => self.pick(GlExp, ClExp),
            Word::Compare(Comparison::Equal) => by_type(IEqual, FOrdEqual),
            Word::Compare(Comparison::NotEqual) => by_type(INotEqual, FOrdNotEqual),
            Word::Compare(Comparison::Less) => by_type(SLessThan, FOrdLessThan),
            Word::Compare(Comparison::Greater) => by_type(SGreaterThan, FOrdGreaterThan),
            Word::Compare(Comparison::UnsignedLess) => ULessThan,
            Word::Select => Select,
            Word::Bitcast => Bitcast,
            Word::Resize { signed: true } => by_type(SConvert, FConvert),
            Word::Resize { signed: false } => UConvert,
            Word::ToFloat { signed: true } => ConvertSToF,
            Word::ToFloat { signed: false } => ConvertUToF,
            Word::ToInt => ConvertFToS,
        };
        let builder = operands[0].builder;
        // A Kernel says this once for all its ops, by `ContractionOff`.
        if self.is_strict() && is_float && !self.is_kernel() && CONTRACTIBLE.contains(&kind) {
            if let &[a, b] = operands
                && let Some(result) = without_shortcut(word, a, b)
            {
                return result;
            }
            let values = Values::from_iter(operands.iter().map(|operand| operand.value));
            return builder.op_with(kind, &values, ty, &[(NO_CONTRACTION, Attr::unit())]);
        }
        builder.op_on(kind, operands, ty)
    }

    fn mul_high<'a>(&self, a: Val<'a>, b: Val<'a>, signed: bool) -> Val<'a> {
        self.full_product(a, b, signed)[1]
    }

    /// A vector of two words spares the Int64 capability.
    fn split_double<'a>(&self, x: Val<'a>) -> [Val<'a>; 2] {
        let words = Type::vector(&[2], Type::I32);
        let pairs = Vec::from_iter(lanes(x).map(|lane| x.builder.op_on(Bitcast, &[lane], words)));
        [0, 1].map(|word| {
            let halves = pairs.iter().map(|&pair| member(pair, word, Type::I32));
            gather(halves, x.ty.with_element(Type::I32))
        })
    }

    fn join_double<'a>(&self, [low, high]: [Val<'a>; 2]) -> Val<'a> {
        let doubles = lanes(low).zip(lanes(high)).map(|(low, high)| {
            let pair = gather([low, high], Type::vector(&[2], Type::I32));
            low.builder.op_on(Bitcast, &[pair], Type::F64)
        });
        gather(doubles, low.ty.with_element(Type::F64))
    }
}

impl Site {
    /// The low and the high half of a product.
    pub fn full_product<'a>(&self, a: Val<'a>, b: Val<'a>, signed: bool) -> [Val<'a>; 2] {
        if !self.is_kernel() {
            return pair(if signed { SMulExtended } else { UMulExtended }, a, b);
        }
        // OpenCL drivers such as pocl cannot link the instructions that have two results. So this is long
        // multiplication with two digits, of which only the upper have a sign.
        let low = a * b;
        let half = a.width() / 2;
        let upper = |n: Val<'a>| {
            if signed {
                n.sar(i64::from(half))
            } else {
                n >> i64::from(half)
            }
        };
        let [(a0, a1), (b0, b1)] = [a, b].map(|n| (n.low_bits(half), upper(n)));
        let first = a1 * b0 + ((a0 * b0) >> i64::from(half));
        let second = a0 * b1 + first.low_bits(half);
        [low, a1 * b1 + upper(first) + upper(second)]
    }
}

/// Builds an op whose result is a struct of two values like its operands, and takes that apart.
pub fn pair<'a>(kind: OpKind, a: Val<'a>, b: Val<'a>) -> [Val<'a>; 2] {
    let both = a.builder.op_on(kind, &[a, b], struct_type(&[a.ty; 2]));
    [0, 1].map(|index| member(both, index, a.ty))
}

/// `scalar` in each lane of a value shaped as `like`.
pub fn broadcast(scalar: Val, like: Type) -> Val {
    let count = like.element_count().unwrap_or(1) as usize;
    gather(vec![scalar; count], like.with_element(scalar.ty))
}

fn member(composite: Val, index: i32, ty: Type) -> Val {
    composite.builder.op_with(
        CompositeExtract,
        &[composite.value],
        ty,
        &[member_path(index)],
    )
}

/// The lanes of a vector, or a scalar itself.
fn lanes(x: Val) -> impl Iterator<Item = Val> {
    let count = x.ty.element_count();
    (0..count.unwrap_or(1) as i32)
        .map(move |index| count.map_or(x, |_| member(x, index, x.element())))
}

/// The inverse of [`lanes`].
fn gather<'a>(lanes: impl IntoIterator<Item = Val<'a>>, ty: Type) -> Val<'a> {
    let mut lanes = lanes.into_iter().peekable();
    let first = *lanes.peek().expect("a vector has lanes");
    if !ty.is_vector() {
        return first;
    }
    let values = Values::from_iter(lanes.map(|lane| lane.value));
    first.builder.op(CompositeConstruct, &values, ty)
}
