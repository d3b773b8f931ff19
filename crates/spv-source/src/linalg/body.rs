//! The bodies that named ops stand for.

use spv_ir::{Attr, Ir, OpKind, Type, TypeKind, Value, enums};

use crate::{arith, complex, math};

enums! {
    /// A function of scalars, which stands for an op once their type is known.
    pub Function, FUNCTION = "linalg" "elementwise_kind" Angled, "::mlir::linalg::ElementwiseKind" "ElementwiseKindAttr" {
        Exp "exp", Log "log", Abs "abs", Ceil "ceil", Floor "floor", NegF "negf", Reciprocal "reciprocal",
        Round "round", Sqrt "sqrt", Rsqrt "rsqrt", Square "square", Tanh "tanh", Erf "erf",
        Add "add", Sub "sub", Mul "mul", Div "div", DivUnsigned "div_unsigned", MaxSigned "max_signed",
        MinSigned "min_signed", MaxUnsigned "max_unsigned", MinUnsigned "min_unsigned", PowF "powf",
        Select "select",
    }
}

impl Function {
    pub(super) fn arity(self) -> usize {
        match self {
            Self::Select => 3,
            _ if self as u32 >= Self::Add as u32 => 2,
            _ => 1,
        }
    }

    /// Its op for floats, and for integers.
    fn ops(self) -> [Option<OpKind>; 2] {
        let floats = |kind| [Some(kind), None];
        match self {
            Self::Exp => floats(math::Exp),
            Self::Log => floats(math::Log),
            Self::Abs => floats(math::AbsF),
            Self::Ceil => floats(math::Ceil),
            Self::Floor => floats(math::Floor),
            Self::NegF => floats(arith::NegF),
            Self::Reciprocal => floats(arith::DivF),
            Self::Round => floats(math::Round),
            Self::Sqrt => floats(math::Sqrt),
            Self::Rsqrt => floats(math::Rsqrt),
            Self::Square => floats(arith::MulF),
            Self::Tanh => floats(math::Tanh),
            Self::Erf => floats(math::Erf),
            Self::PowF => floats(math::PowF),
            Self::Add => [arith::AddF, arith::AddI].map(Some),
            Self::Sub => [arith::SubF, arith::SubI].map(Some),
            Self::Mul => [arith::MulF, arith::MulI].map(Some),
            Self::Div => [arith::DivF, arith::DivSI].map(Some),
            Self::MaxSigned => [arith::MaximumF, arith::MaxSI].map(Some),
            Self::MinSigned => [arith::MinimumF, arith::MinSI].map(Some),
            Self::DivUnsigned => [None, Some(arith::DivUI)],
            Self::MaxUnsigned => [None, Some(arith::MaxUI)],
            Self::MinUnsigned => [None, Some(arith::MinUI)],
            Self::Select => [Some(arith::Select); 2],
        }
    }
}

/// What a named op computes at each point.
#[derive(Clone, Copy)]
pub enum Body {
    /// The op has its region written out.
    Written,
    /// out = in
    Forward,
    /// out = cast(in)
    Convert,
    /// out = f(ins)
    Apply(Function),
    /// As [`Self::Apply`], for the function that the op names.
    ApplyKind,
    /// out += cast(a) * cast(b)
    MultiplyAdd,
    /// out += (cast(a) - cast(a_zero)) * (cast(b) - cast(b_zero))
    Quantized,
    /// out = f(out, cast(in)), beside an operand that only gives the window's shape
    Pool(Function),
    /// out = a number between `min` and `max` that follows from `seed` and the two indices
    Random,
}

type Built = Result<Value, String>;

/// Builds scalar ops at the insertion point.
pub struct Scalars<'a> {
    pub ir: &'a mut Ir,
    pub is_unsigned: bool,
}

impl Body {
    /// How many operands its op has, unless that is free.
    pub fn operand_count(self) -> Option<usize> {
        match self {
            Self::Written | Self::ApplyKind => None,
            Self::Forward | Self::Convert => Some(2),
            Self::Apply(function) => Some(function.arity() + 1),
            Self::MultiplyAdd | Self::Pool(_) => Some(3),
            Self::Random => Some(4),
            Self::Quantized => Some(5),
        }
    }
}

