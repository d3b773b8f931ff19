//! Ops, regions and blocks.
//!
//! A region numbers all its own values, and the regions within it go on from there. Those of an op that is isolated
//! from above start again from 0.

use spv_ir::{Attr, Block, Loc, Op, OpKind, Position, Region, Result, Traits, Type, Value};

use super::{Cursor, Reader};
use crate::bytecode::codes::{part, section, version};
use crate::parser::resolve_op_name;
use crate::{OpState, Unlocated};

pub struct OpName<'b> {
    dialect: &'b str,
    name: &'b str,
    /// Whether the writer knew the op. Early versions do not say.
    was_registered: Option<bool>,
    /// Its full name and its kind, once an op has used it.
    resolved: Option<(&'static str, Option<OpKind>)>,
}

impl<'b> OpName<'b> {
    pub fn new(dialect: &'b str, name: &'b str, was_registered: Option<bool>) -> Self {
        Self {
            dialect,
            name,
            was_registered,
            resolved: None,
        }
    }
}

/// What the file says of an op with at most one result, apart from its operands, successors and regions.
#[derive(PartialEq, Eq, Hash)]
pub struct Description {
    name: u64,
    dictionary: Option<Attr>,
    properties: Option<Attr>,
    result: Option<Type>,
    /// The type of the first operand, which tells most ops apart that have no result.
    operand: Option<Type>,
}

/// The values of the regions that are being read.
pub struct Values {
    /// A slot from `next` on is empty, or holds the placeholder of a value that was used early.
    slots: Vec<Option<Value>>,
    /// Where the innermost isolated region's values start.
    base: usize,
    /// The slot of the innermost region's next value.
    next: usize,
    /// How many more values and blocks the section has bytes for.
    budget: usize,
}

impl Values {
    pub fn new(section_bytes: usize) -> Self {
        Self {
            slots: Vec::new(),
            base: 0,
            next: 0,
            budget: section_bytes,
        }
    }

    /// Reads how many blocks or values a region has.
    fn count(&mut self, data: &mut Cursor) -> Result<usize> {
        let count = data.count()?;
        let left = self.budget.checked_sub(count);
        self.budget = left.ok_or_else(|| data.error("the regions have more values than bytes"))?;
        Ok(count)
    }
}

/// Passes over the orders in which `values` values list their uses. No result of ours depends on such an order.
fn skip_use_lists(data: &mut Cursor, values: usize) -> Result {
    let orders = if values > 1 { data.count()? } else { 1 };
    for _ in 0..orders {
        if values > 1 {
            let value = data.number()?;
            data.require(value < values as u64, "an order of uses is for no value")?;
        }
        let (count, _is_in_pairs) = data.flagged()?;
        for _ in 0..data.bounded(count)? {
            data.number()?;
        }
    }
    Ok(())
}

