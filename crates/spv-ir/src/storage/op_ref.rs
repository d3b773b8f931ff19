//! Reading an op.

use std::fmt::Display;
use std::ops::Range;

use super::{Ir, OpData, Run};
use crate::{
    Attr, AttrKind, Block, Error, Group, Id, Loc, NamedAttr, Op, OpKind, Region, Traits, Type,
    Value,
};

/// An op together with its IR. Accessors that take an index expect the op to have that part, as a verified one does.
#[derive(Clone, Copy)]
pub struct OpRef<'a> {
    /// The IR that it lies in.
    pub ir: &'a Ir,
    /// The op itself, which does not borrow the IR.
    pub id: Op,
}

/// An op's results. It does not borrow the IR.
#[derive(Clone)]
pub struct Results(Range<usize>);

impl Results {
    pub(crate) fn slice(self, range: Range<usize>) -> Self {
        Self(self.0.start + range.start..self.0.start + range.end)
    }
}

impl Iterator for Results {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        self.0.next().map(Value::new)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl DoubleEndedIterator for Results {
    fn next_back(&mut self) -> Option<Value> {
        self.0.next_back().map(Value::new)
    }
}

impl ExactSizeIterator for Results {}

/// Where group `index` of `groups` lies among `count` values, when the `varying` ones share the rest evenly.
#[inline]
fn even_group(groups: usize, varying: u16, index: u8, count: usize) -> Range<usize> {
    let size = match varying.is_power_of_two() {
        true => (count + 1).saturating_sub(groups),
        false => {
            (count + varying.count_ones() as usize).saturating_sub(groups)
                / varying.count_ones().max(1) as usize
        }
    };
    let start = (0..index)
        .map(|earlier| if varying >> earlier & 1 == 1 { size } else { 1 })
        .sum();
    start..start + if varying >> index & 1 == 1 { size } else { 1 }
}

/// Where group `index` lies, when `sizes` lists the size of each as an `i32`.
fn listed_group(sizes: Attr, index: u8) -> Range<usize> {
    let AttrKind::DenseArray(_, bytes) = *sizes.kind() else {
        return 0..0;
    };
    let mut sizes = bytes
        .as_chunks()
        .0
        .iter()
        .map(|&size| u32::from_le_bytes(size) as usize);
    let start = sizes.by_ref().take(index.into()).sum();
    start..start + sizes.next().unwrap_or(0)
}

impl Ir {
    /// The op `id`, for reading.
    #[inline]
    pub fn op(&self, id: Op) -> OpRef<'_> {
        OpRef { ir: self, id }
    }
}