impl Scalars<'_> {
    /// The value that `body` yields. `elements` has one of each operand.
    pub fn build(&mut self, body: Body, elements: &[Value]) -> Built {
        let (&out, inputs) = elements.split_last().ok_or("expected an output")?;
        let ty = self.ir.ty(out);
        match body {
            Body::Written | Body::ApplyKind | Body::Forward => Ok(elements[0]),
            Body::Convert => Ok(self.cast(inputs[0], ty)),
            Body::Apply(function) => self.apply(function, inputs),
            Body::MultiplyAdd => {
                let factors = [0, 1].map(|at| self.cast(inputs[at], ty));
                self.multiply_add(out, factors)
            }
            Body::Quantized => {
                let [a, b] = [0, 1].map(|at| {
                    let terms = [at, at + 2].map(|at| self.cast(inputs[at], ty));
                    self.apply(Function::Sub, &terms)
                });
                self.multiply_add(out, [a?, b?])
            }
            Body::Pool(function) => {
                self.is_unsigned =
                    matches!(function, Function::MaxUnsigned | Function::MinUnsigned);
                let element = self.cast(inputs[0], ty);
                self.apply(function, &[out, element])
            }
            Body::Random => self.random(inputs, ty),
        }
    }

    fn multiply_add(&mut self, sum: Value, factors: [Value; 2]) -> Built {
        let product = self.apply(Function::Mul, &factors)?;
        self.apply(Function::Add, &[sum, product])
    }

    /// Two steps of C's example generator, which take in the row and then the column, scaled to the range.
    fn random(&mut self, inputs: &[Value], ty: Type) -> Built {
        let [min, max, seed] = [0, 1, 2].map(|at| inputs[at]);
        let middle = self.number(i32::MAX.into(), Type::F64);
        let [column, row] = [1, 0].map(|dimension| {
            let index = self.ir.create_with(
                super::Index,
                &[],
                Type::INDEX,
                &[("dim", Attr::i64(dimension))],
            );
            self.cast(index, Type::I32)
        });
        let mut state = seed;
        for index in [row, column] {
            state = self.apply(Function::Add, &[index, state])?;
            for (function, number) in [(Function::Mul, 1_103_515_245), (Function::Add, 12_345)] {
                let number = self.number(number, Type::I32);
                state = self.apply(function, &[state, number])?;
            }
        }
        let state = self.cast(state, Type::F64);
        let steps = self.apply(Function::Add, &[middle, state])?;
        let range = self.apply(Function::Sub, &[max, min])?;
        let fraction = arith::constant(self.ir, Attr::float(Type::F64, 2.328_306_4e-10));
        let step = self.apply(Function::Mul, &[range, fraction])?;
        let offset = self.apply(Function::Mul, &[steps, step])?;
        let number = self.apply(Function::Add, &[offset, min])?;
        Ok(self.cast(number, ty))
    }

    fn number(&mut self, number: i64, ty: Type) -> Value {
        let number = arith::int_constant(self.ir, Type::I64, number);
        self.cast(number, ty)
    }

    /// `value` as a `ty`. What no op converts stays as it is, and fails the checks of its user.
    fn cast(&mut self, value: Value, ty: Type) -> Value {
        let from = self.ir.ty(value);
        let widens = from.bits() < ty.bits();
        let [signed, unsigned] = match (from.kind(), ty.kind()) {
            (TypeKind::Int { .. }, TypeKind::Float(_)) => [arith::SIToFP, arith::UIToFP],
            (TypeKind::Float(_), TypeKind::Int { .. }) => [arith::FPToSI, arith::FPToUI],
            _ if from.bits() == ty.bits() => return value,
            (TypeKind::Index, TypeKind::Int { .. }) => [arith::IndexCast; 2],
            (TypeKind::Int { .. }, TypeKind::Int { .. }) if widens => [arith::ExtSI, arith::ExtUI],
            (TypeKind::Int { .. }, TypeKind::Int { .. }) => [arith::TruncI; 2],
            (TypeKind::Float(_), TypeKind::Float(_)) if widens => [arith::ExtF; 2],
            (TypeKind::Float(_), TypeKind::Float(_)) => [arith::TruncF; 2],
            _ => return value,
        };
        self.ir.create(
            if self.is_unsigned { unsigned } else { signed },
            &[value],
            ty,
        )
    }

    fn apply(&mut self, function: Function, operands: &[Value]) -> Built {
        let last = operands[operands.len() - 1];
        let ty = self.ir.ty(last);
        let kind = match *operands {
            [_, _, _] => arith::Select,
            [first, _] => binary_op(function, self.ir.ty(first), ty)?,
            _ if ty.is_float() => binary_op(function, ty, ty)?,
            _ => {
                return Err(format!(
                    "unsupported operation: {} needs a float, got '{ty}'",
                    function.name()
                ));
            }
        };
        let operands = match function {
            Function::Reciprocal => &[arith::constant(self.ir, Attr::float(ty, 1.0)), last],
            Function::Square => &[last, last],
            _ => operands,
        };
        Ok(self.ir.create(kind, operands, ty))
    }
}

fn binary_op(function: Function, left: Type, right: Type) -> Result<OpKind, String> {
    let both = |test: fn(Type) -> bool| test(left) && test(right);
    let [for_floats, for_integers] = function.ops();
    let found = if both(Type::is_float) {
        for_floats
    } else if both(|ty| ty == Type::I1) {
        match function {
            Function::Add => Some(arith::OrI),
            Function::Mul => Some(arith::AndI),
            Function::Sub | Function::Div => {
                return Err(format!(
                    "unsupported operation: {} with bools",
                    function.name()
                ));
            }
            Function::DivUnsigned | Function::MaxUnsigned | Function::MinUnsigned => None,
            _ => for_integers,
        }
    } else if both(Type::is_int) {
        for_integers
    } else if both(|ty| matches!(ty.kind(), TypeKind::Complex(_))) {
        complex::DIALECT.find_op(&format!("complex.{}", function.name()))
    } else {
        return Err(format!(
            "Cannot build binary Linalg operation: expects allComplex, allFloatingPoint, or allInteger, \
             got '{left}' and '{right}'"
        ));
    };
    found.ok_or_else(|| match function.name().strip_suffix("_unsigned") {
        Some(name) => format!("unsupported operation: unsigned {name} not on uint"),
        None => format!("unsupported operation: {} of '{left}'", function.name()),
    })
}
