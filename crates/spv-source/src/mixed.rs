//! Lists such as `[0, %i, 4]`. An op keeps one as an array attribute, with [`DYNAMIC`] where an operand stands.

use smallvec::SmallVec;
use spv_ir::{Attr, DYNAMIC, Ir, OpRef, Result, Type, Value, Values};
use spv_syntax::{OpState, Operands, Parser, Printer, Token};

use crate::arith;

/// An index that is written in place, or given by an operand.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Mixed {
    /// A number.
    Static(i64),
    /// An operand.
    Dynamic(Value),
}

/// One entry for each dimension.
pub type MixedList = SmallVec<[Mixed; 4]>;

impl Mixed {
    /// The list that the array `numbers` and its `operands` stand for.
    pub fn list(numbers: Attr, operands: &[Value]) -> MixedList {
        let mut operands = operands.iter().copied().map(Self::Dynamic);
        let entry = |number| {
            if number == DYNAMIC {
                operands.next()
            } else {
                Some(Self::Static(number))
            }
        };
        numbers.ints().filter_map(entry).collect()
    }

    /// The inverse of [`Self::list`].
    pub fn split(list: &[Self]) -> (Attr, Values) {
        let operands = list.iter().filter_map(|&entry| {
            if let Self::Dynamic(value) = entry {
                Some(value)
            } else {
                None
            }
        });
        (
            Attr::dense_array(Type::I64, list.iter().map(|entry| entry.number())),
            operands.collect(),
        )
    }

    /// The number, or [`DYNAMIC`].
    pub fn number(self) -> i64 {
        if let Self::Static(number) = self {
            number
        } else {
            DYNAMIC
        }
    }

    /// This entry, as a number if it is a constant that `accepts` allows.
    pub fn folded(self, ir: &Ir, accepts: impl Fn(i64) -> bool) -> Self {
        let Self::Dynamic(value) = self else {
            return self;
        };
        ir.constant_int(value)
            .filter(|&number| number != DYNAMIC && accepts(number))
            .map_or(self, Self::Static)
    }

    /// The operand, or a new constant.
    pub fn value(self, ir: &mut Ir) -> Value {
        match self {
            Self::Static(number) => arith::index_constant(ir, number),
            Self::Dynamic(value) => value,
        }
    }
}

/// How many entries of an array stand for operands.
pub(crate) fn dynamic_count(numbers: Attr) -> usize {
    numbers.ints().filter(|&number| number == DYNAMIC).count()
}

/// Reads a list into the attribute `name`, and returns its operands.
pub(crate) fn parse<'s>(
    p: &mut Parser<'s>,
    state: &mut OpState,
    name: &'static str,
) -> Result<Operands<'s>> {
    parse_in(p, state, name, Token::LeftSquare)
}

/// As [`parse`], for a list that starts with `open`.
pub(crate) fn parse_in<'s>(
    p: &mut Parser<'s>,
    state: &mut OpState,
    name: &'static str,
    open: Token,
) -> Result<Operands<'s>> {
    let mut numbers = SmallVec::<[i64; 4]>::new();
    let mut operands = Operands::new();
    let read = p.delimited(open, " in dynamic index list", |p| {
        let operand = p.optional_operand()?;
        numbers.push(if operand.is_some() {
            DYNAMIC
        } else {
            p.integer()?
        });
        operands.extend(operand);
        Ok(())
    });
    read.map_err(|error| error.and(p.op_error(state.loc, "expected SSA value or integer")))?;
    state.set_attr(name, Attr::dense_array(Type::I64, numbers));
    Ok(operands)
}

pub(crate) fn print<'p, 'a>(
    p: &'p mut Printer<'a>,
    op: OpRef,
    name: &str,
    operands: &[Value],
) -> &'p mut Printer<'a> {
    print_entries(p.str("["), &Mixed::list(op.required(name), operands)).str("]")
}

/// Prints a list without brackets.
pub(crate) fn print_entries<'p, 'a>(p: &'p mut Printer<'a>, list: &[Mixed]) -> &'p mut Printer<'a> {
    p.list(list, |p, &entry| match entry {
        Mixed::Static(number) => p.int(number),
        Mixed::Dynamic(value) => p.value(value),
    })
}