impl<'a> OpRef<'a> {
    #[inline]
    pub(super) fn record(self) -> &'a OpData {
        &self.ir.ops[self.id.index()]
    }

    /// Which op it is.
    #[inline]
    pub fn kind(self) -> OpKind {
        self.record().kind
    }

    /// Whether it is a `kind`.
    #[inline]
    pub fn is(self, kind: OpKind) -> bool {
        self.kind() == kind
    }

    /// Whether it has any of `traits`.
    #[inline]
    pub fn has(self, traits: Traits) -> bool {
        self.kind().has(traits)
    }

    /// Where it came from.
    #[inline]
    pub fn loc(self) -> Loc {
        self.record().loc
    }

    /// Whether it was erased.
    #[inline]
    pub fn is_erased(self) -> bool {
        self.record().is_erased()
    }

    /// The error `'dialect.op' op <message>` at this op.
    #[cold]
    pub fn error(self, message: impl Display) -> Error {
        Error::new(self.loc(), format!("'{}' op {message}", self.kind()))
    }

    /// An error at this op that does not name it.
    #[cold]
    pub fn plain_error(self, message: impl Into<String>) -> Error {
        Error::new(self.loc(), message)
    }

    /// The values that it uses, of all groups.
    #[inline]
    pub fn operands(self) -> &'a [Value] {
        &self.ir.operands[self.ir.operand_run(self.id).range()]
    }

    /// The operand at `index`, counted over all groups.
    #[inline]
    pub fn operand(self, index: usize) -> Value {
        self.operands()[index]
    }

    /// The type of operand `index`.
    #[inline]
    pub fn operand_type(self, index: usize) -> Type {
        self.ir.ty(self.operand(index))
    }

    /// The type of each operand.
    #[inline]
    pub fn operand_types(
        self,
    ) -> impl ExactSizeIterator<Item = Type> + DoubleEndedIterator + Clone + use<'a> {
        self.ir.types(self.operands())
    }

    /// The op that defines operand `index`.
    #[inline]
    pub fn operand_def(self, index: usize) -> Option<OpRef<'a>> {
        self.ir.def(self.operand(index))
    }

    /// The value of operand `index`, if a constant op defines it.
    #[inline]
    pub fn constant(self, index: usize) -> Option<Attr> {
        self.ir.constant(self.operand(index))
    }

    /// Which operands, or which results, a declared group is.
    #[inline]
    pub fn group_range(self, group: Group) -> Range<usize> {
        let def = self.kind().def();
        match group {
            Group::Operands(index) | Group::Results(index) if def.fixed_arity => {
                index.into()..usize::from(index) + 1
            }
            Group::Results(index) => even_group(
                def.results.len(),
                def.varying[1],
                index,
                self.results().len(),
            ),
            Group::Operands(index) => match def
                .segments
                .and_then(|at| *self.props().get(usize::from(at))?)
            {
                Some(sizes) => listed_group(sizes, index),
                None => even_group(
                    def.operands.len(),
                    def.varying[0],
                    index,
                    self.operands().len(),
                ),
            },
        }
    }

    /// Which operands the declared group `name` is. The op must declare it.
    #[inline(always)]
    pub fn operand_range(self, name: &str) -> Range<usize> {
        let index = self
            .kind()
            .operands
            .iter()
            .position(|slot| slot.name == name);
        self.group_range(Group::Operands(
            index.expect("the op declares this operand") as u8,
        ))
    }

    /// The operands of the declared group `name`.
    #[inline(always)]
    pub fn group(self, name: &str) -> &'a [Value] {
        &self.operands()[self.operand_range(name)]
    }

    /// The types of one declared group.
    #[inline(always)]
    pub(crate) fn group_types(
        self,
        group: Group,
    ) -> impl ExactSizeIterator<Item = Type> + Clone + use<'a> {
        let operands = self.operands();
        let first_result = self.record().first_result as usize;
        self.group_range(group).map(move |index| match group {
            Group::Operands(_) => self.ir.ty(operands[index]),
            Group::Results(_) => self.ir.values[first_result + index].ty,
        })
    }

    /// The values that it defines.
    #[inline]
    pub fn results(self) -> Results {
        Results(self.ir.result_run(self.id).range())
    }

    /// The result at `index`, counted over all groups.
    #[inline]
    pub fn result(self, index: usize) -> Value {
        let Run { start, len } = self.ir.result_run(self.id);
        assert!(
            index < len as usize,
            "{} has no result {index}",
            self.kind()
        );
        Value::new(start as usize + index)
    }

    /// The type of result `index`.
    #[inline]
    pub fn result_type(self, index: usize) -> Type {
        self.ir.ty(self.result(index))
    }

    /// The type of each result.
    #[inline]
    pub fn result_types(
        self,
    ) -> impl ExactSizeIterator<Item = Type> + DoubleEndedIterator + Clone + use<'a> {
        self.ir.values[self.ir.result_run(self.id).range()]
            .iter()
            .map(|value| value.ty)
    }

    /// The declared attributes, in the order of [`OpDef::props`](crate::OpDef).
    #[inline]
    pub fn props(self) -> &'a [Option<Attr>] {
        let start = self.ir.first_prop(self.id) as usize;
        &self.ir.props[start..start + self.kind().props.len()]
    }

    /// The declared attribute with this index, unless it is absent or has its default value.
    #[inline]
    pub fn non_default_prop(self, index: usize) -> Option<Attr> {
        self.props()[index].filter(|&value| Some(value) != self.kind().default_props()[index])
    }

    /// The declared attributes that are set, with their names.
    pub fn named_props(self) -> impl Iterator<Item = NamedAttr<'static>> + use<'a> {
        self.kind()
            .def()
            .props
            .iter()
            .zip(self.props())
            .filter_map(|(prop, &value)| Some((prop.name, value?)))
    }

    /// The attributes that the op does not declare, sorted by name.
    #[inline]
    pub fn discardable_attrs(self) -> &'static [NamedAttr<'static>] {
        self.dictionary()
            .and_then(Attr::as_dictionary)
            .unwrap_or_default()
    }

    /// [`Self::discardable_attrs`] as one attribute, unless there are none.
    #[inline]
    pub fn dictionary(self) -> Option<Attr> {
        self.ir.extra(self.id)?.attrs
    }

    /// All attributes, declared or not, sorted by name.
    pub fn attrs(self) -> Vec<NamedAttr<'static>> {
        let mut attrs: Vec<_> = self
            .named_props()
            .chain(self.discardable_attrs().iter().copied())
            .collect();
        attrs.sort_by_key(|attr| attr.0);
        attrs
    }

    /// The attribute `name`, declared or not.
    #[inline(always)]
    pub fn attr(self, name: &str) -> Option<Attr> {
        match self.kind().find_prop(name) {
            Some(index) => *self.props().get(index)?,
            None => self.dictionary()?.entry(name),
        }
    }

    /// A required attribute of a verified op.
    #[inline(always)]
    pub fn required(self, name: &str) -> Attr {
        self.attr(name)
            .expect("the verifier checks required attributes")
    }

    /// The string attribute that names a symbol.
    #[inline]
    pub fn symbol_name(self) -> Option<Attr> {
        self.attr("sym_name")
            .filter(|name| name.as_bytes().is_some())
    }

    /// The `function_type` of a function.
    pub fn function_type(self) -> Option<Type> {
        self.attr("function_type")?.as_type()
    }

    /// The attributes on argument `index` of a function.
    pub fn arg_attrs(self, index: usize) -> &'static [NamedAttr<'static>] {
        self.attr("arg_attrs")
            .and_then(|all| all.as_array()?.get(index)?.as_dictionary())
            .unwrap_or_default()
    }

    /// Its regions, in order.
    #[inline]
    pub fn regions(self) -> &'a [Region] {
        self.ir.extra(self.id).map_or(&[], |extra| &extra.regions)
    }

    /// The region at `index`.
    #[inline]
    pub fn region(self, index: usize) -> Region {
        self.regions()[index]
    }

    /// The entry block of region `index`, unless the region is absent or empty.
    pub fn entry(self, index: usize) -> Option<Block> {
        self.ir.first_block(*self.regions().get(index)?)
    }

    /// The ops directly in its regions.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = OpRef<'a>> {
        let ir = self.ir;
        let mut regions = self.regions().iter();
        let mut next_block = None;
        let mut next_op: Option<OpRef<'a>> = None;
        // Nested `flat_map`s would make a call for each op.
        std::iter::from_fn(move || {
            loop {
                if let Some(op) = next_op {
                    next_op = op.next();
                    return Some(op);
                }
                if let Some(block) = next_block {
                    next_op = ir.first_op(block);
                    next_block = ir.next_block(block);
                } else {
                    next_block = ir.first_block(*regions.next()?);
                }
            }
        })
    }

    /// The first of its [children](Self::children) that is of another dialect. Once they are verified, it is quick to
    /// find that there is none.
    pub fn foreign_child(self) -> Option<OpRef<'a>> {
        if self
            .regions()
            .iter()
            .all(|&region| self.ir.is_known_to_be_of_one_dialect(region))
        {
            return None;
        }
        self.children()
            .find(|child| !child.kind().belongs_to(self.kind().dialect()))
    }

    /// The blocks that it may branch to.
    #[inline]
    pub fn successors(self) -> &'a [Block] {
        self.ir
            .extra(self.id)
            .map_or(&[], |extra| &extra.successors)
    }

    /// The operands that a branch passes to successor `index`.
    pub fn successor_operands(self, index: usize) -> &'a [Value] {
        self.kind()
            .successor_operands
            .and_then(|range| self.operands().get(range(self, index)))
            .unwrap_or_default()
    }

    /// The block that it stands in.
    #[inline]
    pub fn block(self) -> Option<Block> {
        self.record().parent
    }

    /// The region of its block.
    #[inline]
    pub fn parent_region(self) -> Option<Region> {
        self.ir.block_region(self.block()?)
    }

    /// The op directly around it.
    #[inline]
    pub fn parent(self) -> Option<OpRef<'a>> {
        self.ir.region_parent(self.parent_region()?)
    }

    /// The ops around this one, innermost first.
    pub fn ancestors(self) -> impl Iterator<Item = OpRef<'a>> {
        std::iter::successors(self.parent(), |op| op.parent())
    }

    /// The nearest op around this one that has one of `traits`.
    pub fn enclosing(self, traits: Traits) -> Option<OpRef<'a>> {
        self.ancestors().find(|op| op.has(traits))
    }

    /// Whether `other` is this op or lies within it.
    pub fn contains(self, other: Op) -> bool {
        self.id == other || self.ir.op(other).ancestors().any(|op| op.id == self.id)
    }

    /// The op after it in its block.
    #[inline]
    pub fn next(self) -> Option<OpRef<'a>> {
        self.record().next.map(|next| self.ir.op(next))
    }

    /// The op before it in its block.
    #[inline]
    pub fn prev(self) -> Option<OpRef<'a>> {
        self.record().prev.map(|prev| self.ir.op(prev))
    }

    /// Whether none of its results is used.
    #[inline]
    pub fn is_unused(self) -> bool {
        self.results().all(|result| !self.ir.is_used(result))
    }
}
