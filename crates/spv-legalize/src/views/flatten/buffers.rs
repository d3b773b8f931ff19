//! The flat buffers below the views, and how a scalar is read from one or written to one.

use spv_ir::{Attr, CloneMap, Op, Type, Value, Values};
use spv_source::mixed::Mixed;
use spv_source::{arith, memref, tensor};

use crate::Code;
use crate::types::{atomic_step, regroup_bits, storage_bytes, update_atomically};
use crate::views::layout::{add, multiply, value};

/// The most words in a row of a table, which is well below what one SPIR-V constant can list.
const TABLE_ROW: usize = 1 << 15;

#[derive(Clone, Copy)]
pub struct Buffer {
    /// A memref of one dimension, or a tensor of words.
    pub memory: Value,
    /// The scalars that it was declared with.
    pub scalar: Type,
    pub form: Form,
    /// Whether a `memref.view` may show other scalars in it.
    pub is_raw: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// It holds its own scalars, and nothing else.
    Scalars,
    /// It holds bytes, in units that are no wider than any scalar that views put there.
    Bytes,
    /// It is a constant that holds bytes, four to a word.
    Table,
}

/// Where a scalar lies: so many scalars of its type after the byte `base`.
#[derive(Clone, Copy)]
pub struct Address {
    pub scalar: Type,
    pub base: Mixed,
    pub position: Mixed,
}

impl Buffer {
    /// A buffer of the elements of `memory`.
    pub fn new(c: &Code, memory: Value) -> Self {
        Self {
            memory,
            scalar: c.ty(memory).element_or_self(),
            form: Form::Scalars,
            is_raw: false,
        }
    }

    /// A table that holds `bytes`.
    pub fn table(c: &Code, scalar: Type, mut bytes: Vec<u8>) -> Self {
        let words = bytes.len().div_ceil(4).max(1);
        let rows = words.div_ceil(TABLE_ROW);
        let row = if rows == 1 { words } else { TABLE_ROW };
        bytes.resize(4 * rows * row, 0);
        let shape = [rows as i64, row as i64];
        let ty = Type::tensor(&shape[usize::from(rows == 1)..], Type::I32);
        Self {
            memory: c.constant(Attr::dense_from_bytes(ty, &bytes)),
            scalar,
            form: Form::Table,
            is_raw: false,
        }
    }

    /// Whether a view with these scalars can show this buffer.
    pub fn may_hold(self, c: &Code, scalar: Type) -> bool {
        match self.form {
            Form::Bytes => storage_bytes(self.unit(c)) <= storage_bytes(scalar),
            _ => self.scalar == scalar || self.is_raw,
        }
    }

    /// Lets a `memref.view` show other scalars in it, if it holds bytes.
    pub fn allow_views(&mut self) {
        self.is_raw = self.scalar == Type::I8;
        if self.is_raw && self.form == Form::Scalars {
            self.form = Form::Bytes;
        }
    }

    /// Whether it is a memref of these scalars.
    pub fn has_units_of(self, c: &Code, scalar: Type) -> bool {
        self.form != Form::Table && self.unit(c) == scalar
    }

    /// The index of the unit in which the scalar at `address` starts.
    pub fn first_unit(self, c: &Code, address: Address) -> Value {
        match self.form {
            Form::Scalars => value(c, address.position),
            Form::Bytes | Form::Table => self.units(c, address)[0],
        }
    }

    fn unit(self, c: &Code) -> Type {
        c.ty(self.memory).element_or_self()
    }

    /// The index of each unit that holds a part of the scalar at `address`, which is at least as wide.
    fn units(self, c: &Code, address: Address) -> Values {
        let unit = storage_bytes(self.unit(c)) as i64;
        let count = storage_bytes(address.scalar) as i64 / unit;
        let base = match address.base {
            Mixed::Static(base) => Mixed::Static(base / unit),
            Mixed::Dynamic(base) => Mixed::Dynamic(c.div(base, unit)),
        };
        let first = add(c, base, multiply(c, address.position, Mixed::Static(count)));
        (0..count)
            .map(|index| value(c, add(c, first, Mixed::Static(index))))
            .collect()
    }

