//! The ops between an index and its digits in a mixed radix, the basis.
//!
//! The basis may leave out its first entry, which only bounds the first digit.

use spv_ir::constraint::*;
use spv_ir::{DYNAMIC, OP, OpDef, OpRef, Result, Type, ensure, ops};
use spv_syntax::{OpState, Parser, Printer, Syntax, Token};

use super::{BasisOp, DIALECT, LinearizeOp, digits};
use crate::family::Family;
use crate::mixed::{self, Mixed, MixedList};

const BASIS: Prop = prop("static_basis", DENSE_I64_ARRAY_ATTR);
/// The generic form says `disjoint = false` where others leave a flag out.
const DISJOINT: Prop = prop(
    "disjoint",
    AttrConstraint::new("unit attribute", |attr| {
        attr.is_unit() || attr.as_bool().is_some()
    }),
)
.with_default(|| spv_ir::Attr::bool(false));
const CONVERSION: OpDef = OP
    .pure()
    .syntax(&Syntax::new(parse, print))
    .verify_signature(verify);

ops! { "affine" in DIALECT;
    DelinearizeIndex "delinearize_index" = CONVERSION
        .operands(&[one("linear_index", INDEX), variadic("dynamic_basis", INDEX)])
        .results(&[variadic("multi_index", INDEX)])
        .props(&[BASIS])
        .fold(digits::fold_delinearize)
        .canonicalize(&[digits::drop_unit_digits, digits::cancel_last_digits, digits::split_last_digit]);
    /// `disjoint` promises that each digit lies within its entry of the basis.
    LinearizeIndex "linearize_index" = CONVERSION
        .operands(&[variadic("multi_index", INDEX), variadic("dynamic_basis", INDEX)])
        .results(&[one("linear_index", INDEX)])
        .props(&[BASIS, DISJOINT, SEGMENTS])
        .fold(digits::fold_linearize)
        .canonicalize(&[digits::merge_digits, digits::drop_leading_zero, digits::drop_unit_terms]);
}

/// The basis of either op, as it is written.
pub fn basis(op: OpRef) -> MixedList {
    Mixed::list(
        BasisOp::new(op).static_basis(),
        BasisOp::new(op).dynamic_basis(),
    )
}

fn parse(p: &mut Parser, state: &mut OpState) -> Result {
    let is_linearizing = state.kind == LinearizeIndex;
    let indices = if is_linearizing {
        if p.eat_keyword("disjoint") {
            state.set_attr("disjoint", spv_ir::Attr::unit());
        }
        p.operands_in(Token::LeftSquare)?
    } else {
        [p.operand()?].into_iter().collect()
    };
    p.expect_keyword(if is_linearizing { "by" } else { "into" })?;
    let basis = mixed::parse_in(p, state, "static_basis", Token::LeftParen)?;
    p.op_attrs(state)?;
    p.expect(Token::Colon)?;
    state.results.extend(p.types()?);
    if is_linearizing {
        state.set_segments([indices.len(), basis.len()]);
    }
    p.resolve_all(&[indices, basis].concat(), Type::INDEX, &mut state.operands)
}

fn print(p: &mut Printer, op: OpRef) {
    if op.is(LinearizeIndex) {
        p.str(if BasisOp::new(op).is_disjoint() {
            " disjoint ["
        } else {
            " ["
        });
        p.values(LinearizeOp::new(op).digits()).str("] by (");
    } else {
        p.str(" ").value(op.source()).str(" into (");
    }
    mixed::print_entries(p, &basis(op)).str(")");
    p.op_attrs(op, &["static_basis", "disjoint"])
        .str(" : ")
        .types(op.result_types());
}

fn verify(op: OpRef) -> Result {
    let numbers = BasisOp::new(op).static_basis();
    let fits = |digits: usize| digits == numbers.ints().len() || digits == numbers.ints().len() + 1;
    if op.is(LinearizeIndex) {
        let digits = LinearizeOp::new(op).digits().len();
        ensure!(
            op,
            fits(digits),
            "should be passed a basis element for each index except possibly the first"
        );
    } else {
        let digits = op.results().len();
        ensure!(
            op,
            fits(digits),
            "should return an index for each basis element and up to one extra index"
        );
    }
    ensure!(
        op,
        mixed::dynamic_count(numbers) == BasisOp::new(op).dynamic_basis().len(),
        "mismatch between dynamic and static basis (kDynamic marker but no corresponding dynamic basis entry) -- \
         this can only happen due to an incorrect fold/rewrite"
    );
    let is_positive =
        op.is(LinearizeIndex) || numbers.ints().all(|size| size > 0 || size == DYNAMIC);
    ensure!(
        op,
        is_positive,
        "no basis element may be statically non-positive"
    );
    Ok(())
}
