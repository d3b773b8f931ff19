//! The `complex` dialect: complex numbers, their parts and their arithmetic.

use spv_ir::constraint::{ANY, ARRAY_ATTR, I1, TypeClass, TypeConstraint, one, prop};
use spv_ir::{
    Attr, Custom, Dialect, Fold, Ir, OP, OpDef, OpRef, Result, Traits, Type, TypeKind, Value,
    Writer, ensure, ops,
};

use spv_syntax::{DialectSyntax, Parser, Token};

use crate::arith::{self, FASTMATH_PROP, FastMath, OPTIONAL_FASTMATH};
use crate::family::Family;

/// The dialect, for a list of those that are read.
pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    syntax: Some(&DialectSyntax {
        parse_type: |_, _| Ok(None),
        parse_attr,
    }),
    materialize,
    ..Dialect::named("complex")
};

/// The type of the parts of a complex type.
pub fn part_type(ty: Type) -> Option<Type> {
    let TypeKind::Complex(part) = *ty.kind() else {
        return None;
    };
    Some(part)
}

const KIND: TypeClass = ("builtin.complex", |ty| part_type(ty).is_some());
const ANY_COMPLEX: TypeConstraint = TypeConstraint::new("complex-type", KIND.1).of_kind(KIND);
const COMPLEX: TypeConstraint =
    TypeConstraint::new("complex type with floating-point elements", |ty| {
        part_type(ty).is_some_and(Type::is_float)
    })
    .of_kind(KIND);
const FLOAT: TypeConstraint = TypeConstraint::new("floating-point", Type::is_float);

const PART: OpDef = OP
    .operands(&[one("complex", COMPLEX)])
    .results(&[one("result", FLOAT)])
    .props(&[FASTMATH_PROP])
    .pure()
    .derive_type(
        "result",
        "complex",
        part_type,
        "complex element type matches result type",
    )
    .format(" {complex}{? fastmath{fastmath}}{attrs} : {type complex}");

const UNARY: OpDef = OP
    .operands(&[one("complex", COMPLEX)])
    .results(&[one("result", COMPLEX)])
    .props(&[FASTMATH_PROP])
    .pure()
    .same_types()
    .format(" {complex}{? fastmath{fastmath}}{attrs} : {type complex}");
const BINARY: OpDef = UNARY
    .operands(&[one("lhs", COMPLEX), one("rhs", COMPLEX)])
    .format(" {lhs}, {rhs}{? fastmath{fastmath}}{attrs} : {type result}");
const COMPARISON: OpDef = OP
    .operands(&[one("lhs", COMPLEX), one("rhs", COMPLEX)])
    .results(&[one("result", I1)])
    .pure()
    .match_types(&["lhs", "rhs"])
    .format(" {lhs}, {rhs}{attrs} : {type lhs}");