impl<'b> Reader<'_, 'b> {
    /// Reads the ops of the file's own block, at the insertion point.
    pub(super) fn top_level(&mut self, data: &mut Cursor<'b>) -> Result {
        let (count, has_arguments) = data.flagged()?;
        data.require(!has_arguments, "the top-level block has arguments")?;
        for _ in 0..data.bounded(count)? {
            self.op(data, &[])?;
        }
        Ok(())
    }

    fn op_name(
        &mut self,
        data: &Cursor<'b>,
        number: u64,
    ) -> Result<(&'static str, Option<OpKind>)> {
        let entry = data.pick(&self.op_names, number, "op name")?;
        if let Some(resolved) = entry.resolved {
            return Ok(resolved);
        }
        let name = match entry.name {
            "" => entry.dialect.into(),
            name => format!("{}.{name}", entry.dialect),
        };
        let kind = (!self.release.is_dropped(&name))
            .then(|| resolve_op_name(self.ir, self.options, &name));
        let kind = kind.transpose().map_err(|problem| data.error(problem))?;
        let resolved = (OpKind::unregistered(&name).name(), kind);
        self.op_names[number as usize].resolved = Some(resolved);
        Ok(resolved)
    }

    fn op(&mut self, data: &mut Cursor<'b>, blocks: &[Block]) -> Result {
        let start = *data;
        let number = data.number()?;
        let (name, kind) = self.op_name(&start, number)?;
        let parts = data.byte()?;
        let has = |part: u8| parts & part != 0;
        let loc = self.location(data)?;
        let Some(kind) = kind else {
            return start.require(parts == 0, format_args!("'{name}' has parts"));
        };

        let mut state = OpState::new(kind, loc);
        let dictionary = has(part::ATTRIBUTES)
            .then(|| self.dictionary(data))
            .transpose()?;
        let properties = match self.op_names[number as usize].was_registered {
            _ if !has(part::PROPERTIES) => None,
            Some(true) => Some(self.record(data, number, kind)?),
            Some(false) => Some(self.opaque_record(data)?),
            None => return Err(data.error("this version of the format has no properties")),
        };
        if has(part::RESULTS) {
            for _ in 0..data.count()? {
                state.results.push(self.ty(data)?);
            }
        }
        if has(part::OPERANDS) {
            for _ in 0..data.count()? {
                state.operands.push(self.operand(data)?);
            }
        }
        if has(part::SUCCESSORS) {
            data.require(
                kind.has(Traits::TERMINATOR.with(Traits::UNREGISTERED)),
                "successors in non-terminator",
            )?;
            state.successors = data.list(|data| data.item(blocks, "block"))?.into();
        }
        if has(part::USE_LISTS) && self.version >= version::USE_LISTS {
            skip_use_lists(data, state.results.len())?;
        }
        if has(part::REGIONS) {
            self.regions(data, &mut state)?;
        }

        // The upgrade may give it more results than the file counts.
        let result_count = state.results.len();
        let description = Description {
            name: number,
            dictionary,
            properties,
            result: state.results.first().copied(),
            operand: state.operands.first().map(|&first| self.ir.ty(first)),
        };
        let op = self
            .create(&mut state, name, description)
            .map_err(|problem| start.error(problem))?;
        for index in 0..result_count {
            self.define(&start, self.ir.op(op).result(index))?;
        }
        Ok(())
    }

    /// Creates the op in today's terms: as a repetition of an earlier one if it can, which spares it the upgrade.
    #[inline]
    fn create(
        &mut self,
        state: &mut OpState,
        name: &str,
        description: Description,
    ) -> Unlocated<Op> {
        let is_plain =
            state.regions.is_empty() && state.successors.is_empty() && state.results.len() <= 1;
        self.ir.set_current_loc(state.loc);
        if is_plain
            && let Some(&model) = self.models.get(&description)
            && let Some(op) = self.ir.repeat_if_alike(model, &state.operands)
        {
            return Ok(op);
        }

        let operands = state.operands.clone();
        for &(name, value) in description
            .dictionary
            .and_then(Attr::as_dictionary)
            .unwrap_or_default()
        {
            state.set_attr(name, value);
        }
        state.finish_generic(Some(self.release), name, description.properties)?;
        self.release.upgrade_op(self.ir, state)?;
        let op = state.create(self.ir);
        if is_plain && state.operands == operands && self.ir.op(op).signature().is_some() {
            self.models.insert(description, op);
        }
        Ok(op)
    }

    #[inline]
    fn operand(&mut self, data: &mut Cursor<'b>) -> Result<Value> {
        let number = data.number()?;
        let Values { slots, base, .. } = &mut self.values;
        data.pick(&slots[*base..], number, "value")?;
        Ok(*slots[*base + number as usize].get_or_insert_with(|| self.ir.placeholder(Type::NONE)))
    }

    fn define(&mut self, at: &Cursor<'b>, value: Value) -> Result {
        let slot = self.values.slots.get_mut(self.values.next);
        let slot = slot.ok_or_else(|| at.error("a region has more values than it says"))?;
        if let Some(placeholder) = slot.replace(value) {
            self.ir.set_type(placeholder, self.ir.ty(value));
            self.ir.replace_uses(placeholder, value);
        }
        self.values.next += 1;
        Ok(())
    }

    fn regions(&mut self, data: &mut Cursor<'b>, state: &mut OpState) -> Result {
        let (count, is_isolated) = data.flagged()?;
        let mut own_section = None;
        if is_isolated && count > 0 && self.version >= version::NESTED_SECTIONS {
            let (id, content) = data.section()?;
            content.require(id == section::IR, "expected a section of ops")?;
            own_section = Some(content);
        }
        let data = own_section.as_mut().unwrap_or(data);

        let position = self.ir.position();
        let base = self.values.base;
        let next = self.values.next;
        if is_isolated {
            self.values.base = self.values.slots.len();
        }
        for _ in 0..data.bounded(count)? {
            let region = self.ir.new_region();
            state.regions.push(region);
            self.nested(*data, |reader| reader.region(data, region))?;
        }
        self.values.base = base;
        self.values.next = next;
        self.ir.set_position(position);
        Ok(())
    }

    fn region(&mut self, data: &mut Cursor<'b>, region: Region) -> Result {
        let block_count = self.values.count(data)?;
        if block_count == 0 {
            return Ok(());
        }
        let first = self.values.slots.len();
        let end = first + self.values.count(data)?;
        self.values.slots.resize(end, None);
        self.values.next = first;
        let blocks = Vec::from_iter((0..block_count).map(|_| self.ir.add_block(region, &[])));
        for &block in &blocks {
            let (op_count, has_arguments) = data.flagged()?;
            if has_arguments {
                self.arguments(data, block)?;
            }
            self.ir.set_position(Position::End(block));
            for _ in 0..data.bounded(op_count)? {
                self.op(data, &blocks)?;
            }
        }
        self.values.slots.truncate(first);
        data.require(
            self.values.next == end,
            "a region has fewer values than it says",
        )
    }

    fn arguments(&mut self, data: &mut Cursor<'b>, block: Block) -> Result {
        let count = data.count()?;
        for _ in 0..count {
            let (ty, has_loc) =
                data.flagged_if(self.version >= version::OPTIONAL_ARGUMENT_LOCATIONS)?;
            let ty = self.numbered_type(data, ty)?;
            let loc = if has_loc == Some(false) {
                Loc::UNKNOWN
            } else {
                self.location(data)?
            };
            let argument = self.ir.add_arg(block, ty, loc);
            self.define(data, argument)?;
        }
        if self.version >= version::USE_LISTS && data.byte()? != 0 {
            skip_use_lists(data, count)?;
        }
        Ok(())
    }
}