    fn read_unit(self, c: &Code, index: Value) -> Value {
        if self.form != Form::Table {
            return c.load(self.memory, &[index]);
        }
        let mut operands = vec![self.memory, index];
        if c.ty(self.memory).rank() == Some(2) {
            let row = TABLE_ROW as i64;
            operands.splice(1.., [c.div(index, row), c.rem(index, row)]);
        }
        c.create(tensor::Extract, &operands, Type::I32)
    }

    pub fn load(self, c: &Code, address: Address) -> Value {
        if self.form == Form::Scalars {
            return c.load(self.memory, &[value(c, address.position)]);
        }
        let size = storage_bytes(address.scalar);
        if self.form == Form::Table && size < 4 {
            let offset = multiply(c, address.position, Mixed::Static(size as i64));
            let byte = value(c, add(c, address.base, offset));
            let word = self.read_unit(c, c.div(byte, 4));
            let shift = c.shl(c.resize(c.rem(byte, 4), Type::I32), 3);
            return from_bits(c, c.shr(word, shift), address.scalar);
        }
        let units = self.units(c, address).into_iter();
        let units = Values::from_iter(units.map(|index| self.read_unit(c, index)));
        let bits = regroup_bits(c, &units, Type::int(8 * size as u32))[0];
        from_bits(c, bits, address.scalar)
    }

    pub fn store(self, c: &Code, scalar: Value, address: Address) {
        match self.form {
            Form::Scalars => c.store(scalar, self.memory, &[value(c, address.position)]),
            Form::Bytes => {
                let units = regroup_bits(c, &[to_bits(c, scalar)], self.unit(c));
                for (unit, index) in units.into_iter().zip(self.units(c, address)) {
                    c.store(unit, self.memory, &[index]);
                }
            }
            // Writing to a constant is undefined.
            Form::Table => {}
        }
    }

    /// Whether one atomic access covers a whole `scalar`.
    pub fn can_update(self, c: &Code, scalar: Type) -> bool {
        self.form != Form::Bytes || storage_bytes(self.unit(c)) == storage_bytes(scalar)
    }

    /// Does to the scalar at `address` what the atomic `op` does, and returns the old value.
    pub fn update(self, c: &Code, op: Op, address: Address) -> Value {
        if self.form == Form::Table {
            return self.load(c, address);
        }
        let index = self.first_unit(c, address);
        let unit = self.unit(c);
        let operand = memref::AccessOp::new(c.ir().op(op)).value();
        if unit == address.scalar {
            let copy = c.edit().clone_op(op, &mut CloneMap::default());
            let operands = [operand.as_slice(), &[self.memory, index]].concat();
            c.edit().set_operands(copy, &operands);
            return c.results(copy)[0];
        }
        let old = update_atomically(c, &[self.memory, index], unit, |old| {
            let old = from_bits(c, old, address.scalar);
            to_bits(c, atomic_step(c, op, old, operand))
        });
        from_bits(c, old, address.scalar)
    }
}

/// The `scalar` whose bits are the lowest of `bits`.
fn from_bits(c: &Code, bits: Value, scalar: Type) -> Value {
    if scalar == Type::INDEX {
        return c.cast(arith::IndexCast, bits, scalar);
    }
    c.bitcast(c.resize(bits, Type::int(scalar.constant_bits())), scalar)
}

/// The integer that holds `scalar` in memory.
fn to_bits(c: &Code, scalar: Value) -> Value {
    let ty = c.ty(scalar);
    let stored = Type::int(8 * storage_bytes(ty) as u32);
    if ty == Type::INDEX {
        return c.cast(arith::IndexCast, scalar, stored);
    }
    c.resize(c.bitcast(scalar, Type::int(ty.constant_bits())), stored)
}