ops! { "complex" in DIALECT;
    Constant "constant" = OP
        .results(&[one("complex", ANY_COMPLEX)])
        .props(&[prop("value", ARRAY_ATTR)])
        .pure()
        .traits(Traits::CONSTANT)
        .verify(verify_constant)
        .name_results(|_, _, name| name.push_str("cst"))
        .format(" {value}{attrs} : {type complex}");
    Create "create" = OP
        .operands(&[one("real", FLOAT), one("imaginary", FLOAT)])
        .results(&[one("complex", COMPLEX)])
        .pure()
        .match_types(&["real", "imaginary"])
        .derive_type("real", "complex", part_type, "complex element type matches real operand type")
        .derive_type("imaginary", "complex", part_type, "complex element type matches imaginary operand type")
        .format(" {real}, {imaginary}{attrs} : {type complex}")
        .fold(fold_create);
    Re "re" = PART.fold(|op| fold_part(op, 0));
    Im "im" = PART.fold(|op| fold_part(op, 1));
    Abs "abs" = PART;
    Angle "angle" = PART;
    Neg "neg" = UNARY.fold(|op| undo(op, Neg));
    Conj "conj" = UNARY.fold(|op| undo(op, Conj));
    Sign "sign" = UNARY;
    Sqrt "sqrt" = UNARY;
    Rsqrt "rsqrt" = UNARY;
    Exp "exp" = UNARY.fold(|op| if FastMath::Approximate.is_set(op) { undo(op, Log) } else { None });
    ExpM1 "expm1" = UNARY;
    Log "log" = UNARY;
    Log1p "log1p" = UNARY;
    Sin "sin" = UNARY;
    Cos "cos" = UNARY;
    Tan "tan" = UNARY;
    Tanh "tanh" = UNARY;
    Add "add" = BINARY.fold(fold_add);
    Sub "sub" = BINARY.fold(fold_sub);
    Mul "mul" = BINARY.fold(fold_product);
    Div "div" = BINARY.fold(fold_product);
    Pow "pow" = BINARY;
    Atan2 "atan2" = BINARY;
    PowI "powi" = OP
        .operands(&[one("lhs", COMPLEX), one("rhs", TypeConstraint::new("signless integer", Type::is_signless_int))])
        .results(&[one("result", COMPLEX)])
        .props(&[OPTIONAL_FASTMATH])
        .pure()
        .match_types(&["lhs", "result"])
        .format(" {lhs}, {rhs}{? fastmath{fastmath}}{attrs} : {type result}, {type rhs}");
    Equal "eq" = COMPARISON;
    NotEqual "neq" = COMPARISON;
    Bitcast "bitcast" = OP
        .operands(&[one("operand", ANY)])
        .results(&[one("result", ANY)])
        .pure()
        .format(" {operand}{attrs} : {type operand} to {type result}")
        .verify_signature(verify_bitcast)
        .fold(crate::memref::same_type)
        .canonicalize(&[merge_bitcasts]);
}

/// `#complex.number<:f64 1.0, 0.0>`
#[derive(Clone, PartialEq, Eq, Hash)]
struct Number {
    part_type: Type,
    parts: [Attr; 2],
}

impl Custom for Number {
    fn write(&self, w: &mut Writer) {
        w.str("#complex.number<:").ty(self.part_type).str(" ");
        w.list(self.parts, Writer::attr_without_type).str(">");
    }

    fn ty(&self) -> Option<Type> {
        Some(Type::new(TypeKind::Complex(self.part_type)))
    }
}

fn parse_attr(p: &mut Parser, mnemonic: &str) -> Result<Option<Attr>> {
    if mnemonic != "number" {
        return Ok(None);
    }
    p.expect(Token::Less)?;
    let loc = p.loc();
    let part_type = p.colon_type()?;
    p.require(
        part_type.is_float(),
        loc,
        "element type of the complex attribute must be float like type.",
    )?;
    let re = Attr::float(part_type, p.float()?);
    p.expect(Token::Comma)?;
    let im = Attr::float(part_type, p.float()?);
    p.expect(Token::Greater)?;
    Ok(Some(Attr::of(Number {
        part_type,
        parts: [re, im],
    })))
}

fn materialize(ir: &mut Ir, value: Attr, ty: Type) -> Option<Value> {
    match (value.as_array(), part_type(ty)) {
        (Some([re, im]), Some(part)) if re.ty() == Some(part) && im.ty() == Some(part) => {
            Some(ir.create_with(Constant, &[], ty, &[("value", value)]))
        }
        _ => arith::materialize(ir, value, ty),
    }
}

fn verify_constant(op: OpRef) -> Result {
    let Some(&[re, im]) = op.required("value").as_array() else {
        return Err(op.error(
            "requires 'value' to be a complex constant, represented as array of two values",
        ));
    };
    let number_type = |part: Attr| part.splat_value().filter(|&number| number == part)?.ty();
    let part = part_type(op.result_type(0)).unwrap_or(Type::NONE);
    let Some((re, im)) = number_type(re).zip(number_type(im)) else {
        return Err(op.error("requires attribute's elements to be float or integer attributes"));
    };
    ensure!(
        op,
        re == part && im == part,
        "requires attribute's element types ('{re}', '{im}') to match the element type of the op's return type ('{part}')"
    );
    Ok(())
}

/// create(re(z), im(z)) = z
fn fold_create(op: OpRef) -> Option<Fold> {
    let re = op.ir.def_of_kind(op.lhs(), Re)?;
    let im = op.ir.def_of_kind(op.rhs(), Im)?;
    (re.source() == im.source()).then(|| re.source().into())
}

