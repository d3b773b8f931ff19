//! The ops of the `complex` dialect that make complex numbers and take them apart.

use spv_ir::constraint::{ARRAY_ATTR, TypeClass, TypeConstraint, one, prop};
use spv_ir::{
    Attr, Dialect, Fold, Ir, OP, OpDef, OpRef, Result, Traits, Type, TypeKind, Value, ensure, ops,
};

use crate::arith::{self, FASTMATH_PROP};

pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    materialize,
    ..Dialect::named("complex")
};

fn part_type(ty: Type) -> Option<Type> {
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
    let number_type = |part: Attr| part.ty().filter(|_| part.splat_value() == Some(part));
    let (Some(re), Some(im), Some(part)) = (
        number_type(re),
        number_type(im),
        part_type(op.result_type(0)),
    ) else {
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
    let re = op.ir.def_of_kind(op.operand(0), Re)?;
    let im = op.ir.def_of_kind(op.operand(1), Im)?;
    (re.operand(0) == im.operand(0)).then(|| re.operand(0).into())
}

/// re(create(a, b)) = a and im(create(a, b)) = b, and so for constants.
fn fold_part(op: OpRef, index: usize) -> Option<Fold> {
    match op.constant(0) {
        Some(value) => Some((*value.as_array()?.get(index)?).into()),
        None => Some(
            op.ir
                .def_of_kind(op.operand(0), Create)?
                .operand(index)
                .into(),
        ),
    }
}
