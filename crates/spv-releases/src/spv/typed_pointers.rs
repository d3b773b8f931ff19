//! Reads the LLVM ops that took a type from the pointee of their pointer.

use spv_ir::{Attr, Result, Type};
use spv_llvm::{DYNAMIC_INDEX, LlvmType, addressed_type};
use spv_syntax::{OpState, Parser, Token};

use super::llvm::typed_pointer;

/// `volatile %pointer : pointer`, with `%value,` before the pointer for a store.
pub fn parse_access(p: &mut Parser, state: &mut OpState) -> Result {
    if p.eat_keyword("volatile") {
        state.set_attr("volatile_", Attr::unit());
    }
    let loc = p.loc();
    let operands = p.operands()?;
    p.op_attrs(state)?;
    p.expect(Token::Colon)?;
    let (pointer, pointee) = typed_pointer(p)?;
    if state.kind == spv_llvm::Store {
        return p.resolve_each(&operands, &[pointee, pointer], loc, &mut state.operands);
    }
    state.results.push(pointee);
    p.resolve_each(&operands, &[pointer], loc, &mut state.operands)
}

/// `%base[%i, 1] : (pointer, i32) -> pointer`. A member of a struct could be chosen by a constant operand.
pub fn parse_address(p: &mut Parser, state: &mut OpState) -> Result {
    let mut operands = vec![p.operand()?];
    let mut indices = p.list(Token::LeftSquare, |p| match p.optional_operand()? {
        Some(index) => {
            operands.push(index);
            Ok(DYNAMIC_INDEX)
        }
        None => p.integer::<i32>().map(i64::from),
    })?;
    p.op_attrs(state)?;
    p.expect(Token::Colon)?;
    p.expect(Token::LeftParen)?;
    let loc = p.loc();
    let (pointer, pointee) = typed_pointer(p)?;
    let mut types = vec![pointer];
    while p.eat(Token::Comma) {
        types.push(p.ty()?);
    }
    p.expect(Token::RightParen)?;
    p.expect(Token::Arrow)?;
    state.results.push(p.ty()?);
    p.resolve_each(&operands, &types, loc, &mut state.operands)?;

    p.look_beyond_text();
    let mut within = None::<Type>;
    let mut next = 1;
    for (position, index) in indices.iter_mut().enumerate() {
        if *index == DYNAMIC_INDEX {
            let is_member = matches!(within.and_then(Type::get), Some(LlvmType::Struct { .. }));
            match p
                .ir
                .constant_int(state.operands[next])
                .filter(|&member| is_member && (0..1 << 31).contains(&member))
            {
                Some(member) => (*index, _) = (member, state.operands.remove(next)),
                None => next += 1,
            }
        }
        within = if position == 0 {
            Some(pointee)
        } else {
            within.and_then(|ty| addressed_type(ty, *index))
        };
    }
    state.set_attr("rawConstantIndices", Attr::dense_array(Type::I32, indices));
    state.set_attr("elem_type", Attr::from_type(pointee));
    Ok(())
}