/// re(create(a, b)) = a and im(create(a, b)) = b, and so for constants.
fn fold_part(op: OpRef, index: usize) -> Option<Fold> {
    match op.constant(0) {
        Some(value) => Some((*value.as_array()?.get(index)?).into()),
        None => Some(
            op.ir
                .def_of_kind(op.source(), Create)?
                .operand(index)
                .into(),
        ),
    }
}

/// op(inverse(z)) = z
fn undo(op: OpRef, inverse: spv_ir::OpKind) -> Option<Fold> {
    Some(op.ir.def_of_kind(op.source(), inverse)?.source().into())
}

/// Whether the right operand is the constant `parts`. The signs of zeros count unless `op` says that they do not.
fn rhs_is(op: OpRef, parts: [f64; 2]) -> bool {
    let same = |(part, wanted): (&Attr, f64)| {
        let signs_agree = |part: f64| {
            part.is_sign_negative() == wanted.is_sign_negative()
                || FastMath::NoSignedZero.is_set(op)
        };
        part.as_f64()
            .is_some_and(|part| part == wanted && signs_agree(part))
    };
    op.constant(1)
        .and_then(Attr::as_array)
        .is_some_and(|given| given.iter().zip(parts).all(same))
}

/// z + -0 = z, and (a - b) + b = a if the sum may be re-associated
fn fold_add(op: OpRef) -> Option<Fold> {
    if rhs_is(op, [-0.0; 2]) {
        return Some(op.lhs().into());
    }
    [0, 1].into_iter().find_map(|side| cancel(op, side, Sub))
}

/// z - 0 = z, and (a + b) - b = a if the difference may be re-associated
fn fold_sub(op: OpRef) -> Option<Fold> {
    if rhs_is(op, [0.0; 2]) {
        Some(op.lhs().into())
    } else {
        cancel(op, 0, Add)
    }
}

fn cancel(op: OpRef, side: usize, inverse: spv_ir::OpKind) -> Option<Fold> {
    let inner = op.ir.def_of_kind(op.operand(side), inverse)?;
    (FastMath::Reassoc.is_set(op) && inner.rhs() == op.operand(1 - side))
        .then(|| inner.lhs().into())
}

/// z * 1 = z / 1 = z, if no part is infinite or NaN and the signs of zeros do not count
fn fold_product(op: OpRef) -> Option<Fold> {
    let is_lax = [FastMath::NoNan, FastMath::NoInf, FastMath::NoSignedZero]
        .iter()
        .all(|flag| flag.is_set(op));
    (is_lax && rhs_is(op, [1.0, 0.0])).then(|| op.lhs().into())
}

fn verify_bitcast(op: OpRef) -> Result {
    let types = [op.source_type(), op.result_type(0)];
    if types[0] == types[1] {
        return Ok(());
    }
    let widths = types.map(|ty| part_type(ty).map_or(ty.bits(), |part| Some(2 * part.bits()?)));
    ensure!(op, widths[0].is_some(), "operand must be int/float/complex");
    ensure!(op, widths[1].is_some(), "result must be int/float/complex");
    let [from, to] = types.map(|ty| part_type(ty).is_some());
    ensure!(
        op,
        from != to,
        "requires that either input or output has a complex type"
    );
    ensure!(op, widths[0] == widths[1], "casting bitwidths do not match");
    Ok(())
}

/// bitcast(bitcast(x)) = bitcast(x), of whichever dialect fits the types
fn merge_bitcasts(ir: &mut Ir, op: spv_ir::Op) -> Option<()> {
    let inner = ir
        .op(op)
        .operand_def(0)
        .filter(|inner| inner.id != op && (inner.is(Bitcast) || inner.is(arith::Bitcast)))?;
    let source = inner.source();
    let types = [ir.ty(source), ir.op(op).result_type(0)];
    let kind = match types.map(|ty| part_type(ty).is_some()) {
        [false, false] if types.into_iter().all(crate::shared::is_number) => arith::Bitcast,
        [from, to] if from != to || types[0] == types[1] => Bitcast,
        _ => return None,
    };
    crate::shared::replace(ir, op, kind, &[source])
}
